import type { Narrowing } from "./marks.ts"

type Action = "allow" | "ask" | "deny"
type Permissions = Record<string, Action | Record<string, Action>>

/** A repository can switch more things off, but nothing back on. */
export const onlyAdd: Narrowing<string[]> = (names, earlier = []) => [...new Set([...earlier, ...names])]

/** Keeps the user's rules and adds, after them, those of the repository that cannot loosen anything. */
export const onlyTighten: Narrowing<Permissions> = (wanted, earlier = {}, { refuse }) => {
  const result = { ...earlier }
  for (const [permission, rules] of Object.entries(wanted)) {
    for (const [pattern, action] of Object.entries(byPattern(rules))) {
      if (action !== "deny") {
        refuse("a repository's config may only tighten permissions", permission, ...(pattern === "*" ? [] : [pattern]))
        continue
      }
      const { [pattern]: _replaced, ...others } = byPattern(result[permission] ?? {})
      result[permission] = pattern === "*" ? action : { ...others, [pattern]: action }
    }
  }
  return result
}

function byPattern(rules: Permissions[string]): Record<string, Action> {
  return typeof rules === "string" ? { "*": rules } : rules
}
