import type { Rule } from "../port.ts"
import { covers, matches, type PermissionConfig } from "../rules.ts"

type Patterns = Record<string, Rule["action"]>

/** Writes rules in the config's syntax, which names each permission once, so that every decision stays the same. */
export function toConfig(rules: Rule[]): PermissionConfig {
  const live = rules.filter((rule, index) => !rules.slice(index + 1).some((later) => replaces(later, rule)))
  const config = new Map<string, Patterns>()
  let key = ""
  for (const [index, { permission, pattern, action }] of live.entries()) {
    if (live[index - 1]?.permission !== permission) key = openKey(config, permission, live.slice(0, index))
    config.set(key, endingWith(config.get(key), pattern, action))
  }
  // The host's schema takes nothing but a plain action for some permissions, such as webfetch.
  const plain = (patterns: Patterns): PermissionConfig[string] =>
    (Object.keys(patterns).length === 1 && patterns["*"]) || patterns
  return Object.fromEntries([...config].map(([permission, patterns]) => [permission, plain(patterns)]))
}

function replaces(later: Rule, earlier: Rule): boolean {
  return covers(later.permission, earlier.permission) && covers(later.pattern, earlier.pattern)
}

/**
 * The key under which a permission's next rules go last. Moving its earlier rules there too would put them after the
 * rules in between. So a wildcard gets another spelling, and a plain name takes along the rules that it passes.
 */
function openKey(config: Map<string, Patterns>, permission: string, earlier: Rule[]): string {
  if (!config.has(permission)) return permission
  if (permission.includes("*")) return openKey(config, permission.replace("*", "**"), earlier)
  const since = earlier.slice(earlier.findIndex((rule) => rule.permission === permission))
  config.delete(permission)
  for (const { pattern, action } of since.filter((rule) => matches(rule.permission, permission))) {
    config.set(permission, endingWith(config.get(permission), pattern, action))
  }
  return permission
}

function endingWith({ ...patterns }: Patterns | undefined = {}, pattern: string, action: Rule["action"]): Patterns {
  delete patterns[pattern]
  return { ...patterns, [pattern]: action }
}
