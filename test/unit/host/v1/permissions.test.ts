import { expect, test } from "bun:test"
import fc from "fast-check"
import { actionFor, toRules } from "../../../../src/host/rules.ts"
import { toConfig } from "../../../../src/host/v1/permissions.ts"

const rule = fc.record({
  permission: fc.constantFrom("*", "**", "?", "web*", "bash", "webfetch"),
  pattern: fc.constantFrom("*", "?", "git *", "git push*", "* --force", "x"),
  action: fc.constantFrom("allow", "ask", "deny"),
})

test("rules decide the same once they are written as OpenCode 1's config", () => {
  const decisions = (rules: Parameters<typeof toConfig>[0]) =>
    ["bash", "webfetch", "edit"].flatMap((tool) =>
      ["x", "ls", "git log", "git push --force"].map((text) => actionFor(rules, tool, text)),
    )
  fc.assert(
    fc.property(fc.array(rule, { maxLength: 8 }), (rules) =>
      expect(decisions(toRules(toConfig(rules)))).toEqual(decisions(rules)),
    ),
    { seed: 7, numRuns: 1000 },
  )
})
