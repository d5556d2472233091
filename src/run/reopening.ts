// The parts of the fold that change a task which had ended.
import type { Gate, RunEvent } from "./events.ts"
import { changedAt, groupsOf, itemsOf, provenTasks, type Run, type TaskState } from "./state.ts"
import { commandsOf, evidenceOf, succeeded, withCommand } from "./task.ts"

type Event<Type> = Extract<RunEvent, { type: Type }>

export function reopen(run: Run, state: TaskState): void {
  const { moved, endedAt: at = 0 } = state
  // The task goes on from the work that the user applied, and an undo must still find that.
  if (moved?.to === "working-tree" && run.landing?.land === "changes")
    state.landings = moved.ranges?.map((range) => ({ ...range, at })) ?? state.landings
  const anew = { outcome: undefined, startedAt: undefined, partial: undefined, moved: undefined, isDiscarded: false }
  Object.assign(state, anew, { notices: [] })
  clearGate(run)
}

/** The winner starts again, to land. No other attempt may look like a success. */
export function pickWinner(run: Run, contest: TaskState, { winner, why }: Event<"picked">): void {
  contest.picked = { winner, why }
  for (const attempt of itemsOf(run, contest)) {
    const { outcome, task, notices } = attempt
    if (task.id === winner) {
      reopen(run, attempt)
      attempt.notices = notices
    } else if (outcome && succeeded(outcome)) {
      const { report, changes } = outcome
      attempt.outcome = { status: "cancelled", detail: `it passed, but ${winner} won`, report, changes }
    }
  }
}

export function sendBack(run: Run, state: TaskState, event: Event<"sent-back">, at: number): void {
  const { commands, result, protect = [] } = event
  const added = commands.filter((command) => !commandsOf(state.task).includes(command))
  state.task = {
    ...state.task,
    protect: protect.length > 0 ? [...new Set([...(state.task.protect ?? []), ...protect])] : state.task.protect,
    checks: [...state.task.checks, ...added.map((command) => ({ kind: "command", command }) as const)],
  }
  state.checks.push({ ...result, at, iteration: state.iterations })
  state.sentBackAt = [...(state.sentBackAt ?? []), at]
  const landing = { candidate: undefined, advancing: undefined, landed: undefined, baseline: undefined }
  // Work that was taken off the line comes again whole, so it has no earlier changes.
  const earlier = state.outcome ?? { status: "done", evidence: state.evidence ?? evidenceOf(state.earlier), report: "" }
  Object.assign(state, landing, { earlier, answerStands: false, evidence: undefined })
  for (const each of [state, ...groupsOf(run, state)]) reopen(run, each)
}

/** An answer that only a command had rejected is checked again before its child is asked. */
export function correctCheck(state: TaskState, command: string): void {
  const { task, checks } = state
  const last = checks.at(-1)
  const wasRejectedByCommand =
    last?.iteration === state.iterations && commandsOf(task).some((old) => last.name.startsWith(old))
  state.task = withCommand(task, command)
  Object.assign(state, { startedRed: undefined, evidence: undefined, candidate: undefined, goesOn: undefined })
  if (state.earlier && "evidence" in state.earlier) {
    const why = "the check was replaced after the work had passed"
    state.earlier = { ...state.earlier, evidence: { kind: "none", why, untried: true } }
  }
  if (wasRejectedByCommand) state.answerStands = true
}

/** A task is `verified` only while its check is known to pass on the final tree. */
export function closeGate(run: Run, gate: Gate): void {
  const latest = Math.max(...run.tasks.values().map((state) => changedAt(state) ?? 0))
  const isOutdated = (state: TaskState): boolean => state.merged !== undefined || (changedAt(state) ?? 0) < latest
  const outdated = gate.skipped ? provenTasks(run).filter(isOutdated) : []
  run.gate = { ...gate, unchecked: outdated.map(({ task }) => task.id) }
  setStatus(run, "verified", "done")
}

export function clearGate(run: Run): void {
  setStatus(run, "done", "verified")
  run.gate = undefined
}

function setStatus(run: Run, from: string, status: "verified" | "done"): void {
  const { breakages = [], bends = [], unchecked = [] } = run.gate ?? {}
  for (const id of [...breakages.flatMap(({ victims }) => victims), ...bends.map(({ task }) => task), ...unchecked]) {
    const victim = run.tasks.get(id) as TaskState
    for (const state of [victim, ...groupsOf(run, victim)]) {
      const { outcome, task } = state
      const isHeldDown =
        task.each && status === "verified" && itemsOf(run, state).some((item) => item.outcome?.status !== status)
      if (outcome?.status === from && !isHeldDown) state.outcome = { ...outcome, status }
    }
  }
}
