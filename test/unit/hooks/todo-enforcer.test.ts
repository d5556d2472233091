import { expect, test } from "bun:test"
import { continuity } from "../../../src/features/continuity.ts"
import { runHooks } from "../../../src/hooks/hook.ts"
import type { Moments } from "../../../src/host/moments.ts"
import { rememberTodos } from "../../../src/prompt/todos.ts"
import { cancelParking, parkedWork, parkingKey } from "../../../src/routing/parking.ts"
import { promptApps } from "./prompt-app.ts"

const { app } = promptApps()()
const hooks = continuity.hooks ?? []

function sessionWithTodos(): string {
  const sessionID = crypto.randomUUID()
  rememberTodos(
    sessionID,
    ["pending", "in_progress", "completed", "cancelled"].map((status) => ({ content: "Work", status })),
  )
  return sessionID
}

async function continuation(idle: Partial<Moments["idle"]> = {}) {
  const moment = { sessionID: sessionWithTodos(), agent: "sisyphus", answer: "Done.", ...idle }
  return (await runHooks(hooks, "idle", moment, app)).continuation
}

test("lists the open todos alone", async () => {
  expect((await continuation())?.match(/^- .*/gm)).toEqual(["- [pending] Work", "- [in_progress] Work"])
})

test.each([
  "Shall I go on?",
  "**Which one?**\n",
  "Which one? Let me know.",
  "Which database?\n\n1. SQLite\n2. Postgres",
  "I need to know:\n- which database?",
  "続けますか？",
  "このまま進めてよろしいでしょうか。",
  "要继续吗",
])("waits for the user after %j", async (answer) => expect(await continuation({ answer })).toBeUndefined())

test.each(["Why did it fail? A typo.\n\nFixed.", "I used `a ? b : c`.", "See /list?page=2", ""])(
  "goes on after %j",
  async (answer) => expect(await continuation({ answer })).toContain("todos open"),
)

test("sends no reminder while the session is parked", async () => {
  const sessionID = sessionWithTodos()
  const waiting = { until: Date.now() + 60_000, directory: "", models: [], selections: [], wakes: 0, restarts: 0 }
  parkedWork.put(parkingKey({ sessionID }), { ...waiting, sessionID, state: "armed", pid: process.pid })
  expect(await continuation({ sessionID })).toBeUndefined()
  cancelParking(sessionID)
  expect(await continuation({ sessionID })).toContain("1 of 5")
})

test("leaves another hook's continuation alone", async () => {
  expect(await continuation({ continuation: "Results" })).toBe("Results")
})

test("after an abort, a message from the plugin does not start the reminders again", async () => {
  const sessionID = sessionWithTodos()
  const message = (fromUser: boolean) => runHooks(hooks, "message", { sessionID, fromUser } as Moments["message"], app)
  await runHooks(hooks, "aborted", { sessionID }, app)
  await message(false)
  expect(await continuation({ sessionID })).toBeUndefined()
  await message(true)
  expect(await continuation({ sessionID })).toContain("1 of 5")
})
