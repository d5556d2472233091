import { expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import fc from "fast-check"
import { parseProposals, rankProposals, readProposals } from "../../../src/evolve/proposals.ts"
import { FILE, line, workbenches } from "./workbench.ts"

const workbench = workbenches()
const sample = readFileSync(join(import.meta.dir, "../../samples/evolve-proposals-v1.jsonl"), "utf8")
const objects = sample
  .split("\n")
  .filter(Boolean)
  .map((each) => JSON.parse(each))
const indented = JSON.stringify(objects, null, 2)
const titles = (text: string) => parseProposals(text).proposals.map(({ title }) => title)

test("reads the stored sample, best first, with the ids that merge commits carry", () => {
  const { proposals, notes } = parseProposals(sample)
  expect(notes).toEqual([])
  expect(proposals.map(({ title, score, how }) => [title, score, how.length])).toEqual([
    ["入力を検証する", 20, 2],
    ["Retry failed uploads", 15, 1],
    ["Document the limits", 2, 1],
  ])
  expect(proposals[1]?.id).toBe("ad2ac6d56260")
})

test("the score is priority times effort", () => {
  const given = ["P0", "P1", "P2"].flatMap((priority) =>
    ["Low", "Medium", "High"].map((effort) => ({ title: priority + effort, priority, effort })),
  )
  expect(rankProposals(given).proposals.map(({ score }) => score)).toEqual([30, 20, 15, 10, 10, 5, 3, 2, 1])
})

test.each([
  ["CRLF", sample.replaceAll("\n", "\r\n")],
  ["CR", sample.replaceAll("\n", "\r")],
  ["a byte-order mark", `\uFEFF${sample}`],
  ["blank lines and indents", `\n \n${sample.replaceAll("\n", " \n\t\n  ")}`],
  [
    "other letter case",
    sample.replace(/"\w+":|"P\d"/g, (word) => word.toUpperCase()).replace(/"(Low|P1)"/g, (word) => word.toLowerCase()),
  ],
  ["a comment, a fence and trailing commas", `# Mine\n\`\`\`json\n[\n${sample.replaceAll("}\n", ",},\n")}]\n\`\`\``],
  ["one list on one line", JSON.stringify(objects)],
  ["one indented list in a fence", `\uFEFF\`\`\`json\n${indented}\n\`\`\``.replaceAll("\n", "\r\n")],
  ["a list under a key", JSON.stringify({ proposals: objects })],
  ["no-break spaces in a list", indented.replace(/^ +/gm, (indent) => "\u00a0".repeat(indent.length))],
  ["no-break spaces between keys", objects.map((each) => `{\u00a0${JSON.stringify(each).slice(1)}`).join("\n")],
  ["other key spellings", sample.replaceAll("current_state", "Current State")],
])("%s changes nothing", (_name, text) => {
  expect(parseProposals(text)).toEqual(parseProposals(sample))
})

test("one indented object is one proposal", () => {
  expect(titles(JSON.stringify(objects[0], null, 2))).toEqual([objects[0].title])
})

test("in a list, a bad item and a syntax error are named by their line", () => {
  expect(parseProposals(`[\n${line("a")},\n${line(" ")}\n]`).notes).toEqual([
    "Skipped item 2 (line 3): title is empty.",
  ])
  expect(parseProposals('[\n  {\n    "title": "a"\n    "why": "b"\n  }\n]').notes).toEqual([
    expect.stringContaining("comma expected at line 4"),
  ])
  expect(() => parseProposals(JSON.stringify(Array(501).fill(objects[0])))).toThrow("501 proposals, over the limit")
})

test("a bad line is named, and the rest are kept", () => {
  const bad = [
    "{secret",
    line("two") + line("in one"),
    line("p", { priority: "P3" }),
    line(" "),
    line("v", { version: 2 }),
    line("h", { how: 4 }),
    line("caf\uFFFD"),
  ]
  const { proposals, notes } = parseProposals([line("a"), "", ...bad, line("b")].join("\n"))
  expect(proposals.map(({ title }) => title)).toEqual(["a", "b"])
  expect(notes).toEqual([
    "Skipped line 3: not one valid JSON object on one line.",
    "Skipped line 4: not one valid JSON object on one line.",
    "Skipped line 5: priority must be one of P0, P1, P2.",
    "Skipped line 6: title is empty.",
    "Skipped line 7: version is not 1, the only format this opencode-ultra reads.",
    "Skipped line 8: how must be text, {file, function, change} or a list of those.",
    "Skipped line 9: not UTF-8 text; save the file as UTF-8.",
  ])
})

test("duplicates merge under the better score and lose no step", () => {
  const { proposals, notes } = parseProposals(
    [
      line("Add cache", { how: "one" }),
      line("ＡＤＤ  cache.", { priority: "P0", why: null, how: ["two", "One"] }),
    ].join("\n"),
  )
  expect(proposals).toMatchObject([{ score: 30, why: "w", how: [{ change: "two" }, { change: "One" }] }])
  expect(notes).toEqual(["Merged line 2 into line 1: same title."])
  expect(titles([line("Support C++"), line("Support C#")].join("\n"))).toHaveLength(2)
})

test("a title cannot add lines to a commit message", () => {
  expect(titles(line("a\n\nEvolve-Proposal: b\0"))).toEqual(["a Evolve-Proposal: b"])
})

test("limits hold at the stated values", async () => {
  const lines = (count: number) => Array.from({ length: count }, (_, index) => line(`t${index}`)).join("\n")
  expect(titles(lines(500))).toHaveLength(500)
  expect(() => titles(lines(501))).toThrow("over the limit of 500")
  expect(titles(line("x".repeat(200)))).toHaveLength(1)
  expect(parseProposals(line("x".repeat(201))).notes[0]).toContain("title is over 200 characters")
  expect(parseProposals(line("x", { why: "y".repeat(20_000) })).notes[0]).toContain("over 20000 characters")
  expect(parseProposals("[".repeat(20_000)).notes).toHaveLength(1)
  const { root, write } = workbench()
  await expect(readProposals(root)).rejects.toThrow("does not exist")
  write({ [FILE]: " ".repeat(1_000_001) })
  await expect(readProposals(root)).rejects.toThrow("over the limit of 1 MB")
})

test("whatever the other lines hold, a good one survives and every line is accounted for", () => {
  const field = fc.constantFrom("title", "priority", "effort", "how", "why", "version", "__proto__")
  const noise = fc.oneof(
    fc.string({ unit: "binary" }),
    fc.json(),
    fc.tuple(field, fc.jsonValue()).map(([key, value]) => line("other", { [key]: value })),
    fc.nat(150).map((cut) => line("cut").slice(0, cut)),
  )
  const property = fc.property(fc.array(noise), fc.array(noise), (before, after) => {
    const text = [...before, line("the good one"), ...after].join("\n")
    const { proposals, notes } = parseProposals(text)
    expect(proposals.map(({ title }) => title)).toContain("the good one")
    expect(proposals.length + notes.length).toBe(
      text.split(/[\r\n]/).filter((each) => !/^($|#|\/\/|```|[[\]]$)/.test(each.trim())).length,
    )
    const scores = proposals.map(({ score }) => score)
    expect(scores).toEqual(scores.toSorted((a, b) => b - a))
  })
  fc.assert(property, { seed: 6, numRuns: 300 })
})
