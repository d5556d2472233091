// What the checks say of the files as they were before the work.
import { messageOf } from "../../base/errors.ts"
import { checkoutOf } from "../../base/project.ts"
import type { Run } from "../../run/state.ts"
import { commandsOf, failure } from "../../run/task.ts"
import { tallyText } from "../../run/verdicts.ts"
import { type CommandResult, namesPath, summaryOf } from "../../verify/command.ts"
import { compare, failAlike, hasFailed, tallyOf } from "../../verify/compare.ts"
import { withoutRepeats } from "../../verify/gate.ts"
import { missingFromEnvironment } from "../../verify/missing.ts"
import { type Actor, endTask, type LiveRun, type LiveTask, record } from "../live.ts"
import type { Site } from "../task/site.ts"
import { queueUp } from "../waits.ts"
import { type TrialRunner, trialRunnerFor } from "./trials.ts"

/** Why the task's check cannot be run on other trees, if it cannot. */
export function barToEvidence({ live: { app, run }, state }: LiveTask): string | undefined {
  const checkout = run.landing?.checkout ?? checkoutOf(run.directory)
  if (!app.config().verify.evidence) return "verify.evidence is switched off"
  if (!checkout) return "the folder is not in a git repository"
  if (!run.start && !run.landing) return "git has no commit of this folder"
  const isTied = commandsOf(state.task).some((command) => namesPath(command, checkout))
  return isTied ? "the check names the checkout by its path, so it cannot run in a copy" : undefined
}

/** The commands that judge the run as a whole. */
export function gateOfRun({ check, gateCommands = [], gateRefusal, directory }: Run): string[] {
  return withoutRepeats([...(check ? [check] : []), ...(gateRefusal ? [] : gateCommands)], directory)
}

/** The gate's commands that the run's check runs among others, and so may not reach when it fails. */
export function gateWithinCheck({ check = "", gateCommands = [], gateRefusal, directory }: Run): string[] {
  const adds = (first: string, second: string): boolean => withoutRepeats([first, second], directory).length > 1
  return gateRefusal ? [] : gateCommands.filter((command) => !adds(check, command) && adds(command, check))
}

/** A run has one workspace for its gate, whoever uses it. */
export async function inGateWorkspace<T>(actor: Actor, use: (trial: TrialRunner["trial"]) => Promise<T>): Promise<T> {
  using _turn = await queueUp(actor, actor.live.gateQueue, "checks")
  await using runner = trialRunnerFor(actor)
  return await use(runner.trial)
}

/** Runs the gate on the start while the children work. The judge runs whatever this has not. */
export function beginGate(live: LiveRun, start: string): void {
  const { run, trials, over } = live
  if (trials.hasBegunGate) return
  trials.hasBegunGate = true
  inGateWorkspace({ live, stop: over }, async (trial) => {
    for (const command of gateOfRun(run.line ? run : { ...run, check: undefined }))
      await trial(start, [command], "start")
  }).catch((error) => warn({ live, stop: over }, error))
}

/**
 * Tells a child which of its check's failures were there before its work. It ends the task if no change to the code
 * could make the check pass, but only once for a check, so that a resume overrules a wrong stop.
 */
export async function againstStart(task: LiveTask, site: Site, failed: CommandResult): Promise<string[]> {
  const { live, state, stop } = task
  const tree = failed.timedOut || barToEvidence(task) ? undefined : site.start()
  if (!tree) return []
  const store = await live.store()
  const changed = new Set((await site.changes()).files)
  const missingIn = (result: CommandResult): Promise<string | undefined> =>
    missingFromEnvironment(store, tree, result, state.task.prompt)
  const isMissing = !state.startedRed && (await missingIn(failed))
  const failing = failed.tests?.filter(hasFailed) ?? []
  if (!isMissing && failing.length > 0 && failing.every(({ file }) => changed.has(file ?? ""))) return []

  const before = await inGateWorkspace(task, (trial) => trial(tree, commandsOf(state.task), "start")).catch((error) =>
    warn(task, error),
  )
  stop.signal.throwIfAborted()
  if (!before || before.name !== failed.name || before.isUnready || before.timedOut) return []
  const found = compare(before, failed, changed)
  const missing = isMissing && (await missingIn(before))
  const here = { ...failed, message: failed.output.replaceAll(site.directory, "."), outcome: "failed" } as const
  const wasRed = missing || (failing.length > 0 ? found.old.length > 0 : !before.passed && failAlike(before, [here]))
  if (wasRed && !state.startedRed) record(live, { type: "started-red", task: state.task.id, result: summaryOf(before) })
  if (missing) {
    record(live, { type: "checked", task: state.task.id, result: summaryOf(failed) })
    endTask(task, failure("environment", `its check cannot run here: ${missing}.\n${failed.output}`))
  }
  if (failing.length > 0) return [`Against the files before your work: ${tallyText(tallyOf({ ...found, gone: [] }))}`]
  return wasRed ? ["It fails in the same way without your work."] : []
}

function warn({ live, stop }: Actor, error: unknown): undefined {
  if (!stop.signal.aborted) live.app.host.log("warn", `Could not check the start: ${messageOf(error)}`)
}
