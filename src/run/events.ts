import type { ModelChoice, Usage } from "../host/port.ts"
import type { Finding, Reading, ReviewRequest } from "./review.ts"
import type { Budget, Candidate, Evidence, Names, Outcome, Range, Task, Write } from "./task.ts"

export type RunPlan = {
  kind: "spawn" | "loop" | "evolve" | "fleet" | "verify" | "turn"
  title: string
  /** The session that asked for the run, and its folder. */
  sessionID: string
  directory: string
  /** The task whose child asked for it, when that session is a child. */
  parent?: { run: string; task: string }
  /** 1 for a run that a user's session started. */
  depth: number
  tasks: Task[]
  budget: Budget
  /** Adds to the gate, and must pass for the run to succeed. */
  check?: string
  /** The project's gate. With a refusal, it was not permitted. */
  gateCommands?: string[]
  gateRefusal?: string
  /** The agent that reviews its work, and the user's own words that it goes by. */
  reviewer?: string
  request?: string
  /** The user's message that led to it. A `turn` holds what the chat's own agent changed for that. */
  message?: { at: number; text: string }
  /** For a run that only judges someone else's change. */
  subject?: Subject
  /** The commit that the checkout was at, and where `directory` is in it. */
  start?: string
  folder?: string
  /** For a run with isolated tasks: where they land. */
  landing?: LandingPlace
  /** The line that their work is merged into until then. */
  line?: Line
  /** `worktree.setup`. With isolated tasks, it was permitted when the run started. */
  setup?: string
  /** True where commits run the repository's hooks, which was permitted. False where they are not signed either. */
  hooks?: boolean
  /** Names the uncommitted work that isolated tasks lack. */
  uncommittedNote?: string
  /** Says that a higher budget was wanted and not granted. */
  budgetNote?: string
}

/** Two commits, and the `base` as it was named. With `isAdvisory`, the run succeeds whatever it finds. */
export type Subject = Range & {
  base: string
  isAdvisory?: boolean
  /** Its commits are to be the user's, and have yet to go through their hooks and signing. */
  isForPublishing?: boolean
}

export const LAND_MODES = ["changes", "commits", "branch"] as const

export type LandMode = (typeof LAND_MODES)[number]

/** The user's checkout, and the ref in it: a branch, or HEAD when that is detached. With no `land`, commits. */
export type LandingPlace = {
  checkout: string
  target: string
  land?: LandMode
  /** With `branch`: it was there before the run. */
  isCarriedOn?: boolean
}

/** The commits before and after one task's work. */
export type Merge = Range & { task: string }

/** A run's private history: a commit to start from, and the work that was merged since and not yet handed over. */
export type Line = {
  base: string
  merges: Merge[]
  /** The user's uncommitted files that the snapshot went without. */
  leftOut?: { large: string[]; secret: string[] }
}

/** Work that was judged together. `checks` counts the commands that ran, those of a bisection too. */
export type Batch = {
  since: number
  tasks: string[]
  checks: number
  sentBack: string[]
  /** Those sent back for a conflict. The others failed a check. */
  conflicted?: string[]
  landed?: string[]
  rounds?: Round[]
}

/** The checks of one tree of a batch: that with the work of these tasks. */
export type Round = { since: number; until: number; tasks: string[]; passed: boolean; isBisection: boolean }

/** Where a task's work is. `out` was undone, and `nowhere` discarded. */
export type Whereabouts = "working-tree" | "commits" | "kept" | "out" | "nowhere"

export type Phase = "queued" | "working" | "checking" | "landing"

/** A task of any run or, with no `task`, that run's gate. */
export type Holder = { run: string; task?: string }

/**
 * What a task, or with no `task` the gate, had to wait for, and `on` whom. One with no `since` kept it from starting.
 * `checkout` is the turn to write in place, and `checks` that to run a command.
 */
export type Wait = {
  task?: string
  for: "need" | "files" | "slot" | "budget" | "model" | "checkout" | "checks" | "merge" | "gate" | "review"
  on?: Holder
  since?: number
}

