import type { DiffLine } from "./test-changes.ts"

const TEST_PATH = new RegExp(
  [
    "(^|/)([Tt]ests?|specs?|__(tests|mocks|snapshots|fixtures)__|fixtures|testdata|expected|goldens?|e2e|cypress)/",
    String.raw`[._-](test|spec|test-d|cy|e2e)s?\.\w+$|(\w(Test|Spec)|[a-z]IT)s?\.\w+$|\.(snap|golden|expected|bats|feature)$`,
    String.raw`(^|/)(test[_-][^/]*|tests?\.\w+|conftest\.py)$|(?<!la|con|pro|at|fas)tests?\.(c|cc|cpp|cxx)$`,
  ].join("|"),
)
const NEVER_TESTS = /^\.github\/workflows\/|^(?!.*\btest\/)(.*\/)?src\/main\/(java|kotlin|scala)\//

export function isTestFile(path: string): boolean {
  return TEST_PATH.test(path) && !NEVER_TESTS.test(path)
}

/** The lines of the hunks of one file's patch. */
export function diffLinesOf(patch: string): DiffLine[] {
  const start = patch.search(/^@@/m)
  return (start < 0 ? [] : patch.slice(start).split("\n")).flatMap((line) => {
    const [sign] = line
    return sign === " " || sign === "+" || sign === "-" ? [{ sign, text: line.slice(1) }] : []
  })
}
