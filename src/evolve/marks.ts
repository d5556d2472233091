import { headOf } from "../base/clip.ts"
import type { Project } from "../base/project.ts"
import { git } from "../git/git.ts"
import { records } from "../journal/records.ts"
import { runsWith, type StoredRun } from "../journal/runs.ts"
import { doubtOf, keptAs, resultOf } from "../run/result.ts"
import type { TaskState } from "../run/state.ts"
import type { Proposal } from "./proposals.ts"

export const TRAILER = "Evolve-Proposal"

export type Mark = {
  /** "removed" had landed, but is not in the current branch: reverted, reset, squashed or on another branch. */
  state: "landed" | "removed" | "unchanged" | "running" | "interrupted" | "parked" | "failed"
  detail: string
  /** Why the user should read what landed. */
  warning?: string
}

/** The last word on each proposal, for when its run has been pruned. */
const remembered = records<Mark & { version: 1 }>("evolve-mark", 5000)

/**
 * Git says what has landed, because a merge and its trailer arrive together whatever crashes. The journal says the
 * rest, so a run that was resumed elsewhere needs no bookkeeping here.
 */
export async function readMarks(project: Project, proposals: Proposal[]): Promise<Map<string, Mark>> {
  const merges = project.checkout ? await landedMerges(project.checkout) : new Map<string, string>()
  const attempts = latestAttempts(project)
  const marks = new Map<string, Mark>()
  for (const { id } of proposals) {
    const merge = merges.get(id)
    const attempt = attempts.get(id)
    if (attempt) remember(project, id, attempt)
    const known = attempt ?? remembered.get(keyOf(project, id))
    const mark: Mark | undefined = merge
      ? { state: "landed", detail: merge.slice(0, 7), warning: known?.warning }
      : known
    if (mark) marks.set(id, mark)
  }
  return marks
}

export function rememberStart(project: Project, proposals: Proposal[], runID: string): void {
  for (const { id } of proposals) remember(project, id, { state: "running", detail: runID })
}

function remember(project: Project, id: string, mark: Mark): void {
  // Only read once the run is gone, when one that had not ended never will.
  const lasting: Mark = isOpen(mark) ? { state: "failed", detail: "did not land, and its run has been pruned" } : mark
  const key = keyOf(project, id)
  if (remembered.get(key)?.detail !== lasting.detail) remembered.put(key, { version: 1, ...lasting })
}

/** Whether a run still holds the proposal. */
export function isOpen({ state }: Mark): boolean {
  return state === "running" || state === "interrupted" || state === "parked"
}

function keyOf(project: Project, id: string): string {
  return `${id} ${project.repository}`
}

function proposalIn(message: string): string | undefined {
  return message.match(new RegExp(`^${TRAILER}: (\\w+)$`, "m"))?.[1]
}

/** By proposal, the newest commit of the current branch that carries it, unless that one was reverted. */
async function landedMerges(checkout: string): Promise<Map<string, string>> {
  const filters = [`--grep=^${TRAILER}: `, "--grep=^This reverts commit "]
  const format = ["--no-show-signature", "--topo-order", "-z", "--format=%H%n%B"]
  const log = await git(checkout, ["log", ...format, ...filters, "--ignore-missing", "HEAD", "--"])
  const newest = new Map<string, string>()
  const reverted = new Set<string>()
  for (const entry of log.split("\0")) {
    const commit = entry.slice(0, entry.indexOf("\n"))
    if (!reverted.has(commit))
      for (const undone of entry.match(/(?<=^This reverts commit )\w+/gm) ?? []) reverted.add(undone)
    const id = proposalIn(entry)
    if (id && !newest.has(id)) newest.set(id, commit)
  }
  return new Map([...newest].filter(([, commit]) => !reverted.has(commit)))
}

function latestAttempts(project: Project): Map<string, Mark> {
  const runs = runsWith(project.repository, "kind", "evolve")
  const attempts = new Map<string, Mark>()
  for (const run of runs.sort((a, b) => b.updatedAt - a.updatedAt)) {
    for (const state of run.tasks.values()) {
      const id = proposalIn(state.task.isolate?.message ?? "")
      if (id && !attempts.has(id)) attempts.set(id, markOf(run, state))
    }
  }
  return attempts
}

function markOf(run: StoredRun, state: TaskState): Mark {
  const { outcome, merged } = state
  const result = resultOf(run, state)
  const kept = result.isKept ? `; its work is ${keptAs(result)}` : ""
  if (outcome?.status === "parked") return { state: "parked", detail: run.id }
  if ((!outcome || merged) && (run.status === "running" || run.status === "interrupted"))
    return { state: run.status, detail: run.id }
  if (!outcome) return { state: "failed", detail: `${run.id} ended before it did` }
  if ("detail" in outcome) {
    const why = outcome.status === "failed" ? outcome.cause : outcome.status
    // The rest is a command's output, whose start is often its passing tests.
    const reason = outcome.detail.replace(/:?\n[\s\S]*/, "")
    return { state: "failed", detail: `${why} in ${run.id}: ${headOf(reason, 200)}${kept}` }
  }
  if (result.isKept) return { state: "failed", detail: `not handed over in ${run.id}${kept}` }
  const landed = outcome.changes?.landed
  const warning = result.evidence?.kind === "own-tests" ? doubtOf(run, state) : undefined
  return landed && landed.from !== landed.to
    ? { state: "removed", detail: `landed as ${landed.to.slice(0, 7)}, but not in this branch now`, warning }
    : { state: "unchanged", detail: `${run.id} found nothing to change` }
}
