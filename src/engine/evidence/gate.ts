// Has a run's work judged, sends back whoever broke something, and hands over what has passed.
import brokeText from "../../../rules/tasks/broke.md" with { type: "text" }
import ignoredText from "../../../rules/tasks/ignored-files.md" with { type: "text" }
import mergedText from "../../../rules/tasks/merged.md" with { type: "text" }
import { messageOf } from "../../base/errors.ts"
import { listed } from "../../base/format.ts"
import { fill } from "../../base/template.ts"
import { destinationOf } from "../../landing/destination.ts"
import type { Breakage, CheckResult, Gate, Verdict } from "../../run/events.ts"
import { changedAt, notTakenIn, type Run, type TaskState } from "../../run/state.ts"
import { type Evidence, evidenceOf, succeeded } from "../../run/task.ts"
import { tallyText } from "../../run/verdicts.ts"
import { MAX_CHECK_OUTPUT } from "../../verify/command.ts"
import { namesOf } from "../../verify/compare.ts"
import { coverage } from "../../verify/evidence.ts"
import { type Failure, type Judgement, judge } from "../../verify/judge.ts"
import { checkOutput } from "../../verify/results/output.ts"
import { readKept } from "../../workspace/kept.ts"
import { runTwice } from "../commands.ts"
import { taskFolder } from "../folders.ts"
import { handOver } from "../landing/hand-over.ts"
import { takeIn } from "../landing/line.ts"
import { recall, takeOff } from "../landing/sending-back.ts"
import { type Actor, cancelRun, record } from "../live.ts"
import { askForReview, evidenceAfterReview, followFindings } from "../review/rounds.ts"
import { judgeSubject } from "../review/subject.ts"
import { queueUp } from "../waits.ts"
import { historyOf, type TaskStep } from "./history.ts"
import { gateOfRun, gateWithinCheck, inGateWorkspace } from "./starting-tree.ts"
import { failsInCopy } from "./task-evidence.ts"

const MAX_SENT_BACK = 2

type Found = Judgement<TaskStep> & { start: string; steps: TaskStep[]; notices: string[] }

/** Makes one of `next`'s moves on the line. Each may reopen tasks, so the scheduler then looks again. Never rejects. */
export async function moveLine(actor: Actor, kind: "gate" | "hand-over" | "take-in"): Promise<void> {
  const { live, stop } = actor
  const { run } = live
  try {
    using _turn = await queueUp(actor, live.lineQueue, "merge")
    if (run.tasks.values().some(({ merged, outcome }) => merged && !outcome)) return
    if (await recall(actor)) return
    const lacksWork =
      run.line && run.landing && !destinationOf(run.landing).makesCommits && notTakenIn(run.tasks.values()).length > 0
    if (kind === "take-in" || lacksWork) return await takeIn(actor)
    if (await followFindings(actor)) return
    const gate = await (run.subject ? judgeSubject(actor, run.subject) : judgeAndHandOver(actor, kind === "gate"))
    stop.signal.throwIfAborted()
    if (gate && kind === "gate") record(live, { type: "gated", gate })
    else if (gate && run.line?.merges.length) throw new Error("the gate passed its time limit")
  } catch (error) {
    if (stop.signal.aborted) return
    if (kind === "gate") record(live, { type: "gated", gate: { breakages: [], skipped: messageOf(error) } })
    else cancelRun(live, `work could not move between the checkout and the workspaces: ${messageOf(error)}`)
  }
}

