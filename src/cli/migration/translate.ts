import { plural } from "../../base/format.ts"
import { isTable, type Table } from "../../config/jsonc.ts"
import { canonicalName, HOST_AGENTS } from "../../config/names.ts"
import { isShippedAgent } from "../../config/shipped-agents.ts"
import { features } from "../../features/all.ts"
import { ourName } from "./agent-names.ts"
import { type Surroundings, translateAgents } from "./agents.ts"
import type { LeftOut } from "./left-out.ts"
import { toCategory } from "./models.ts"
import { entriesOf, theirRules } from "./permissions.ts"
import { laidOver } from "./tables.ts"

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

/** Their config in our keys. Values are not checked here, and keys with nothing to say are still present. */
export function translate(theirs: Table, setting: Omit<Surroundings, "categories" | "disabled">): Table {
  const { leftOut } = setting
  const { $schema, _migrations, agents, categories, preset, presets, fallback, ...afterAgents } = theirs
  const { disabled_agents, disabled_hooks, disabled_tools, disabled_mcps, ...afterLists } = afterAgents
  const { sisyphus_agent, omo_agent, background_task, disabled_providers, disabled_skills, ...unknown } = afterLists
  const { defaultConcurrency, providerConcurrency, modelConcurrency, maxDepth, staleTimeoutMs, ...otherLimits } =
    tableOf(background_task)
  const { disabled: isSisyphusOff, ...otherSwitches } = tableOf(sisyphus_agent ?? omo_agent)
  const { chains, enabled: failsOver, ...otherFallback } = tableOf(fallback)
  const sections = { background_task: otherLimits, sisyphus_agent: otherSwitches, fallback: otherFallback }
  leftOut.add("other", ...Object.keys(unknown))
  for (const [name, rest] of Object.entries(sections))
    leftOut.add("other", ...Object.keys(rest).map((key) => `${name}.${key}`))
  for (const [name, list] of Object.entries({ disabled_providers, disabled_skills })) {
    if (listOf(list).length > 0) leftOut.add("limit", name)
  }

  const around: Surroundings = {
    ...setting,
    categories: tableOf(categories),
    disabled: listOf(disabled_agents).map(ourName),
  }
  const spares = entriesOf(failsOver === false ? {} : chains).map(([name, list]) => [name, { fallback_models: list }])
  const common = laidOver(Object.fromEntries(spares), tableOf(agents))
  const switchedOff = entriesOf(agents).flatMap(([name, agent]) => (tableOf(agent).disable === true ? name : []))
  const team = presets ? withProfiles(common, tableOf(presets), preset, around) : translateAgents(common, around)
  const hooks = features.flatMap((feature) => feature.hooks ?? []).filter((hook) => !hook.essential)
  const tools = features.flatMap((feature) => feature.tools ?? [])
  return laidOver(team, {
    categories: translateCategories(categories, leftOut),
    disabled_agents: disabledAgents(
      [...listOf(disabled_agents), ...switchedOff, ...(isSisyphusOff === true ? ["sisyphus"] : [])],
      team,
      leftOut,
    ),
    disabled_hooks: shared(
      "disabled_hooks",
      listOf(disabled_hooks).map((name) => canonicalName("hook", name)),
      hooks,
      leftOut,
    ),
    disabled_tools: shared(
      "disabled_tools",
      listOf(disabled_tools).map((name) => (name === "ast_grep_search" ? "ast_search" : name)),
      tools,
      leftOut,
    ),
    disabled_mcps: shared("disabled_mcps", listOf(disabled_mcps), [{ name: "context7" }], leftOut),
    background_task: { defaultConcurrency, providerConcurrency, modelConcurrency },
    safety: { maxDepth, agentTimeoutMs: staleTimeoutMs },
  })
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

function disabledAgents(theirs: string[], team: Table, leftOut: LeftOut): string[] {
  return [...new Set(theirs)].flatMap((written) => {
    const name = ourName(written)
    // Theirs is a second primary agent, which many switch off. Ours is the one that writes all delegated code.
    if (/^hephaestus/i.test(written)) leftOut.add("differs", "disabling hephaestus")
    else if (isShippedAgent(name) || tableOf(tableOf(team.agents)[name]).prompt) return name
    else if (HOST_AGENTS.includes(name)) leftOut.add("limit", `disabling ${name}`)
    return []
  })
}

function shared(key: string, theirs: string[], ours: { name: string }[], leftOut: LeftOut): string[] {
  const isOurs = (wanted: string): boolean => ours.some(({ name }) => name === wanted)
  const others = theirs.filter((name) => !isOurs(name))
  if (others.length > 0)
    leftOut.add(
      "other",
      key === "disabled_hooks" ? plural(others.length, "disabled hook") : `${key} (${others.join(" ")})`,
    )
  return [...new Set(theirs.filter(isOurs))]
}

function tableOf(value: unknown): Table {
  return isTable(value) ? value : {}
}

function listOf(value: unknown): string[] {
  return [value ?? []].flat().map(String)
}
