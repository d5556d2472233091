import { isTable, type Table } from "../../config/jsonc.ts"
import { configSchema } from "../../config/schema.ts"
import { onlyTighten } from "../../config/tighten.ts"
import { features } from "../../features/all.ts"
import type { Rule } from "../../host/port.ts"
import { layerRules } from "../../host/rule-layers.ts"
import { actionFor, matches, type PermissionConfig, toRules } from "../../host/rules.ts"
import { toConfig } from "../../host/v1/permissions.ts"
import { loadAgents } from "../../prompt/agents.ts"
import type { LeftOut } from "./left-out.ts"

const ACTIONS = ["allow", "ask", "deny"]

/** Tools that go by another permission here. */
const RENAMED = new Map([
  ...["write", "patch", "apply_patch", "multiedit"].map((tool) => [tool, "edit"] as const),
  ...["call_omo_agent", "delegate_task", "background_task"].map((tool) => [tool, "task"] as const),
  ["ast_grep_search", "ast_search"],
])

/** What stands for OpenCode's `task` tool here. */
const DELEGATION = ["spawn_agent", "ralph_loop"]

/** `servers` is set for the slim fork, where an agent's `skills` and `mcps` list all that it may use. */
export function theirRules({ tools, permission, skills, mcps }: Table, servers?: string[]): Rule[] {
  const switches = entriesOf(tools).map(([tool, isOn]) => rule(tool, "*", isOn === true ? "allow" : "deny"))
  const stated = entriesOf(typeof permission === "string" ? { "*": permission } : permission).flatMap(([tool, rules]) =>
    entriesOf(isTable(rules) ? rules : { "*": rules }).map(([pattern, action]) => rule(tool, pattern, action)),
  )
  const lists = servers ? [...skillRules(skills), ...serverRules(mcps, servers)] : []
  return [...lists, ...switches, ...stated].flatMap((each) => {
    const renamed = RENAMED.get(each.permission)
    // Several of their tools share one permission here, so allowing one must not allow the rest.
    if (renamed) return each.action === "allow" ? [] : { ...each, permission: renamed }
    return each
  })
}

/** Their rules, changed so that each decision is the stricter of theirs and the one that our agent has by itself. */
export function narrowedPermissions(agent: string, theirs: Rule[], leftOut: LeftOut): PermissionConfig | undefined {
  const own = ownRules(agent)
  const decide = ({ permission, pattern }: Rule): Rule["action"] => actionFor(own, permission, pattern)
  const wanted = theirs.flatMap((each, index): Rule[] => {
    const { permission, pattern, action } = each
    if (permission === "task") return delegationRules(agent, each, leftOut).filter((one) => decide(one) !== "deny")
    if (action !== "allow") return [each]
    const isException = theirs
      .slice(0, index)
      .some((one) => one.action !== "allow" && matches(one.permission, permission))
    // Naming spawn_agent is what lets a child delegate.
    const isLoosening = decide(each) !== "allow" || permission === "spawn_agent"
    if (isLoosening) leftOut.add("loosening", `${agent}: ${permission}${pattern === "*" ? "" : ` ${pattern}`}`)
    return isException && !isLoosening ? [each] : []
  })
  const changes = Object.entries(toConfig(noLooserThan(own, wanted)))
  // What the agent lacks anyway need not be written, unless it follows a wildcard that could undo that.
  const hasWildcard = changes.some(([permission, rules]) => permission.includes("*") && rules !== "deny")
  const needed = changes.filter(([permission, rules]) => hasWildcard || rules !== "deny" || !lacks(own, permission))
  return needed.length > 0 ? Object.fromEntries(needed) : undefined
}

/** The rules, rewritten so that put after the limits they lift none of them. */
export function noLooserThan(limits: Rule[], rules: Rule[]): Rule[] {
  return layerRules({ host: limits, defaults: [], user: [], ours: rules, userForAgent: [] }).slice(limits.length)
}

/** A repository's config may not always say "ask", and a rule that is merely ignored would leave the tool allowed. */
export function forRepository(agent: string, wanted: PermissionConfig, leftOut: LeftOut): PermissionConfig {
  const rules = toRules(wanted).flatMap((each): Rule[] => {
    let isRefused = false
    const refuse = (): void => {
      isRefused = true
    }
    onlyTighten(toConfig([each]), undefined, { path: ["agents", agent, "permission"], refuse })
    if (!isRefused) return [each]
    leftOut.add("tightened", `${agent}: ${each.permission}${each.pattern === "*" ? "" : ` ${each.pattern}`}`)
    return each.action === "ask" ? [{ ...each, action: "deny" }] : []
  })
  return toConfig(rules)
}

/** Only a plain denial has a meaning for our tools, which neither ask nor go by the child's name. */
function delegationRules(agent: string, { pattern, action }: Rule, leftOut: LeftOut): Rule[] {
  if (action === "allow") return []
  const stricter = rule("task", pattern, action)
  if (pattern === "*" && action === "deny") return [stricter, ...DELEGATION.map((tool) => rule(tool, "*", "deny"))]
  if (!lacks(ownRules(agent), "spawn_agent")) leftOut.add("undelegable", `${agent}: task ${pattern}`)
  return [stricter]
}

function lacks(rules: Rule[], permission: string): boolean {
  const about = rules.filter((each) => matches(each.permission, permission) || matches(permission, each.permission))
  return about.every((each) => {
    const scope = matches(each.permission, permission) ? permission : each.permission
    return actionFor(rules, scope, each.pattern) === "deny"
  })
}

/** OpenCode's own limits are missing here, because it applies them on top of whatever we allow. */
function ownRules(agent: string): Rule[] {
  const shipped = loadAgents(configSchema.parse({})).find(({ name }) => name === agent)
  const defaults = features.flatMap((feature) => feature.defaultRules ?? [])
  return [...toRules({ "*": "allow", "context7_*": "deny" }), ...defaults, ...(shipped?.rules ?? [])]
}

/** A list holds names, `*` for all, and `!name` for an exception. */
function skillRules(list: unknown): Rule[] {
  if (!Array.isArray(list)) return []
  const names = list.map(String)
  const allowed = names.filter((name) => !name.startsWith("!")).map((name) => rule("skill", name, "allow"))
  const refused = names.filter((name) => name.startsWith("!")).map((name) => rule("skill", name.slice(1), "deny"))
  return names.includes("*") ? refused : [rule("skill", "*", "deny"), ...allowed, ...refused]
}

function serverRules(list: unknown, servers: string[]): Rule[] {
  if (!Array.isArray(list)) return []
  const has = (...names: string[]): boolean => names.some((name) => list.includes(name))
  return [...new Set(["context7", ...servers])]
    .filter((server) => !has("*", server) || has("!*", `!${server}`))
    .map((server) => rule(`${server.replace(/[^\w-]/g, "_")}_*`, "*", "deny"))
}

/** An action that cannot be read is taken for the strictest. */
function rule(permission: string, pattern: string, action: unknown): Rule {
  const known = ACTIONS.find((name) => name === String(action).toLowerCase())
  return { permission, pattern, action: (known ?? "deny") as Rule["action"] }
}

export function entriesOf(table: unknown): [string, unknown][] {
  return Object.entries(isTable(table) ? table : {}).filter(([, value]) => value !== null && value !== undefined)
}
