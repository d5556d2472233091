import { existsSync, readdirSync } from "node:fs"
import { join } from "node:path"
import type { App } from "../app.ts"
import { messageOf } from "../base/errors.ts"
import type { Project } from "../base/project.ts"
import { hostFolders, pluginEntries } from "../config/plugin-lists.ts"
import type { Config } from "../config/schema.ts"
import type { ModelChoice } from "../host/port.ts"
import { journal } from "../journal/database.ts"
import { toChoice } from "./candidates.ts"
import { currentWorld } from "./decide.ts"
import { ailments, parkedLines, unfitForAny } from "./reports.ts"
import type { World } from "./route.ts"
import { isTier, TIERS, usesTiers } from "./tiers.ts"

/** Such plugins are many and small, so they are known by the words in their names. `openrouter` is a provider. */
const ROUTERS = /\b(router|routing|fallbacks?|failover|adaptive|model-(selector|switcher)|oh-my-open(code|agent))\b/i

export async function doctorReport(app: App, sessionID: string): Promise<string> {
  const world = await currentWorld(app)
  const findings = [
    ...configFindings(world),
    ...ailments().map(({ model, text }) => `${model} ${text}`),
    ...parkedLines(app.project.directory, sessionID),
    ...rivalRouters(app.project),
    journal().problem,
  ].filter(Boolean)
  const { mode } = world.config.routing
  const header = `OpenCode ${await app.host.version()}, ${world.models.length} connected models, mode ${mode}.`
  const allWell = "No problems found: every model is healthy, nothing is parked, and no other router is listed."
  return [header, ...(findings.length > 0 ? findings : [allWell])].join("\n")
}

function configFindings(world: World): string[] {
  const { routing, disabled_hooks } = world.config
  const unusable = configuredModels(world.config).flatMap(([key, entry]) => {
    const problem = unfitForAny(entry, world)
    return problem ? `${key}: ${entry.model} ${problem}` : []
  })
  const empty = Object.entries({ ...routing.agentTiers, pin: routing.pin }).flatMap(([name, tier]) =>
    isTier(tier) && routing.tiers[tier].length === 0 ? `${name} names the ${tier} tier, which has no models` : [],
  )
  const alone = TIERS.filter((tier) => routing.tiers[tier].length === 1)
  return [
    ...unusable,
    ...empty,
    ...alone.map((tier) => `routing.tiers.${tier} has one model, so it has nowhere to fail over to`),
    routing.mode === "active" && !usesTiers(world.config) ? "routing.mode is active, but there are no tiers" : "",
    disabled_hooks.includes("model-routing") ? "The model-routing hook is disabled: nothing fails over" : "",
  ]
}

/** Those that OpenCode's config lists, and those that it loads from a plugin folder. */
function rivalRouters(project: Project): string[] {
  const folders = [...hostFolders(), ...hostFolders(project)]
  try {
    const listed = pluginEntries("opencode", folders).map(({ name, file }) => ({ name, place: file }))
    const loose = folders
      .filter((folder) => folder !== project.root)
      .flatMap((folder) => [join(folder, "plugin"), join(folder, "plugins")])
      .filter((place) => existsSync(place))
      .flatMap((place) => readdirSync(place).map((name) => ({ name, place })))
      .filter(({ name }) => /^[^.]+$|\.[cm]?[jt]s$/.test(name))
    return [...listed, ...loose]
      .filter(({ name }) => ROUTERS.test(name))
      .map(
        ({ name, place }) => `${name}, in ${place}, seems to choose models too. Two routers undo each other's choices`,
      )
  } catch (error) {
    return [`Could not look for other routers: ${messageOf(error)}`]
  }
}

function configuredModels({ routing, agents, categories }: Config): [string, ModelChoice][] {
  const own = ({ model, variant }: Partial<ModelChoice>): ModelChoice[] => (model ? [{ model, variant }] : [])
  const lists = new Map<string, (string | ModelChoice)[]>()
  if (routing.pin && !isTier(routing.pin)) lists.set("routing.pin", [routing.pin])
  for (const tier of TIERS) lists.set(`routing.tiers.${tier}`, routing.tiers[tier])
  for (const [name, agent] of Object.entries(agents)) {
    lists.set(`agents.${name}`, [...own(agent), ...(agent.fallback_models ?? [])])
  }
  for (const [name, category] of Object.entries(categories)) {
    lists.set(`categories.${name}`, [...own(category), ...(category.models ?? [])])
  }
  return [...lists].flatMap(([key, list]) => list.map((entry): [string, ModelChoice] => [key, toChoice(entry)]))
}
