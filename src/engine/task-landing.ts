import ignoredText from "../../rules/tasks/ignored-files.md" with { type: "text" }
import mergedText from "../../rules/tasks/merged.md" with { type: "text" }
import { messageOf } from "../base/errors.ts"
import { listed } from "../base/format.ts"
import { fill } from "../base/template.ts"
import { git, identityOf } from "../git/git.ts"
import { isWaitingForDisk } from "../journal/database.ts"
import { land, type Refusal } from "../landing/land.ts"
import { earlierLanding, markLanding } from "../landing/markers.ts"
import type { CheckResult, TaskBranch } from "../run/events.ts"
import { type Candidate, commandsOf, failure, type Range } from "../run/task.ts"
import { noteLanding } from "../workspace/dependencies/landing.ts"
import { readKept } from "../workspace/kept.ts"
import { leaseWorkspace } from "../workspace/leasing.ts"
import { merge } from "../workspace/merging.ts"
import { sendCommit } from "../workspace/repository.ts"
import { resetWorkspace } from "../workspace/workspace.ts"
import { preparationFor } from "./attempt/task-workspace.ts"
import { tryTree } from "./evidence/trials.ts"
import { endTask, enterPhase, type LiveTask, notice, record, recordAhead } from "./live.ts"
import { commitMessage, nameOf, placeOf } from "./task-branch.ts"

/** Brings a candidate to the user's branch, wherever it was made. Gives what its author must mend first. */
export async function landCandidate(task: LiveTask, candidate: Candidate): Promise<Refusal | undefined> {
  const { live, state } = task
  const { id, isolate } = state.task
  const place = state.workspace as TaskBranch
  enterPhase(task, "landing")
  const landing = await land(place, candidate, {
    noFastForward: isolate?.noFastForward,
    signal: task.stop.signal,
    merge: (from) => mergeApart(task, from, candidate.commit),
    verify: commandsOf(state.task).length > 0 ? (_from, to) => checkMerged(task, to) : undefined,
    async beforeAdvance(from, to) {
      recordAhead(task, { type: "advancing", task: id, from, to })
      if (isWaitingForDisk()) await markLanding(place.checkout, nameOf(live.run, state), { from, to })
    },
  })
  if (landing.result === "blocked") endTask(task, failure("landing", landing.reason))
  if (landing.result === "landed") await arrive(task, landing)
  return landing.result === "landed" || landing.result === "nothing" ? undefined : landing
}

/** True when an earlier process landed the task's work but did not live to say that the task had ended. */
export async function recogniseLanding(task: LiveTask): Promise<boolean> {
  const { live, state } = task
  if (!live.run.wasResumed) return false
  const landed = await earlierLanding(placeOf(live.run, state), nameOf(live.run, state), state)
  if (landed) await arrive(task, landed)
  return landed !== undefined
}

async function arrive(task: LiveTask, { from, to }: Range): Promise<void> {
  const { live, state } = task
  const { checkout } = placeOf(live.run, state)
  record(live, { type: "landed", task: state.task.id, from, to })
  // The work has landed, so the task has succeeded whatever becomes of this advice.
  const installs = await installsAfter(checkout, from, to).catch((error) => {
    live.app.host.log("warn", `Could not compare the dependencies: ${messageOf(error)}`)
    return []
  })
  if (installs.length > 0) notice(task, `Dependencies changed. In the checkout, run: ${installs.join("; ")}`)
}

async function installsAfter(checkout: string, from: string, to: string): Promise<string[]> {
  const movesSubmodule = /^:160000 160000 /m.test(await git(checkout, ["diff-tree", "-r", from, to]))
  return [...(movesSubmodule ? ["git submodule update"] : []), ...(await noteLanding(checkout, from, to))]
}

async function mergeApart(task: LiveTask, from: string, tip: string): Promise<{ to: string } | { files: string[] }> {
  const { task: spec, workspace } = task.state
  const { checkout } = workspace as TaskBranch
  await using lease = await leaseWorkspace(task.live.app.project)
  await resetWorkspace(lease, preparationFor(task, { checkout, head: { commit: from }, visible: [] }))
  const files = await merge(lease.directory, {
    commit: tip,
    message: spec.isolate?.message ?? `Merge: ${commitMessage(spec)}`,
    identity: await identityOf(checkout),
    noFastForward: spec.isolate?.noFastForward,
  })
  if (files.length > 0) return { files }
  const to = await git(lease.directory, ["rev-parse", "HEAD"])
  await sendCommit(lease.directory, checkout, to)
  return { to }
}

/** In a clean workspace, so that the check passes on what the user will get and not on the child's leftovers. */
async function checkMerged(task: LiveTask, to: string): Promise<CheckResult | undefined> {
  const { live, state } = task
  const { earlier, directory, lacks, notices, ...last } = await tryTree(task, to, commandsOf(state.task), {
    forLanding: true,
  })
  const advice = last.passed ? undefined : [fill(mergedText), ...(await ignoredFilesHint(task))].join("\n")
  const results = [...earlier, { ...last, advice }].map((result) => ({
    ...result,
    name: `${result.name} (after the merge)`,
    // The child may not enter that folder, and has the same files in its own.
    output: result.output.replaceAll(directory, state.workspace?.directory ?? "."),
  }))
  for (const result of results) record(live, { type: "checked", task: state.task.id, result })
  for (const text of [...lacks, ...(last.passed ? notices : [])]) notice(task, text)
  return last.passed ? undefined : results.at(-1)
}

async function ignoredFilesHint({ state }: LiveTask): Promise<string[]> {
  const folder = state.workspace?.keptFolder
  const files = (folder && (await readKept(folder))?.files) || []
  return files.length > 0 ? [fill(ignoredText, { files: listed(files) })] : []
}
