// When all tasks have ended: do the checks that verified them, and the run's own, pass on what the user has now?
import pLimit from "p-limit"
import brokeText from "../../../rules/tasks/broke.md" with { type: "text" }
import { messageOf } from "../../base/errors.ts"
import { listed } from "../../base/format.ts"
import { fill } from "../../base/template.ts"
import { currentRef } from "../../git/git.ts"
import { tipOf } from "../../landing/tips.ts"
import type { Breakage, CheckResult, LandingPlace, RunEvent } from "../../run/events.ts"
import { changedAt, provenTasks, type Run, type TaskState } from "../../run/state.ts"
import { commandsOf, succeeded } from "../../run/task.ts"
import { breakingLanding, breakingSuspect } from "../../verify/blame.ts"
import { runTwice } from "../commands.ts"
import { type Actor, record } from "../live.ts"
import { treesFor } from "../trees.ts"
import { bendsIn } from "./bending.ts"
import { tryTree } from "./trials.ts"

/** Enough to keep the trials busy. A thousand checks would otherwise each start a git at once. */
const EXAMINED_AT_ONCE = 16

/** With no `victims`, the run's own check. `inCheckout` says that the final tree holds work of shared tasks. */
type Subject = { commands: string[]; victims: TaskState[]; inCheckout: boolean }

/** `tree` is what a task's check ran on. */
type Finding = Subject & { tree?: string; result: CheckResult; culprit?: TaskState; wasRed?: true }

/** Sends back whoever broke a check and can mend it. Otherwise it records what it found. Never rejects. */
export async function checkFinalTree(actor: Actor): Promise<void> {
  const { live, stop } = actor
  const skipped = (error: unknown): RunEvent[] => [
    { type: "gated", gate: { breakages: [], skipped: messageOf(error) } },
  ]
  const events = await verdictOn(actor).catch(skipped)
  if (!stop.signal.aborted) for (const event of events) record(live, event)
}

async function verdictOn(actor: Actor): Promise<RunEvent[]> {
  const findings = await findingsOf(actor)
  const broken = findings.filter(({ result }) => !result.passed)
  const mendable = Map.groupBy(broken.filter(canMend), ({ culprit }) => (culprit as TaskState).task.id)
  if (mendable.size > 0) return [...mendable].map(([task, own]) => sendingBack(task, own))
  const flaky = findings.flatMap(({ result }) => (result.flaky ? [result.name] : []))
  const passed = findings.flatMap(({ victims, tree }) => (tree ? victims.map((victim) => ({ victim, tree })) : []))
  return [{ type: "gated", gate: { breakages: broken.map(asBreakage), flaky, bends: await bendsIn(actor, passed) } }]
}

function sendingBack(task: string, findings: Finding[]): RunEvent {
  const { result, victims } = findings[0] as Finding
  const whose = victims.length > 0 ? `had verified the work of ${listed(idsOf(victims))}` : "guards the whole project"
  return {
    type: "sent-back",
    task,
    commands: [...new Set(findings.flatMap(({ commands }) => commands))],
    protect: findings.flatMap((finding) => finding.victims.flatMap((victim) => victim.task.protect ?? [])),
    result: { ...result, advice: fill(brokeText, { whose }) },
  }
}

async function findingsOf(actor: Actor): Promise<Finding[]> {
  const { run, app } = actor.live
  const subjects = await subjectsOf(run)
  let snapshot: Promise<string> | undefined
  let tip: Promise<string> | undefined
  function finalTree({ inCheckout }: Subject): Promise<string> {
    if (!inCheckout) {
      tip ??= tipOf(run.landing as LandingPlace)
      return tip
    }
    snapshot ??= treesFor(actor.live).then((trees) => trees.snapshot())
    return snapshot
  }

  async function examine(subject: Subject): Promise<Finding> {
    const { commands, victims, inCheckout } = subject
    // As a shared task's own check does, it runs where the ignored files are.
    const result =
      inCheckout && victims.length === 0
        ? await runTwice(actor, run.check ?? "", run.directory)
        : await resultOn(actor, await finalTree(subject), commands)
    if (result.passed && victims.length > 0) return { ...subject, result, tree: await finalTree(subject) }
    if (result.passed || !app.config().verify.evidence || !(run.start || run.landing)) return { ...subject, result }
    const culprit = await culpritOf(actor, subject, await finalTree(subject))
    const start = !culprit && victims.length === 0 && startingTreeOf(run)
    return {
      ...subject,
      result,
      culprit,
      wasRed: start && !(await tryTree(actor, start, commands)).passed ? true : undefined,
    }
  }

  // Before the run's own check can leave anything in the checkout.
  await Promise.all(subjects.filter(({ victims }) => victims.length > 0).map(finalTree))
  return pLimit(EXAMINED_AT_ONCE).map(subjects, examine)
}

