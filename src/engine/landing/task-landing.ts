import { join } from "node:path"
import ignoredText from "../../../rules/tasks/ignored-files.md" with { type: "text" }
import mergedText from "../../../rules/tasks/merged.md" with { type: "text" }
import { messageOf } from "../../base/errors.ts"
import { listed } from "../../base/format.ts"
import { fill } from "../../base/template.ts"
import { differencesBetween, SUBMODULE } from "../../git/trees.ts"
import { ignoredAmong } from "../../git/untracked.ts"
import { isWaitingForDisk } from "../../journal/database.ts"
import type { Entry, Refusal } from "../../landing/batch.ts"
import { earlierLanding, markLanding } from "../../landing/markers.ts"
import { createQueue, type Queue } from "../../landing/queue.ts"
import type { CheckResult, LandingPlace, TaskBranch } from "../../run/events.ts"
import { isContender, type TaskState, taskStatus } from "../../run/state.ts"
import { type Candidate, commandsOf, failure, type Range } from "../../run/task.ts"
import { noteLanding } from "../../workspace/dependencies/landing.ts"
import { readKept } from "../../workspace/kept.ts"
import { noteWritten } from "../attempt/file-versions.ts"
import { type Trial, tryOnce, tryTree } from "../evidence/trials.ts"
import { endTask, enterPhase, type LiveRun, type LiveTask, notice, record, recordAhead } from "../live.ts"
import { nameOf, placeOf } from "../task-branch.ts"
import { commitFor, skippedCeremony } from "./commits.ts"

/** For a check that ran elsewhere, or before a restart. */
const UNKNOWN_CHECK_MS = 2000

const queuesByRun = new WeakMap<LiveRun, Map<string, Queue<Trial>>>()

/** Brings a candidate to the user, wherever it was made. Gives what its author must mend first. */
export async function landCandidate(task: LiveTask, candidate: Candidate): Promise<Refusal | undefined> {
  const { live, state } = task
  const { id } = state.task
  const place = state.workspace as TaskBranch
  const entry: Entry = {
    id,
    candidate,
    commands: commandsOf(state.task),
    commit: (tree, parent) => commitFor(task, candidate, tree, parent),
    async beforeAdvance(range) {
      recordAhead(task, { type: "advancing", task: id, ...range })
      if (isWaitingForDisk()) await markLanding(place.checkout, nameOf(live.run, state), range)
      await noteWrites(task, range)
    },
  }
  enterPhase(task, "landing")
  const landing = await queueFor(live, place)(entry, checkMsOf(state), task.stop.signal)
  if (landing.result === "blocked") endTask(task, failure("landing", landing.reason))
  if (landing.result === "conflict") return landing
  const check = landing.check && (await noteCheck(task, landing.check))
  if (landing.result === "rejected") return { result: "rejected", check: check as CheckResult }
  if (landing.result === "landed") await arrive(task, landing)
  return undefined
}

/** True when an earlier process landed the task's work but did not live to say that the task had ended. */
export async function recogniseLanding(task: LiveTask): Promise<boolean> {
  const { live, state } = task
  if (!live.run.wasResumed) return false
  const landed = await earlierLanding(placeOf(live.run, state), nameOf(live.run, state), state)
  if (landed) await arrive(task, landed)
  return landed !== undefined
}

/** A continued child may land elsewhere than the rest of its run. */
function queueFor(live: LiveRun, { checkout, target, land }: LandingPlace): Queue<Trial> {
  const queues = queuesByRun.get(live) ?? new Map<string, Queue<Trial>>()
  const key = [checkout, target, land].join("\n")
  const isNearlyReady = (state: TaskState): boolean =>
    Boolean(state.workspace && !state.candidate && taskStatus(state) === "checking" && !isContender(live.run, state))
  const queue =
    queues.get(key) ??
    createQueue<Trial>(
      { checkout, target, land },
      {
        check: (commit, commands, { confirm, stop, running }) =>
          (confirm ? tryTree : tryOnce)({ live, stop }, commit, commands, { forLanding: true, running }),
        expectsMore: () => live.run.tasks.values().some(isNearlyReady),
        note: (batch) => live.run.endedAt === undefined && record(live, { type: "batch", batch }),
      },
    )
  queuesByRun.set(live, queues.set(key, queue))
  return queue
}

