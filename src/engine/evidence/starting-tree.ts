// What a task's check says before the child has changed anything.
import { tailOf } from "../../base/clip.ts"
import { messageOf } from "../../base/errors.ts"
import { checkoutOf } from "../../base/project.ts"
import { commandsOf, failure } from "../../run/task.ts"
import { namesPath } from "../../verify/command.ts"
import { type LiveTask, notice, record, stopTask } from "../live.ts"
import { treesFor } from "../trees.ts"

/** A broken environment shows at once, so the child waits this long for the check, and for its workspace. */
const CHECK_WAIT_MS = 1000
const WORKSPACE_WAIT_MS = 20_000
const POLL_MS = 50
const MAX_TOLD_OUTPUT = 2500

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
  const { live, state, stop } = task
  if (commandsOf(state.task).length === 0 || state.answerStands || state.earlier || barToEvidence(task)) return
  const progress = { isPreparing: true, hasAnswered: false }
  tryTree(task, treeOf, progress)
    .catch((error) => stop.signal.aborted || live.app.host.log("warn", `Could not try the check: ${messageOf(error)}`))
    .finally(() => Object.assign(progress, { hasAnswered: true }))

  const deadline = Date.now() + WORKSPACE_WAIT_MS
  for (let waited = 0; !progress.hasAnswered && waited < CHECK_WAIT_MS && Date.now() < deadline; ) {
    await Bun.sleep(POLL_MS)
    if (!progress.isPreparing) waited += POLL_MS
  }
}

async function tryTree(task: LiveTask, treeOf: () => Promise<string | undefined>, progress: object): Promise<void> {
  const { live, state, stop } = task
  const [trials, tree] = await Promise.all([import("./trials.ts"), treeOf()])
  if (!tree) return
  const commands = commandsOf(state.task)
  const preparing = (isPreparing: boolean): void => void Object.assign(progress, { isPreparing })
  const { name, passed, output, directory, lacks } = await trials.tryOnce(task, tree, commands, { preparing })
  // A workspace whose setup failed says nothing of the check.
  if (passed || !commands.includes(name)) return
  const result = { name, passed, output: tailOf(output.replaceAll(directory, "."), MAX_TOLD_OUTPUT) }
  // A resume with the same check is the user's word to go on. A shared task has what a workspace lacks.
  const mayStop = !state.startedRed && state.iterations === 0 && (state.task.isolate || lacks.length === 0)
  const { missingFromEnvironment } = await import("../../verify/missing.ts")
  const missing = mayStop && (await missingFromEnvironment(await treesFor(live), tree, result, state.task.prompt))
  stop.signal.throwIfAborted()
  record(live, { type: "started-red", task: state.task.id, result })
  if (missing && state.iterations === 0) {
    for (const lack of lacks) notice(task, lack)
    return stopTask(task, failure("environment", `its check cannot run here: ${missing}.\n${result.output}`))
  }
  Object.assign(progress, { hasAnswered: true })
  const { flaky } = await trials.tryTree(task, tree, commands)
  if (flaky && !state.outcome) record(live, { type: "started-red", task: state.task.id, result, flaky })
}