async function resultOn(actor: Actor, tree: string, commands: string[]): Promise<CheckResult> {
  const { name, passed, output, flaky, directory } = await tryTree(actor, tree, commands)
  return { name, passed, flaky, output: output.replaceAll(directory, ".") }
}

/** Isolated work alone is judged where it landed, so that the user's unfinished edits are not held against commits. */
async function subjectsOf(run: Run): Promise<Subject[]> {
  const { landing, check } = run
  const hasSharedWork = run.tasks.values().some((state) => !state.task.isolate && changedAt(state))
  const allInCheckout = !landing || (hasSharedWork && (await currentRef(landing.checkout)) === landing.target)
  const subjectOf = ({ task }: TaskState): Omit<Subject, "victims"> => ({
    commands: commandsOf(task),
    inCheckout: allInCheckout || !task.isolate,
  })
  const groups = Map.groupBy(provenTasks(run), (state) => JSON.stringify(subjectOf(state)))
  const ofTasks = [...groups.values()].map((victims) => ({ ...subjectOf(victims[0] as TaskState), victims }))
  return check ? [...ofTasks, { commands: [check], victims: [], inCheckout: allInCheckout }] : ofTasks
}

async function culpritOf(
  actor: Actor,
  { commands, victims, inCheckout }: Subject,
  tree: string,
): Promise<TaskState | undefined> {
  const states = [...actor.live.run.tasks.values()]
  const failedToMend = states.find((state) => state.earlier && !succeeded(state.outcome) && hasAll(state, commands))
  if (failedToMend) return failedToMend
  const passes = async (other: string): Promise<boolean> => (await tryTree(actor, other, commands)).passed
  const since = Math.max(0, ...victims.map((victim) => changedAt(victim) ?? 0))

  if (!inCheckout) {
    const landings = states.flatMap((state) => state.landings.map((landing) => ({ ...landing, state })))
    return (
      await breakingLanding(
        landings.filter(({ at }) => at > since).sort((a, b) => a.at - b.at),
        passes,
      )
    )?.state
  }
  const trees = await treesFor(actor.live)
  const treeWithout = async ({ firstBaseline, landings, outcome }: TaskState): Promise<string> => {
    const differences = await trees.differences(firstBaseline ?? landings[0]?.from ?? tree, tree)
    const own = differences.filter(({ path }) => outcome?.changes?.files.includes(path))
    return trees.changed(
      tree,
      own.map(({ path, before }) => [path, before]),
    )
  }
  const suspects = states.filter((state) => changedAt(state) && !victims.includes(state))
  return breakingSuspect(
    suspects.sort((a, b) => (changedAt(b) ?? 0) - (changedAt(a) ?? 0)),
    treeWithout,
    passes,
  )
}

/** A task is sent back once for a check. A workspace would lack the uncommitted work that a check may be about. */
function canMend({ culprit, commands, victims, inCheckout }: Finding): boolean {
  if (!culprit || !succeeded(culprit.outcome) || hasAll(culprit, commands)) return false
  const seesAll = !culprit.task.isolate || culprit.workspace?.land === "changes"
  return seesAll || !inCheckout || (victims.length > 0 && victims.every(({ task }) => task.isolate))
}

/** What the first task that changed anything began with. */
function startingTreeOf(run: Run): string | undefined {
  const [first] = [...run.tasks.values()].filter(changedAt).sort((a, b) => (changedAt(a) ?? 0) - (changedAt(b) ?? 0))
  return first?.firstBaseline ?? first?.landings[0]?.from
}

function hasAll({ task }: TaskState, commands: string[]): boolean {
  return commands.every((command) => commandsOf(task).includes(command))
}

function asBreakage({ commands, result, victims, culprit, wasRed }: Finding): Breakage {
  return { commands, output: result.output, victims: idsOf(victims), culprit: culprit?.task.id, wasRed }
}

function idsOf(states: TaskState[]): string[] {
  return states.map(({ task }) => task.id)
}
