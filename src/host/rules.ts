import { homedir } from "node:os"
import type { Rule } from "./port.ts"

/** The same few wildcards are tried thousands of times while the agents' rules are layered. */
const compiled = new Map<string, RegExp>()

/** What the hosts decide: the last rule that matches wins, and with none they ask. */
export function actionFor(rules: Rule[], permission: string, pattern: string): Rule["action"] {
  return (
    rules.findLast((rule) => matches(rule.permission, permission) && matches(rule.pattern, pattern))?.action ?? "ask"
  )
}

/** The hosts' wildcards: `*` is any text, `?` is one character, and `git *` also matches a bare `git`. */
export function matches(wildcard: string, text: string): boolean {
  const pattern = compiled.get(wildcard) ?? compile(wildcard)
  compiled.set(wildcard, pattern)
  return pattern.test(text.replaceAll("\\", "/"))
}

function compile(wildcard: string): RegExp {
  const source = wildcard
    .replaceAll("\\", "/")
    .replace(/[.+^${}()|[\]]/g, "\\$&")
    .replaceAll("*", ".*")
    .replaceAll("?", ".")
    .replace(/ \.\*$/, "( .*)?")
  return new RegExp(`^${source}$`, process.platform === "win32" ? "si" : "s")
}

/** Whether `wide` matches every text that `narrow` does. A `?` matches the character `*`, but not all it stands for. */
export function covers(wide: string, narrow: string): boolean {
  return wide === narrow || (matches(wide, narrow) && !(wide.includes("?") && narrow.includes("*")))
}

/** OpenCode 1's permission syntax, which the plugin's own config uses on both hosts. */
export type PermissionConfig = Record<string, Rule["action"] | Record<string, Rule["action"]>>

export function toRules(config: PermissionConfig | Rule["action"] = {}): Rule[] {
  return Object.entries(typeof config === "string" ? { "*": config } : config).flatMap(([permission, value]) =>
    Object.entries(typeof value === "string" ? { "*": value } : value).map(([pattern, action]) => ({
      permission,
      pattern,
      action,
    })),
  )
}

/** Spells out `~` and `$HOME` in a rule about paths. OpenCode 2 does so only for the rules in its own config. */
export function withHome(rule: Rule): Rule {
  if (rule.permission === "bash") return rule
  return { ...rule, pattern: rule.pattern.replace(/^(~|\$HOME)(?=$|[/\\])/, () => homedir()) }
}

/** The hosts' own defaults for reading, which an agent's "allow" or catch-all would otherwise replace. */
export const READ_GUARDS: Rule[] = toRules({ read: { "*.env": "ask", "*.env.*": "ask", "*.env.example": "allow" } })
