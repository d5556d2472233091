import { isTable, type Table } from "../../config/jsonc.ts"
import { HOST_AGENTS } from "../../config/names.ts"
import { isShippedAgent, readShippedAgent } from "../../config/shipped-agents.ts"
import { OTHER_JOBS, ourName, SPECIALISTS, STAND_INS } from "./agent-names.ts"
import type { LeftOut } from "./left-out.ts"
import { effortOf, modelsOf, toCategory } from "./models.ts"
import { entriesOf, forRepository, narrowedPermissions, noLooserThan, theirRules } from "./permissions.ts"
import type { HostNames } from "./sources.ts"
import { laidOver } from "./tables.ts"

export type Surroundings = {
  host: HostNames
  isSlim: boolean
  isRepository: boolean
  categories: Table
  disabled: string[]
  leftOut: LeftOut
}

/** One of their agents, as the keys of our config that it sets. */
type Carried = { name: string; agent?: Table; category?: Table; role?: Table; fragments?: string[] }

/** By our name. */
type Team = Map<string, Table>

const MODEL_KEYS = ["model", "variant", "fallback_models", "reasoningEffort", "reasoning", "temperature", "maxTokens"]
const TEXT_KEYS = ["prompt", "prompt_append", "description", "mode"]

/** Their agent for delegated work, whose limits must hold for ours. */
const WORKER = "sisyphus-junior"

/** The `agents` of their file, or one preset, as a part of our config. */
export function translateAgents(agents: unknown, around: Surroundings): Table {
  const team: Team = new Map()
  for (const [written, settings] of entriesOf(agents)) {
    const name = ourName(written)
    const isLent = STAND_INS.has(name) || SPECIALISTS.has(name)
    if (!isTable(settings) || settings.disable === true || (isLent && around.disabled.includes(name))) continue
    const category = around.categories[String(settings.category)]
    const inherited = isTable(category) && !settings.model ? pick(category, MODEL_KEYS) : {}
    team.set(name, laidOver(team.get(name) ?? inherited, settings))
  }
  const carried = [...team].flatMap(([name, theirs]) => carry(name, theirs, team, around) ?? [])
  const byName = (part: keyof Carried): Table => Object.fromEntries(carried.map((each) => [each.name, each[part]]))
  return {
    agents: byName("agent"),
    categories: byName("category"),
    routing: { roles: byName("role") },
    fragments: byName("fragments"),
  }
}

function carry(name: string, theirs: Table, team: Team, around: Surroundings): Carried | undefined {
  const { host, isSlim, leftOut } = around
  const standsFor = STAND_INS.get(name)
  const isHosts = !isShippedAgent(name) && [...HOST_AGENTS, ...host.agents].includes(name)
  const dropAllBut = (texts: string[], owner = "an agent's "): void => {
    const read = [
      ...texts,
      ...MODEL_KEYS,
      "category",
      "tools",
      "permission",
      "disable",
      ...(isSlim ? ["skills", "mcps"] : []),
    ]
    leftOut.add("other", ...entriesOf(theirs).flatMap(([key]) => (read.includes(key) ? [] : owner + key)))
  }
  if (isShippedAgent(name) || (!isHosts && !standsFor && typeof theirs.prompt === "string")) {
    dropAllBut(TEXT_KEYS)
    return definedAgent(name, theirs, team, around)
  }

  // The work of these goes to an agent that their rules do not reach.
  const isLimited = name !== WORKER && theirRules(theirs).some(({ action }) => action !== "allow")
  if (isLimited && (isHosts || standsFor || SPECIALISTS.has(name))) leftOut.add("limit", `the permissions of ${name}`)
  const { agent, role } = modelSettings(theirs)
  if (isHosts) {
    dropAllBut(["prompt_append"])
    const { fragments, prompt_append } = textSettings(name, pick(theirs, ["prompt_append"]))
    return { name, role, fragments, agent: { ...agent, prompt_append } }
  }
  if (SPECIALISTS.has(name) && agent.model) {
    dropAllBut([], `${name}.`)
    return { name, category: toCategory({ ...theirs, description: SPECIALISTS.get(name) }) }
  }
  if (standsFor && !team.has(standsFor)) {
    dropAllBut([], `${name}.`)
    return { name: standsFor, role, agent: { ...agent, permission: permissionOf(standsFor, team, around) } }
  }
  leftOut.add("agent", name)
  return undefined
}

/** One that this plugin registers: shipped, or the user's own. */
function definedAgent(name: string, theirs: Table, team: Team, around: Surroundings): Carried {
  const { prompt, description, ...neutral } = theirs
  const differs = !around.isSlim && OTHER_JOBS.includes(name)
  if (differs) around.leftOut.add("differs", ...entriesOf({ prompt, description }).map(([key]) => `${name}.${key}`))
  const { fragments, ...texts } = textSettings(name, differs ? neutral : theirs)
  const { agent, role } = modelSettings(theirs)
  return { name, role, fragments, agent: { ...agent, ...texts, permission: permissionOf(name, team, around) } }
}

function permissionOf(
  name: string,
  team: Team,
  { host, isSlim, isRepository, leftOut }: Surroundings,
): Table | undefined {
  const own = theirRules(team.get(name) ?? {}, isSlim ? host.servers : undefined)
  const workers = name === STAND_INS.get(WORKER) ? theirRules(team.get(WORKER) ?? {}) : []
  const narrowed = narrowedPermissions(name, [...own, ...noLooserThan(own, workers)], leftOut)
  return narrowed && isRepository ? forRepository(name, narrowed, leftOut) : narrowed
}

function modelSettings(theirs: Table): { agent: Table; role: Table } {
  const { model, variant, spares } = modelsOf(theirs)
  const { temperature, maxTokens, options } = theirs
  return {
    agent: { model, variant, fallback_models: spares, temperature, maxTokens },
    role: { reasoning: effortOf(theirs) ?? (isTable(options) ? effortOf(options) : undefined) },
  }
}

/** A text that is a `file://` address becomes a fragment, so that the file stays the one place to edit. */
function textSettings(name: string, theirs: Table): Table & { fragments: string[] } {
  const { prompt, prompt_append: appended, description, mode } = theirs
  const fileOf = (text: unknown): string | undefined =>
    /^file:\/\/(.+)$/.exec(String(text))?.[1]?.replaceAll("%20", " ")
  const shipped = isShippedAgent(name) ? readShippedAgent(name) : undefined
  // An agent that is only primary cannot be given tasks, and Sisyphus counts on the shipped ones.
  const staysSpawnable = shipped && !shipped.mode && mode === "primary"
  const opening = shipped ? undefined : `You are ${name}.`
  return {
    prompt: fileOf(prompt) ? opening : prompt,
    prompt_append: fileOf(appended) ? undefined : appended,
    description,
    mode: staysSpawnable ? "all" : mode,
    fragments: [prompt, appended].flatMap((text) => fileOf(text) ?? []),
  }
}

function pick(table: Table, keys: string[]): Table {
  return Object.fromEntries(entriesOf(table).filter(([key]) => keys.includes(key)))
}
