import { listed } from "../../base/format.ts"
import { journal } from "../../journal/database.ts"
import { openFindings } from "../../run/review.ts"
import {
  allSucceeded,
  changedAt,
  countedTasks,
  isExcused,
  type Run,
  type TaskState,
  waitsToArrive,
  whyNoVerdict,
  withItems,
} from "../../run/state.ts"
import { type Cause, commandsOf, succeeded } from "../../run/task.ts"
import { overBudget } from "../budget.ts"
import { orchestratorLine } from "./summary.ts"

/** How each reader is told to go on: a model by a tool call, a person by a command. */
export type Resuming = {
  plain: string
  withCheck(task: string | undefined): string
  apply(task?: string): string
  /** What else to do, or not to do, about files that are in the way. */
  orMerge?: string
}

/** What a model is told of the run as a whole, and what to do next. */
export function advice(run: Run): string[] {
  const { problem } = journal()
  const lines = [problem, run.budgetNote, orchestratorLine(run), unjudgedLine(run)].filter((line) => line !== undefined)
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
  const apply = (task?: string): string =>
    `agent_runs({ action: "apply", run: "${run.id}"${task ? `, task: "${task}"` : ""} })`
  const orMerge =
    " Do not stash or revert their changes: ask. To have a conflict with them merged instead, continue the task's session."
  return problem ? lines : [...lines, ...nextSteps(run, { plain: resume(), withCheck, apply, orMerge })]
}

function unjudgedLine(run: Run): string | undefined {
  const why = whyNoVerdict(run)
  if (!why || run.gate?.skipped || heldTasks(run).length > 0 || !run.tasks.values().some(changedAt)) return undefined
  const way = run.gateRefusal ? "Do not run those commands another way" : "Run the tests nearest to the change yourself"
  return `The project's tests have not judged this work, since ${why}. ${way}, and tell the user.`
}

/** A new total to suggest, where a resume is refused without one. */
export function budgetToGoOn({ spent, budget }: Run): number | undefined {
  return spent.cost >= budget.usd ? Math.ceil(spent.cost + budget.usd) : undefined
}

/** How a person resumes the run in a shell. */
export function resumingInShell(run: Run): Resuming {
  const usd = budgetToGoOn(run)
  const plain = `opencode-ultra resume ${run.id}${usd ? ` --budget ${usd}` : ""}`
  const flag = (task?: string): string => (task ? ` --task '${task}'` : "")
  return {
    plain,
    withCheck: (task) => `${plain}${flag(task)} --check COMMAND`,
    apply: (task) => `opencode-ultra apply ${run.id}${flag(task)}`,
  }
}

/** What to do about each kind of failure. It offers only what can work: a resume mends no mistyped glob or missing program. */
export function nextSteps(run: Run, { plain, withCheck, apply, orMerge = "" }: Resuming): string[] {
  if (run.subject && run.gate && !run.gate.skipped) return ["Mend what it found, then verify the change anew."]
  const unlisted = failedBy(run, "error").filter(({ task, items }) => task.each && "glob" in task.each && !items)
  const halted = countedTasks(run).filter((state) => state.halted)
  const ofHalted = new Set(halted.flatMap((state) => withItems(run, state)))
  const othersFailedBy = (cause: Cause): TaskState[] =>
    failedBy(run, cause).filter((state) => !ofHalted.has(state) && !isExcused(run, state))
  const [unrunnable, blocked] = [othersFailedBy("environment"), othersFailedBy("blocked")]
  const disapproving = othersFailedBy("verdict")
  const needCommits = othersFailedBy("submodule")
  const findings = openFindings(run.review)
  const { rejected = [], inTheWay = [] } = Object.groupBy(othersFailedBy("landing"), (state) => {
    const { answerStands, task } = run.tasks.get(state.picked?.winner ?? "") ?? state
    return answerStands && !findings.some((finding) => (finding.task ?? task.id) === task.id) ? "inTheWay" : "rejected"
  })
  const special = new Set([
    ...unlisted,
    ...disapproving,
    ...needCommits,
    ...ofHalted,
    ...unrunnable,
    ...blocked,
    ...rejected,
    ...inTheWay,
  ])
  const isLeft = (state: TaskState): boolean =>
    !succeeded(state.outcome) && !special.has(state) && !isExcused(run, state)
  const left = countedTasks(run).filter(isLeft)
  const canResume = left.some(
    ({ outcome, task, items }) => special.size === 0 || (outcome?.status !== "skipped" && !(task.each && items)),
  )
  const ids = (states: TaskState[]): string => listed(states.map(({ task }) => task.id))
  const only = ([first, second]: TaskState[]): string | undefined => (second ? undefined : first?.task.id)
  const held = heldTasks(run)
  const hangs = run.gate?.verdicts?.some(({ outcome }) => outcome === "timed-out")
  const checked = halted.find(({ task }) => commandsOf(task).length > 0)
  const isBroken = Boolean(run.gate?.breakages.length || findings.length)
  const wasRed = isBroken && findings.length === 0 && run.gate?.breakages.every((breakage) => breakage.wasRed)
  return [
    unlisted.length > 0 &&
      `A resume cannot change the \`each\` of ${ids(unlisted)}: start that again with it corrected.`,
    halted.length > 0 &&
      `${ids(halted)} stopped early, so mend the cause first. Then ${plain} runs all items, and does not stop early again. To change the prompt or the model, start a new run.`,
    checked && `If the check is wrong: ${withCheck(checked.task.id)}, with \${item} for the item.`,
    disapproving.length > 0 &&
      `${ids(disapproving)} did not approve, and a resume does not change that. Mend what it reports, then start a new run.`,
    unrunnable.length > 0 &&
      `The check of ${ids(unrunnable)} cannot run here. Supply what it lacks, unless that is the task's own job, then ${plain}. If the check is wrong: ${withCheck(only(unrunnable))}.`,
    blocked.length > 0 &&
      `${ids(blocked)} gave up, so settle the reason first. Then ${plain} goes on from the work so far; if the check was at fault: ${withCheck(blocked[0]?.task.id)}.`,
    rejected.length > 0 &&
      `The work of ${ids(rejected)} stays out, since a check or the review stands against it. ${plain} has it mended from where it is. Only if the user wants it in spite of that: ${apply(rejected[0]?.task.id)}.`,
    inTheWay.length > 0 &&
      `The work of ${ids(inTheWay)} passed, but could not be handed over. Once the user has cleared what is in its way, ${plain} brings it with no model call.${orMerge}`,
    needCommits.length > 0 &&
      `Neither a resume nor apply can bring the work of ${ids(needCommits)}. If the user wants commits, continue it in a new run with land: "commits".`,
    canResume && `${plain} runs only what did not succeed.`,
    held.length > 0 &&
      `The work of ${ids(held)} is held back${hangs ? ", and may hang a test, so read its diff first" : ""}. ${plain} checks it and hands it over. Only if the user wants it unchecked: ${apply()}.`,
    left.length + special.size + held.length === 0 &&
      (wasRed
        ? `If that failure was no part of the job, leave it and say so. To check without it: ${withCheck(undefined)}.`
        : `${isBroken ? "Mend what is broken, then " : ""}${plain} checks the final tree again.`),
  ].filter((line) => typeof line === "string")
}

function heldTasks(run: Run): TaskState[] {
  return [...run.tasks.values()].filter(waitsToArrive)
}

function failedBy(run: Run, cause: Cause): TaskState[] {
  return countedTasks(run).filter(({ outcome }) => outcome?.status === "failed" && outcome.cause === cause)
}
