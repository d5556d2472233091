import { headOf } from "../base/clip.ts"
import { isSecretFile } from "../base/secrets.ts"
import type { Range } from "../run/task.ts"
import { git, gitList, tryGit } from "./git.ts"
import { type Difference, pathsOf, type Trees } from "./trees.ts"

const MAX_DIFF = 100_000
const MAX_DIFF_FILES = 200
const LONG_FILE_DIFF = 10_000
/** Git reports a larger file as binary, and so does not compare it line by line. */
const BOUNDS = { settings: ["core.bigFileThreshold=2m"], maxBytes: 16 * 2 ** 20 }

/** The start of a patch of these differences between two trees, without the secret files. */
export async function startOfPatch(
  { checkout, env }: Trees,
  { from, to }: Range,
  differences: Difference[],
): Promise<string> {
  const shown = pathsOf(withoutSecrets(differences)).slice(0, MAX_DIFF_FILES)
  if (shown.length === 0) return ""
  const args = ["--literal-pathspecs", "diff-tree", "-p", from, to, "--", ...shown]
  const { stdout } = await tryGit(checkout, args, { env, ...BOUNDS })
  return headOf(longFilesLast(stdout.replace(/\n$/, "")), MAX_DIFF)
}

/** What a patch may show: no secret file, under its own name or the one that it was given. */
function withoutSecrets(differences: Difference[]): Difference[] {
  const secret = new Set(differences.flatMap(({ path, before }) => (before && isSecretFile(path) ? before.hash : [])))
  return differences.filter(({ path, after }) => !isSecretFile(path) && !(after && secret.has(after.hash)))
}

/** The tree with each secret file as it is in the user's HEAD. */
export async function withoutUncommittedSecrets(trees: Trees, treeOrCommit: string): Promise<string> {
  const tree = await trees.treeOf(treeOrCommit)
  const secrets = (await trees.differences("HEAD", tree)).filter(({ path }) => isSecretFile(path))
  return trees.withSide(tree, secrets, "before")
}

/** A patch of these changes, which `git apply` takes, without the secret files. */
export async function patchOf(trees: Trees, differences: Difference[]): Promise<string> {
  const { checkout, env } = trees
  const empty = await git(checkout, ["mktree"], { env, input: "" })
  const shown = withoutSecrets(differences)
  const sides = (["before", "after"] as const).map((side) => trees.withSide(empty, shown, side))
  return git(checkout, ["diff-tree", "-p", "-M", ...(await Promise.all(sides))], {
    env,
    settings: ["core.bigFileThreshold=8m"],
  })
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

/** The files that differ from HEAD, staged or not, and those that git does not track. */
export async function uncommittedFiles(checkout: string): Promise<{ path: string; isTracked: boolean }[]> {
  const status = await gitList(checkout, ["status", "-z", "--no-renames", "--untracked-files=all"])
  return status.map((entry) => ({ path: entry.slice(3), isTracked: !entry.startsWith("??") }))
}
