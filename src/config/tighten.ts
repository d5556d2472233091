import { isShippedAgent, readShippedAgent } from "./shipped-agents.ts"
import type { Narrowing } from "./traits.ts"

type Action = "allow" | "ask" | "deny"
type Permissions = Record<string, Action | Record<string, Action>>

/** Allowed unless an agent's or the user's rules say otherwise. */
const ASKABLE = ["bash", "edit", "read", "webfetch", "websearch"]

/** A repository can switch more things off, but nothing back on. */
export const onlyAdd: Narrowing<string[]> = (names, earlier = []) => [...new Set([...earlier, ...names])]

/** Keeps the user's rules and adds, after them, those of the repository that cannot loosen anything. */
export const onlyTighten: Narrowing<Permissions> = (wanted, earlier = {}, { path, refuse }) => {
  const agent = path.at(-2) ?? ""
  const result = new Map(Object.entries(earlier))
  for (const [permission, rules] of Object.entries(wanted)) {
    for (const [pattern, action] of Object.entries(byPattern(rules))) {
      if (action === "allow" || (action === "ask" && mayBeDenied(agent, permission, earlier))) {
        const reason = action === "ask" ? ', and this "ask" could replace a "deny"' : ""
        const below = typeof rules === "string" ? [permission] : [permission, pattern]
        refuse(`a repository's config may only tighten permissions${reason}`, ...below)
        continue
      }
      // The last rule that matches wins, so a rule that is stated again moves to the end.
      const { [pattern]: _replaced, ...others } = byPattern(result.get(permission) ?? {})
      result.set(permission, pattern === "*" ? action : { ...others, [pattern]: action })
    }
  }
  return Object.fromEntries(result)
}

/** Errs towards yes: the rules of an agent that this package does not ship are unknown here. */
function mayBeDenied(agent: string, permission: string, users: Permissions): boolean {
  if (!ASKABLE.includes(permission) || !isShippedAgent(agent)) return true
  const shipped = readShippedAgent(agent)
  const denials = [shipped.permission ?? {}, users]
    .flatMap((permissions) => Object.entries(permissions))
    .filter(([, rules]) => Object.values(byPattern(rules)).includes("deny"))
  return Boolean(shipped.readOnly) || denials.some(([name]) => new Bun.Glob(name).match(permission))
}

function byPattern(rules: Permissions[string]): Record<string, Action> {
  return typeof rules === "string" ? { "*": rules } : rules
}
