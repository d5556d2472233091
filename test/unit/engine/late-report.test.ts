import { expect, test } from "bun:test"
import { memoryApp } from "../../../harness/memory-host.ts"
import { until } from "../../../harness/until.ts"
import { taskOfSession } from "../../../src/engine/live.ts"
import { noteAccepted } from "../../../src/engine/task/unreported.ts"
import { rows } from "../../../src/journal/database.ts"
import { scratchFolder } from "../../scratch.ts"
import { drive } from "./drive.ts"

test("a step that was counted before the host's report is journalled again only if it cost more", async () => {
  const reported = { same: 0.1 + 0.2, dearer: 0.8 }
  const host = memoryApp(scratchFolder(), {}, async ({ text, session, watch }) => {
    const task = taskOfSession(session.id)
    const estimate = async () => ({ tokens: 100, cost: 0.3, isMeasured: true })
    noteAccepted(task, { model: "a/one", estimate }, Promise.resolve())
    await until(() => task.state.usage.tokens > 0)
    watch({ kind: "step", model: "a/one", usage: { tokens: 100, cost: reported[text] } })
    return "Done."
  })
  const { spawn, latest } = drive(host, "reader")
  await spawn([{ id: "same" }, { id: "dearer" }])
  const spent = rows<{ body: string }>("SELECT body FROM events WHERE run = ? AND type = 'spent'", latest().id)
  const charges = spent.map(({ body }) => JSON.parse(body)).map(({ task, usage }) => `${task} ${usage.cost}`)
  expect(charges.sort()).toEqual(["dearer 0.3", "dearer 0.5", "same 0.3"])
})
