const TEST_PATH =
  /(^|\/)(tests?|specs?|__tests__|__mocks__|__snapshots__|testdata|expected|goldens?|e2e)\/|[._-](test|spec)s?\.\w+$|(^|\/)(test[_-][^/]*|tests?\.\w+|conftest\.py)$|[a-z](Test|Spec)s?\.\w+$|\.(snap|golden|expected)$/

const IMPORT = /^\s*(import|from|use|#include)\b|\brequire\(/
const SILENCER =
  /skip|xfail|expectedFailure|should_panic|\bignore\b|disabled|\.(only|todo|failing|fails)\b|\b[xf](it|describe|test)\(|exit\(|^\s*return;?\s*$|\/\*\s*$|#if 0/i

export function isTestFile(path: string): boolean {
  return TEST_PATH.test(path)
}

/** Whether a patch to a test file leaves the tests that were there as they were. */
export function onlyAddsTests(patch: string): boolean {
  const start = patch.search(/^@@/m)
  const lines = start < 0 ? [] : patch.slice(start).split("\n")
  const marked = (sign: string): string[] => lines.flatMap((line) => (line.startsWith(sign) ? [line.slice(1)] : []))
  const added = marked("+")
  // A last line that gains its line break shows as removed and added.
  const removed = marked("-").filter((line) => line.trim() && !IMPORT.test(line) && !added.includes(line))
  return start >= 0 && removed.length === 0 && !added.some((line) => SILENCER.test(line))
}
