// The parts of the fold that change a task which had ended.
import type { Gate, RunEvent } from "./events.ts"
import { changedAt, groupsOf, itemsOf, provenTasks, type Run, type TaskState, whyNoVerdict } from "./state.ts"
import { commandsOf, evidenceOf, isProof, succeeded, withCommand } from "./task.ts"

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
      attempt.isRunnerUp = true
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
  const earlier = state.outcome ?? { status: "done", report: "" }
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
  if (wasRejectedByCommand) state.answerStands = true
}

/** A task is `verified` only while the gate shows no regression, and its check is known to pass on the final tree. */
export function closeGate(run: Run, gate: Gate): void {
  const latest = Math.max(...run.tasks.values().map((state) => changedAt(state) ?? 0))
  const isOutdated = (state: TaskState): boolean => state.merged !== undefined || (changedAt(state) ?? 0) < latest
  const unchecked = gate.skipped
    ? provenTasks(run)
        .filter(isOutdated)
        .map(({ task }) => task.id)
    : []
  run.gate = gate
  const { breakages, bends = [], evidence: shown = {} } = gate
  const doubted = new Set([
    ...breakages.flatMap(({ victims }) => victims),
    ...bends.map(({ task }) => task),
    ...unchecked,
  ])
  const doubtsAll = Boolean(whyNoVerdict(run)) || breakages.some(({ isRegression }) => isRegression)

  // Items and attempts come before the task that they belong to.
  for (const state of run.tasks.values()) {
    const { outcome, task, items, picked } = state
    if (outcome?.status !== "verified" && outcome?.status !== "done") continue
    const winner = run.tasks.get(picked?.winner ?? "")
    const anew = Object.hasOwn(shown, task.id) ? shown[task.id] : undefined
    const members = winner ? [winner] : itemsOf(run, state)
    const isVerified = items
      ? members.length > 0 && members.every((member) => member.outcome?.status === "verified")
      : !doubtsAll && !doubted.has(task.id) && (anew ? isProof(anew) : outcome.status === "verified")
    state.unjudged = { status: outcome.status, evidence: outcome.evidence }
    const evidence = anew ?? evidenceOf(winner?.outcome ?? outcome)
    state.outcome = { ...outcome, status: isVerified ? "verified" : "done", evidence }
  }
}

export function clearGate(run: Run): void {
  for (const state of run.gate ? run.tasks.values() : []) {
    if (state.outcome && state.unjudged) state.outcome = { ...state.outcome, ...state.unjudged }
    state.unjudged = undefined
  }
  run.gate = undefined
}
