// The one judge. It runs the gate before and after some changes, and finds the change behind each new failure.
import type { Verdict } from "../run/events.ts"
import type { CommandResult } from "./command.ts"
import { type Comparison, compare, failAlike, hasPassed, keyOf, tallyOf } from "./compare.ts"
import { loadedBy } from "./evidence.ts"
import { filesBeside, passesIn, repeatsIn } from "./rerun.ts"
import type { TestResult } from "./results/observed.ts"

/**
 * Runs commands in order on a clean copy of a tree, up to the first that fails. Each way of asking runs them once at
 * most. `start` takes a result from an earlier run too, and `alone` only one that no other check could disturb.
 * `again` is a second `alone`. The test files in `skip` need not run.
 */
export type Trial = (tree: string, commands: string[], how?: "start" | Alone, skip?: string[]) => Promise<TrialResult>

type Alone = "alone" | "again"

/** With `isUnready`, the copy could not be set up, so the commands did not run. */
export type TrialResult = CommandResult & { isRemembered?: boolean; isUnready?: boolean }

/** One change, and the tree after it. Its `checks` must pass from then on. A suspect is looked at first. */
export type Step = { files: string[]; checks: string[]; isSuspect?: boolean; tree(): Promise<string> }

export type Case<S extends Step> = { start: string; steps: S[]; gate: string[] }

/** With `owners`, it is their own check that fails. Otherwise `tests` of the gate do, which did not at the start. */
export type Failure<S> = { culprit: S; result: CommandResult; tests: TestResult[]; owners: S[] }

export type Judgement<S> = {
  verdicts: Verdict[]
  failures: Failure<S>[]
  /** The tests that no longer run, by the step that took them away. */
  gone: Map<S, TestResult[]>
  flaky: string[]
  /** What the gate's passing tests loaded. */
  loaded: Set<string>
}

