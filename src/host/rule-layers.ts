import type { Rule } from "./port.ts"
import { covers, matches } from "./rules.ts"

export type RuleLayers = {
  /** What the host gives every agent. */
  host: Rule[]
  /** `Offer.defaultRules`. */
  defaults: Rule[]
  /** What the host or another plugin gave this agent. */
  builtIn?: Rule[]
  /** The user's rules for all agents. */
  user: Rule[]
  /** `AgentOffer.rules`. */
  ours?: Rule[]
  /** The user's rules for this agent. */
  userForAgent: Rule[]
}

/** One agent's rules in the order that keeps the promises of `Offer.defaultRules` and `AgentOffer.rules`. */
export function layerRules({ host, defaults, builtIn = [], user, ours = [], userForAgent }: RuleLayers): Rule[] {
  const limits = [...host, ...user]
  const rules = [
    ...host,
    ...defaults,
    ...builtIn,
    ...user,
    ...ours.flatMap((rule) => cappedBy(rule, limits)),
    ...userForAgent,
  ]
  return [...rules, ...defaults.filter((rule) => rule.action !== "allow" && isUndoneByCatchAll(rule, rules))]
}

/** The rule, then the limits replayed inside its scope, so that the stricter of the two decides. */
function cappedBy(rule: Rule, limits: Rule[]): Rule[] {
  if (rule.action === "deny") return [rule]
  const relevant = limits.filter(
    ({ permission, pattern }) => mayMeet(rule.permission, permission) && mayMeet(rule.pattern, pattern),
  )
  // Where no wildcard can say what a limit shares with the rule, it is kept whole or held against the whole rule.
  const isAsked = relevant.some((limit) => limit.action === "ask" && !narrowed(limit, rule))
  const action = isAsked ? "ask" : rule.action
  const replayed = relevant.flatMap((limit): Rule[] => {
    const inside = narrowed(limit, rule)
    if (!inside) return limit.action === "deny" ? [limit] : []
    return [limit.action === "allow" ? { ...inside, action } : inside]
  })
  const firstStricter = replayed.findIndex((limit) => limit.action !== action)
  return [{ ...rule, action }, ...(firstStricter < 0 ? [] : replayed.slice(firstStricter))]
}

/** The part of a limit that lies inside a rule's scope, when in each field one wildcard covers the other. */
function narrowed(limit: Rule, scope: Rule): Rule | undefined {
  const [permission, pattern] = (["permission", "pattern"] as const).map((field) => {
    if (covers(limit[field], scope[field])) return scope[field]
    return covers(scope[field], limit[field]) ? limit[field] : undefined
  })
  return permission && pattern ? { permission, pattern, action: limit.action } : undefined
}

/** False only when no text can match both wildcards. */
function mayMeet(a: string, b: string): boolean {
  if (matches(a, b) || matches(b, a)) return true
  const [startOfA, startOfB] = [a, b].map((wildcard) => wildcard.match(/^([^*?]*)[*?]/)?.[1])
  if (startOfA === undefined || startOfB === undefined) return false
  return startOfA.startsWith(startOfB) || startOfB.startsWith(startOfA)
}

function isUndoneByCatchAll({ permission, pattern }: Rule, rules: Rule[]): boolean {
  const deciding = rules.findLast((rule) => matches(rule.permission, permission) && matches(rule.pattern, pattern))
  return deciding?.permission === "*" && deciding.action === "allow"
}
