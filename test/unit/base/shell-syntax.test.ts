import { expect, test } from "bun:test"
import fc from "fast-check"
import { pushes, simpleCommands } from "../../../src/base/shell-syntax.ts"

test("every command that the shell runs is one that the permission sees", () => {
  const pieces = [..."'\"`\\;&|(){}# \n", "$(", "&&", "||", "echo a", "X=1 ", "if ", "! ", " mark ", "mark", "; mark"]
  const line = fc.array(fc.constantFrom(...pieces), { maxLength: 7 }).map((parts) => parts.join(""))
  let ran = 0
  fc.assert(
    fc.property(line, (text) => {
      const { stderr } = Bun.spawnSync([Bun.which("sh"), "-c", `mark() { echo RAN >&2; }\n${text}`], {
        env: { PATH: "" },
      })
      const found = simpleCommands(text)
      if (!stderr.includes("RAN")) return
      ran++
      // Rules match text, so a name that is spelled with quotes counts as seen: no rule for another command fits it.
      expect(found.map((command) => command.replace(/["'\\]/g, "").trim())).toContainEqual(
        expect.stringMatching(/^[$ ]*mark/),
      )
    }),
    { seed: 3, numRuns: 400 },
  )
  expect(ran).toBeGreaterThan(10)
}, 60_000)

test.each([
  ["git push", true],
  ["npm test && git push --force origin HEAD:main", true],
  [`GIT_TRACE=1 /usr/bin/git -C "my app" -c a.b='c d' --no-pager push`, true],
  ["timeout 60 env A=1 git push", true],
  [`bash -lc 'git add . && git push'`, true],
  ["git subtree push --prefix dist origin pages", true],
  ["git stash push", false],
  [`git commit -m "git push"; grep -r 'git push' docs; git log --grep push`, false],
  ["git fetch origin push", false],
])("whether %j pushes", (line, expected) => {
  expect(pushes(line)).toBe(expected)
})
