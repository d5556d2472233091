import { existsSync, statSync } from "node:fs"
import { cp, rm } from "node:fs/promises"
import { join } from "node:path"
import { createBranch } from "../git/branches.ts"
import { commitOf, git, gitList, tryGit } from "../git/git.ts"
import { madeSince } from "./environment/made.ts"
import { type Kept, keepCopies, keptFiles, readKept, restoreCopies } from "./kept.ts"
import { type Repository, sendCommit } from "./repository.ts"
import { below, commitAll, newFiles, stagedSince } from "./staging.ts"
import type { Work } from "./work.ts"
import { placeOf } from "./workspace.ts"

/** Keeps the files that the child made and git ignores. Call it after the commit: those in it arrive instead. */
export async function keepIgnoredFiles(work: Work, kept: Kept): Promise<void> {
  const made = await untracked(work.directory, await madeSince(placeOf(work), work.ignored, work.named))
  await keepCopies(work.keptFolder, work.directory, made)
  kept.files = [...new Set([...(await untracked(work.directory, kept.files)), ...made])].sort()
}

/** Keeps a copy of each repository that the child made or cloned, and gives their paths. */
export async function keepNestedRepositories(work: Work, kept: Kept): Promise<string[]> {
  const { directory, base, leaveOut, keptFolder } = work
  const added = [...(await newFiles(directory, leaveOut)), ...(await stagedSince(directory, base, "--diff-filter=AT"))]
  const nested = added
    .filter((path) => existsSync(join(directory, path, ".git")))
    .map((path) => path.replace(/\/$/, ""))
  await keepCopies(keptFolder, directory, nested)
  for (const path of nested) await makeSelfContained(join(directory, path), join(keptFiles(keptFolder), path))
  kept.repositories = [...new Set([...kept.repositories, ...nested])]
  return nested
}

/**
 * Commits what the child changed in each submodule to a branch in the user's copy of it, and gives their paths. A
 * pointer to such a commit must not land, since nobody else could fetch it. One to a published commit may.
 */
export async function keepSubmoduleWork(work: Work, kept: Kept): Promise<string[]> {
  const changed: string[] = []
  for (const repository of submodulesOf(work).reverse()) {
    const { path, commit, identity } = repository
    const [directory, theirs] = [join(work.directory, path), join(work.checkout, path)]
    await commitAll(directory, { base: commit, message: work.message, identity, leaveOut: below(path, work.leaveOut) })
    const head = (await commitOf(directory, "HEAD")) as string
    if (head !== commit) await sendCommit(directory, theirs, head)
    if (await git(directory, ["rev-list", "-1", head, "--not", commit, "--remotes"])) {
      changed.push(path)
      const earlier = kept.branches.find((branch) => branch.kind === "submodule" && branch.path === path)
      if (earlier) await git(theirs, ["update-ref", `refs/heads/${earlier.name}`, head])
      else kept.branches.push({ kind: "submodule", path, name: await createBranch(theirs, work.branch, head) })
    }
    await keepLeftCommits(work, repository, kept)
  }
  return changed
}

/** Gives a branch to each commit or stash of the child's that no ref of the user's leads to. */
export async function keepLeftCommits(work: Work, { path, commit }: Repository, kept: Kept): Promise<void> {
  const [directory, theirs] = [join(work.directory, path), join(work.checkout, path)]
  const known = ["--not", commit, "--remotes", "--alternate-refs"]
  const lines = (await git(directory, ["rev-list", "--parents", "--reflog", ...known])).split("\n").filter(Boolean)
  const commits = lines.map((line) => line.split(" ") as [string, ...string[]])
  const parents = new Set(commits.flatMap(([, ...own]) => own))
  for (const [tip] of commits.filter(([own]) => !parents.has(own))) {
    await sendCommit(directory, theirs, tip)
    kept.branches.push({ kind: "left", path, name: await createBranch(theirs, `${work.branch}-left`, tip) })
  }
}

/** Puts back what was kept for a task, for a child that goes on with it. */
export async function bringBack(
  work: Pick<Work, "directory" | "checkout" | "keptFolder" | "repositories">,
): Promise<void> {
  const kept = await readKept(work.keptFolder)
  if (!kept) return
  const repositories = kept.repositories.filter((path) => kept.pending.includes(path))
  await restoreCopies(work.keptFolder, work.directory, [
    ...(await untracked(work.directory, kept.files)),
    ...repositories,
  ])
  for (const { path } of submodulesOf(work).filter(({ path }) => kept.pending.includes(path))) {
    const name = kept.branches.find((branch) => branch.kind === "submodule" && branch.path === path)?.name
    const tip = await commitOf(join(work.checkout, path), `refs/heads/${name}`)
    if (tip) await git(join(work.directory, path), ["reset", "-q", "--hard", tip])
  }
}

/** Those that the child has not removed. */
export function submodulesOf({ directory, repositories }: Pick<Work, "directory" | "repositories">): Repository[] {
  return repositories.filter(({ path }) => path && existsSync(join(directory, path, ".git")))
}

async function untracked(directory: string, files: string[]): Promise<string[]> {
  const tracked = new Set(files.length > 0 ? await gitList(directory, ["ls-files", "-z"]) : [])
  return files.filter((file) => !tracked.has(file))
}

/** After `git submodule add`, the history lies in the workspace's own `.git`, which will not last. */
async function makeSelfContained(original: string, copy: string): Promise<void> {
  const pointer = join(copy, ".git")
  if (statSync(pointer).isDirectory()) return
  await rm(pointer)
  await cp(await git(original, ["rev-parse", "--absolute-git-dir"]), pointer, { recursive: true })
  await tryGit(original, ["config", "--file", join(pointer, "config"), "--unset", "core.worktree"])
}
