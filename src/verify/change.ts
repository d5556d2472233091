import { isTestFile } from "../base/test-files.ts"
import { startOfPatch } from "../git/changes.ts"
import { type Difference, isSame, pathsOf, type Trees, type Version } from "../git/trees.ts"
import type { Changes, Range } from "../run/task.ts"
import { type ChangeContext, type Sides, sidesOfEach } from "./sides.ts"

export type ChangeFacts = {
  /**
   * Existing tests, snapshots, fixtures, test scripts, and a runner's, type checker's or linter's config, that were
   * changed or deleted otherwise than by adding tests. New config that overrides or silences counts too.
   */
  altered: string[]
  /** Files whose code changed: not tests, not prose, and not only comments or suppressions. */
  code: string[]
  /** Files in which only comments or suppressions changed. */
  commentsOnly: string[]
  /** Test files that are new or only gained tests. */
  addedTests: string[]
  /** What to put in the result's tree to have it without its code, but with its tests and config in place. */
  withoutCode: [path: string, version: Version | undefined][]
}

/** Says what a change did to the code, and what to the tests that judge it. */
export async function readChange(
  trees: Trees,
  differences: Difference[],
  context: ChangeContext,
): Promise<ChangeFacts> {
  const files = await sidesOfEach(trees, differences, context)
  const having = (...roles: Sides["role"][]): string[] =>
    files.flatMap(({ path, role }) => (roles.includes(role) ? [path] : []))
  const code = files.filter(({ role, after, testingOnly }) => role !== "prose" && !isSame(after, testingOnly))
  return {
    altered: having("test", "runner"),
    code: code.map(({ path }) => path),
    commentsOnly: having("comments"),
    addedTests: having("added-test"),
    withoutCode: code.map(({ path, testingOnly }) => [path, testingOnly]),
  }
}

/** What a result says of the work between two commits or trees. */
export async function changesIn(trees: Trees, range: Range): Promise<Changes> {
  const differences = await trees.differences(range.from, range.to)
  if (differences.length === 0) return { files: [], alteredTests: [] }
  const tests = differences.filter(({ path, before }) => before && isTestFile(path))
  const [{ altered }, diff] = await Promise.all([
    readChange(trees, tests, { commands: [], testFiles: [] }),
    startOfPatch(trees, range, differences),
  ])
  return { files: pathsOf(differences), alteredTests: altered, diff }
}
