// Compares two runs of one command, test by test.
import type { Tally } from "../run/events.ts"
import type { Names } from "../run/task.ts"
import type { CommandResult } from "./command.ts"
import type { TestResult } from "./results/observed.ts"

const MAX_NAMES = 50
/** How Mocha, unittest and Bun name a hook that failed. */
const HOOK = /"(before|after) (all|each)" hook|^(setUp|tearDown)(Class|Module) \(|\(unnamed\)( \(\d+\))?$/

/** `broken` fail now and did not before, and `old` did then too. `gone` no longer run. */
export type Comparison = Record<"broken" | "gone" | "mended" | "kept" | "old", TestResult[]>

export function keyOf({ file, name }: TestResult): string {
  return `${file}\0${name}`
}

/** The run's tests. Where they do not explain its exit code, the command itself counts as one more. */
function testsOf({ name, passed, output, tests = [] }: CommandResult): TestResult[] {
  const isAccountedFor = passed ? tests.length > 0 : tests.some(hasFailed)
  return isAccountedFor ? tests : [...tests, { name, outcome: passed ? "passed" : "failed", message: output }]
}

/** `changed` are the files that differ between the two trees. */
export function compare(before: CommandResult, after: CommandResult, changed: Set<string>): Comparison {
  const [was, now] = [byKey(before), byKey(after)]
  const reported = new Set(before.tests?.filter(({ name, file }) => name !== file).map(({ file }) => file))
  const isCommand = ({ name, file }: TestResult): boolean => name === after.name && !file

  // Once the failure at which a runner stopped is mended, failures in the tests after it count as new.
  const isPastItsStop =
    Boolean(before.tests?.some(hasPassed)) &&
    [...was].every(([key, test]) => !hasFailed(test) || now.get(key)?.outcome === "passed")

  /** A run that is red may have stopped before it came to a test. */
  function wasOutOfReach(test: TestResult): boolean {
    if (before.passed) return false
    if (isCommand(test)) return Boolean(after.tests?.length) || !before.tests?.some(hasPassed)
    const didNotLoad = was.has(keyOf({ ...test, name: test.file ?? "" }))
    return didNotLoad || (!isPastItsStop && !reported.has(test.file) && !changed.has(test.file ?? ""))
  }

  function kindOf(test: TestResult): keyof Comparison | "skipped" {
    const earlier = was.get(keyOf(test))
    if (hasFailed(test)) return (earlier ? hasFailed(earlier) : wasOutOfReach(test)) ? "old" : "broken"
    if (hasPassed(test) && !isCommand(test)) return earlier && hasPassed(earlier) ? "kept" : "mended"
    return "skipped"
  }

  const { broken = [], mended = [], kept = [], old = [] } = Object.groupBy(now.values(), kindOf)
  const suites = new Set(after.tests?.flatMap((test) => suitesOf(test).map((name) => keyOf({ ...test, name }))))
  const isGone = (test: TestResult): boolean => {
    const outcome = now.get(keyOf(test))?.outcome
    if (test.outcome === "skipped" || test.name === test.file) return false
    // A hook or a suite is reported only while it fails.
    return outcome ? outcome === "skipped" : hasPassed(test) || !(HOOK.test(test.name) || suites.has(keyOf(test)))
  }
  const gone = (before.tests ?? []).filter(isGone)
  return { broken, gone, mended, kept, old }
}

/** Whether these tests fail in the same words in both runs, times and other numbers aside. */
export function failAlike(before: CommandResult, tests: TestResult[]): boolean {
  const was = byKey(before)
  const wordsOf = ({ message = "" }: TestResult): string => message.replace(/\d+/g, "")
  return tests.every((test) => wordsOf(was.get(keyOf(test)) ?? test) === wordsOf(test))
}

export function tallyOf({ broken, gone, mended, kept, old }: Comparison): Tally {
  return { broken: namesOf(broken), gone: namesOf(gone), mended: namesOf(mended), kept: kept.length, old: namesOf(old) }
}

export function namesOf(tests: TestResult[]): Names {
  return { count: tests.length, names: tests.slice(0, MAX_NAMES).map(({ name }) => name) }
}

export function hasPassed({ outcome }: TestResult): boolean {
  return outcome === "passed"
}

export function hasFailed({ outcome }: TestResult): boolean {
  return outcome === "failed"
}

function suitesOf({ name }: TestResult): string[] {
  return [...name.matchAll(/ > /g)].map(({ index }) => name.slice(0, index))
}

function byKey(result: CommandResult): Map<string, TestResult> {
  return new Map(testsOf(result).map((test) => [keyOf(test), test]))
}
