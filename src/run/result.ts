// One reading of how a task or a run came out, for the model's report, the chat, the terminal, JSON and the viewer.
import { headOf } from "../base/clip.ts"
import { listed, oneLine } from "../base/format.ts"
import { matchesAny } from "../base/globs.ts"
import type { LandingPlace, Whereabouts } from "./events.ts"
import {
  countedTasks,
  isContender,
  itemsOf,
  type Run,
  type TaskState,
  unheardBy,
  whyNoVerdict,
  withItems,
} from "./state.ts"
import { commandsOf, type Evidence, evidenceOf, type Range, REVIEW_BY, reviewerOf, succeeded } from "./task.ts"
import { blameFor, flakyWarning, namesText, quoted } from "./verdicts.ts"

export type TaskResult = {
  /** One line that starts with the status. */
  verdict: string
  commands: string[]
  evidence?: Evidence
  /** What a verified task's check showed, as a sentence. */
  proof?: string
  /** The reviewer that approved the work as it stands. */
  approvedBy?: string
  /** Reasons to look at the work before trusting it, a sentence each. */
  warnings: string[]
  /** What else the user must hear of: what was kept, what to install. */
  notices: string[]
  files: string[]
  /** The commits that it added to a branch, oldest first. */
  ranges: Range[]
  /** Where its work is, as a sentence. */
  arrival?: string
  /** Its work, or some of it, is kept and not with the user. */
  isKept: boolean
  /** Where an older journal's kept work is. */
  keptBranch?: string
}

const MAX_NOTES = 1000

const PROOFS: Partial<Record<Evidence["kind"], string>> = {
  fixed: "Evidence: fixed. The check fails without the change.",
  covered: "Evidence: covered. Passing tests load the code that it changed.",
}

export function resultOf(run: Run, state: TaskState): TaskResult {
  const { outcome, task, picked } = state
  const winner = picked && run.tasks.get(picked.winner)
  if (winner?.outcome && outcome?.status === winner.outcome.status) return resultOf(run, winner)
  const { files = [], landed, keptBranch, notices = [] } = outcome?.changes ?? {}
  const evidence = evidenceOf(outcome)
  const where = whereIs(run, state)
  const landings = state.moved?.ranges ?? (state.landings.length > 0 || !landed ? state.landings : [landed])
  const ranges = where === "commits" ? landings.map(({ from, to }) => ({ from, to })) : []
  return {
    verdict:
      verdictOf(run, state) + (state.outdatedBy ? ` (outdated: ${state.outdatedBy} has changed its files since)` : ""),
    commands: commandsOf(task),
    evidence,
    proof: outcome?.status === "verified" && evidence ? PROOFS[evidence.kind] : undefined,
    approvedBy: approverOf(state),
    warnings: warningsOf(run, state),
    notices: [...notices, ...reviewersNotes(state)],
    files,
    ranges,
    arrival: arrivalOf(run, state, ranges),
    isKept: hasKeptWork(state) && !isApplied(state),
    keptBranch: hasKeptWork(state) ? keptBranch : undefined,
  }
}

/** A task that was continued in an older journal's run may have landed elsewhere than the rest. */
export function placeOf(run: Run, { workspace }: TaskState): LandingPlace {
  return workspace?.base ? workspace : (run.landing as LandingPlace)
}

/** Where the run itself left the task's work, if it made any. */
export function whereLeft(run: Run, state: TaskState): Whereabouts | undefined {
  const { task, landings, outcome, items, isDiscarded, moved } = state
  const { landed, files = [] } = outcome?.changes ?? {}
  if (items) return undefined
  if (landings.length > 0 || landed) {
    const { land } = placeOf(run, state)
    return land === "changes" ? "working-tree" : land === "branch" && isDiscarded ? "out" : "commits"
  }
  if (task.isolate) return hasKeptWork(state) || (moved && !isDiscarded) ? "kept" : moved && "out"
  return files.length > 0 || state.writes?.length ? "working-tree" : undefined
}

export function whereIs(run: Run, state: TaskState): Whereabouts | undefined {
  return state.moved?.to ?? whereLeft(run, state)
}

export function isWithUser(run: Run, state: TaskState): boolean {
  return ["working-tree", "commits"].includes(whereIs(run, state) ?? "")
}

