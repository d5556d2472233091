import { plural } from "../../base/format.ts"
import { isTable, type Table } from "../../config/jsonc.ts"
import { HOST_AGENTS } from "../../config/names.ts"
import { isShippedAgent } from "../../config/shipped-agents.ts"
import { features } from "../../features/all.ts"
import { ourName } from "./agent-names.ts"
import { type Surroundings, translateAgents } from "./agents.ts"
import type { LeftOut } from "./left-out.ts"
import { toCategory } from "./models.ts"
import { entriesOf, theirRules } from "./permissions.ts"
import { laidOver } from "./tables.ts"

/** oh-my-opencode's names for the same hooks. */
const HOOK_ALIASES = new Map([
  ["todo-continuation-enforcer", "todo-enforcer"],
  ["tool-output-truncator", "token-truncation"],
  ["compaction-context-injector", "session-compaction"],
])

const CATEGORY_KEYS = [
  "description",
  "model",
  "variant",
  "fallback_models",
  "reasoningEffort",
  "reasoning",
  "disable",
  "tools",
]

/** The keys of theirs that are read. Of a section, only the keys in its list are. */
const READ = new Map<string, string[] | undefined>([
  ...["$schema", "_migrations", "agents", "categories", "preset", "presets"].map((key) => [key, undefined] as const),
  ...["agents", "hooks", "tools", "mcps"].map((kind) => [`disabled_${kind}`, undefined] as const),
  ["background_task", ["defaultConcurrency", "providerConcurrency", "modelConcurrency", "maxDepth", "staleTimeoutMs"]],
  ["sisyphus_agent", ["disabled"]],
  ["omo_agent", ["disabled"]],
  ["fallback", ["chains", "enabled"]],
])

const UNHELD_LIMITS = ["disabled_providers", "disabled_skills"]

/** Their config in our keys. Values are not checked here, and keys with nothing to say are still present. */
export function translate(theirs: Table, setting: Omit<Surroundings, "categories" | "disabled">): Table {
  const { agents, categories, preset, presets } = theirs
  const { leftOut } = setting
  noteUnread(theirs, leftOut)

  const around = { ...setting, categories: tableOf(categories), disabled: listOf(theirs.disabled_agents).map(ourName) }
  const { chains, enabled: failsOver } = tableOf(theirs.fallback)
  const spares = entriesOf(failsOver === false ? {} : chains).map(([name, list]) => [name, { fallback_models: list }])
  const common = laidOver(Object.fromEntries(spares), tableOf(agents))
  const team = presets ? withProfiles(common, tableOf(presets), preset, around) : translateAgents(common, around)
  const { defaultConcurrency, providerConcurrency, modelConcurrency, maxDepth, staleTimeoutMs } = tableOf(
    theirs.background_task,
  )
  return laidOver(team, {
    categories: translateCategories(categories, leftOut),
    disabled_agents: disabledAgents(theirs, team, leftOut),
    ...disabledParts(theirs, leftOut),
    background_task: { defaultConcurrency, providerConcurrency, modelConcurrency },
    safety: { maxDepth, agentTimeoutMs: staleTimeoutMs },
  })
}

function noteUnread(theirs: Table, leftOut: LeftOut): void {
  for (const [key, value] of entriesOf(theirs)) {
    if (UNHELD_LIMITS.includes(key)) {
      if (listOf(value).length > 0) leftOut.add("limit", key)
    } else if (!READ.has(key)) leftOut.add("other", key)
    const unread = Object.keys(tableOf(value)).filter((inner) => READ.get(key)?.includes(inner) === false)
    leftOut.add("other", ...unread.map((inner) => `${key}.${inner}`))
  }
}

