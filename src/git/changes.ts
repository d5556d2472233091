import { headOf } from "../base/clip.ts"
import { isTestFile, onlyAddsTests } from "../base/test-files.ts"
import type { Changes } from "../run/task.ts"
import { type GitOptions, git, gitList } from "./git.ts"
import { differencesBetween } from "./trees.ts"

const MAX_DIFF = 100_000
const MAX_DIFF_FILES = 200
const LONG_FILE_DIFF = 10_000

/** What differs between two commits or trees, of the files that `keep` accepts. */
export async function changesBetween(
  checkout: string,
  [from, to]: [string, string],
  options: GitOptions & { keep?(file: string): boolean } = {},
): Promise<Changes> {
  const all = await differencesBetween(checkout, from, to, options)
  const differences = all.filter(({ path }) => options.keep?.(path) ?? true)
  const files = differences.map(({ path }) => path)
  const patchOf = (paths: string[]): Promise<string> =>
    git(checkout, ["--literal-pathspecs", "diff-tree", "-p", from, to, "--", ...paths], options)

  const alteredTests: string[] = []
  for (const [index, { path, after }] of differences
    .filter(({ path, before }) => before && isTestFile(path))
    .entries()) {
    if (!after || index >= MAX_DIFF_FILES || !onlyAddsTests(await patchOf([path]))) alteredTests.push(path)
  }
  if (files.length === 0) return { files, alteredTests }

  // The patch is stored, so it leaves out the files that hold keys.
  const shown = files.filter((file) => !mayHoldKeys(file)).slice(0, MAX_DIFF_FILES)
  return { files, alteredTests, diff: shown.length > 0 ? headOf(longFilesLast(await patchOf(shown)), MAX_DIFF) : "" }
}

/** A git patch, file by file. */
export function filePatches(patch: string): string[] {
  return patch ? patch.split(/\n(?=diff --git )/) : []
}

/** Whoever reads only the start of a patch should get the source before a lock file. */
function longFilesLast(patch: string): string {
  const weight = ({ length }: string): number => Math.max(length, LONG_FILE_DIFF)
  return filePatches(patch)
    .sort((a, b) => weight(a) - weight(b))
    .join("\n")
}

export function mayHoldKeys(file: string): boolean {
  return /(^|\/)\.(env(\.|$)|npmrc$)/.test(file)
}

/** The files that differ from HEAD, staged or not, and those that git does not track. */
export async function uncommittedFiles(checkout: string): Promise<{ path: string; isTracked: boolean }[]> {
  const status = await gitList(checkout, ["status", "-z", "--no-renames", "--untracked-files=all"])
  return status.map((entry) => ({ path: entry.slice(3), isTracked: !entry.startsWith("??") }))
}
