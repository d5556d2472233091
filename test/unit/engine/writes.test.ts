import { expect, test } from "bun:test"
import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { writeRecorder } from "../../../src/engine/writes.ts"
import { savedFile } from "../../../src/landing/contents.ts"
import { scratchFolder } from "../../scratch.ts"

test("every edit of one step is recorded, when several are made to one file", async () => {
  const storage = { checkout: scratchFolder({ "a.txt": "0" }), folder: scratchFolder() }
  const file = join(storage.checkout, "a.txt")
  const writes: string[][] = []
  const recorder = writeRecorder(
    storage,
    ({ from, to }) => writes.push([from, to].map(({ hash }) => readFileSync(savedFile(storage, hash), "utf8"))),
    (_, error) => expect(error).toBeUndefined(),
  )
  const [first, second] = [recorder.before([file]), recorder.before([file])]
  await first
  writeFileSync(file, "1")
  await Promise.all([second, recorder.after([file])])
  writeFileSync(file, "2")
  await recorder.after([file])
  writeFileSync(file, "the user's")
  await recorder.after()
  expect(writes).toEqual([
    ["0", "1"],
    ["1", "2"],
  ])
})
