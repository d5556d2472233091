import { expect, test } from "bun:test"
import { chmodSync, lstatSync, readFileSync, statSync, symlinkSync } from "node:fs"
import fc from "fast-check"
import { backUpConfigFile, configFile, editConfigFile, readConfigFile } from "../../../src/config/host-config.ts"
import { parseJsonc } from "../../../src/config/jsonc.ts"
import { appendItem, removeItem } from "../../../src/config/text-edits.ts"
import { useHome } from "./home.ts"

const home = useHome()
const path = ["plugin"]

test.each([
  ['{ "plugin": [] }', '{ "plugin": ["new"] }'],
  ['{ "plugin": ["a"] }', '{ "plugin": ["a", "new"] }'],
  ['{"plugin": [\n  "a" // why\n]}', '{"plugin": [\n  "a", // why\n  "new"\n]}'],
  ['{"plugin": [\r\n\t"a",\r\n\t// "b",\r\n]}', '{"plugin": [\r\n\t"a",\r\n\t// "b",\r\n\t"new",\r\n]}'],
])("adding to %j and removing again restores it", (before, after) => {
  expect(appendItem(before, path, "new")).toBe(after)
  expect(removeItem(after, path, before.includes('"a"') ? 1 : 0)).toBe(before)
})

test("list edits keep every comment, however the list is laid out", () => {
  const gap = fc.constantFrom("", " ", "\n  ", " // note, ]\n", " /* note */ ", "\r\n// note\r\n  ")
  const notes = (text = "") => text.split("note").length
  fc.assert(
    fc.property(
      fc.array(fc.tuple(gap, gap), { minLength: 1 }),
      gap,
      fc.boolean(),
      fc.nat(),
      (gaps, end, comma, pick) => {
        const items = gaps.map((_, index) => index)
        const text = `{"plugin":[${gaps.map(([a, b], index) => a + index + b).join(",")}${comma ? "," : ""}${end}]}`
        const index = pick % items.length
        const [added, removed] = [appendItem(text, path, "new"), removeItem(text, path, index)]
        expect(parseJsonc(added ?? "")).toEqual({ table: { plugin: [...items, "new"] } })
        expect(parseJsonc(removed)).toEqual({ table: { plugin: items.toSpliced(index, 1) } })
        expect([notes(added), notes(removed)]).toEqual([notes(text), notes(text)])
      },
    ),
    { seed: 1, numRuns: 500 },
  )
})

test("an edit goes through a symlink and keeps comments and mode", async () => {
  const real = home.write("dotfiles/opencode.json", '\uFEFF{\n\t// mine\n\t"model": "a/b" // best\n}\n')
  chmodSync(real, 0o600)
  const link = home.path("opencode.json")
  symlinkSync(real, link)
  const backup = await backUpConfigFile(link)
  await editConfigFile(link, [{ path, append: "x" }])
  expect(lstatSync(link).isSymbolicLink()).toBe(true)
  expect(statSync(real).mode & 0o777).toBe(0o600)
  expect(readFileSync(real, "utf8")).toContain('\t// mine\n\t"model": "a/b", // best\n\t"plugin"')
  expect(readConfigFile(real)).toEqual({ model: "a/b", plugin: ["x"] })
  expect(readConfigFile(backup as string)).toEqual({ model: "a/b" })
})

test.each(["{}", '{"plugin":["a"]}', '{\r\n  "a": { "b": 2 }\r\n}', "// mine\n{ }", "// nothing yet"])(
  "a byte-order mark before %j stays, and changes nothing else",
  async (text) => {
    const [plain, marked] = [home.write("plain.json", text), home.write("marked.json", `\uFEFF${text}`)]
    for (const edit of [
      { path, append: "x" },
      { path: ["a", "b"], set: 1 },
      { path, removeAt: 0 },
    ]) {
      for (const file of [plain, marked]) await editConfigFile(file, [edit])
      expect(readFileSync(marked, "utf8")).toBe(`\uFEFF${readFileSync(plain, "utf8")}`)
    }
  },
)

test("a symlink to a file that does not exist yet survives too", async () => {
  symlinkSync("dotfiles/new.json", home.path("link.json"))
  await editConfigFile(home.path("link.json"), [{ path: ["a", "b"], set: 1 }])
  expect(readConfigFile(home.path("dotfiles/new.json"))).toEqual({ a: { b: 1 } })
})

test.each(["", "// nothing yet\n", "// nothing yet", "{ // nothing yet\n}", '{"a":1,}'])(
  "%j takes a new key",
  async (text) => {
    const file = home.write("opencode.jsonc", text)
    await editConfigFile(file, [{ path, append: "x" }])
    expect(readConfigFile(file).plugin).toEqual(["x"])
    expect(readFileSync(file, "utf8").includes("nothing yet")).toBe(text.includes("nothing yet"))
  },
)

test.each(['{ "plugin": [ }', '{ "plugin": "one" }', "[]"])("%j is refused and left as it is", async (text) => {
  const file = home.write("opencode.json", text)
  await expect(editConfigFile(file, [{ path, append: "x" }])).rejects.toThrow(file)
  expect(readFileSync(file, "utf8")).toBe(text)
})

test("of two files, the one that lists plugins is edited", () => {
  home.write("config/opencode/opencode.jsonc", {})
  const listing = home.write("config/opencode/opencode.json", { plugin: ["other"] })
  expect(configFile("opencode")).toBe(listing)
})
