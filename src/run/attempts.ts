import type { Run, TaskState } from "./state.ts"
import { type Ending, evidenceOf, failure, isProof, type Outcome, succeeded, type Task } from "./task.ts"

export const MAX_ATTEMPTS = 8

export type Choice = { winner: string; why: string }

export function attemptTasks({ attempts = [], pick, ...task }: Task): Task[] {
  return attempts.map(({ model = task.model }, index) => ({
    ...task,
    id: `${task.id}#${index + 1}`,
    model,
    attemptOf: task.id,
  }))
}

/** Why a task is to stop. A resume takes a cancellation back, but an attempt that has lost stays so. */
export function reasonToStop(run: Run, { task, cancelled }: TaskState): string | undefined {
  const winner = run.tasks.get(task.attemptOf ?? "")?.picked?.winner
  return winner && winner !== task.id ? `${winner} won` : cancelled
}

/** The attempts that passed with the strongest evidence among them, in the order in which they ended. */
export function finalists(attempts: TaskState[]): TaskState[] {
  const passed = attempts.filter(({ outcome }) => succeeded(outcome))
  const best = Math.max(...passed.map(strength))
  return passed.filter((attempt) => strength(attempt) === best).sort((a, b) => (a.endedAt ?? 0) - (b.endedAt ?? 0))
}

/** The winner, where no reviewer is needed to tell. `allEnded` says that no more attempts can pass. */
export function plainWinner({ task }: TaskState, attempts: TaskState[], allEnded: boolean): Choice | undefined {
  const [first, ...others] = finalists(attempts)
  if (!first) return undefined
  const winner = first.task.id
  const what = isProof(evidenceOf(first.outcome)) ? "pass with evidence" : "pass"
  if (task.pick === "best")
    return allEnded && others.length === 0 ? { winner, why: `the only one to ${what}` } : undefined
  if (strength(first) === CONVINCING) return { winner, why: `the first to ${what}` }
  return allEnded ? { winner, why: "none had evidence, and it came nearest" } : undefined
}

/** That of the winner or, where there is none, of why not. */
export function contestOutcome({ picked, cancelled }: TaskState, attempts: TaskState[]): Outcome {
  const outcome = attempts.find(({ task }) => task.id === picked?.winner)?.outcome
  if (outcome) return outcome.status === "parked" ? { status: "skipped", detail: outcome.detail, report: "" } : outcome
  if (cancelled) return { status: "cancelled", detail: cancelled, report: "" }
  const detail = `none of ${attempts.length} attempts passed`
  const failed = attempts.map((attempt) => attempt.outcome).find((each) => each?.status === "failed")
  const ending: Ending = failed
    ? failure(failed.cause, `${detail}. One: ${failed.detail}`)
    : { status: "skipped", detail }
  return { ...ending, report: failed?.report ?? "" }
}

const CONVINCING = 2

/** Where no evidence can be had, a change that passes is as much as any attempt could show. */
function strength({ outcome }: TaskState): number {
  const evidence = evidenceOf(outcome)
  if (!outcome?.changes?.files.length) return -1
  if (evidence?.kind === "own-tests") return 0
  return evidence?.kind === "none" && !evidence.untried ? 1 : CONVINCING
}