export function hasKeptWork({ outcome, merged, isDiscarded }: TaskState): boolean {
  const { kept, keptBranch } = outcome?.changes ?? {}
  return !isDiscarded && Boolean(kept || keptBranch || (merged && merged.from !== merged.to))
}

/** Why nothing can build on a task that succeeded, if the user has taken its work away. */
export function missingWork(run: Run, state: TaskState): string | undefined {
  const away = withItems(run, state).find(
    (each) => !isContender(run, each) && ["out", "kept", "nowhere"].includes(each.moved?.to ?? ""),
  )
  return away && (away.moved?.to === "nowhere" ? "discarded" : "undone: apply it first")
}

/** Its work is in the checkout because the user put it there. */
export function isApplied({ moved }: Pick<TaskState, "moved">): boolean {
  return moved?.to === "working-tree"
}

function approverOf({ task, outcome, checks, iterations }: TaskState): string | undefined {
  const agent = reviewerOf(task)
  const review = checks.findLast(({ name }) => name === REVIEW_BY + agent)
  return succeeded(outcome) && review?.passed && review.iteration === iterations ? agent : undefined
}

/** What an approving review said beside its verdict. */
function reviewersNotes(state: TaskState): string[] {
  const agent = approverOf(state)
  const { output = "" } = state.checks.findLast(({ name }) => agent && name === REVIEW_BY + agent) ?? {}
  const notes = oneLine(output.trim().split("\n").slice(0, -1).join(" "))
  return notes ? [`${agent} noted of ${state.task.id}: "${headOf(notes, MAX_NOTES)}"`] : []
}

function arrivalOf(run: Run, state: TaskState, ranges: Range[]): string | undefined {
  const { task, outcome, moved } = state
  const where = whereIs(run, state)
  if (moved?.left) return `Taken out in part. ${moved.left}`
  if (where === "out") return "Undone. Applying it brings it back."
  if (where === "nowhere") return "Discarded."
  if (where === "commits") {
    const { land, target } = placeOf(run, state)
    return `Landed as ${ranges.map(formatRange).join(", ")}${land === "branch" ? ` on branch ${branchName(target)}` : ""}.`
  }
  if (where !== "working-tree") return undefined
  if (task.isolate || moved) return `${moved ? "Applied" : "Landed"} as uncommitted changes.`
  return succeeded(outcome) ? undefined : "Its edits are still in the checkout."
}

/** Completes "The work is …". */
export function keptAs({ keptBranch }: Pick<TaskResult, "keptBranch">): string {
  return keptBranch ? `kept on branch ${keptBranch}` : "kept for apply"
}