/** Gives nothing when tasks were sent back or left out, since what remains is another tree. */
async function judgeAndHandOver(actor: Actor, isFinal: boolean): Promise<Gate | undefined> {
  const { live, stop } = actor
  const { run, trials } = live
  const [since, counted] = [Date.now(), trials.count]
  const hasWork = Boolean(run.start || run.landing) && run.tasks.values().some(changedAt)
  const isInCheckout = !hasWork || (!run.line && !run.gateCommands?.includes(run.check ?? ""))
  // As the check of a task in place does, it runs where the ignored files and the submodules' edits are.
  const own = run.check && isFinal && isInCheckout ? await runTwice(actor, run.check, run.directory) : undefined
  const found = hasWork ? await judged(actor, gateOfRun(own?.passed ? { ...run, check: undefined } : run)) : undefined
  stop.signal.throwIfAborted()

  const tasks = run.line?.merges.map(({ task }) => task) ?? []
  const checks = trials.count - counted
  const sentBack = found ? await sendBack(actor, found) : []
  const isHeld = sentBack.length > 0 || found?.verdicts.some((verdict) => seemsToHang(actor, verdict))
  const gate = gateFrom(run, found, own)
  const passed = found && { ...found, evidence: gate.evidence ?? {} }
  if (passed && !isHeld && (await askForReview(actor, passed))) return undefined
  const evidence = { ...gate.evidence, ...(passed && (await evidenceAfterReview(await live.store(), run, passed))) }
  const hasArrived = !isHeld && (tasks.length === 0 || (await handOver(actor)))
  if (tasks.length > 0)
    record(live, { type: "batch", batch: { since, tasks, checks, sentBack, landed: hasArrived ? tasks : [] } })
  if (hasArrived && tasks.length > 0 && found?.notices.length) record(live, { type: "advised", notices: found.notices })
  return sentBack.length > 0 || (!isHeld && !hasArrived)
    ? undefined
    : { ...gate, evidence, tree: await treeOf(actor, found) }
}

async function treeOf({ live }: Actor, found: Found | undefined): Promise<string | undefined> {
  const last = found?.steps.at(-1)
  return last && (await live.store()).treeOf(await last.tree())
}

async function judged(actor: Actor, gate: string[]): Promise<Found> {
  const { run } = actor.live
  const { start, steps } = await historyOf(await actor.live.store(), run)
  return inGateWorkspace(actor, async (trial) => {
    const first = await judge(trial, { start, steps, gate })
    const { outcome = "passed" } = first.verdicts.find(({ command }) => command === run.check) ?? {}
    const unreached = outcome === "passed" || outcome === "broken" ? [] : gateWithinCheck(run)
    const judgement = unreached.length > 0 ? await judge(trial, { start, steps, gate: [...gate, ...unreached] }) : first
    const [last, ran] = [steps.at(-1), judgement.verdicts.find(({ outcome }) => outcome !== "timed-out")]
    const commands = ran ? [ran.command] : steps.find(({ checks }) => checks.length > 0)?.checks
    const notices = last && commands ? (await trial(await last.tree(), commands)).notices : []
    return { ...judgement, start, steps, notices }
  })
}

/** The suite had time to spare before the work, so it is not just slow. */
function seemsToHang({ live }: Actor, { startMs = Infinity }: Verdict): boolean {
  return startMs < live.app.config().safety.checkTimeoutMs / 2
}

/** Takes the culprits off the line, with those that need them, and gives their ids. Each gets two tries to mend. */
async function sendBack(actor: Actor, { failures, verdicts }: Found): Promise<string[]> {
  const { run } = actor.live
  const hasTries = ({ sentBackAt = [] }: TaskState): boolean =>
    sentBackAt.filter((at) => at >= (run.resumedAt.at(-1) ?? 0)).length < MAX_SENT_BACK
  const canMend = (found: Failure<TaskStep>): boolean => {
    const { state, isSure } = found.culprit
    if (state.merged) return true
    return isSure && !state.task.isolate && succeeded(state.outcome) && hasTries(state) && !isOwnCheck(found)
  }
  const culprits = Map.groupBy(failures.filter(canMend), ({ culprit }) => culprit.state)
  const orders = [...culprits].map(async ([state, own]) => ({
    state,
    result: await complaintOf(run, own, verdicts),
    protect: own.flatMap(({ owners }) => owners.flatMap((owner) => owner.state.task.protect ?? [])),
    staysOut: hasTries(state) ? undefined : summaryOf(own),
  }))
  return takeOff(actor, await Promise.all(orders))
}

function isOwnCheck({ culprit, owners }: Failure<TaskStep>): boolean {
  return owners[0] === culprit
}

function summaryOf([first]: Failure<TaskStep>[]): string {
  const { tests, owners } = first as Failure<TaskStep>
  if (tests.length > 0)
    return `it breaks ${listed(
      tests.map(({ name }) => `"${name}"`),
      3,
    )}`
  return isOwnCheck(first as Failure<TaskStep>)
    ? "its check fails after the merge"
    : `it breaks the check of ${listed(idsOf(owners))}`
}

