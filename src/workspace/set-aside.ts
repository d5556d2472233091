import { existsSync, statSync } from "node:fs"
import { cp, rm } from "node:fs/promises"
import { join, posix } from "node:path"
import { createBranch } from "../git/branches.ts"
import { commitOf, git, gitList, tryGit } from "../git/git.ts"
import { statsOf } from "./environment/files.ts"
import { lookAgain, madeSince } from "./environment/made.ts"
import { DEPENDENCIES } from "./environment/names.ts"
import { stagedSince } from "./history.ts"
import { type Kept, keepCopies, keptFiles, readKept, restoreCopies } from "./kept.ts"
import { keepLeftCommits } from "./left-commits.ts"
import { below, isCovered, topmost } from "./paths.ts"
import { type Repository, sendCommit, submodulesAt } from "./repository.ts"
import { allNewFiles, commitAll } from "./staging.ts"
import { topOf, type Work } from "./work.ts"
import { placeOf } from "./workspace.ts"

/**
 * The ignored files that the child was asked for or wrote by name. One that the user has too is only kept, like a
 * change to what is installed: the child's own `.env` must not stand in the way of its work.
 */
export async function wantedIgnoredFiles(work: Work): Promise<string[]> {
  const { asked, directory, checkout, named, leaveOut } = work
  if (asked === undefined) return []
  const isWanted = (path: string): boolean =>
    named.includes(path) ||
    new RegExp(`(?<![\\w.-])${RegExp.escape(posix.basename(path))}(?![\\w-]|\\.\\w)`).test(asked)
  const elsewhere = new Set([...leaveOut, ...submodulesOf(work).map(({ path }) => path)])
  const isOwn = (path: string): boolean =>
    !isCovered(path, elsewhere) &&
    !path.split("/").some((name) => DEPENDENCIES.test(name)) &&
    Boolean(statsOf(join(directory, path))?.isFile()) &&
    !statsOf(join(checkout, path))
  return (await madeSince(placeOf(work), work.ignored, named)).filter((path) => isWanted(path) && isOwn(path))
}

/** Keeps the files that the child made and git ignores. Call it after the commit: those in it arrive instead. */
export async function keepIgnoredFiles(work: Work, kept: Kept): Promise<void> {
  const made: string[] = []
  const now = await lookAgain(placeOf(work), work.ignored, work.named)
  for (const path of await untracked(work.directory, now.made)) {
    const found = join(work.directory, path)
    // A folder is a repository, which a package manager may have cloned.
    if (!statsOf(found)?.isDirectory() || (await holdsOwnWork(found, ["--reflog"]))) made.push(path)
  }
  await keepCopies(work.keptFolder, work.directory, topmost(made))
  kept.files = topmost([...(await untracked(work.directory, kept.files)), ...made]).sort()
  if (kept.files.length > 0) kept.named = work.named.filter((file) => kept.files.includes(file))
  work.ignored = now.state
}

/** Keeps a copy of each repository that the child made or cloned, and gives their paths. */
export async function keepNestedRepositories(work: Work, kept: Kept): Promise<string[]> {
  const { directory, base } = work
  const added = [...(await allNewFiles(work)), ...(await stagedSince(directory, ["--diff-filter=AT", base]))]
  const nested = added.filter((path) => existsSync(join(directory, path, ".git")))
  for (const path of nested) await keepRepository(work, path, kept)
  return nested
}

/**
 * Keeps a copy of each submodule that the child initialised and worked in, since the user has no repository of it to
 * take a branch. Gives the paths of those that are still changed.
 */
export async function keepInitialisedSubmodules(work: Work, kept: Kept): Promise<string[]> {
  const changed: string[] = []
  for (const parent of [{ ...topOf(work), commit: work.base }, ...submodulesOf(work)]) {
    for (const { path: name, hash } of await submodulesAt(join(work.directory, parent.path), parent.commit)) {
      const path = posix.join(parent.path, name)
      const directory = join(work.directory, path)
      if (!existsSync(join(directory, ".git")) || work.repositories.some((each) => each.path === path)) continue
      await commitAll(directory, { base: hash, message: work.message, identity: parent.identity, leaveOut: [] })
      if (await holdsOwnWork(directory, ["--reflog", `^${hash}`])) await keepRepository(work, path, kept)
      if (await holdsOwnWork(directory, [`^${hash}`])) changed.push(path)
    }
  }
  return changed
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
    if (head !== commit) await sendCommit(directory, { checkout: theirs }, head, commit)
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

/** Puts back what was kept for a task, for a child that goes on with it. Gives the files that it wrote by name. */
export async function bringBack(
  work: Pick<Work, "directory" | "checkout" | "keptFolder" | "repositories">,
): Promise<string[]> {
  const kept = await readKept(work.keptFolder)
  if (!kept) return []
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
  return kept.named ?? []
}

/** Those that the child has not removed. */
export function submodulesOf({ directory, repositories }: Pick<Work, "directory" | "repositories">): Repository[] {
  return repositories.filter(({ path }) => path && existsSync(join(directory, path, ".git")))
}

async function untracked(directory: string, files: string[]): Promise<string[]> {
  const tracked = new Set(files.length > 0 ? await gitList(directory, ["ls-files", "-z"]) : [])
  return files.filter((file) => !tracked.has(file))
}

/** Whether a repository has uncommitted changes, or commits among HEAD's and `revisions` that no remote has. */
async function holdsOwnWork(repository: string, revisions: string[]): Promise<boolean> {
  const answers = await Promise.all([
    tryGit(repository, ["status", "--porcelain", "--ignore-submodules=none"]),
    tryGit(repository, ["rev-list", "-1", "--ignore-missing", "HEAD", ...revisions, "--not", "--remotes"]),
  ])
  return answers.some(({ ok, stdout }) => !ok || stdout !== "")
}

async function keepRepository({ directory, keptFolder }: Work, path: string, kept: Kept): Promise<void> {
  await keepCopies(keptFolder, directory, [path])
  await makeSelfContained(join(directory, path), join(keptFiles(keptFolder), path))
  kept.repositories = [...new Set([...kept.repositories, path])]
}

/** After `git submodule add`, the history lies in the workspace's own `.git`, which will not last. */
async function makeSelfContained(original: string, copy: string): Promise<void> {
  const pointer = join(copy, ".git")
  if (statSync(pointer).isDirectory()) return
  await rm(pointer)
  await cp(await git(original, ["rev-parse", "--absolute-git-dir"]), pointer, { recursive: true })
  await tryGit(original, ["config", "--file", join(pointer, "config"), "--unset", "core.worktree"])
}
