import { join } from "node:path"
import type { RunRequest } from "../../engine/start.ts"
import type { Job, JobResult, Spent } from "../../fleet/protocol.ts"
import { fetchRefs, pushRefs } from "../../fleet/refs.ts"
import type { Fleet } from "../../fleet/settings.ts"
import { deleteBranch } from "../../git/branches.ts"
import { commitOf, tryGit } from "../../git/git.ts"
import { requestCancel } from "../../journal/runs.ts"
import type { RunEvent } from "../../run/events.ts"
import type { TaskState } from "../../run/state.ts"
import type { OwnOpenCode } from "../own-opencode.ts"

export type Delivery = {
  /** Unique, because the queue may hand the same job to two workers. */
  id: string
  job: Job
  /** Passes on what it has spent. Gives false when the delivery should stop. */
  report(spent: Spent): Promise<boolean>
}

/**
 * On a worker: runs a job as an ordinary isolated task that lands on a private ref, and pushes that ref. The clone's
 * own branch and files are never touched.
 */
export async function deliver({ id, job, report }: Delivery, fleet: Fleet, opencode: OwnOpenCode): Promise<JobResult> {
  const { checkout } = fleet
  const [target, branch] = [`refs/ultra-worker/${id}`, `ultra-worker/${id}`]
  try {
    const work = job.earlier?.hasWork ? "work" : "base"
    await fetchRefs(fleet, { [target]: `${job.refs}/base`, [`refs/heads/${branch}`]: `${job.refs}/${work}` })
    const base = (await commitOf(checkout, target)) as string
    const task = job.task.id
    const history: RunEvent[] = [
      {
        type: "workspace",
        task,
        workspace: { checkout, target, branch, base },
      },
      ...earlierEvents(job),
    ]
    const request: RunRequest = {
      kind: "fleet",
      title: job.task.description ?? task,
      tasks: [job.task],
      budgetUsd: job.budget.usd,
      relayed: {
        directory: join(checkout, job.folder),
        landing: { checkout, target },
        budgetTokens: job.budget.tokens,
        history,
      },
    }

    const runID = await opencode.order({ action: "start", request })
    let stopping = false
    const run = await opencode.follow(runID, async ({ tasks }) => {
      if ((await report(tasks.get(task)?.usageByModel ?? {})) || stopping) return
      stopping = true
      requestCancel(runID)
    })
    const state = run.tasks.get(task) as TaskState
    if (!state.outcome) throw new Error("its OpenCode ended")

    const { report: answer, changes, ...ending } = state.outcome
    const commit = await commitOf(checkout, changes?.keptBranch ? `refs/heads/${changes.keptBranch}` : target)
    const ref = commit && commit !== base ? `${job.refs}/${id}` : undefined
    if (commit && ref) await pushRefs(fleet, { [ref]: commit })
    const checks = state.checks.filter(({ at }) => at > (state.spans[0]?.from ?? 0))
    return { ending, report: answer, ref, checks, notices: changes?.notices, model: state.routes.at(-1)?.model.model }
  } finally {
    await forgetDelivery(checkout, id)
  }
}

export async function forgetDelivery(checkout: string, id: string): Promise<void> {
  await deleteBranch(checkout, `ultra-worker/${id}`)
  await tryGit(checkout, ["update-ref", "-d", `refs/ultra-worker/${id}`])
}

/** The worker's engine takes earlier work up as it would after a crash of its own. */
function earlierEvents({ earlier, task: { id: task } }: Job): RunEvent[] {
  if (!earlier) return []
  const answered: RunEvent = { type: "answered", task, report: earlier.report }
  const result = { name: "an earlier attempt", passed: false, output: "It ended before the task was done." }
  return earlier.stands ? [answered] : [answered, { type: "checked", task, result }]
}
