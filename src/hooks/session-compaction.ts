import carriedOver from "../../rules/carried-over.md" with { type: "text" }
import brief from "../../rules/compaction.md" with { type: "text" }
import type { App } from "../app.ts"
import { headOf } from "../base/clip.ts"
import { boundText } from "../base/overflow.ts"
import { fill } from "../base/template.ts"
import { ledgersOfChats } from "../context/ledgers.ts"
import { type LiveTask, liveRuns, taskOfSession } from "../engine/live.ts"
import { wholeTask } from "../engine/task/briefs.ts"
import { activeModes, explainMode } from "../prompt/modes.ts"
import { appendSections } from "../prompt/render.ts"
import { openTodos } from "../prompt/todos.ts"
import { type Run, type TaskState, taskStatus } from "../run/state.ts"
import type { Hook } from "./hook.ts"

const MAX_BRIEF = 8000
const MAX_EXCERPT = 2000
const MAX_TASKS = 50

export const sessionCompaction: Hook = {
  name: "session-compaction",
  compacting: ({ instructions }) => ({ instructions: [...instructions, fill(brief)] }),
  async compacted({ sessionID, notes }, app) {
    const task = taskOfSession(sessionID)
    const sections = [
      { title: "Your task", body: task ? await briefOf(task, sessionID, app) : "" },
      { title: "Open todos", body: openTodos(sessionID) },
      {
        title: "Runs in progress",
        body: liveRuns(sessionID)
          .map(({ run }) => describeRun(run))
          .join("\n"),
      },
      {
        title: "Mode of the latest request",
        body: activeModes(sessionID)
          .map((mode) => explainMode(sessionID, mode))
          .join("\n"),
      },
      { title: "The ledger that you last saved or loaded", body: task ? "" : ledgerExcerpt(sessionID) },
    ].filter(({ body }) => body)
    if (sections.length === 0) return
    return { notes: [...notes, appendSections(fill(carriedOver), sections, "markdown")] }
  },
}

/** What the child was told: its brief, the reports it needs, its workspace, its checks and any later message. */
async function briefOf(task: LiveTask, sessionID: string, app: App): Promise<string> {
  const parts = await wholeTask(task, (await app.host.session(sessionID)).directory)
  const corrections = task.state.steering.map(({ message }) => message)
  return (await Promise.all([...parts, ...corrections].map((part) => boundText(part, MAX_BRIEF)))).join("\n\n")
}

function describeRun(run: Run): string {
  const tasks = [...run.tasks.values()].sort((a, b) => Number(!!a.outcome) - Number(!!b.outcome))
  const lines = [`Run ${run.id}: ${run.title}`, ...tasks.slice(0, MAX_TASKS).map(describeTask)]
  if (tasks.length > MAX_TASKS) lines.push(`- and ${tasks.length - MAX_TASKS} more; agent_runs has them all`)
  if (run.kind === "loop") lines.push(`The loop's goal: ${headOf(tasks[0]?.task.prompt ?? "", MAX_EXCERPT)}`)
  return lines.join("\n")
}

function describeTask(state: TaskState): string {
  const session = state.sessionID ? `, session ${state.sessionID}` : ""
  return `- task ${state.task.id} (${state.task.agent}): ${taskStatus(state)}${session}`
}

function ledgerExcerpt(sessionID: string): string {
  const ledger = ledgersOfChats.get(sessionID)
  return ledger ? `"${ledger.name}", from ${ledger.path}:\n${ledger.excerpt}` : ""
}