function checkMsOf({ task, checks, iterations }: TaskState): number {
  const timeOf = (command: string): number =>
    checks.findLast(({ name, iteration }) => name === command && iteration === iterations)?.ms ?? UNKNOWN_CHECK_MS
  return commandsOf(task).reduce((total, command) => total + timeOf(command), 0)
}

/** Records how the merged tree did, and gives the last result. */
async function noteCheck(task: LiveTask, check: Trial | CheckResult): Promise<CheckResult> {
  const { live, state } = task
  const results = "directory" in check ? await afterTheMerge(task, check) : [check]
  for (const result of results) record(live, { type: "checked", task: state.task.id, result })
  return results.at(-1) as CheckResult
}

async function afterTheMerge(
  task: LiveTask,
  { earlier, directory, lacks, notices, ...last }: Trial,
): Promise<CheckResult[]> {
  for (const text of [...lacks, ...(last.passed ? notices : [])]) notice(task, text)
  const advice = last.passed ? undefined : [fill(mergedText), ...(await ignoredFilesHint(task))].join("\n")
  return [...earlier, { ...last, advice }].map((result) => ({
    ...result,
    name: `${result.name} (after the merge)`,
    // The child may not enter that folder, and has the same files in its own.
    output: result.output.replaceAll(directory, task.state.workspace?.directory ?? "."),
  }))
}

/** So that what lands is put down neither to a task in the shared checkout nor to an escape. */
async function noteWrites({ live, state }: LiveTask, { from, to }: Range): Promise<void> {
  const { checkout, land } = placeOf(live.run, state)
  if (land === "branch") return
  noteWritten(
    live.run.id,
    (await differencesBetween(checkout, from, to)).map(({ path }) => join(checkout, path)),
  )
}

async function arrive(task: LiveTask, { from, to }: Range): Promise<void> {
  const { live, state } = task
  record(live, { type: "landed", task: state.task.id, from, to })
  // The work has landed, so the task has succeeded whatever becomes of the rest.
  await noteWrites(task, { from, to })
    .then(() => advise(task, { from, to }))
    .catch((error) => live.app.host.log("warn", `Could not look at what landed: ${messageOf(error)}`))
}

async function advise(task: LiveTask, { from, to }: Range): Promise<void> {
  const { checkout, land } = placeOf(task.live.run, task.state)
  const skipped = task.state.workspace && (await skippedCeremony(task))
  if (skipped) notice(task, skipped)
  if (land === "branch") return
  const differences = await differencesBetween(checkout, from, to)
  const written = differences.flatMap(({ path, after }) => (after ? [path] : []))
  const ignored = land === "changes" ? await ignoredAmong(checkout, written) : []
  if (ignored.length > 0) notice(task, `Git ignores these, so a commit needs \`git add --force\`: ${listed(ignored)}`)
  const movesSubmodule = differences.some(
    ({ before, after }) => before?.mode === SUBMODULE && after?.mode === SUBMODULE,
  )
  const installs = [...(movesSubmodule ? ["git submodule update"] : []), ...(await noteLanding(checkout, from, to))]
  if (installs.length > 0) notice(task, `Dependencies changed. In the checkout, run: ${installs.join("; ")}`)
}

async function ignoredFilesHint({ state }: LiveTask): Promise<string[]> {
  const folder = state.workspace?.keptFolder
  const files = (folder && (await readKept(folder))?.files) || []
  return files.length > 0 ? [fill(ignoredText, { files: listed(files) })] : []
}
