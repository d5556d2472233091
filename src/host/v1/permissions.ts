import type { Rule } from "../port.ts"
import { matches } from "../rules.ts"

type Action = Rule["action"]
type PermissionConfig = Record<string, Action | Record<string, Action>>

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