/** For a queue to name its holders, and to say whom one has waited for. */
export type Waiter = { holder: Holder; waited(on: Holder | undefined): void }

/** Where an isolated task works. */
export type TaskBranch = LandingPlace & {
  /** The workspace that it was last worked on in. Another task may have that folder by now. */
  directory?: string
  /** Its branch in the workspace. */
  branch: string
  /** Only where that is a branch of the user's repository too, as in older journals: the commit that it began at. */
  base?: string
  /** Holds what the task made that a commit cannot. */
  keptFolder?: string
  /** With a `directory` that is a git worktree: the untracked files that `worktree.setup` made there. */
  setupFiles?: string[]
}

/** `output` is a command's or a model's, and is shown as data. `advice` is our own word on what to do about it. */
export type CheckResult = { name: string; passed: boolean; output: string; advice?: string; flaky?: true; ms?: number }

/** Commands that fail on the final tree. With no `victims`, they are the gate's. */
export type Breakage = {
  commands: string[]
  output: string
  /** The tasks that these commands had verified. */
  victims: string[]
  /** Without one, it was no task of this run, or no single one. */
  culprit?: string
  /** They failed before the run too. */
  wasRed?: true
  /** They have a failure that the start had not, so no task is verified. */
  isRegression?: true
}

/** The tests of one command, against the start: those that fail anew, no longer run, pass anew, and failed before too. */
export type Tally = Record<"broken" | "gone" | "mended" | "old", Names> & { kept: number }

/**
 * How one command of the gate came out. `red` has only failures that the start had, and `unusable` is red and names no
 * test. `startMs` is for one that timed out, but had not on the start.
 */
export type Verdict = {
  command: string
  outcome: "passed" | "broken" | "red" | "unusable" | "timed-out"
  tests?: Tally
  output?: string
  startMs?: number
}

/** In older journals: a task's check passes on the final tree only with what others did to these tests or runner configs. */
export type Bend = { task: string; by: string[]; files: string[] }

/** What the checks said on the final tree or, in `skipped`, why they did not run. */
export type Gate = {
  breakages: Breakage[]
  verdicts?: Verdict[]
  /** The tree that was judged. */
  tree?: string
  /** By task, where the gate showed more than the task's own check. */
  evidence?: Record<string, Evidence>
  bends?: Bend[]
  flaky?: string[]
  skipped?: string
}

/** Commands in place of those that the run, or some of its tasks, had. */
export type Corrections = { check?: string; checks?: Record<string, string> }

