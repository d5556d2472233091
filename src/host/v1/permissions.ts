import type { Rule } from "../port.ts"
import { matches } from "../rules.ts"

type Action = Rule["action"]
type PermissionConfig = Record<string, Action | Record<string, Action>>

const STRICTNESS: Action[] = ["allow", "ask", "deny"]

/** The host's defaults that an agent's own "allow" would otherwise lift. */
export const HOST_GUARDS: Rule[] = toRules({
  read: { "*.env": "ask", "*.env.*": "ask", "*.env.example": "allow" },
})

export function toRules(config: PermissionConfig | Action = {}): Rule[] {
  return Object.entries(typeof config === "string" ? { "*": config } : config).flatMap(([permission, value]) =>
    Object.entries(typeof value === "string" ? { "*": value } : value).map(([pattern, action]) => ({
      permission,
      pattern,
      action,
    })),
  )
}

/** The config names each permission once, in order, so a rule that a later one covers is dropped. */
export function toConfig(rules: Rule[]): PermissionConfig {
  const config: Record<string, Record<string, Action>> = {}
  for (const [index, { permission, pattern, action }] of rules.entries()) {
    const covers = (later: Rule): boolean => matches(later.permission, permission) && matches(later.pattern, pattern)
    if (rules.slice(index + 1).some(covers)) continue
    const earlier = config[permission]
    delete config[permission]
    config[permission] = { ...earlier, [pattern]: action }
  }
  // The host's schema takes nothing but a plain action for some permissions, such as webfetch.
  const plain = (patterns: Record<string, Action>): PermissionConfig[string] =>
    (Object.keys(patterns).length === 1 && patterns["*"]) || patterns
  return Object.fromEntries(Object.entries(config).map(([permission, patterns]) => [permission, plain(patterns)]))
}

/**
 * The host puts an agent's rules after the user's, where they would win. So each rule that grants something is
 * followed by the user's rules again, narrowed to what it granted.
 */
export function withinLimits(own: Rule[], limits: Rule[]): Rule[] {
  return own.flatMap((rule) =>
    rule.action === "deny" ? [rule] : [rule, ...limits.flatMap((limit) => overlap(rule, limit) ?? [])],
  )
}

/** A catch-all "allow" does not lift one of our default questions. Only a rule that names the permission does. */
export function stillAsking(rules: Rule[], defaults: Rule[]): Rule[] {
  const asks = defaults.filter(({ action }) => action === "ask")
  return rules.flatMap((rule) => (rule.permission === "*" && rule.action === "allow" ? [rule, ...asks] : [rule]))
}

function overlap(rule: Rule, limit: Rule): Rule | undefined {
  const permission = narrower(rule.permission, limit.permission)
  // Two patterns may share paths though neither covers the other. Repeating a denial whole is always safe.
  const pattern = narrower(rule.pattern, limit.pattern) ?? (limit.action === "deny" ? limit.pattern : undefined)
  if (permission === undefined || pattern === undefined) return undefined
  const action = STRICTNESS.indexOf(limit.action) > STRICTNESS.indexOf(rule.action) ? limit.action : rule.action
  return { permission, pattern, action }
}

function narrower(one: string, other: string): string | undefined {
  if (matches(one, other)) return other
  return matches(other, one) ? one : undefined
}