/** What a culprit's child is told: only the failures that are its own. */
async function complaintOf(run: Run, failures: Failure<TaskStep>[], verdicts: Verdict[]): Promise<CheckResult> {
  const distinct = [...Map.groupBy(failures, ({ result }) => result.name).values()].map(
    ([first]) => first as Failure<TaskStep>,
  )
  const [first] = distinct as [Failure<TaskStep>]
  const outputs = distinct.map(({ result, tests }) => {
    const tally = tests.length > 0 && verdicts.find(({ command }) => command === result.name)?.tests
    const named = tests.filter(({ name }) => name !== result.name)
    if (!tally || named.length === 0) return result.output
    const list = checkOutput({ passed: false, output: "", start: "", tests: named }, 2 * MAX_CHECK_OUTPUT)
    return list + tallyText({ ...tally, broken: namesOf(named) })
  })
  const output = outputs
    .map((text, index) => (index > 0 ? `Also failed: ${distinct[index]?.result.name}\n${text}` : text))
    .join("\n\n")
  const { files = [] } = (await readKept(taskFolder(run, first.culprit.state.task.id))) ?? {}
  const ignored = files.length > 0 ? [fill(ignoredText, { files: files.join("\n") })] : []
  const whose = first.owners.length > 0 ? `had passed for ${listed(idsOf(first.owners))}` : "guards the whole project"
  const advice = [isOwnCheck(first) ? fill(mergedText) : fill(brokeText, { whose }), ...ignored].join("\n")
  return { name: first.result.name + (isOwnCheck(first) ? " (after the merge)" : ""), passed: false, output, advice }
}

/** `own` is the result of the run's check in the checkout, which stands whatever it does in a copy. */
function gateFrom(run: Run, found: Found | undefined, own: CheckResult | undefined): Gate {
  const { verdicts = [], failures = [], flaky = [] } = found ?? {}
  const inCopyOnly = failures.filter((each) => isOwnCheck(each) && !each.culprit.state.task.isolate)
  const breakages = failures
    .filter((each) => !inCopyOnly.includes(each))
    .map(
      ({ result, owners, culprit }): Breakage => ({
        commands: owners[0]?.checks ?? [result.name],
        output: result.output,
        victims: idsOf(owners),
        culprit: culprit.isSure && culprit !== owners[0] ? culprit.state.task.id : undefined,
        isRegression: owners.length > 0 ? undefined : true,
      }),
    )
  const verdict = verdicts.find(({ command }) => command === run.check)
  if (
    run.check &&
    verdict?.outcome !== "broken" &&
    !(own ? own.passed : verdict?.outcome === "passed") &&
    (own || verdict)
  ) {
    const wasRed = verdict?.outcome === "red" || verdict?.outcome === "unusable" || undefined
    breakages.push({
      commands: [run.check],
      output: own?.output ?? verdict?.output ?? "It passed its time limit.",
      victims: [],
      wasRed,
    })
  }
  const evidence = found ? evidenceFrom(found) : {}
  for (const { owners } of inCopyOnly) for (const id of idsOf(owners)) evidence[id] = failsInCopy()
  const shown = own && !own.passed ? verdicts.filter((each) => each !== verdict || each.outcome !== "passed") : verdicts
  return { breakages, verdicts: shown, evidence, flaky: own?.flaky ? [...flaky, own.name] : flaky }
}

/** The gate's tests may cover work that its own check did not, or be gone with it. */
function evidenceFrom({ steps, gone, loaded }: Found): Record<string, Evidence> {
  const entries = [...Map.groupBy(steps, ({ state }) => state)].flatMap(
    ([{ task, outcome }, own]): [string, Evidence][] => {
      const before = evidenceOf(outcome)
      const evidence = before && coverage(before, loaded)
      const tests = own.flatMap((step) => gone.get(step) ?? [])
      const files = evidence?.kind === "own-tests" ? evidence.files : []
      const otherwise = evidence?.kind === "own-tests" ? evidence.otherwise : evidence
      if (tests.length > 0) return [[task.id, { kind: "own-tests", files, gone: namesOf(tests), otherwise }]]
      return evidence && evidence !== before ? [[task.id, evidence]] : []
    },
  )
  return Object.fromEntries(entries)
}

function idsOf(steps: TaskStep[]): string[] {
  return steps.map(({ state }) => state.task.id)
}
