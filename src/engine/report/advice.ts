import { listed } from "../../base/format.ts"
import { journal } from "../../journal/database.ts"
import { allSucceeded, countedTasks, type Run, type TaskState } from "../../run/state.ts"
import { type Cause, succeeded } from "../../run/task.ts"
import { overBudget } from "../budget.ts"
import { orchestratorLine } from "./summary.ts"

/** How each reader is told to resume: a model by a tool call, a person by a command. */
export type Resuming = { plain: string; withCheck(task: string | undefined): string }

/** What a model is told of the run as a whole, and what to do next. */
export function advice(run: Run): string[] {
  const { problem } = journal()
  const lines = [problem, run.budgetNote, orchestratorLine(run)].filter((line) => line !== undefined)
  if (allSucceeded(run) || run.parent) return lines
  const resume = (more = ""): string => `agent_runs({ action: "resume", run: "${run.id}"${more} })`
  const spent = overBudget(run)
  if (spent) {
    const more = run.spent.cost >= run.budget.usd ? `, budgetUsd: ${Math.ceil(run.spent.cost + run.budget.usd)}` : ""
    return [...lines, `Stopped: ${spent}. If the user agrees to spend more, call ${resume(more)}.`]
  }
  if (failedBy(run, "budget").length > 0) {
    return [
      ...lines,
      `Stopped: this message's runs have spent their budget. If the user says to go on, call ${resume()}.`,
    ]
  }
  const withCheck = (task: string | undefined): string => resume(`${task ? `, task: "${task}"` : ""}, check: "…"`)
  return problem ? lines : [...lines, ...nextSteps(run, { plain: resume(), withCheck })]
}

/** Only what can work: a resume alone mends neither a mistyped glob nor a missing program. */
export function nextSteps(run: Run, { plain, withCheck }: Resuming): string[] {
  const unlisted = failedBy(run, "error").filter(({ task, items }) => task.each && "glob" in task.each && !items)
  const [unrunnable, blocked] = [failedBy(run, "environment"), failedBy(run, "blocked")]
  const special = [...unlisted, ...unrunnable, ...blocked]
  const isLeft = (state: TaskState): boolean => !succeeded(state.outcome) && !special.includes(state)
  const left = countedTasks(run).filter(isLeft)
  const canResume = left.some(
    ({ outcome, task, items }) => special.length === 0 || (outcome?.status !== "skipped" && !(task.each && items)),
  )
  const ids = (states: TaskState[]): string => listed(states.map(({ task }) => task.id))
  const only = unrunnable.length === 1 ? unrunnable[0]?.task.id : undefined
  const isBroken = Boolean(run.gate?.breakages.length)
  return [
    unlisted.length > 0 &&
      `A resume cannot change the \`each\` of ${ids(unlisted)}: start that again with it corrected.`,
    unrunnable.length > 0 &&
      `The check of ${ids(unrunnable)} cannot run here. Supply what it lacks, unless that is the task's own job, then ${plain}. If the check is wrong: ${withCheck(only)}.`,
    blocked.length > 0 &&
      `${ids(blocked)} gave up, so settle the reason first. Then ${plain} goes on from the work so far; if the check was at fault: ${withCheck(blocked[0]?.task.id)}.`,
    canResume && `${plain} runs only what did not succeed.`,
    left.length + special.length === 0 &&
      `${isBroken ? "Mend what is broken, then " : ""}${plain} checks the final tree again.`,
  ].filter((line) => typeof line === "string")
}

function failedBy(run: Run, cause: Cause): TaskState[] {
  return countedTasks(run).filter(({ outcome }) => outcome?.status === "failed" && outcome.cause === cause)
}
