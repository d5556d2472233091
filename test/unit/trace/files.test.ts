import { beforeEach, describe, expect, test } from "bun:test"
import {
  appendFileSync,
  chmodSync,
  cpSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import fc from "fast-check"
import { packagePath } from "../../../src/base/paths.ts"
import { exportSessions, importSessions } from "../../../src/trace/archive.ts"
import { listSequences } from "../../../src/trace/files.ts"
import { inspectRequest } from "../../../src/trace/inspect.ts"
import { MAX_ARCHIVE_BYTES } from "../../../src/trace/limits.ts"
import { prune } from "../../../src/trace/retention.ts"
import { searchSessions } from "../../../src/trace/search.ts"
import { familyOf, findSession, flatten, listSessions, sessionTree } from "../../../src/trace/sessions.ts"
import { storeFolder } from "../../../src/trace/switches.ts"
import { readTimeline } from "../../../src/trace/timeline.ts"
import { scratchFolder, writeFiles } from "../../scratch.ts"
import { freshHome, saveChat } from "./fixtures.ts"

let project: any
let store: string
beforeEach(() => {
  ;({ project, store } = freshHome())
})

const gists = (folder: string) => readTimeline(folder).entries.map((entry) => entry.gist)
const exported = (name: string) => exportSessions(familyOf(project, findSession(project, name))).text
const filesIn = (folder: string) => [...new Bun.Glob("**").scanSync({ cwd: folder, dot: true })].sort()

describe("the index", () => {
  let folder: string
  let index: string
  beforeEach(() => {
    for (const answer of ["one", "two", "three"]) folder = saveChat(store, "ses_a", { answer })
    index = join(folder, "timeline.ndjson")
  })
  const rewrite = (path: string, change: (text: string) => string) =>
    writeFileSync(path, change(readFileSync(path, "utf8")))

  test("is kept up by the recorder, so that opening rewrites nothing", () => {
    saveChat(store, "ses_child", { parentID: "ses_a" })
    const before = statSync(index).ino
    expect(readTimeline(folder).totals).toMatchObject({ requests: 3, input: 300, output: 30 })
    expect(statSync(index).ino).toBe(before)
  })

  test.each(
    Object.entries({
      missing: () => rmSync(index),
      empty: () => writeFileSync(index, ""),
      torn: () => rewrite(index, (text) => text.slice(0, -20)),
      "followed by junk": () => appendFileSync(index, "junk\n"),
      "short of its last line": () => rewrite(index, (text) => text.replace(/[^\n]*\n$/, "")),
      "short of its first lines": () => rewrite(index, (text) => text.split("\n").slice(2).join("\n")),
      "of another version": () =>
        rewrite(index, (text) => text.replace(/"version":\d/g, '"version":0').replaceAll("two", "old")),
    }),
  )("is rebuilt when %s, also after more recording", (_, damage) => {
    damage()
    expect(gists(folder)).toEqual(["one", "two", "three"])
    damage()
    saveChat(store, "ses_a", { answer: "four" })
    expect(gists(folder)).toEqual(["one", "two", "three", "four"])
    expect(readTimeline(folder).totals).toMatchObject({ requests: 4, input: 400 })
  })

  test("follows records that were removed, added, edited or damaged", () => {
    for (const kind of ["json", "sse"]) cpSync(join(folder, `1.${kind}`), join(folder, `4.${kind}`))
    rmSync(join(folder, "1.json"))
    expect(gists(folder)).toEqual(["two", "three", "one"])
    rewrite(join(folder, "2.json"), (text) => `\uFEFF${text.replace("a/main", "b/other").replaceAll("\n", "\r\n")}`)
    rewrite(join(folder, "3.json"), (text) => text.slice(0, 50))
    expect(readTimeline(folder).entries).toMatchObject([
      { model: "b/other" },
      { problem: expect.stringContaining("3.json cannot be read") },
      { seq: 4 },
    ])
  })

  test("pages reach every request of a long session", () => {
    for (let count = 3; count < 300; count++) saveChat(store, "ses_a", { answer: "日本語".repeat(count % 40) })
    const pages = [readTimeline(folder)]
    while (pages.at(-1).older) pages.push(readTimeline(folder, pages.at(-1).older))
    expect(pages.length).toBeGreaterThan(2)
    expect(
      new Set(pages.flatMap(({ entries }) => entries.filter((entry) => entry.ms).map((entry) => entry.seq))).size,
    ).toBe(300)
  })
})

describe.skipIf(process.platform === "win32")("a bad disk", () => {
  const source = (name: string) => JSON.stringify(packagePath("src", "trace", name))

  test("a read-only session opens without its index", () => {
    const folder = mkdtempSync(join(tmpdir(), "ultra-read-only-"))
    cpSync(saveChat(store, "ses_a"), folder, { recursive: true, filter: (path) => !path.endsWith(".ndjson") })
    for (const name of readdirSync(folder)) chmodSync(join(folder, name), 0o444)
    chmodSync(folder, 0o555)
    // Modes do not bind root, so the reader becomes an ordinary user.
    const script = `import { readTimeline } from ${source("timeline.ts")}
      if (process.getuid() === 0) process.setuid(65534)
      console.log(readTimeline(${JSON.stringify(folder)}).entries[0].gist)`
    const { stdout, stderr } = Bun.spawnSync([process.execPath, "-e", script])
    const names = readdirSync(folder)
    chmodSync(folder, 0o700)
    rmSync(folder, { recursive: true })
    expect(`${stdout}${stderr}`).toBe("Hi\n")
    expect(names).not.toContain("timeline.ndjson")
  })

  test("when space runs out, the host still gets its response and no half of a record or import stays", async () => {
    const folder = saveChat(store, "ses_a")
    const large = join(scratchFolder(), "large.json")
    saveChat(store, "ses_large", { ask: "x".repeat(2_000_000) })
    writeFileSync(large, exported("ses_large").replaceAll("ses_large", "ses_copy"))
    const script = `import { traceRecorder } from ${source("../hooks/trace-recorder.ts")}
      import { setSwitch } from ${source("switches.ts")}
      import { importSessions } from ${source("archive.ts")}
      const project = { root: "/" }
      setSwitch("global", { project }, true)
      const app = { project, config: () => ({}), host: { log() {}, show: (_, text) => console.log(text) } }
      const request = { url: "http://127.0.0.1", method: "POST", headers: new Headers(), body: async () => "x".repeat(2e6) }
      const moment = { sessionID: "ses_a", startedAt: 1, request, response: new Response("the answer") }
      console.log(await traceRecorder.exchange(moment, app).response.text())
      await importSessions(Bun.file(${JSON.stringify(large)}), project).catch((error) => console.log("import", error.code))`
    // A limit on file size fails a write halfway, as a full disk does.
    const limited = ["sh", "-c", 'trap "" XFSZ; ulimit -f 1000; exec "$@"', "sh", process.execPath, "-e", script]
    const { stdout, exitCode } = Bun.spawnSync(limited, { env: { ...process.env } })
    expect(exitCode).toBe(0)
    for (const text of ["the answer", "The chat is not affected", "import EFBIG"]) expect(`${stdout}`).toContain(text)
    expect(readdirSync(store).sort()).toEqual(["ses_a", "ses_large"])
    expect(gists(folder)).toEqual(["Hi"])
  })
})

describe("retention", () => {
  const age = (folder: string, days: number) => {
    const when = new Date(Date.now() - days * 86_400_000)
    for (const name of readdirSync(folder)) utimesSync(join(folder, name), when, when)
  }

  test("removes what is too old, though it was looked at, and nothing that is not a trace", async () => {
    const old = saveChat(store, "ses_old")
    saveChat(store, "ses_new")
    const outside = saveChat(scratchFolder(), "ses_linked")
    symlinkSync(outside, join(store, "ses_linked"))
    writeFiles(store, { "notes/metadata.json": "{}" })
    for (const folder of [old, outside, join(store, "notes")]) age(folder, 15)
    listSessions(project)
    await prune(store, { max_days: 14, max_mb: 1024 })
    expect(readdirSync(store).sort()).toEqual(["notes", "ses_linked", "ses_new"])
    expect(listSequences(outside)).toEqual([1])
  })

  test("keeps to the size: older sessions go first, then the last one's oldest records", async () => {
    const ask = "x".repeat(300_000)
    age(saveChat(store, "ses_old", { ask }), 1)
    for (let count = 0; count < 5; count++) saveChat(store, "ses_new", { ask })
    await prune(store, { max_days: 14, max_mb: 1 })
    expect(readdirSync(store)).toEqual(["ses_new"])
    saveChat(store, "ses_new")
    expect(readTimeline(join(store, "ses_new")).entries.map(({ seq }) => seq)).toEqual([3, 4, 5, 6])
  })
})

describe("export and import", () => {
  let text: string
  beforeEach(() => {
    saveChat(store, "ses_a", { ask: "Grüße 🙂" })
    saveChat(store, "ses_b", { parentID: "ses_a" })
    saveChat(store, "ses_other")
    text = exported("ses_a")
    ;({ project, store } = freshHome())
  })
  const load = (content: string) => importSessions(new Blob([content]), project)

  test("a session and its children make the round trip, also when an editor saved the file", async () => {
    const saved = `\uFEFF${JSON.stringify(JSON.parse(text), null, 4).replaceAll("\n", "\r\n")}`
    expect(await load(saved)).toEqual({ imported: ["ses_a", "ses_b"], skipped: [] })
    expect(exported("ses_a")).toBe(text)
    expect(await load(text.replace("Grüße", "Other"))).toEqual({ imported: [], skipped: ["ses_a", "ses_b"] })
    expect(exported("ses_a")).toBe(text)
  })

  test.each(["../up", "/absolute", "a/b", "a\\\\b", "..", ""])(
    "the id %p is refused, and nothing is written",
    async (id) => {
      await expect(load(text.replace('"id":"ses_b"', `"id":"${id}"`))).rejects.toThrow(
        "sessions.1.metadata.id: not a session id",
      )
      expect(existsSync(store)).toBe(false)
    },
  )

  test("other files are refused with the cause, and a large one unread", async () => {
    await expect(load("{}")).rejects.toThrow('it lacks "format"')
    await expect(load(text.slice(0, 100))).rejects.toThrow("JSON")
    await expect(load(text.replace('"version":1', '"version":2'))).rejects.toThrow("upgrade")
    await expect(load(text.replace('"seq":1', '"seq":"../1"'))).rejects.toThrow("seq")
    await expect(importSessions({ size: MAX_ARCHIVE_BYTES + 1 } as Blob, project)).rejects.toThrow("256 MB")
  })

  test("credentials in a file from elsewhere are removed", async () => {
    await load(text.replace('"headers":{}', '"headers":{"Authorization":"SECRET"}'))
    expect(exported("ses_a")).toContain('"Authorization":"[redacted]"')
  })

  test("a file changed anywhere is refused whole or opens, and stays inside the trace folder", async () => {
    const junk = fc.oneof(fc.jsonValue({ maxDepth: 1 }), fc.constantFrom("../x", "ses_a", "ses_b", -1, 1e300))
    const values = [...text.matchAll(/(?<=":)("[^"\\]*"|\d+|true|\[\]|\{\})/g)]
    const property = fc.asyncProperty(fc.constantFrom(...values), junk, async (match, value) => {
      rmSync(store, { recursive: true, force: true })
      const changed = text.slice(0, match.index) + JSON.stringify(value) + text.slice(match.index + match[0].length)
      const result = await load(changed).catch((error) => expect(error.message).toEndWith("Nothing was imported."))
      const rows = flatten(sessionTree(listSessions(project)))
      expect(rows).toHaveLength(result ? 2 : 0)
      for (const { folder } of rows)
        expect(inspectRequest([folder], listSequences(folder)[0]).entry.status).toBeNumber()
      for (const path of filesIn(process.env.XDG_DATA_HOME))
        expect(path).toMatch(/^opencode-ultra.(journal|traces.[\w-]+.[^/]+$)/)
    })
    await fc.assert(property, { seed: 7, numRuns: 200 })
  })

  test("a session that changed its storage is listed and exported as one", async () => {
    saveChat(store, "ses_p")
    saveChat(store, "ses_moved", { parentID: "ses_p", answer: "before" })
    saveChat(storeFolder("local", project), "ses_moved", { parentID: "ses_p", answer: "after", at: Date.now() + 1 })
    expect(
      listSessions(project)
        .map(({ ref }) => ref)
        .sort(),
    ).toEqual(["ses_moved", "ses_p"])
    const archive = exported("ses_moved")
    ;({ project, store } = freshHome())
    await load(archive)
    expect(gists(join(store, "ses_moved"))).toEqual(["before", "after"])
  })
})

test("search finds a passage once, across stream events, as literal text", async () => {
  const first = { role: "user", content: "Where is a.b(c)?" }
  const stream =
    'data: {"choices":[{"delta":{"content":"In ÜB"}}]}\n\ndata: {"choices":[{"delta":{"content":"ER.ts"}}]}\n\n'
  saveChat(store, "ses_a", { messages: [first], stream })
  saveChat(store, "ses_a", { messages: [first, { role: "assistant", content: "In ÜBER.ts" }] })
  const find = async (query: string) => (await searchSessions(listSessions(project), query)).hits
  expect(await find("über")).toMatchObject([{ seq: 1, where: "assistant", lead: "In ", match: "ÜBER", rest: ".ts" }])
  expect(await find("a.b(")).toHaveLength(1)
  expect(await find(".*")).toEqual([])
  await expect(find("x".repeat(201))).rejects.toThrow("200 characters")
})

describe("what the first release stored", () => {
  const check = () => {
    const rows = flatten(sessionTree(listSessions(project)))
    expect(rows.map(({ depth, metadata, totals }) => [depth, metadata.title, totals.requests])).toEqual([
      [0, "Read it", 4],
      [1, "Hello", 1],
    ])
    const formats = [1, 2, 3, 4].map((seq) => inspectRequest([rows[0].folder], seq).conversation)
    expect(formats.map(({ format }) => format)).toEqual(["openai-chat", "openai-responses", "anthropic", "google"])
    for (const { reply } of formats) expect(reply[1].text).toBe("Reading 日本語 🙂")
  }

  test("a trace folder opens", () => {
    cpSync(packagePath("test", "samples", "traces-v1"), store, { recursive: true })
    check()
  })

  test("an export imports", async () => {
    await importSessions(Bun.file(packagePath("test", "samples", "trace-export-v1.json")), project)
    check()
  })
})
