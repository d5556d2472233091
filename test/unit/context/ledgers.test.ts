import { expect, test } from "bun:test"
import { readdirSync, readFileSync, symlinkSync, utimesSync } from "node:fs"
import { dirname } from "node:path"
import fc from "fast-check"
import { handoff } from "../../../src/commands/handoff.ts"
import { cleanName, fileForName, nameOfFile } from "../../../src/context/ledger-names.ts"
import { listLedgers, readLedger, saveLedger } from "../../../src/context/ledgers.ts"
import { ledgerNotice } from "../../../src/hooks/ledger-notice.ts"
import { ledgerLoad } from "../../../src/tools/ledger-load.ts"
import { ledgerSave } from "../../../src/tools/ledger-save.ts"
import { workspaces } from "./workspace.ts"

const workspace = workspaces()
const FOLDER = ".opencode/ledgers"
const daysAgo = (days: number) => new Date(Date.now() - days * 86_400_000)

test("different names never share a file, even where case is ignored, and none leaves the folder", async () => {
  const space = workspace()
  const names = ["Plan", "plan", "PLAN", "plan.md", "a b", "a_b", "a/b", "a%2Fb", "../up", "..", "/etc/x", "C:\\x"]
  names.push("認証 メモ", "план", "План", "straße", "strasse", "🚀", "CON", "nul.txt", ".history", "a\nb", "x~0000000A")
  await Promise.all(names.map((name) => space.run(ledgerSave, { name, content: `about ${name}` })))
  const files = readdirSync(space.path(FOLDER))
  expect(new Set(files.map((file) => file.toUpperCase())).size).toBe(names.length)
  expect(files).toContain("認証 メモ.md")
  for (const name of names) expect(await space.run(ledgerLoad, { name })).toEndWith(`\n\nabout ${name}`)
})

test("any name makes a portable file name that gives the name back", () => {
  const unit = fc.oneof(fc.constantFrom(..."%~./\\:2F con"), fc.string({ unit: "binary", minLength: 1, maxLength: 1 }))
  const names = fc.string({ unit, maxLength: 20 }).map(cleanName).filter(Boolean)
  const holds = fc.property(names, (name) => {
    const file = fileForName(name, [])
    expect(file).not.toMatch(/[\p{Cc}<>:"/\\|?*]|^\.|^con\./iu)
    expect([nameOfFile(file), nameOfFile(fileForName(name, [file]))]).toEqual([name, name])
  })
  fc.assert(holds, { seed: 1, numRuns: 1000 })
})

test("composed and decomposed accents are one name", async () => {
  const space = workspace()
  await space.run(ledgerSave, { name: "caf\u00e9", content: "notes" })
  expect(await space.run(ledgerLoad, { name: " cafe\u0301 " })).toEndWith("notes")
})

test("an empty or overlong name, or empty content, is refused and loses nothing", async () => {
  const space = workspace({ [`${FOLDER}/plan.md`]: "kept" })
  await expect(space.run(ledgerSave, { name: " ", content: "x" })).rejects.toThrow("needs a name")
  await expect(space.run(ledgerSave, { name: "長".repeat(100), content: "x" })).rejects.toThrow("too long")
  await expect(space.run(ledgerSave, { name: "plan", content: "\n" })).rejects.toThrow("must not be empty")
  expect(readdirSync(space.path(FOLDER))).toEqual(["plan.md"])
  expect(space.read(`${FOLDER}/plan.md`)).toBe("kept")
})

test("the last twenty replaced versions stay recoverable, out of git's sight", async () => {
  const space = workspace()
  const versions = Array.from({ length: 25 }, (_, index) => `version ${index}`)
  const saves = await Promise.all(versions.map((content) => saveLedger(space.app.project, "plan", content)))
  const previous = saves.at(-1)?.previous as string
  expect(readFileSync(previous, "utf8")).toBe("version 23")
  expect(readdirSync(dirname(previous))).toHaveLength(20)
  expect((await readLedger((await listLedgers(space.app.project))[0])).content).toBe("version 24")
  expect(space.git("status", "--porcelain", "-uall").stdout.toString()).toBe(`?? ${FOLDER}/plan.md\n`)
})

test("ledgers written by hand load, the latest first, and an unknown name lists them", async () => {
  const space = workspace({ [`${FOLDER}/100% Done.md`]: "\uFEFF# Mine\r\n", [`${FOLDER}/old.md`]: "old" })
  utimesSync(space.path(`${FOLDER}/old.md`), daysAgo(3), daysAgo(3))
  const latest = 'Ledger "100% Done", saved just now. Others: "old" (3 days ago).\n\n# Mine\r\n'
  expect(await space.run(ledgerLoad, {})).toBe(latest)
  expect(await space.run(ledgerLoad, { name: "old.md" })).toEndWith("\n\nold")
  await expect(space.run(ledgerLoad, { name: "nope" })).rejects.toThrow('"100% Done" (just now), "old"')
  await space.run(ledgerSave, { name: "100% Done", content: "new" })
  expect(space.read(`${FOLDER}/100% Done.md`)).toBe("new")
  expect(await workspace().run(ledgerLoad, {})).toContain("No ledger")
})

test("a symlink in the folder is neither read nor written through", async () => {
  const space = workspace({ ".env": "SECRET", [`${FOLDER}/a.md`]: "a" })
  symlinkSync(space.path(".env"), space.path(`${FOLDER}/link.md`))
  await expect(space.run(ledgerLoad, { name: "link" })).rejects.toThrow("no ledger")
  await space.run(ledgerSave, { name: "link", content: "notes" })
  expect(space.read(".env")).toBe("SECRET")
})

test("only a root session's first message hears of a ledger, and only of a recent one", async () => {
  const space = workspace({ [`${FOLDER}/plan.md`]: "x" })
  const notice = (moment: object) =>
    ledgerNotice.message?.({ isRoot: true, isFirst: true, notes: [], ...moment } as any, space.app)
  expect((await notice({}))?.notes).toEqual([expect.stringMatching(/^[^\n]*"plan"[^\n]*$/)])
  expect([await notice({ isFirst: false }), await notice({ isRoot: false })]).toEqual([undefined, undefined])
  utimesSync(space.path(`${FOLDER}/plan.md`), daysAgo(8), daysAgo(8))
  expect(await notice({})).toBeUndefined()
})

test("/handoff says so when it could not save", async () => {
  const { app } = workspace({}, { config: { disabled_tools: ["ledger_save"] } })
  await expect(handoff.run("", "session", app)).rejects.toThrow("disabled_tools")
})

test.each(["ledgers", "ledgers/.history"])("a link in place of %s leads nothing outside", async (link) => {
  const space = workspace({ "../outside/plan.md": "private", ".opencode/rules.md": "" })
  if (link !== "ledgers") await space.run(ledgerSave, { name: "plan", content: "first" })
  symlinkSync(space.path("../outside"), space.path(`.opencode/${link}`))
  await expect(space.run(ledgerSave, { name: "plan", content: "second" })).rejects.toThrow("is a symlink")
  expect(await space.run(ledgerLoad, {})).not.toContain("private")
  expect([readdirSync(space.path("../outside")), space.read("../outside/plan.md")]).toEqual([["plan.md"], "private"])
})
