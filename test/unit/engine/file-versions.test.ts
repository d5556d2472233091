import { expect, test } from "bun:test"
import { rmSync, utimesSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { beginWrite, endWrites, noteRead, noteWritten } from "../../../src/engine/task/file-versions.ts"
import { scratchFolder } from "../../scratch.ts"

const startedAt = Date.now() - 60_000

function scene({ spans = [], session = undefined } = {}) {
  const file = join(scratchFolder({ "a.txt": "one" }), "a.txt")
  utimesSync(file, 1000, 1000)
  const task: any = { startedAt, task: { session }, spans: [...spans, { phase: "working", from: startedAt }] }
  const id = crypto.randomUUID()
  return { file, id, toRead: (paths = [file], sessionID = id) => beginWrite(sessionID, paths, task) }
}

test("any change since the read means reading again, but the session's own write does not", () => {
  const { file, id, toRead } = scene()
  noteRead(id, [file])
  writeFileSync(file, "the user's")
  expect(toRead()).toEqual([file])
  noteRead(id, [file])
  expect(toRead()).toEqual([])
  writeFileSync(file, "the child's own")
  noteWritten(id, [file])
  expect(toRead()).toEqual([])
})

test("a new session may write an unread file only if it has not changed since the task began", () => {
  const { file, toRead } = scene({ spans: [{ phase: "queued", from: startedAt - 1 }] })
  expect(toRead()).toEqual([])
  writeFileSync(file, "the user's")
  expect(toRead()).toEqual([file])
})

test.each([
  ["resumed", { spans: [{ phase: "working", from: startedAt - 1 }] }],
  ["continued", { session: "earlier" }],
])("a %s session reads an existing file first", (_, history) => {
  const { file, id, toRead } = scene(history)
  expect(toRead([file, `${file}.new`])).toEqual([file])
  noteRead(id, [file])
  expect(toRead()).toEqual([])
})

test("a file that has gone can be made again, by one session at a time", () => {
  const { file, id, toRead } = scene()
  noteRead(id, [file])
  rmSync(file)
  expect([toRead(), toRead([file], "other")]).toEqual([[], [file]])
  endWrites(id)
  expect(toRead([file], "other")).toEqual([])
})