export function branchName(ref: string): string {
  return ref.replace(/^refs\/heads\//, "")
}

function verdictOf(run: Run, state: TaskState): string {
  const { outcome, task, items } = state
  if (!outcome) return "interrupted"
  if ("detail" in outcome) {
    const reason = outcome.detail.split("\n")[0]
    if (outcome.status === "failed") return `failed (${outcome.cause}): ${reason}`
    if (state.isRunnerUp) return `not chosen: ${reason}`
    if (outcome.status === "parked") return `parked until ${new Date(outcome.until).toISOString()}: ${reason}`
    return `${outcome.status}: ${reason}`
  }
  if (items) return outcome.status
  if (outcome.status === "verified") return `verified by ${quoted(commandsOf(task)) || "the gate"}`
  if (task.canEdit && !outcome.changes?.files.length)
    // Outside git, nobody sees what its shell did.
    return `done, but it changed no file${run.start || run.landing ? "" : " with a file tool"}`
  const doubt = doubtOf(run, state)
  return doubt ? `done, not verified: ${doubt}` : "done (no command checked it)"
}

/** Why a task whose checks passed is not `verified`. */
export function doubtOf(run: Run, { task, outcome }: TaskState): string | undefined {
  const evidence = evidenceOf(outcome)
  if (!evidence || outcome?.status !== "done") return undefined
  const check = quoted(commandsOf(task)) || "the gate"
  if (evidence.kind === "own-tests") {
    const changed = evidence.files.length > 0 && `it changed how the project is tested, in ${listed(evidence.files)}`
    const gone = evidence.gone && `tests are gone or skipped: ${namesText(evidence.gone)}`
    return [changed, gone].filter(Boolean).join("; ")
  }
  if (evidence.kind === "none")
    return commandsOf(task).length > 0 ? `${check} passed, but there is no evidence: ${evidence.why}` : evidence.why
  const { breakages = [], bends, skipped } = run.gate ?? {}
  const breakage = breakages.find(({ victims }) => victims.includes(task.id))
  if (breakage) return `${check} passed, but fails on the final tree. ${blameFor(breakage)}`
  const regression = breakages.find(({ isRegression }) => isRegression)
  if (regression) return `${quoted(regression.commands)} has a new failure. ${blameFor(regression)}`
  const bend = bends?.find((each) => each.task === task.id)
  if (bend) return `${check} passes on the final tree only with what ${listed(bend.by)} did to ${listed(bend.files)}`
  return skipped ? `${check} passed, but not on the final tree: ${skipped}` : whyNoVerdict(run)
}

function warningsOf(run: Run, state: TaskState): string[] {
  const { outcome, task, startedRed, earlier, checks } = state
  const { alteredTests = [], files = [], unsure = [] } = outcome?.changes ?? {}
  const inScope = matchesAny(task.files ?? ["**"], task.files && run.folder)
  const strays = files.filter((file) => !inScope(file))
  const flaky = [
    ...new Set(checks.flatMap(({ name, flaky }) => (flaky ? [name.replace(/ \(after the merge\)$/, "")] : []))),
  ]
  if (startedRed?.flaky && flaky.length === 0) flaky.push(startedRed.result.name)
  const failedOnCheck = outcome?.status === "failed" && ["check", "stalled", "blocked"].includes(outcome.cause)
  const hasMended = succeeded(outcome) && evidenceOf(outcome)?.kind !== "own-tests" && !run.gate?.breakages.length
  return [
    alteredTests.length > 0 &&
      `existing tests were changed or deleted${evidenceOf(outcome)?.accepted ? ", as the review finds the request to ask" : "; read them"}: ${listed(alteredTests)}`,
    ...(outcome ? unheardBy(state) : []).map(
      ({ message }) => `it never got the message: ${headOf(oneLine(message), 200)}`,
    ),
    strays.length > 0 && `it changed files outside its scope: ${listed(strays)}`,
    unsure.length > 0 && `these changed by its shell or by the user's hand, so undo leaves them: ${listed(unsure)}`,
    flaky.length > 0 && flakyWarning(flaky),
    failedOnCheck &&
      startedRed &&
      !startedRed.flaky &&
      `${quoted([startedRed.result.name])} fails without its work too`,
    earlier &&
      !run.review.findings.some((finding) => finding.task === task.id && finding.sentAt) &&
      `it broke a check of the final tree, and was sent back${hasMended ? " and mended that" : ""}`,
  ].filter((warning) => typeof warning === "string")
}

/** A line for each attempt of a contest. `describe` gives what it took. */
export function attemptLines(run: Run, contest: TaskState, describe: (attempt: TaskState) => string): string[] {
  if (!contest.task.attempts || contest.task.each) return []
  return itemsOf(run, contest).map((attempt) => {
    const { id } = attempt.task
    const result = resultOf(run, attempt)
    // It may have passed while it was being stopped, or before the reviewer failed.
    const otherwise = succeeded(attempt.outcome) ? "passed, but was not chosen" : verdictOf(run, attempt)
    const how = contest.picked?.winner === id ? `won: ${contest.picked.why}` : otherwise
    return [`${id} ${how}`, describe(attempt), result.isKept && keptAs(result)].filter(Boolean).join(" · ")
  })
}

/** The tasks that changed files or had a check, and are not `verified`. */
export function unverifiedTasks(run: Run): TaskState[] {
  const needsProof = (state: TaskState): boolean =>
    commandsOf(state.task).length > 0 || Boolean(state.outcome?.changes?.files.length)
  return countedTasks(run).filter(
    (state) => !state.task.each && needsProof(state) && state.outcome?.status !== "verified",
  )
}

/** What a task cost together with its attempts. */
export function usageOf(run: Run, state: TaskState): TaskState["usage"] {
  const payers = state.task.each ? [state] : withItems(run, state)
  const sum = (key: "tokens" | "cost"): number => payers.reduce((total, { usage }) => total + usage[key], 0)
  return { tokens: sum("tokens"), cost: sum("cost") }
}

function formatRange({ from, to }: Range): string {
  return `${from.slice(0, 10)}..${to.slice(0, 10)}`
}
