import { expect, test } from "bun:test"
import fc from "fast-check"
import type { Rule } from "../../../src/host/port.ts"
import { layerRules } from "../../../src/host/rule-layers.ts"
import { actionFor, matches } from "../../../src/host/rules.ts"

const rule = (permission: string, pattern: string, action: Rule["action"]): Rule => ({ permission, pattern, action })
const host = [rule("*", "*", "allow"), rule("read", "*.env", "ask")]
const none = { host, defaults: [], user: [], userForAgent: [] }

test.each([
  ["git *", "git", true],
  ["git *", "gitk", false],
  ["*.env", "config\\a.env", true],
  ["a.c", "abc", false],
  ["(a)?", "(a)b", true],
  ["rm *", "rm a\nb", true],
])("%p against %p is %p", (wildcard, text, expected) => {
  expect(matches(wildcard, text)).toBe(expected)
})

test("an allowlist keeps the host's question about .env, and the user's catch-all does not open it", () => {
  const ours = [rule("*", "*", "deny"), rule("read", "*", "allow")]
  const rules = layerRules({ ...none, ours })
  expect([actionFor(rules, "read", "a.ts"), actionFor(rules, "read", ".env")]).toEqual(["allow", "ask"])
  expect(actionFor(layerRules({ ...none, ours, user: [rule("*", "*", "allow")] }), "edit", "a.ts")).toBe("deny")
})

test("the user's rules for the agent come last", () => {
  const rules = layerRules({
    ...none,
    ours: [rule("edit", "*", "deny")],
    userForAgent: [rule("edit", "*.md", "allow")],
  })
  expect([actionFor(rules, "edit", "a.md"), actionFor(rules, "edit", "a.ts")]).toEqual(["allow", "deny"])
})

test("only a rule that names it lifts a default question", () => {
  const decide = (user: Rule) =>
    actionFor(layerRules({ ...none, defaults: [rule("publish", "*", "ask")], user: [user] }), "publish", "x")
  const users = [rule("*", "*", "allow"), rule("*", "*", "deny"), rule("publish", "*", "allow")]
  expect(users.map(decide)).toEqual(["ask", "deny", "allow"])
})

test("no rule of ours grants more than the host and the user do", () => {
  const strictness = (rules: Rule[], [permission, text]: string[]) =>
    ["allow", "ask", "deny"].indexOf(actionFor(rules, permission, text))
  const anyRules = fc.array(
    fc.record({
      permission: fc.constantFrom("*", "read", "edit", "re*"),
      pattern: fc.constantFrom("*", "*.md", "*.env", "docs/*", "docs/a.md", "src/*"),
      action: fc.constantFrom("allow", "ask", "deny"),
    }),
    { maxLength: 4 },
  )
  const use = fc.tuple(fc.constantFrom("read", "edit"), fc.constantFrom("docs/a.md", "docs/.env", "src/b.md", "c"))
  const property = fc.property(anyRules, anyRules, use, (user, ours, use) => {
    const layered = layerRules({ ...none, user, ours })
    expect(strictness(layered, use)).toBeGreaterThanOrEqual(strictness([...host, ...user], use))
  })
  fc.assert(property, { seed: 1, numRuns: 3000 })
})
