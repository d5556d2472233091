import { existsSync } from "node:fs"
import { cp, mkdir, rm } from "node:fs/promises"
import { join, resolve } from "node:path"
import { headOf } from "../base/clip.ts"
import type { Changes } from "../run/task.ts"
import { type GitOptions, git, gitList } from "./git.ts"

const MAX_DIFF = 100_000
const MAX_DIFF_FILES = 200
const SNAPSHOT_TIMEOUT_MS = 20_000

const TEST_PATH =
  /(^|\/)(tests?|specs?|__tests__|__snapshots__|testdata|e2e)\/|[._-](test|spec)s?\.\w+$|(^|\/)(test_[^/]*|tests?\.\w+|conftest\.py)$|[a-z](Test|Spec)s?\.\w+$/

/** What differs between two commits or trees, of the files that `keep` accepts. */
export async function changesBetween(
  checkout: string,
  [from, to]: [string, string],
  options: GitOptions & { keep?(file: string): boolean } = {},
): Promise<Changes> {
  const fields = await gitList(checkout, ["diff-tree", "-r", "-z", "--name-status", from, to], options)
  const entries = fields
    .flatMap((status, index) => (index % 2 === 0 ? [{ status, file: fields[index + 1] as string }] : []))
    .filter(({ file }) => options.keep?.(file) ?? true)
  const files = entries.map(({ file }) => file)
  const alteredTests = entries
    .filter(({ status, file }) => status !== "A" && TEST_PATH.test(file))
    .map(({ file }) => file)
  if (files.length === 0) return { files, alteredTests }

  // The patch is stored, so it leaves out the files that hold keys.
  const shown = files.filter((file) => !/(^|\/)\.(env(\.|$)|npmrc$)/.test(file)).slice(0, MAX_DIFF_FILES)
  const args = ["--literal-pathspecs", "diff-tree", "-p", from, to, "--", ...shown]
  return { files, alteredTests, diff: shown.length > 0 ? headOf(await git(checkout, args, options), MAX_DIFF) : "" }
}

export type Snapshots = {
  /** The working tree's content as a git tree. */
  take(): Promise<string>
  /** Lets another git command see those trees. */
  env: Record<string, string>
}

/** Snapshots go to an index and an object store in `store`, so the user's repository is only read. */
export async function snapshotsOf(checkout: string, store: string): Promise<Snapshots> {
  const paths = await git(checkout, ["rev-parse", "--git-path", "objects", "--git-path", "index"])
  const [objects, index] = paths.split("\n").map((path) => resolve(checkout, path)) as [string, string]
  await mkdir(store, { recursive: true, mode: 0o700 })
  const env = { GIT_OBJECT_DIRECTORY: store, GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(objects) }
  return {
    env,
    async take() {
      const copy = join(store, `index-${crypto.randomUUID()}`)
      const options = { env: { ...env, GIT_INDEX_FILE: copy }, timeoutMs: SNAPSHOT_TIMEOUT_MS }
      try {
        // Starting from the real index spares hashing the files that have not changed.
        if (existsSync(index)) await cp(index, copy, { preserveTimestamps: true })
        await git(checkout, ["add", "--all"], options)
        return await git(checkout, ["write-tree"], options)
      } finally {
        await rm(copy, { force: true })
      }
    },
  }
}
