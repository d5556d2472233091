import type { Rule } from "./port.ts"
import { matches } from "./rules.ts"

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
  const replayed = limits.flatMap((limit): Rule[] => {
    const permission = overlap(rule.permission, limit.permission, limit)
    const pattern = overlap(rule.pattern, limit.pattern, limit)
    if (permission === undefined || pattern === undefined) return []
    return [{ permission, pattern, action: limit.action === "allow" ? rule.action : limit.action }]
  })
  const firstStricter = replayed.findIndex(({ action }) => action !== rule.action)
  return firstStricter < 0 ? [rule] : [rule, ...replayed.slice(firstStricter)]
}

/** What two wildcards have in common. Where no one wildcard says that, it errs on the strict side. */
function overlap(scope: string, other: string, limit: Rule): string | undefined {
  if (matches(other, scope)) return scope
  if (matches(scope, other)) return other
  const [a = "", b = ""] = [scope, other].map((wildcard) => wildcard.match(/^[^*?]*[*?]/)?.[0] ?? "")
  const mayMeet = a !== "" && b !== "" && (a.startsWith(b.slice(0, -1)) || b.startsWith(a.slice(0, -1)))
  return mayMeet && limit.action !== "allow" ? other : undefined
}

function isUndoneByCatchAll({ permission, pattern }: Rule, rules: Rule[]): boolean {
  const deciding = rules.findLast((rule) => matches(rule.permission, permission) && matches(rule.pattern, pattern))
  return deciding?.permission === "*" && deciding.action === "allow"
}
