import { existsSync } from "node:fs"
import { join, posix } from "node:path"
import { committingAs, git, gitList, type Identity, pathInput, tryGit } from "../git/git.ts"
import { stageRespelled } from "../git/spelling.ts"
import { headOf, mergeHeadOf } from "./head.ts"
import { type LeftOut, unstage, withoutLeftOut } from "./history.ts"
import { below, isCovered } from "./paths.ts"
import { widenTo } from "./repository.ts"
import type { Workspace } from "./workspace.ts"

/** What OpenCode itself puts into a project's `.opencode/` folder. */
const HOST_FILES = /(^|\/)\.opencode\/(node_modules|package\.json|package-lock\.json|bun\.lock|\.gitignore)(\/|$)/

/** `ignored` are files to add although git ignores them. */
export type Commit = LeftOut & { message: string; identity: Identity; ignored?: string[] }

type Tree = Pick<Workspace, "directory" | "repositories" | "leaveOut">

/** The files and repositories that git neither tracks nor ignores, in submodules too. */
export async function allNewFiles({ directory, repositories, leaveOut }: Tree): Promise<string[]> {
  const found = repositories
    .filter(({ path }) => existsSync(join(directory, path, ".git")))
    .map(async ({ path }) => {
      const files = await newFiles(join(directory, path), below(path, leaveOut))
      return files.map((file) => posix.join(path, file.replace(/\/$/, "")))
    })
  return (await Promise.all(found)).flat()
}

/** Commits the files as they are, wherever HEAD is. This also concludes a merge under way. */
export async function commitAll(directory: string, commit: Commit): Promise<void> {
  const { base, message, identity, leaveOut } = commit
  const leftOut = new Set(leaveOut)
  const merging = await mergeHeadOf(directory)
  await stageRespelled(directory)
  const added = [...(await newFiles(directory, leaveOut)), ...(commit.ignored ?? [])]
  const hidden = (await hiddenFromGit(directory)).filter((file) => !isCovered(file, leftOut))
  await updateIndex(directory, "--no-skip-worktree", hidden)
  await updateIndex(directory, "--no-assume-unchanged", hidden)
  await widenTo(directory, [...added, ...hidden])
  await git(directory, ["add", "--update", "--sparse"])
  await updateIndex(directory, "--add", added)

  // The child may have used git itself, and staged or committed what must stay out.
  await unstage(directory, merging ? base : ((await headOf(directory)) ?? "HEAD"), commit)
  if (!merging) await cleanHead(directory, commit)
  if (merging || !(await tryGit(directory, ["diff", "--cached", "--quiet", "--ignore-submodules=dirty"])).ok) {
    const options = { ...committingAs(identity), input: message }
    await git(directory, ["commit", "-q", "--allow-empty", "--cleanup=whitespace", "--file=-"], options)
  }
  // Only now does HEAD lead to both sides of the merge.
  if (merging) await cleanHead(directory, commit)
}

async function cleanHead(directory: string, leftOut: LeftOut): Promise<void> {
  const head = (await headOf(directory)) ?? "HEAD"
  const cleaned = await withoutLeftOut(directory, head, leftOut)
  if (cleaned !== head) await git(directory, ["update-ref", "HEAD", cleaned])
}

/** Without the host's files. A nested repository ends in a slash. */
async function newFiles(directory: string, leaveOut: string[]): Promise<string[]> {
  const leftOut = new Set(leaveOut)
  const untracked = await gitList(directory, ["ls-files", "-z", "--others", "--exclude-standard"])
  return untracked.filter((file) => !isCovered(file.replace(/\/$/, ""), leftOut) && !HOST_FILES.test(file))
}

/** Files on disk whose changes git has been told to overlook: outside a sparse cone, or marked by hand. */
async function hiddenFromGit(directory: string): Promise<string[]> {
  const marked = (await gitList(directory, ["ls-files", "-z", "-v"])).filter((entry) => /^[Sa-z]/.test(entry))
  return marked.map((entry) => entry.slice(2)).filter((file) => existsSync(join(directory, file)))
}

async function updateIndex(directory: string, action: string, files: string[]): Promise<void> {
  if (files.length > 0) await git(directory, ["update-index", action, "-z", "--stdin"], pathInput(files))
}