/** The slim fork lays `agents` over a preset, while our profiles lie on top. So each profile holds the result. */
function withProfiles(common: Table, presets: Table, active: unknown, around: Surroundings): Table {
  const base = translateAgents(common, around)
  const profiles = entriesOf(presets).map(([name, preset]): [string, Table] => {
    const own = entriesOf(preset).map(([agent, settings]) => [
      agent,
      laidOver(tableOf(settings), tableOf(common[agent])),
    ])
    return [name, translateAgents(Object.fromEntries(own), around)]
  })
  // Rules are ordered, so two layers of them for one agent could merge into looser ones. Only one layer gets them.
  for (const [agent, settings] of entriesOf(base.agents)) {
    if (!isTable(settings) || !settings.permission) continue
    const inProfile = (profile: Table): Table => tableOf(tableOf(profile.agents)[agent])
    const chosen = profiles.find(([name]) => name === active)?.[1]
    settings.permission = (chosen && inProfile(chosen).permission) ?? settings.permission
    for (const [name, profile] of profiles) {
      const { permission = settings.permission } = inProfile(profile)
      if (!Bun.deepEquals(permission, settings.permission)) around.leftOut.add("limit", `those of ${agent} in ${name}`)
      delete inProfile(profile).permission
    }
  }
  const activeProfile = profiles.find(([name]) => name === active)?.[0]
  return { ...base, activeProfile, profiles: Object.fromEntries(profiles) }
}

function translateCategories(categories: unknown, leftOut: LeftOut): Table {
  const enabled = entriesOf(categories).filter(([, category]) => tableOf(category).disable !== true)
  for (const [name, category] of enabled) {
    const others = Object.keys(tableOf(category)).filter((key) => !CATEGORY_KEYS.includes(key))
    leftOut.add("other", ...others.map((key) => `a category's ${key}`))
    const isLimited = theirRules(tableOf(category)).some(({ action }) => action !== "allow")
    if (isLimited) leftOut.add("limit", `categories.${name}.tools`)
  }
  return Object.fromEntries(enabled.map(([name, category]) => [name, toCategory(tableOf(category))]))
}

function disabledAgents(theirs: Table, team: Table, leftOut: LeftOut): string[] {
  const switchedOff = entriesOf(theirs.agents).flatMap(([name, agent]) => (tableOf(agent).disable === true ? name : []))
  if (tableOf(theirs.sisyphus_agent ?? theirs.omo_agent).disabled === true) switchedOff.push("sisyphus")
  return [...new Set([...listOf(theirs.disabled_agents), ...switchedOff])].flatMap((written) => {
    const name = ourName(written)
    // Theirs is a second primary agent, which many switch off. Ours is the one that writes all delegated code.
    if (/^hephaestus/i.test(written)) leftOut.add("differs", "disabling hephaestus")
    else if (isShippedAgent(name) || tableOf(tableOf(team.agents)[name]).prompt) return name
    else if (HOST_AGENTS.includes(name)) leftOut.add("limit", `disabling ${name}`)
    return []
  })
}

function disabledParts(theirs: Table, leftOut: LeftOut): Table {
  const [hooks, unknownHooks] = byWhetherOurs(
    listOf(theirs.disabled_hooks).map((name) => HOOK_ALIASES.get(name.toLowerCase()) ?? name.toLowerCase()),
    features.flatMap((feature) => feature.hooks ?? []).filter((hook) => !hook.essential),
  )
  const [tools, unknownTools] = byWhetherOurs(
    listOf(theirs.disabled_tools).map((name) => (name === "ast_grep_search" ? "ast_search" : name)),
    features.flatMap((feature) => feature.tools ?? []),
  )
  const [servers, unknownServers] = byWhetherOurs(listOf(theirs.disabled_mcps), [{ name: "context7" }])
  if (unknownHooks.length > 0) leftOut.add("other", plural(unknownHooks.length, "disabled hook"))
  // Such a tool may be one of OpenCode's own, which is then on again.
  leftOut.add("limit", ...unknownTools.map((name) => `disabling the tool ${name}`))
  leftOut.add("other", ...unknownServers.map((name) => `the disabled server ${name}`))
  return { disabled_hooks: hooks, disabled_tools: tools, disabled_mcps: servers }
}

function byWhetherOurs(names: string[], ours: { name: string }[]): [string[], string[]] {
  const isOurs = (wanted: string): boolean => ours.some(({ name }) => name === wanted)
  return [[...new Set(names.filter(isOurs))], names.filter((name) => !isOurs(name))]
}

function tableOf(value: unknown): Table {
  return isTable(value) ? value : {}
}

function listOf(value: unknown): string[] {
  return [value ?? []].flat().map(String)
}
