import { beforeEach, describe, expect, test } from "bun:test"
import { cpSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import fc from "fast-check"
import { exportSessions, importSessions } from "../../../src/trace/archive.ts"
import { compareRequests } from "../../../src/trace/compare.ts"
import { diffText, excerpt } from "../../../src/trace/edits.ts"
import { entryOf } from "../../../src/trace/entry.ts"
import { inspectRequest } from "../../../src/trace/inspect.ts"
import { parseExchange } from "../../../src/trace/parse.ts"
import { entriesIn, pageIn } from "../../../src/trace/requests.ts"
import { findSession, listSessions } from "../../../src/trace/sessions.ts"
import { argumentsOf } from "../../../src/trace/shown.ts"
import { storeFolder } from "../../../src/trace/switches.ts"
import { transcript } from "../../../src/trace/transcript.ts"
import { exchangeOf, freshHome, saveChat } from "./fixtures.ts"

let project: any
let store: string
beforeEach(() => {
  ;({ project, store } = freshHome())
})

const chat = (messages: object[], answer = {}) => exchangeOf("/chat/completions", { messages }, answer)
const says = (role: string, content: string) => ({ role, content })

describe("the words that differ", () => {
  const changes = (pieces: any[]) => pieces.flatMap((piece) => ("same" in piece ? [] : [[piece.before, piece.after]]))
  const rewrites = (before: object[], after: object[]) => {
    const [last, next] = [before, after].map((all) => ({ model: "m", conversation: parseExchange(chat(all)) }))
    return compareRequests(last, next).rewrites.map(({ where, pieces }) => [where, ...changes(pieces)])
  }

  test("the pieces spell both texts", () => {
    const text = fc.string({ unit: fc.constantFrom("keep", "it", "日本", "🙂", " ", " ", "\n", "\r\n"), maxLength: 40 })
    const property = fc.property(text, text, (before, after) => {
      const spell = (side: string) => diffText(before, after).map((piece: any) => piece.same ?? piece[side])
      expect([spell("before").join(""), spell("after").join("")]).toEqual([before, after])
    })
    fc.assert(property, { seed: 7, numRuns: 300 })
  })

  test.each([
    ["Be very brief now.", "Be quite thorough now.", [["very brief", "quite thorough"]]],
    ["- Use tabs\n- Use git\n", "- Use tabs\n- Use bun\n- Use git\n", [["", "- Use bun\n"]]],
    ["Пишите кратко всегда", "Пишите кротко всегда", [["кратко", "кротко"]]],
    ["One\nTwo", "One \nTwo", [["", " "]]],
  ])("%j to %j", (before, after, expected) => {
    expect(changes(diffText(before, after))).toEqual(expected)
  })

  test("texts with nothing in common give a short excerpt", () => {
    const lines = (word: string) => Array.from({ length: 20_000 }, (_, at) => `${word}${at}\n`).join("")
    expect(JSON.stringify(excerpt(diffText(lines("a"), lines("b")))).length).toBeLessThan(6000)
  })

  test("every rewritten, removed or inserted message is shown, and none that was only added at the end", () => {
    const [ask, answer, more] = [says("user", "Ask"), says("assistant", "Answer"), says("user", "More")]
    const before = [says("system", "On Monday"), ask, answer, says("user", "A long log")]
    expect(rewrites(before, [says("system", "On Friday"), ask, answer, says("user", "A cut log"), answer])).toEqual([
      ["the system prompt", ["Monday", "Friday"]],
      ["message 4 (user)", ["long", "cut"]],
    ])
    expect(rewrites([ask, answer, more], [ask, more])).toEqual([["message 2 (assistant)", ["assistant: Answer", ""]]])
    expect(rewrites([ask, more], [ask, answer, more])).toEqual([["message 2 (assistant)", ["", "assistant: Answer"]]])
  })
})

test.each([
  ["a status", { record: { response: { status: 429, headers: {}, streamed: true } } }],
  ["an error in the stream", { stream: 'data: {"error":{"message":"Overloaded"}}\n\n' }],
  ["a proxy's page", { stream: "<html>Sign in</html>" }],
])("after a refusal by %s, the retry is the request that broke the prefix", (_, refusal) => {
  const on = (day: string) => ({ messages: [says("system", day), says("user", "Hello")] })
  const folder = saveChat(store, "ses_a", on("Monday"))
  for (const outcome of [refusal, refusal, {}]) saveChat(store, "ses_a", { ...on("Friday"), ...outcome })
  expect(transcript(inspectRequest([folder], 3))).not.toContain("prefix")
  expect(transcript(inspectRequest([folder], 4))).toContain("The cached prefix of #1 broke in the system prompt")
})

test("a body that holds no answer is kept as text, but not a stream that has only begun", () => {
  const unread = (answer: object) => parseExchange(chat([], answer)).unread
  expect(unread({ body: "Bad Gateway" })).toBe("Bad Gateway")
  expect(unread({ body: { detail: "No such model" } })).toContain("No such model")
  expect(entryOf(chat([], { body: "<html>" })).problem).toBe("The response is not a model's answer")
  for (const stream of ["", ": waiting\n\n", 'data: {"choices":[]}\n\n']) expect(unread({ stream })).toBeUndefined()
})

test.each([undefined, "1 2"])(
  "an unfinished record whose writer is %p is interrupted, and counts as failed",
  (writer) => {
    const folder = saveChat(store, "ses_a")
    writeFileSync(join(folder, "2.json"), JSON.stringify({ ...chat([]).record, endedAt: undefined, writer }))
    const { entries, totals } = pageIn([folder])
    expect([entries[1].problem, totals.failed]).toEqual([expect.stringContaining("Interrupted"), 1])
  },
)

test("nested arguments are shown as plain text, each under its path", () => {
  expect(argumentsOf(JSON.stringify({ agents: [{ prompt: 'Say "a\\b"', needs: [] }], wait: true }))).toEqual([
    { name: "agents[0].prompt", text: 'Say "a\\b"' },
    { name: "agents[0].needs", text: "[]" },
    { name: "wait", text: "true" },
  ])
  expect(argumentsOf('{"path": "a')).toEqual([])
})

describe("a session in several folders", () => {
  const gists = () => entriesIn(findSession(project, "ses_a").folders).map(({ seq, gist }) => `${seq} ${gist}`)
  const save = (where: string, number: number) => saveChat(where, "ses_a", { answer: `${number}`, at: number * 1000 })

  test("is one series in the order of time, on every page, also under the name that the first release gave it", () => {
    const stores = [store, storeFolder("local", project)]
    const numbers = Array.from({ length: 130 }, (_, at) => at + 1)
    for (const number of numbers) save(stores[Math.floor(number / 7) % 2], number)
    expect(listSessions(project)).toMatchObject([{ totals: { requests: 130, input: 13_000 } }])
    const { folders } = findSession(project, "ses_a@abc123")
    const newest = pageIn(folders)
    const entries = [...pageIn(folders, newest.older).entries, ...newest.entries]
    expect(entries.map(({ seq, gist }) => [seq, gist])).toEqual(numbers.map((number) => [number, `${number}`]))
    expect(inspectRequest(folders, 7)).toMatchObject({ entry: { seq: 7, gist: "7" }, changes: { since: 6 } })
  })

  test("counts a copied folder's requests once", () => {
    cpSync(save(store, 1), join(storeFolder("local", project), "ses_a"), { recursive: true })
    save(store, 2)
    expect(gists()).toEqual(["1 1", "2 2"])
  })

  test("gets the finished answer from a second export, whichever is imported first", async () => {
    const folder = saveChat(store, "ses_a", { answer: "whole", at: 1000 })
    const { text } = exportSessions(listSessions(project))
    rmSync(folder, { recursive: true })
    const [early, late] = [text.replace(/"endedAt":\d+,/, "").replace("whole", "wh"), text].map(
      (json) => new Blob([json]),
    )
    await importSessions(early, project)
    expect(await importSessions(late, project)).toMatchObject({ restored: 1 })
    for (const file of [early, late]) expect(await importSessions(file, project)).toMatchObject({ skipped: ["ses_a"] })
    expect(gists()).toEqual(["1 whole"])
  })

  test("gets back from an import just what it lacks, though its numbers began again", async () => {
    const elsewhere = storeFolder("local", project)
    for (const number of [1, 2]) save(elsewhere, number)
    const file = new Blob([exportSessions(listSessions(project)).text])
    rmSync(elsewhere, { recursive: true })
    for (const number of [2, 3]) save(store, number)
    expect(await importSessions(file, project)).toEqual({ imported: ["ses_a"], skipped: [], restored: 1 })
    expect(await importSessions(file, project)).toEqual({ imported: [], skipped: ["ses_a"] })
    save(store, 4)
    expect(gists()).toEqual(["1 1", "2 2", "3 3", "4 4"])
  })
})
