import { listed } from "../base/format.ts"
import { topOf } from "../engine/folders.ts"
import { netChange, runsToMove } from "../engine/job/actions.ts"
import { jobOf, presentIn } from "../engine/job/job.ts"
import type { RunStatus, StoredRun } from "../journal/runs.ts"
import { InTheWay } from "../landing/obstacles.ts"
import { type GateNote, gateNotes } from "../run/verdicts.ts"
import { withinLimit } from "./file-patch.ts"
import { type FileDiff, patchesOf } from "./task-diff.ts"

export const JOB_ACTIONS = ["apply", "undo"] as const

/** All that one chat has changed. `caveat` says what its `files` lack. */
export type JobView = {
  runs: { id: string; title: string; status: RunStatus; isPresent: boolean; notes: GateNote[] }[]
  files: FileDiff[]
  caveat?: string
  actions: (typeof JOB_ACTIONS)[number][]
}

export function jobAround(run: StoredRun): StoredRun[] {
  return jobOf({ repository: run.repository, root: topOf(run, run.directory) }, run.sessionID)
}

export async function viewJob(job: StoredRun[]): Promise<JobView> {
  const present = job.filter((run) => presentIn(run).length > 0)
  return {
    runs: job.map((run) => {
      const { id, title, status } = run
      return { id, title, status, isPresent: present.includes(run), notes: gateNotes(run) }
    }),
    actions: JOB_ACTIONS.filter((action) => runsToMove(action, job, true).length > 0),
    ...(await netDiffOf(present)),
  }
}

async function netDiffOf(runs: StoredRun[]): Promise<Pick<JobView, "files" | "caveat">> {
  if (runs.length === 0) return { files: [], caveat: "None of this chat's work is in the checkout." }
  if (!runs.some(({ start }) => start)) return { files: [], caveat: "Outside git there is no diff." }
  try {
    const { store, differences, unsure } = await netChange(runs)
    const files = withinLimit(await patchesOf(store, differences))
    return {
      files: files.map((file) => ({ ...file, tasks: [], source: "checkout" })),
      caveat:
        unsure.length > 0 ? `Not shown, since they changed by a shell or by your hand: ${listed(unsure)}` : undefined,
    }
  } catch (error) {
    if (!(error instanceof InTheWay)) throw error
    return { files: [], caveat: `Later edits overlap the job's in ${listed(error.files)}. Review each run by itself.` }
  }
}
