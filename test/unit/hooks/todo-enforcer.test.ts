import { expect, test } from "bun:test"
import { startInProcess } from "../../../harness/memory/in-process.ts"
import { rememberTodos } from "../../../src/prompt/todos.ts"
import { cancelParking, parkedWork, parkingKey } from "../../../src/routing/parking.ts"
import { scratchFolder } from "../../scratch.ts"

function sessionWithTodos() {
  const session = startInProcess(scratchFolder())
  rememberTodos(
    session.sessionID,
    ["pending", "in_progress", "completed", "cancelled"].map((status) => ({ content: "Work", status })),
  )
  return session
}

async function continuation(idle = {}, session = sessionWithTodos()) {
  return (await session.at("idle", { answer: "Done.", ...idle })).continuation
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
  const session = sessionWithTodos()
  const { sessionID } = session
  const waiting = { until: Date.now() + 60_000, directory: "", models: [], selections: [], wakes: 0, restarts: 0 }
  parkedWork.put(parkingKey({ sessionID }), { ...waiting, sessionID, state: "armed", pid: process.pid })
  expect(await continuation({}, session)).toBeUndefined()
  cancelParking(sessionID)
  expect(await continuation({}, session)).toContain("1 of 5")
})

test("leaves another hook's continuation alone", async () => {
  expect(await continuation({ continuation: "Results" })).toBe("Results")
})

test("after an abort, a message from the plugin does not start the reminders again", async () => {
  const session = sessionWithTodos()
  await session.at("aborted")
  await session.say("Results", { fromUser: false })
  expect(await continuation({}, session)).toBeUndefined()
  await session.say("Go on")
  expect(await continuation({}, session)).toContain("1 of 5")
})
