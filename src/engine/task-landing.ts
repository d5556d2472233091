import ignoredText from "../../rules/tasks/ignored-files.md" with { type: "text" }
import mergedText from "../../rules/tasks/merged.md" with { type: "text" }
import { messageOf } from "../base/errors.ts"
import { listed } from "../base/format.ts"
import { fill } from "../base/template.ts"
import { git, identityOf } from "../git/git.ts"
import { isWaitingForDisk } from "../journal/database.ts"
import { land, type Refusal } from "../landing/land.ts"
import { earlierLanding, markLanding, type Range } from "../landing/markers.ts"
import type { CheckResult, TaskBranch } from "../run/events.ts"
import { type Candidate, commandsOf, failure } from "../run/task.ts"
import { noteLanding } from "../workspace/dependencies/landing.ts"
import { rebuildSteps } from "../workspace/dependencies/rebuild.ts"
import { readKept } from "../workspace/kept.ts"
import { leaseWorkspace } from "../workspace/leasing.ts"
import { merge } from "../workspace/merging.ts"
import { sendCommit } from "../workspace/repository.ts"
import { resetWorkspace } from "../workspace/workspace.ts"
import { runCommand, withHints } from "./attempt/checks.ts"
import { describeSetbacks, refresherOf, setbackNotice } from "./attempt/dependencies.ts"
import { preparationFor, readyForCommands, sameFolderIn } from "./attempt/task-workspace.ts"
import { endTask, enterPhase, type LiveTask, notice, record, recordAhead } from "./live.ts"
import { commitMessage, nameOf, placeOf } from "./task-branch.ts"

/** Brings a candidate to the user's branch, wherever it was made. Gives what its author must mend first. */
export async function landCandidate(task: LiveTask, candidate: Candidate): Promise<Refusal | undefined> {
  const { live, state } = task
  const { id, isolate } = state.task
  const place = state.workspace as TaskBranch
  record(live, { type: "candidate", task: id, candidate })
  enterPhase(task, "landing")
  const landing = await land(place, candidate, {
    noFastForward: isolate?.noFastForward,
    signal: task.stop.signal,
    merge: (from) => mergeApart(task, from, candidate.commit),
    verify: commandsOf(state.task).length > 0 ? (from, to) => checkMerged(task, from, to) : undefined,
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
  const landed = await earlierLanding(placeOf(live.run, state), nameOf(live.run, state), state.advancing)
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
  await resetWorkspace(lease, preparationFor(task, { commit: from }))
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
async function checkMerged(task: LiveTask, from: string, to: string): Promise<CheckResult | undefined> {
  await using lease = await leaseWorkspace(task.live.app.project)
  const advice = [fill(mergedText), ...(await ignoredFilesHint(task))].join("\n")
  const note = ({ name, passed, output }: CheckResult): CheckResult => {
    // The child may not enter this folder, and has the same files in its own.
    const own = output.replaceAll(lease.directory, task.state.workspace?.directory ?? ".")
    const result = { name: `${name} (after the merge)`, passed, output: own, advice: passed ? undefined : advice }
    record(task.live, { type: "checked", task: task.state.task.id, result })
    return result
  }
  const workspace = await readyForCommands(task, lease, from, { commit: to })
  if ("failed" in workspace) return note(workspace.failed)
  const setbacks = await refresherOf(task, workspace)()
  const hints = describeSetbacks(setbacks)
  for (const command of commandsOf(task.state.task)) {
    const result = note(withHints(await runCommand(task, command, sameFolderIn(lease.directory, task)), hints))
    if (!result.passed) return result
  }
  for (const { command, folder } of await rebuildSteps(workspace)) {
    notice(task, `Ignored build output does not land. In the checkout, run: ${command}${folder && ` (in ${folder})`}`)
  }
  for (const setback of setbacks) notice(task, setbackNotice(setback))
  return undefined
}

async function ignoredFilesHint({ state }: LiveTask): Promise<string[]> {
  const folder = state.workspace?.keptFolder
  const files = (folder && (await readKept(folder))?.files) || []
  return files.length > 0 ? [fill(ignoredText, { files: listed(files) })] : []
}
