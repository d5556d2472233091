import { expect, test } from "bun:test"
import { commitsLeft } from "../../../src/hooks/commits-left.ts"
import { project } from "../engine/careless.ts"

test("only commits that this session's undone turns made, and that are still there, are named, and once", async () => {
  const { spawn, runs, app, call, latest } = project({ "a.txt": "" }, ({ write, name }) => write({ [name]: "1" }))
  const since = Date.now()
  const undo = async (messageID: string, sentAt = since, sessionID = call.sessionID) =>
    (await commitsLeft.undone({ sessionID, messageID, sentAt: async () => sentAt }, app))?.toast

  await spawn([{ id: "edits", isolate: true }], { land: "changes" })
  expect(await undo("no commits")).toBeUndefined()
  await spawn([{ id: "commit", isolate: true }], { branch: "topic" })
  expect(await undo("first")).toContain(`${latest().id} left 1 commit on topic.`)
  expect([await undo("first"), await undo("later", Date.now() + 1), await undo("other", since, "another")]).toEqual([
    undefined,
    undefined,
    undefined,
  ])
  await runs({ action: "undo" })
  expect(await undo("removed")).toBeUndefined()
})
