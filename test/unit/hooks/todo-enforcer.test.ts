import { expect, test } from "bun:test"
import { startInProcess } from "../../../harness/memory/in-process.ts"
import { stopCommand } from "../../../src/commands/stop.ts"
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
  "I've drafted the migration. Please confirm before I proceed.",
  "I can't go further without access to the database.",
  "Drop the old table?\n\nIt holds 4,000 rows.",
  "**Drop the old table?** It holds 4,000 rows.\n\n```sql\nDROP TABLE old;\n```\n\nThat is the last step.",
  "Two ways exist.\n\nA) keep it\nB) rewrite it\n\nTell me which.",
  "Ready to delete the branch. Say the word.",
  "Awaiting approval.",
  "I need the API key to continue.",
  "Blocked: the staging password is missing.",
  "The plan is above. Once it's signed off, I'll start.",
  "The next step is destructive, so I’m stopping here.",
  "请确认后我再继续。",
  "問題なければ続行します。",
  "진행해도 될지 알려주세요.",
  "Bitte bestätige, bevor ich fortfahre.",
  "Avísame si quieres que continúe.",
  "Dites-moi si je peux continuer.",
  "Подтвердите, и я продолжу.",
])("waits for the user after %j", async (answer) => expect(await continuation({ answer })).toBeUndefined())

test.each(["Why did it fail? A typo.\n\nFixed.", "I used `a ? b : c`.", "See /list?page=2", ""])(
  "goes on after %j",
  async (answer) => expect(await continuation({ answer })).toContain("todos open"),
)

test.each([
  "I added the parser. Next I'll write the tests.",
  "Confirmed the fix.",
  "第一步已完成。",
  "テストを追加しました。",
])("a report of progress gets a reminder: %j", async (answer) =>
  expect(await continuation({ answer })).toContain("todos open"),
)

test("the reminder disowns any consent, for a request that the word rules miss", async () => {
  expect(await continuation()).toContain("It answers no question and approves nothing.")
})

test.each(["plan", "spec", "oracle"])("%s gets no reminder", async (agent) => {
  expect(await continuation({ agent })).toBeUndefined()
})

test.each([
  ["deny", false],
  ["ask", true],
])("with the user's `edit: %s`, a reminder is %p", async (edit, isSent) => {
  const session = startInProcess(scratchFolder(), {}, { config: { permission: { edit } } })
  rememberTodos(session.sessionID, [{ content: "Work", status: "pending" }])
  expect((await continuation({}, session)) !== undefined).toBe(isSent)
})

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

test.each(["Esc", "/stop"])("after %s the todos get no reminder until the agent writes them again", async (how) => {
  const session = sessionWithTodos()
  await (how === "Esc" ? session.at("aborted") : stopCommand.run("", session.sessionID, session.app))
  await session.say("Results", { fromUser: false })
  expect(await continuation({}, session)).toBeUndefined()
  await session.say("Forget that job")
  expect(await continuation({}, session)).toBeUndefined()
  const input = { todos: [{ content: "Other work", status: "pending" }] }
  await session.at("afterTool", { tool: "todowrite", input, reads: [], writes: [], output: "" })
  expect(await continuation({}, session)).toContain("Other work")
})
