// What a task's check says before the child has changed anything.
import { tailOf } from "../../base/clip.ts"
import { messageOf } from "../../base/errors.ts"
import { checkoutOf } from "../../base/project.ts"
import type { CheckResult } from "../../run/events.ts"
import { commandsOf, type Ending, failure } from "../../run/task.ts"
import { namesPath } from "../../verify/command.ts"
import { endTask, type LiveTask, notice, record, stopTask } from "../live.ts"
import { treesFor } from "../trees.ts"

/** A broken environment shows at once, so the child waits this long for the check, and for its workspace. */
const CHECK_WAIT_MS = 1000
const WORKSPACE_WAIT_MS = 20_000
const POLL_MS = 50
const MAX_TOLD_OUTPUT = 2500

const starts = new WeakMap<LiveTask, { tree: Promise<string | undefined>; fault: Promise<Ending | undefined> }>()

/** Why the task's check cannot be run on other trees, if it cannot. */
export function barToEvidence({ live: { app, run }, state }: LiveTask): string | undefined {
  const checkout = run.landing?.checkout ?? checkoutOf(run.directory)
  if (!app.config().verify.evidence) return "verify.evidence is switched off"
  if (!checkout) return "the folder is not in a git repository"
  if (!run.start && !run.landing)
    return run.wasResumed ? "the run did not note a commit to start from" : "the repository has no commit yet"
  const isTied = commandsOf(state.task).some((command) => namesPath(command, checkout))
  return isTied ? "the check names the checkout by its path, so it cannot run in a copy" : undefined
}

/** Starts the check on the starting tree. Resolves when it has answered or is too slow to wait for, and never rejects. */
export async function tryStartingTree(task: LiveTask, treeOf: () => Promise<string | undefined>): Promise<void> {
  const { state } = task
  if (commandsOf(state.task).length === 0 || state.answerStands || state.earlier || barToEvidence(task)) return
  const progress = { isPreparing: true, hasAnswered: false }
  const tree = treeOf()
  const fault = environmentFault(task, tree, (isPreparing) => Object.assign(progress, { isPreparing }))
    .catch((error) => warn(task, error))
    .then((ending) => {
      if (ending && state.iterations === 0) stopTask(task, ending)
      progress.hasAnswered = true
      return ending
    })
  starts.set(task, { tree, fault })

  const deadline = Date.now() + WORKSPACE_WAIT_MS
  for (let waited = 0; !progress.hasAnswered && waited < CHECK_WAIT_MS && Date.now() < deadline; ) {
    await Bun.sleep(POLL_MS)
    if (!progress.isPreparing) waited += POLL_MS
  }
}

/** For a child that answered before the starting tree did. It may have supplied what was missing, so both must agree. */
export async function stopIfUnrunnable(task: LiveTask, failed: CheckResult): Promise<void> {
  const start = starts.get(task)
  const tree = await start?.tree
  const ending = tree && (await missingIn(task, tree, failed)) && (await start?.fault)
  if (ending) endTask(task, ending)
}

/** Records a red start, and gives the task's ending if no change to the code could turn it green. */
async function environmentFault(
  task: LiveTask,
  starting: Promise<string | undefined>,
  preparing: (is: boolean) => void,
): Promise<Ending | undefined> {
  const { live, state, stop } = task
  // A resume with the same check is the user's word to go on.
  const isFirstTry = !state.startedRed && state.iterations === 0
  const [trials, tree] = await Promise.all([import("./trials.ts"), starting])
  if (!tree) return undefined
  const commands = commandsOf(state.task)
  const { name, passed, output, directory, lacks } = await trials.tryOnce(task, tree, commands, { preparing })
  // A workspace whose setup failed says nothing of the check.
  if (passed || !commands.includes(name)) return undefined
  const result = { name, passed, output: tailOf(output.replaceAll(directory, "."), MAX_TOLD_OUTPUT) }
  // A shared task has what a workspace lacks.
  const missing = isFirstTry && (state.task.isolate || lacks.length === 0) && (await missingIn(task, tree, result))
  stop.signal.throwIfAborted()
  record(live, { type: "started-red", task: state.task.id, result })
  if (missing) {
    for (const lack of lacks) notice(task, lack)
    return failure("environment", `its check cannot run here: ${missing}.\n${result.output}`)
  }
  trials
    .tryTree(task, tree, commands)
    .then(
      ({ flaky }) =>
        flaky && !state.outcome && record(live, { type: "started-red", task: state.task.id, result, flaky }),
    )
    .catch((error) => warn(task, error))
  return undefined
}

async function missingIn({ live, state }: LiveTask, tree: string, failed: CheckResult): Promise<string | undefined> {
  const { missingFromEnvironment } = await import("../../verify/missing.ts")
  return missingFromEnvironment(await treesFor(live), tree, failed, state.task.prompt)
}

function warn({ live, stop }: LiveTask, error: unknown): undefined {
  if (!stop.signal.aborted) live.app.host.log("warn", `Could not try the check: ${messageOf(error)}`)
}
