import { formatCost, formatDuration } from "../base/format.ts"
import { progressLine } from "../engine/report/summary.ts"
import type { StoredRun } from "../journal/runs.ts"
import { activeMs, isAtGate, type TaskState, taskStatus } from "../run/state.ts"
import { evidenceOf } from "../run/task.ts"
import { AT_GATE } from "../run/verdicts.ts"

type Output = { isTTY?: boolean; rows?: number; write(text: string): unknown }

/** Shows a run on standard error: a table redrawn in place on a terminal, and otherwise a line for each change. */
export function liveProgress(stderr: Output = process.stderr): (run: StoredRun) => void {
  const shown = new Map<string, string>()
  let drawn = 0
  let hasBegun = false
  let wasAtGate = false

  return (run) => {
    if (!hasBegun && run.uncommittedNote && !run.wasResumed) stderr.write(`${printable(run.uncommittedNote)}\n`)
    hasBegun = true
    const states = [...run.tasks.values()]
    if (!stderr.isTTY) {
      for (const state of states) {
        const status = statusOf(state)
        if (status !== (shown.get(state.task.id) ?? "waiting"))
          stderr.write(`${printable(`${state.task.id}: ${status}`)}\n`)
        shown.set(state.task.id, status)
      }
      if (isAtGate(run) && !wasAtGate) stderr.write(`${run.id}: ${AT_GATE}\n`)
      wasAtGate = isAtGate(run)
      return
    }
    const width = Math.max(...states.map(({ task }) => task.id.length))
    const room = Math.max(1, (stderr.rows || 24) - 3)
    const visible = states.length <= room ? states : states.filter((state) => !state.outcome).slice(0, room)
    const rows = visible.map((state) => {
      const spent = `${formatDuration(activeMs(state, Date.now())).padStart(7)} ${formatCost(state.usage.cost).padStart(8)}`
      return `${state.task.id.padEnd(width)} ${spent}  ${statusOf(state)}`
    })
    const lines = [...rows, `${run.id}: ${progressLine(run)} of ${formatCost(run.budget.usd)}`]
    // With wrapping off, a long line cannot push the table out of place.
    stderr.write(`${drawn > 0 ? `\x1b[${drawn}F` : ""}\x1b[J\x1b[?7l${lines.map(printable).join("\n")}\x1b[?7h\n`)
    drawn = lines.length
  }
}

function statusOf(state: TaskState): string {
  const { outcome, heldBy } = state
  const detail = outcome
    ? "detail" in outcome
      ? outcome.detail.split("\n")[0]
      : evidenceOf(outcome)?.kind.replace("none", "no evidence")
    : heldBy
  return detail ? `${taskStatus(state)} (${detail})` : taskStatus(state)
}

/** A model's or a command's text must not be able to drive the terminal. */
export function printable(text: string): string {
  return Bun.stripANSI(text).replace(/[^\P{Cc}\n\t]/gu, "")
}
