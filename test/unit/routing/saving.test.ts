import { expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import fc from "fast-check"
import { toChoice } from "../../../src/routing/candidates.ts"
import { saveLists, spotOf } from "../../../src/routing/saving.ts"
import { useHome } from "../config/home.ts"

const home = useHome()

const saveQuick = (...entries: (string | { model: string; variant: string })[]) =>
  saveLists([{ ...spotOf(home.settings(), "tiers", "quick"), entries: entries.map(toChoice) }])
const around = (list: string) => `\ufeff{\r\n  "routing": { "tiers": { "quick": [${list}\r\n  ] } }\r\n}`

test("an entry that stays keeps its spelling and its comment, and one with a mistake is left for its author", async () => {
  const kept = '\r\n    { "providerID": "a", "id": "x" }, // cheap\r\n    "no slash",'
  const file = home.user(around(`${kept}\r\n    "b/gone",`))
  await saveQuick("c/first", "a/x", { model: "d/last", variant: "low" })
  expect(readFileSync(file, "utf8")).toBe(
    around(`\r\n    "c/first",${kept}\r\n    {"model":"d/last","variant":"low"},`),
  )
})

test("any list becomes any other, with every comment kept", async () => {
  const list = fc.shuffledSubarray(["a/1", "a/2", "b/1", "b/2", "c/1"])
  await fc.assert(
    fc.asyncProperty(list, list, async (before, wanted) => {
      const file = home.user(around(before.map((model) => `\r\n    "${model}", // note`).join("")))
      await saveQuick(...wanted)
      expect(home.settings()).toMatchObject({ warnings: [], config: { routing: { tiers: { quick: wanted } } } })
      expect(readFileSync(file, "utf8").split("// note")).toHaveLength(before.length + 1)
    }),
    { seed: 7, numRuns: 40 },
  )
})

test("a key is saved where it is set, and otherwise in the user's own config", async () => {
  const user = home.user({ activeProfile: "cheap", profiles: { cheap: { routing: { tiers: { quick: "a/old" } } } } })
  const repository = home.repository({ routing: { mode: "active" } })
  expect(["mode", "notes"].map((key) => spotOf(home.settings(), key).file)).toEqual([repository, user])
  await saveQuick("a/old", "a/new")
  expect(JSON.parse(readFileSync(user, "utf8"))).toEqual({
    activeProfile: "cheap",
    profiles: { cheap: { routing: { tiers: { quick: ["a/old", "a/new"] } } } },
  })
})

test("a file that cannot be parsed is refused, and no other is written", async () => {
  const files = [home.user("{}"), home.repository('{ "routing": ')]
  const lists = files.map((file) => ({ file, path: ["routing", "tiers", "quick"], entries: [{ model: "a/x" }] }))
  await expect(saveLists(lists)).rejects.toThrow("opencode-ultra.jsonc was left as it is")
  expect(files.map((file) => readFileSync(file, "utf8"))).toEqual(["{}", '{ "routing": '])
})
