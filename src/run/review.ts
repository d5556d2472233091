// What a run's review has found, and how that is worded for every view.
import { excerpt } from "../base/clip.ts"
import { listed, oneLine, plural } from "../base/format.ts"
import { redactKeys } from "../base/keys.ts"
import type { Range } from "./task.ts"

const MAX_QUOTED = 400
const MAX_REMARKS = 1500

/** A reviewer's test: the `files` that it added, which `tree` holds, and what `command` printed on each side. */
export type Proof = {
  command: string
  tree: string
  files: string[]
  patch: string
  /** The tests that failed, where the runner names them. */
  tests: string[]
  runs: Partial<Record<"start" | "result", { passed: boolean; output: string }>>
}

export type Finding = {
  /** A `regression`'s proof passed at the start, and that of something `missing` failed there too. */
  kind: "regression" | "missing" | "opinion"
  /** `disputed` work arrives although the reviewer insists. A proof that showed nothing is `dropped`, and `why` says so. */
  status: "open" | "mended" | "withdrawn" | "disputed" | "dropped"
  claim: string
  /** Without one, it holds all the work. */
  task?: string
  proof?: Proof
  why?: string
  /** The writer's answer to it. */
  dispute?: string
  /** How often the writer was sent back with it, and how many turns that writer had taken then and at the reviewer's last word. */
  rounds: number
  sentAt?: number
  heardAt?: number
}

/** What the reviewer is to read: the work of `tasks` or, with `again`, the answers to those findings. */
export type ReviewRequest = {
  range: Range
  tasks: string[]
  facts: string[]
  /** By task, a hash of what it did to existing tests. */
  testChanges: Record<string, string>
  /** By task, the turns that it had taken, and a key for all that it had been asked to do. */
  progress?: Record<string, { turns: number; asked: string }>
  again?: number[]
}

/** One turn of the reviewer. With no verdict, `failure` says why. */
export type Reading = ReviewRequest & {
  verdict?: "APPROVE" | "BLOCK"
  failure?: string
  remarks: string
  unread: string[]
}

export type Review = { readings: Reading[]; findings: Finding[]; request?: ReviewRequest }

export function openFindings({ findings }: Review): Finding[] {
  return findings.filter(({ status }) => status === "open")
}

type Note = { text: string; tone: "failure" | "warning" | "success"; proof?: Proof }

export function reviewNotes(agent: string, review: Review): Note[] {
  const { readings, findings } = review
  const failed = readings.filter(({ verdict, again }) => !verdict && !again)
  const counted = findings.filter(({ status }) => status !== "dropped").length
  const open = openFindings(review).length
  const outcome = counted === 0 ? "nothing blocks" : `${plural(findings.length, "finding")}, ${open || "none"} standing`
  const unread = [...new Set(readings.flatMap(({ unread }) => unread))]
  const tones = {
    open: "failure",
    disputed: "warning",
    mended: "success",
    withdrawn: "success",
    dropped: "success",
  } as const
  const warnings = [
    ...failed.map(
      ({ failure = "", tasks }) => `Not reviewed${readings.length > 1 ? ` (${listed(tasks)})` : ""}: ${quote(failure)}`,
    ),
    ...(unread.length > 0
      ? [`The change was too large to read whole. Not read in the review: ${listed(unread)}.`]
      : []),
    ...readings.flatMap(({ remarks }) => (remarks ? [`The reviewer's remarks: ${quote(remarks, MAX_REMARKS)}`] : [])),
  ]
  const summary: Note = { text: `Review by ${agent}: ${outcome}.`, tone: open > 0 ? "failure" : "success" }
  return [
    ...(readings.length > failed.length ? [summary] : []),
    ...findings.map((finding, index) => ({
      text: findingLine(finding, index),
      tone: tones[finding.status],
      proof: finding.proof,
    })),
    ...warnings.map((text): Note => ({ text, tone: "warning" })),
  ]
}

export function findingLine({ kind, status, claim, task, proof, why, dispute }: Finding, index: number): string {
  const what = { regression: "a regression", missing: "asked for and not done", opinion: "an opinion, with no test" }[
    kind
  ]
  const fate = {
    open: "It stands.",
    mended: "It was mended.",
    withdrawn: "The reviewer no longer holds to it.",
    disputed: proof
      ? "The two disagree, so the work arrives without that test."
      : "The reviewer gave no verdict on the answer, so the work arrives unverified.",
    dropped: `It was dropped, since ${why}.`,
  }[status]
  const labels = [status === "dropped" ? "not shown" : what, task && `in ${task}`].filter(Boolean).join(", ")
  const parts = [
    `Finding ${index + 1} (${labels}): ${quote(claim)}`,
    proof && `Proof: \`${oneLine(proof.command)}\`.`,
    dispute && `The writer's answer: ${quote(dispute)}`,
    fate,
  ]
  return parts.filter(Boolean).join(" ")
}

/** A reviewer may quote the key that it found, and these words go into pull requests. */
function quote(text: string, limit = MAX_QUOTED): string {
  return `"${excerpt(oneLine(redactKeys(text)), limit)}"`
}