/** What is stored. Add new kinds and optional fields freely; changing an old one needs a migration. */
export type RunEvent =
  | { type: "created"; plan: RunPlan }
  /** `setup` replaces the run's when it is there, and "" means none. */
  | ({
      type: "resumed"
      sessionID: string
      budget: Budget
      parkedOnly?: boolean
      setup?: string
      hooks?: boolean
      budgetNote?: string
    } & Corrections &
      Pick<RunPlan, "gateCommands" | "gateRefusal">)
  | { type: "phase"; task: string; phase: Phase }
  /** It is stamped with the wait's end. */
  | ({ type: "waited" } & Wait)
  | { type: "session"; task: string; sessionID: string }
  /** The session showed life, so it has the task's prompt. */
  | { type: "briefed"; task: string; sessionID: string }
  | { type: "routed"; task: string; model: ModelChoice; reasons: string[]; reviewer?: true }
  /** The task gets one more try, a tier up. */
  | { type: "escalated"; task: string }
  | { type: "workspace"; task: string; workspace: TaskBranch }
  /** The checkout's content but for its `large` files, as a git tree, before a task in place began. */
  | { type: "baseline"; task: string; tree: string; large?: string[] }
  /** Files that its child's file tools wrote in place, from the checkout's top. */
  | { type: "wrote"; task: string; files: string[]; writes?: Write[] }
  /** `nested` marks what the task's own children spent: it is also in their run. `agent` is who took the step. */
  | { type: "spent"; task: string; model: string; usage: Usage; nested?: boolean; agent?: string; estimated?: true }
  | { type: "answered"; task: string; report: string; rejected?: boolean }
  /** What the child had written when its turn failed or was stopped. */
  | { type: "interrupted"; task: string; text: string }
  | { type: "checked"; task: string; result: CheckResult }
  /** The task's commands fail without its work too. With `flaky`, they then passed. */
  | { type: "started-red"; task: string; result: CheckResult; flaky?: true }
  | { type: "evidence"; task: string; evidence: Evidence }
  | { type: "candidate"; task: string; candidate: Candidate }
  | ({ type: "merged" } & Merge)
  /**
   * Replaces the line. Tasks that were on the old one and are not on this start again, with those that need them.
   * `takenIn` are the tasks in the checkout whose work it now holds, and `edited` the user's files that are new to it.
   */
  | { type: "line"; line: Line; takenIn?: string[]; edited?: string[] }
  /** The line's work up to `tip` has reached the user, where `landings` hold it. */
  | { type: "handed-over"; tip: string; landings: Merge[] }
  /** The journal has all the events of this move of the user's files. */
  | { type: "move-recorded"; move: number }
  /** What the user must hear of the run as a whole. */
  | { type: "advised"; notices: string[] }
  /** In older journals, where each task landed by itself: it was about to, and it had. */
  | { type: "advancing"; task: string; from: string; to: string }
  | { type: "landed"; task: string; from: string; to: string }
  /** Something that the user must hear of when the task ends. */
  | { type: "noticed"; task: string; notice: string }
  | { type: "heard"; task: string; ids: string[] }
  /** A parked task's models are back while its run still goes on. */
  | { type: "woken"; task: string }
  | { type: "held"; task: string; by?: string }
  | { type: "expanded"; task: string; tasks: Task[] }
  /** A fan-out's items that have not ended are to stop, since they would fail as the first did. */
  | { type: "halted"; task: string; detail: string }
  /** An attempt is on the fleet's queue or, with no id, no longer is. */
  | { type: "job"; task: string; id?: string }
  | { type: "finished"; task: string; outcome: Outcome }
  | { type: "picked"; task: string; winner: string; why: string }
  | { type: "gated"; gate: Gate }
  /** A later run has changed the files that these tasks were judged on. */
  | { type: "outdated"; by: string; tasks: string[] }
  | { type: "subject"; subject: Subject }
  /** The chat's own agent has answered, or was stopped. */
  | { type: "turn-ended"; task: string; outcome: Outcome; request?: string }
  /** Adds the reviewer's task to the run, or opens it again. */
  | { type: "review-requested"; reviewer: Task; request: ReviewRequest }
  /** `findings` replace the review's, and a `reading` answers its request. */
  | { type: "reviewed"; findings: Finding[]; reading?: Reading }
  | { type: "batch"; batch: Batch }
  /** The user applied, undid or discarded the work. `ranges` replace those that held it, and `left` says what still has it. */
  | { type: "moved"; task: string; to: Whereabouts; ranges?: Range[]; left?: string }
  /** The user deleted the task's kept work, or the branch that had it. It may live on in the checkout. */
  | { type: "branch-deleted"; task: string }
  /** A finished task broke a check. What that check's task protected, it may not change. `commands` join its checks. */
  | { type: "sent-back"; task: string; commands: string[]; protect?: string[]; result: CheckResult }
  /** The run's process died or left it. This is stamped with that process's last sign of life. */
  | { type: "cut-off" }
  /** `orchestrator` is what the session that asked for the run had spent itself by then. */
  | { type: "ended"; orchestrator?: Usage }
  | Request

/** Any process may write these, and the one that owns the run acts on them. Applying one twice changes nothing. */
export type Request =
  | { type: "cancel-requested"; task?: string; detail?: string }
  /** For an `each`, it is for every item. */
  | { type: "steered"; task: string; id: string; message: string }

export const REQUESTS: string[] = ["cancel-requested", "steered"] satisfies Request["type"][]

/** What the user did with the work once the run had ended. */
export const DECISIONS: string[] = ["moved", "branch-deleted", "move-recorded", "outdated"] satisfies RunEvent["type"][]

export type Stamped = RunEvent & { at: number }
