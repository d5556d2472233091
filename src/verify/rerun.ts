// A failure has to repeat before it counts. In a slow suite, only the files that hold it are run again.
import type { CommandResult } from "./command.ts"
import { failAlike, hasFailed, hasPassed, keyOf } from "./compare.ts"
import type { TestResult } from "./results/observed.ts"

/** Below this, running all again costs no more than the extra runs that a part needs. */
const SLOW_SUITE_MS = 3000

/** The test files that a rerun for these failures can leave out. None where that is not worth trying. */
export function filesBeside({ tests = [], canSkip, ms = 0 }: CommandResult, failures: TestResult[]): string[] {
  if (!canSkip || ms < SLOW_SUITE_MS || failures.length === 0 || failures.some(({ file }) => !file)) return []
  const filesOf = (some: TestResult[]): Set<string> => new Set(some.flatMap(({ file }) => file ?? []))
  return [...filesOf(tests).difference(filesOf(failures))]
}

/** Whether all of them fail again in the same words. A test that fails in others may only miss what was left out. */
export function repeatsIn(rerun: CommandResult, failures: TestResult[]): boolean {
  const failing = new Set(rerun.tests?.filter(hasFailed).map(keyOf))
  return failures.every((test) => failing.has(keyOf(test))) && failAlike(rerun, failures)
}

/** Whether all of them pass. A file that failed to load does when a test in it does. */
export function passesIn({ tests = [] }: CommandResult, failures: TestResult[]): boolean {
  const passing = tests.filter(hasPassed).flatMap((test) => [keyOf(test), keyOf({ ...test, name: test.file ?? "" })])
  return new Set(failures.map(keyOf)).isSubsetOf(new Set(passing))
}