export async function judge<S extends Step>(trial: Trial, { start, steps, gate }: Case<S>): Promise<Judgement<S>> {
  const judgement: Judgement<S> = { verdicts: [], failures: [], gone: new Map(), flaky: [], loaded: new Set() }
  const changed = new Set(steps.flatMap(({ files }) => files))
  const stepAt = (count: number): S => steps[count - 1] as S
  const treeAfter = async (count: number): Promise<string> => (count === 0 ? start : stepAt(count).tree())
  const alone = async (
    count: number,
    commands: string[],
    how: Alone = "alone",
    skip?: string[],
  ): Promise<TrialResult> => trial(await treeAfter(count), commands, how, skip)

  /**
   * Bisects for the step at which each key goes bad. Every run is alone, so a key that no run shows bad again was
   * flaky, and is left out.
   */
  async function bisect(
    keys: string[],
    [low, high]: [number, number],
    badAfter: (count: number) => Promise<Set<string>>,
  ): Promise<[key: string, culprit: S][]> {
    if (keys.length === 0) return []
    const suspect = steps.findIndex(({ isSuspect }, index) => isSuspect && index >= low && index < high)
    const middle = [suspect, suspect + 1, (low + high) >> 1].find((count) => low < count && count < high) ?? high
    const bad = await badAfter(middle)
    const [early, late] = [keys.filter((key) => bad.has(key)), keys.filter((key) => !bad.has(key))]
    if (middle === high) return early.map((key) => [key, stepAt(high)])
    return [...(await bisect(early, [low, middle], badAfter)), ...(await bisect(late, [middle, high], badAfter))]
  }

  async function judgeCommand(command: string, first: TrialResult, after: TrialResult): Promise<Verdict> {
    if (first.timedOut || after.timedOut)
      return { command, outcome: "timed-out", startMs: first.timedOut ? undefined : first.ms }
    const before = isInDoubt(first, compare(first, after, changed)) ? await alone(0, [command]) : first
    if (before.timedOut) return { command, outcome: "timed-out" }

    async function culpritsOf(
      kind: "broken" | "gone",
      tests: TestResult[],
      how?: Alone,
      skip?: string[],
    ): Promise<Map<S, TestResult[]>> {
      const badAfter = async (count: number): Promise<Set<string>> =>
        new Set(compare(before, await alone(count, [command], how, skip), changed)[kind].map(keyOf))
      const culprits = new Map(await bisect(tests.map(keyOf), [0, steps.length], badAfter))
      return Map.groupBy(
        tests.filter((test) => culprits.has(keyOf(test))),
        (test) => culprits.get(keyOf(test)) as S,
      )
    }

    /** The same from just the failing tests' files, if those tell the whole story. */
    async function culpritsFromPart(tests: TestResult[]): Promise<Map<S, TestResult[]> | undefined> {
      const skip = filesBeside(after, tests)
      if (skip.length === 0) return undefined
      const culprits = await culpritsOf("broken", tests, "alone", skip)
      if ([...culprits.values()].flat().length < tests.length) return undefined
      for (const [culprit, own] of culprits) {
        const partAfter = (count: number): Promise<TrialResult> => alone(count, [command], "alone", skip)
        const at = steps.indexOf(culprit)
        // A test that needs the other files fails without them wherever it exists.
        if (!repeatsIn(await partAfter(at + 1), own) || !passesIn(await partAfter(at), own)) return undefined
      }
      return culprits
    }

    let [last, found] = [after, compare(before, after, changed)]
    let culprits = (await culpritsFromPart(found.broken)) ?? new Map<S, TestResult[]>()
    // A flaky failure may have stopped the command before a real one, which then has to repeat too.
    for (const how of ["alone", "again"] as const) {
      if (culprits.size === 0) culprits = await culpritsOf("broken", found.broken, how)
      if (culprits.size > 0 || found.broken.length === 0) break
      if (how === "alone") judgement.flaky.push(command)
      last = await alone(steps.length, [command], how)
      found = compare(before, last, changed)
    }
    for (const [culprit, tests] of culprits) judgement.failures.push({ culprit, tests, result: last, owners: [] })

    // A failure may stop the runner, so only a run without a new one shows what is gone.
    const gone = found.broken.length > 0 ? [] : found.gone
    const byEditor = Map.groupBy(gone, ({ file = "" }) => {
      const editors = steps.filter(({ files }) => files.includes(file))
      return editors.length === 1 ? editors[0] : undefined
    })
    for (const [step, tests] of [...byEditor, ...(await culpritsOf("gone", byEditor.get(undefined) ?? []))])
      if (step) judgement.gone.set(step, [...(judgement.gone.get(step) ?? []), ...tests])
    for (const file of loadedBy(last)) judgement.loaded.add(file)

    const broken = [...culprits.values()].flat()
    const outcome = broken.length > 0 ? "broken" : outcomeOf(before, last)
    const tests = last.tests?.length || before.tests?.length ? tallyOf({ ...found, broken, gone }) : undefined
    return { command, outcome, tests, output: last.passed ? undefined : last.output }
  }

  async function judgeCheck(owners: S[], result: TrialResult): Promise<void> {
    const [first] = owners as [S]
    const entry = steps.indexOf(first) + 1
    const failsAfter = async (count: number): Promise<Set<string>> =>
      new Set((await alone(count, first.checks)).passed ? [] : [result.name])
    const isOwnFault = (await failsAfter(entry)).size > 0
    const culprit = isOwnFault ? first : (await bisect([result.name], [entry, steps.length], failsAfter))[0]?.[1]
    if (culprit) judgement.failures.push({ culprit, result, tests: [], owners })
    else judgement.flaky.push(result.name)
  }

  const checked = steps.filter(({ checks }) => checks.length > 0)
  const checks = [...Map.groupBy(checked, ({ checks }) => JSON.stringify(checks)).values()]
  // One tree after the other, since a copy takes time to move between them.
  const all = async (count: number, lists: string[][]): Promise<TrialResult[]> => {
    const results: TrialResult[] = []
    const tree = await treeAfter(count)
    for (const commands of lists) results.push(await trial(tree, commands, count === 0 ? "start" : undefined))
    return results
  }
  const befores = await all(
    0,
    gate.map((command) => [command]),
  )
  const usable = gate.filter((_, index) => !befores[index]?.timedOut)
  const afters = await all(
    steps.length,
    usable.map((command) => [command]),
  )
  const results = await all(
    steps.length,
    checks.map(([owner]) => (owner as S).checks),
  )

  for (const [index, command] of gate.entries()) {
    const before = befores[index] as TrialResult
    judgement.verdicts.push(await judgeCommand(command, before, afters[usable.indexOf(command)] ?? before))
  }
  for (const [index, result] of results.entries()) if (!result.passed) await judgeCheck(checks[index] as S[], result)
  return judgement
}

/** A start that is stale or was disturbed, perhaps by a child's own commands, must neither blame a step nor excuse one. */
function isInDoubt(start: TrialResult, { broken, gone, old }: Comparison): boolean {
  if (start.isRemembered && broken.length + gone.length > 0) return true
  // A command that names no test may fail in the same words for any reason.
  return !failAlike(start, old) || Boolean(start.overlapped && old.some(({ name }) => name === start.name))
}

/** For a command with no new failure. */
function outcomeOf(before: TrialResult, after: TrialResult): Verdict["outcome"] {
  if (before.passed || after.passed) return "passed"
  const namesTests = before.tests?.some(({ name, file }) => name !== file) || after.tests?.some(hasPassed)
  return namesTests ? "red" : "unusable"
}
