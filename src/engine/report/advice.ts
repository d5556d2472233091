import { listed } from "../../base/format.ts"
import { journal } from "../../journal/database.ts"
import { allSucceeded, countedTasks, isExcused, type Run, type TaskState, withItems } from "../../run/state.ts"
import { type Cause, commandsOf, succeeded } from "../../run/task.ts"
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
    const usd = budgetToGoOn(run)
    const more = usd ? `, budgetUsd: ${usd}` : ""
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

/** A new total to suggest, where a resume is refused without one. */
export function budgetToGoOn({ spent, budget }: Run): number | undefined {
  return spent.cost >= budget.usd ? Math.ceil(spent.cost + budget.usd) : undefined
}

/** How a person resumes the run in a shell. */
export function resumingInShell(run: Run): Resuming {
  const usd = budgetToGoOn(run)
  const plain = `opencode-ultra resume ${run.id}${usd ? ` --budget ${usd}` : ""}`
  return { plain, withCheck: (task) => `${plain}${task ? ` --task '${task}'` : ""} --check COMMAND` }
}

/** Only what can work: a resume alone mends neither a mistyped glob nor a missing program. */
export function nextSteps(run: Run, { plain, withCheck }: Resuming): string[] {
  const unlisted = failedBy(run, "error").filter(({ task, items }) => task.each && "glob" in task.each && !items)
  const halted = countedTasks(run).filter((state) => state.halted)
  const ofHalted = new Set(halted.flatMap((state) => withItems(run, state)))
  const othersFailedBy = (cause: Cause): TaskState[] =>
    failedBy(run, cause).filter((state) => !ofHalted.has(state) && !isExcused(run, state))
  const [unrunnable, blocked] = [othersFailedBy("environment"), othersFailedBy("blocked")]
  const disapproving = othersFailedBy("verdict")
  const special = new Set([...unlisted, ...disapproving, ...ofHalted, ...unrunnable, ...blocked])
  const isLeft = (state: TaskState): boolean =>
    !succeeded(state.outcome) && !special.has(state) && !isExcused(run, state)
  const left = countedTasks(run).filter(isLeft)
  const canResume = left.some(
    ({ outcome, task, items }) => special.size === 0 || (outcome?.status !== "skipped" && !(task.each && items)),
  )
  const ids = (states: TaskState[]): string => listed(states.map(({ task }) => task.id))
  const only = unrunnable.length === 1 ? unrunnable[0]?.task.id : undefined
  const checked = halted.find(({ task }) => commandsOf(task).length > 0)
  const wasRed = run.gate?.breakages.some((breakage) => breakage.wasRed)
  const isBroken = Boolean(run.gate?.breakages.length)
  return [
    unlisted.length > 0 &&
      `A resume cannot change the \`each\` of ${ids(unlisted)}: start that again with it corrected.`,
    halted.length > 0 &&
      `${ids(halted)} stopped early, so mend the cause first. Then ${plain} runs all items, and does not stop early again. To change the prompt or the model, start a new run.`,
    checked && `If the check is wrong: ${withCheck(checked.task.id)}, with \${item} for the item.`,
    disapproving.length > 0 &&
      `${ids(disapproving)} did not approve, and a resume does not change that. Mend what it reports, then start a new run.`,
    unrunnable.length > 0 &&
      `The check of ${ids(unrunnable)} cannot run here. Supply what it lacks, unless that is the task's own job, then ${plain}. If the check is wrong: ${withCheck(only)}.`,
    blocked.length > 0 &&
      `${ids(blocked)} gave up, so settle the reason first. Then ${plain} goes on from the work so far; if the check was at fault: ${withCheck(blocked[0]?.task.id)}.`,
    canResume && `${plain} runs only what did not succeed.`,
    left.length + special.size === 0 &&
      (wasRed
        ? `If that failure was no part of the job, leave it and say so. To check without it: ${withCheck(undefined)}.`
        : `${isBroken ? "Mend what is broken, then " : ""}${plain} checks the final tree again.`),
  ].filter((line) => typeof line === "string")
}

function failedBy(run: Run, cause: Cause): TaskState[] {
  return countedTasks(run).filter(({ outcome }) => outcome?.status === "failed" && outcome.cause === cause)
}
