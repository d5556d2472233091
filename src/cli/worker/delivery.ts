import { join } from "node:path"
import { taskFolder } from "../../engine/folders.ts"
import type { RunRequest } from "../../engine/start.ts"
import type { Job, JobResult, Spent } from "../../fleet/protocol.ts"
import { fetchCommits, pushRefs } from "../../fleet/refs.ts"
import type { Fleet } from "../../fleet/settings.ts"
import { openStore } from "../../git/store.ts"
import { requestCancel } from "../../journal/runs.ts"
import type { RunEvent } from "../../run/events.ts"
import type { TaskState } from "../../run/state.ts"
import { readWork } from "../../workspace/kept.ts"
import type { OwnOpenCode } from "../own-opencode.ts"

export type Delivery = {
  /** Unique, because the queue may hand the same job to two workers. */
  id: string
  job: Job
  /** Passes on what it has spent. Gives false when the delivery should stop. */
  report(spent: Spent): Promise<boolean>
}

/** On a worker: runs a job as an ordinary isolated task, and pushes its work. The clone's refs and files are never touched. */
export async function deliver({ id, job, report }: Delivery, fleet: Fleet, opencode: OwnOpenCode): Promise<JobResult> {
  const { checkout } = fleet
  const { refs, tip, work: earlier } = job
  const task = job.task.id
  const commits = [tip, ...(earlier ? [earlier.commit] : [])]
  await fetchCommits(fleet, Object.fromEntries(commits.map((commit) => [`${refs}/${commit}`, commit])))
  const request: RunRequest = {
    kind: "fleet",
    title: job.task.description ?? task,
    tasks: [job.task],
    budgetUsd: job.budget.usd,
    relayed: {
      directory: join(checkout, job.folder),
      landing: { checkout, target: "HEAD" },
      tip,
      work: earlier && { ...earlier, task },
      budgetTokens: job.budget.tokens,
      history: earlierEvents(job),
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
  const made = await readWork(taskFolder(run, task))
  // Earlier work that the child has taken back must not stand.
  const work = made && (earlier || made.commit !== tip) ? { ...made, ref: `${refs}/${id}` } : undefined
  if (work) await pushRefs({ ...fleet, env: (await openStore(checkout, runID)).env }, { [work.ref]: work.commit })
  const checks = state.checks.filter(({ at }) => at > (state.spans[0]?.from ?? 0))
  return { ending, report: answer, work, checks, notices: changes?.notices, model: state.routes.at(-1)?.model.model }
}

/** The worker's engine takes earlier work up as it would after a crash of its own. */
function earlierEvents({ earlier, task: { id: task } }: Job): RunEvent[] {
  if (!earlier) return []
  const answered: RunEvent = { type: "answered", task, report: earlier.report }
  const result = { name: "an earlier attempt", passed: false, output: "It ended before the task was done." }
  return earlier.stands ? [answered] : [answered, { type: "checked", task, result }]
}
