import type { Rule } from "./port.ts"

/** What the hosts decide: the last rule that matches wins, and with none they ask. */
export function actionFor(rules: Rule[], permission: string, pattern: string): Rule["action"] {
  return (
    rules.findLast((rule) => matches(rule.permission, permission) && matches(rule.pattern, pattern))?.action ?? "ask"
  )
}

/** The hosts' wildcards: `*` is any text, `?` is one character, and `git *` also matches a bare `git`. */
export function matches(wildcard: string, text: string): boolean {
  const source = wildcard
    .replaceAll("\\", "/")
    .replace(/[.+^${}()|[\]]/g, "\\$&")
    .replaceAll("*", ".*")
    .replaceAll("?", ".")
    .replace(/ \.\*$/, "( .*)?")
  return new RegExp(`^${source}$`, process.platform === "win32" ? "si" : "s").test(text.replaceAll("\\", "/"))
}
