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
  /** Runs on a fleet worker, always isolated. */
  remote?: boolean
  /** Makes this a template for one task an item, with `${item}` and the plan's inputs still to be filled. */
  each?: FanOut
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
  /** Another agent reads the change and ends in APPROVE. No verdict is not approval. */
  | { kind: "review"; agent: string }

export type Isolation = {
  /** The branch to work on; a suffix is added if it is taken. By default `ultra/<run>/<task>`. */
  branch?: string
  /** The commit message. By default, the task's description or id. */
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
  | "stalled" // several iterations changed nothing
  | "landing"
  | "setup"
  | "budget"
  | "item" // one of a fan-out's items failed
  | "fleet"
  | "error"

/** What an isolated attempt returns, here or on the fleet: work that passed its checks and has landed nowhere yet. */
export type Candidate = { base: string; commit: string }

export type Changes = {
  files: string[]
  /** Tests that existed before and were edited or deleted, which can make a check pass for the wrong reason. */
  alteredTests: string[]
  /** The start of the patch. */
  diff?: string
  /** The commit that the user's branch was advanced to, and the one it was at before. */
  landed?: { from: string; to: string }
  /** The branch that holds work which did not land. */
  keptBranch?: string
  /** What the user must hear of, a sentence each: what else was kept, what to install, what changed in their checkout. */
  notices?: string[]
}

export type Ending =
  | { status: "verified" | "done"; result?: unknown }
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

/** For work whose files are not listed: all that is known is the branch it is on, if any. */
export function branchOnly(keptBranch: string | undefined): Changes {
  return { files: [], alteredTests: [], keptBranch }
}

export function failure(cause: Cause, detail: string): Ending {
  return { status: "failed", cause, detail }
}

export function commandsOf(task: Task): string[] {
  return task.checks.flatMap((check) => (check.kind === "command" ? [check.command] : []))
}

export function succeeded(outcome: Ending | undefined): boolean {
  return outcome?.status === "verified" || outcome?.status === "done"
}
