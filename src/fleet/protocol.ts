import type { Usage } from "../host/port.ts"
import type { CheckResult } from "../run/events.ts"
import type { Budget, Candidate, Ending, Task } from "../run/task.ts"

/** A worker refuses a job of another version, so the two ends never misread each other. */
export const PROTOCOL = 2

/** One attempt at a task. The graph stays in the coordinator's journal. */
export type Job = {
  version: number
  /** Its prompt already holds the reports of its needs. */
  task: Task
  budget: Budget
  /** Where in the checkout the run started. */
  folder: string
  /** Holds the job's refs on the git remote: one named after each commit below, and one for each delivery. */
  refs: string
  /** The commit that the coordinator's line has come to, and the task's work so far. */
  tip: string
  work?: Candidate
  /** The earlier attempt's answer. When it stands, only its merge is left to mend. */
  earlier?: { report: string; stands: boolean }
}

export type JobResult = {
  ending: Ending
  report: string
  model?: string
  /** What the worker kept that the commit lacks, and the like. */
  notices?: string[]
  checks: CheckResult[]
  /** The task's work, and the ref that holds it, if there is any. */
  work?: Candidate & { ref: string }
}

/** What one delivery has spent so far, by model. */
export type Spent = Record<string, Usage>

export const spentKey = (queue: string, job: string): string => `ultra:${queue}:${job}:spent`
export const cancelKey = (queue: string, job: string): string => `ultra:${queue}:${job}:cancel`

/** How long the server keeps what a coordinator never came back for. */
export const KEEP_SECONDS = 7 * 86_400
