import type { Difference } from "../git/trees.ts"
import type { Usage } from "../host/port.ts"

/** The one kind of work. A loop is a task with a promise check; an evolve proposal is an isolated task with a review. */
export type Task = {
  id: string
  agent: string
  prompt: string
  description?: string
  category?: string
  model?: string
  effort?: string
  /** An earlier child to continue. */
  session?: string
  needs: string[]
  /** Tasks that must have ended first, however they ended. */
  after?: string[]
  /** Run in order after each of the child's turns. The first to fail goes back to the child. */
  checks: Check[]
  maxIterations: number
  iterationTimeoutMs?: number
  totalTimeoutMs?: number
  /** Starts each iteration in a new session. */
  fresh?: boolean
  isolate?: Isolation
  /** The call asked for it to work in the checkout. */
  inPlace?: true
  /** Whether its agent may edit files. */
  canEdit?: boolean
  /** It is the run's review, which prefers other models than those to `avoid`. It counts in the cost, and not in the result. */
  isReview?: true
  avoid?: string[]
  /** Runs on a fleet worker, always isolated. */
  remote?: boolean
  /** Makes this a template for one task an item, with `${item}` and the plan's inputs still to be filled. */
  each?: FanOut
  /** An `each` succeeds when this many of its items do. By default, all must. */
  atLeast?: number
  /** For an item of an `each`: its value. */
  item?: unknown
  /** Globs of the files that it may not change. */
  protect?: string[]
  /** Globs of the files that it is meant to change. Tasks whose scopes overlap take turns. */
  files?: string[]
  /** Makes this a contest among independent attempts, one an entry, of which one lands. */
  attempts?: { model?: string }[]
  /** Lets all attempts finish, and a reviewer choose. Otherwise the first with evidence wins. */
  pick?: "best"
  /** For an attempt: the task that it competes for. */
  attemptOf?: string
}

export type FanOut = { inputs?: Record<string, unknown> } & (
  | { items: unknown[] }
  | { glob: string }
  | { task: string; field: string }
)

export type Check =
  | { kind: "command"; command: string }
  /** The answer has the completion tag on a line of its own. */
  | { kind: "promise" }
  /** The answer is JSON that fits the schema. */
  | { kind: "schema"; schema: Record<string, unknown> }
  /** The answer itself ends in APPROVE. BLOCK fails the task, with no further try. */
  | { kind: "approval" }
  /** Another agent reads the change and ends in APPROVE. No verdict is not approval. */
  | { kind: "review"; agent: string }

export const DEFAULT_REVIEWER = "momus"

/** A review's name among a task's checks is this and the agent. Journals hold it, so it must not change. */
export const REVIEW_BY = "review by "

export function reviewerOf({ checks }: Task): string | undefined {
  return checks.find((check) => check.kind === "review")?.agent
}

export type Isolation = {
  /** The commit message. By default the child's own, or one from the task's description. */
  message?: string
  /** Always lands with a merge commit. */
  noFastForward?: boolean
}

export type Cause =
  | "model" // no usable model, or the provider refused
  | "empty" // the turn ended with no answer
  | "permission"
  | "silence"
  | "timeout"
  | "repetition" // the same tool call over and over
  | "check"
  | "blocked" // the child said that it cannot do the task honestly
  | "verdict" // it had to approve, and did not
  | "environment" // the check cannot run here, whatever the child does
  | "stalled" // several iterations changed nothing
  | "landing"
  | "submodule" // it moved one, in a run that makes no commits
  | "setup"
  | "budget"
  | "item" // one of a fan-out's items failed
  | "fleet"
  | "error"

/** An isolated task's work: all that `commit` has and `base`, a commit of the line, has not. */
export type Candidate = { base: string; commit: string }

export type Range = { from: string; to: string }

/** A file's bytes or a link's target, by their hash in the store, and its permissions. */
export type Content = { hash: string; mode: number }

/** What a file tool did to one file of the checkout. A side is missing where the file is. */
export type Write = { path: string; from?: Content; to?: Content }

/** How many tests, and the names of the first. */
export type Names = { count: number; names: string[] }

/** What a passing check says about a piece of work. */
export type Evidence = Shown & {
  /** It changed existing tests, and the reviewer found that the request asks for that. */
  accepted?: true
}

type Shown =
  /** It fails without the change. `output` is how. */
  | { kind: "fixed"; output: string }
  /** Passing tests load the code that it changed. */
  | { kind: "covered" }
  /** It changed these tests, test scripts or configs of a runner or linter, or tests are `gone` with it. */
  | { kind: "own-tests"; files: string[]; gone?: Names; otherwise?: Evidence }
  /** With `untried`, none could be gathered, which says nothing against the work. Tests that load the `unloaded` would cover it. */
  | { kind: "none"; why: string; untried?: true; unloaded?: string[] }

export type Changes = {
  files: string[]
  /** Tests that existed before and were edited or deleted, which can make a check pass for the wrong reason. */
  alteredTests: string[]
  /** The start of the patch. */
  diff?: string
  /** What the user had before and after the work reached them. */
  landed?: Range
  /** Work that is only in the run's store. */
  kept?: Range
  /** For work in place: the checkout before and after each try, as far as `files` go. */
  seen?: Range[]
  /** Those of its files that no file tool wrote. They changed while it could use its shell, by its hand or the user's. */
  unsure?: string[]
  /** In older journals: each try's files in the checkout that an undo covers, before and after. */
  edits?: Difference[][]
  /** In older journals, the branch that holds work which did not land. */
  keptBranch?: string
  /** What the user must hear of, a sentence each: what else was kept, what to install, what changed in their checkout. */
  notices?: string[]
}

export type Ending =
  | { status: "verified" | "done"; result?: unknown; evidence?: Evidence }
  | { status: "failed"; cause: Cause; detail: string }
  | { status: "skipped" | "cancelled"; detail: string }
  | { status: "parked"; until: number; detail: string }

export type Outcome = Ending & { report: string; changes?: Changes }

export type Budget = { usd: number; tokens: number }

/** Tokens of models with no price are counted apart, because only they go against the token budget. */
export type Spending = Usage & { unpricedTokens: number }

export function addSpending(total: Spending, { tokens, cost }: Usage): void {
  total.tokens += tokens
  total.cost += cost
  if (cost === 0) total.unpricedTokens += tokens
}

export function failure(cause: Cause, detail: string): Ending {
  return { status: "failed", cause, detail }
}

export function commandsOf(task: Task): string[] {
  return task.checks.flatMap((check) => (check.kind === "command" ? [check.command] : []))
}

/** The task with this command in place of its own. A review stays last, since it costs the most. */
export function withCommand(task: Task, command: string): Task {
  const of = (...kinds: Check["kind"][]): Check[] => task.checks.filter(({ kind }) => kinds.includes(kind))
  return { ...task, checks: [...of("promise", "schema", "approval"), { kind: "command", command }, ...of("review")] }
}

export function isProof(evidence: Evidence | undefined): boolean {
  return evidence?.kind === "fixed" || evidence?.kind === "covered"
}

export function evidenceOf(outcome: Ending | undefined): Evidence | undefined {
  return outcome && "evidence" in outcome ? outcome.evidence : undefined
}

export function succeeded(outcome: Ending | undefined): boolean {
  return outcome?.status === "verified" || outcome?.status === "done"
}
