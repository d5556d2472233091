import { expect, test } from "bun:test"
import { startInProcess } from "../../../harness/memory/in-process.ts"
import { ledgerLoad } from "../../../src/tools/ledger-load.ts"
import { ledgerSave } from "../../../src/tools/ledger-save.ts"
import { scratchFolder } from "../../scratch.ts"

test("a chat goes on from its own ledger, whatever other chats have saved since", async () => {
  const { app, at } = startInProcess(scratchFolder())
  const [first, second, third] = [1, 2, 3].map((): any => ({ sessionID: crypto.randomUUID() }))
  const carried = async (chat: object) => (await at("compacted", { ...chat, notes: [] })).notes.join()
  await ledgerSave.run({ name: "shed", content: "Paint the shed" }, first, app)
  await ledgerSave.run({ name: "a-db", content: "Drop the tables" }, second, app)
  expect(await ledgerLoad.run({}, first, app)).toMatch(/Others: "a-db".*Paint the shed/s)
  await ledgerSave.run({ name: "shed", content: "Burn the shed" }, second, app)
  expect(await carried(first)).toMatch(/"shed".*\nPaint the shed/)
  expect(await carried(first)).not.toMatch(/Drop|Burn/)
  expect(await carried(third)).toBe("")
})
