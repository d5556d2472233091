import { join, posix } from "node:path"
import { removeTree } from "../base/folders.ts"
import { commitOf, git, isAncestor, pathInput, tryGit } from "../git/git.ts"
import { changedPaths } from "../git/trees.ts"
import { madeSince } from "./environment/made.ts"
import { borrowsObjects, readSource, writeGitFolder } from "./git-folder.ts"
import { headOf, isOn, mergeHeadOf } from "./head.ts"
import { withoutLeftOut } from "./history.ts"
import { type Kept, keptFiles, updateKept, writeWork } from "./kept.ts"
import { keepLeftCommits } from "./left-commits.ts"
import { merge, unresolvedFiles } from "./merging.ts"
import { removeIndexLock, sendCommit } from "./repository.ts"
import {
  keepIgnoredFiles,
  keepInitialisedSubmodules,
  keepNestedRepositories,
  keepSubmoduleWork,
  submodulesOf,
  wantedIgnoredFiles,
} from "./set-aside.ts"
import { allNewFiles, commitAll } from "./staging.ts"
import { topOf, type Work } from "./work.ts"
import { placeOf } from "./workspace.ts"

/** What the child must deal with before its work can be checked. */
export type Obstacle = { kind: "unresolved" | "conflict" | "nested" | "submodule"; paths: string[] }

/**
 * Commits a finished turn and saves it in the store, and keeps whatever cannot go there. While a conflict is unresolved,
 * nothing is committed and the work stays unsaved.
 */
export async function saveTurn(work: Work, untouched: (file: string) => boolean): Promise<Obstacle | undefined> {
  await restoreGitFolder(work)
  const unresolved = await unresolvedFiles(work.directory, work.base, untouched)
  if (unresolved.length > 0) return { kind: "unresolved", paths: unresolved }
  return updateKept(work.keptFolder, work.checkout, async (kept) => {
    const obstacle = await commitWork(work, work.message, kept)
    const conflicts = await rejoinBranch(work)
    await publish(work, kept, conflicts.length === 0)
    return conflicts.length > 0 ? { kind: "conflict", paths: conflicts } : obstacle
  })
}

/** The same for a turn that was cut short. A merge that is half resolved is kept beside the work, not in it. */
export function saveUnfinished(work: Work): Promise<void> {
  return updateKept(work.keptFolder, work.checkout, async (kept) => {
    await Promise.all(work.repositories.map(({ path }) => removeIndexLock(join(work.directory, path))))
    await restoreGitFolder(work)
    const merging = await mergeHeadOf(work.directory)
    await commitWork(work, `Unfinished: ${work.message.split("\n")[0]}`, kept)
    await publish(work, kept, !merging)
  })
}

/** Adds a commit that makes these files as they are in `source`, and gives those that were not. */
export async function putBack(
  work: Work,
  isWanted: ((path: string) => boolean) | undefined,
  source = work.base,
): Promise<string[]> {
  const { directory, base, leaveOut } = work
  const paths = isWanted ? (await changedPaths(directory, source, "HEAD")).filter(isWanted) : []
  if (paths.length === 0) return []
  const restore = [
    "restore",
    `--source=${source}`,
    "--staged",
    "--worktree",
    "--pathspec-from-file=-",
    "--pathspec-file-nul",
  ]
  await git(directory, ["--literal-pathspecs", ...restore], pathInput(paths))
  await commitAll(directory, { base, leaveOut, message: "Put protected files back", identity: topOf(work).identity })
  await saveHead(work)
  return paths
}

/** Brings the line's newer commits into the work, and gives the files that conflict. */
export async function catchUp(work: Work, commit: string): Promise<string[]> {
  work.base = commit
  const conflicts = await mergeAll(work, [commit])
  if (conflicts.length === 0) await saveHead(work)
  return conflicts
}

/** Removes what checks left, so that it is not taken for the child's. A file that a check rebuilt was never work. */
export async function tidy(work: Work): Promise<void> {
  await removeLitter(work)
  await updateKept(work.keptFolder, work.checkout, async (kept) => {
    if (kept.files.length === 0) return
    const rebuilt = new Set(await madeSince(placeOf(work), work.ignored, [])).difference(new Set(work.named))
    const dropped = rebuilt.intersection(new Set(kept.files))
    await Promise.all([...dropped].map((file) => removeTree(join(keptFiles(work.keptFolder), file))))
    kept.files = kept.files.filter((file) => !dropped.has(file))
  })
}

/** Undoes all changes that git sees, in submodules too. */
export async function removeLitter(place: Pick<Work, "directory" | "repositories" | "leaveOut">): Promise<void> {
  await Promise.all((await allNewFiles(place)).map((file) => removeTree(join(place.directory, file))))
  for (const { path } of [topOf(place), ...submodulesOf(place)]) {
    await git(join(place.directory, path), ["reset", "-q", "--hard"])
  }
}

async function commitWork(work: Work, message: string, kept: Kept): Promise<Obstacle | undefined> {
  const { directory, base } = work
  const submodules = [...(await keepInitialisedSubmodules(work, kept)), ...(await keepSubmoduleWork(work, kept))]
  const nested = await keepNestedRepositories(work, kept)
  kept.pending = [...submodules, ...nested]
  const leaveOut = [...work.leaveOut, ...kept.pending]
  const ignored = await wantedIgnoredFiles(work)
  await commitAll(directory, { base, message, leaveOut, ignored, identity: topOf(work).identity })
  await keepIgnoredFiles(work, kept)
  if (submodules.length > 0) return { kind: "submodule", paths: submodules }
  return nested.length > 0 ? { kind: "nested", paths: nested } : undefined
}

async function restoreGitFolder({ checkout, directory, branch, published, store }: Work): Promise<void> {
  if (borrowsObjects(directory)) return
  await writeGitFolder(await readSource(checkout), directory, {
    commit: published,
    branch,
    objects: store ? [join(store, "objects")] : [],
  })
  await git(directory, ["reset", "-q"])
}

/** The child may have checked out another commit. What it committed before that is work too, and so is the base. */
async function rejoinBranch(work: Work): Promise<string[]> {
  const { directory, base } = work
  const branch = `refs/heads/${work.branch}`
  const needed = [base]
  if (!(await isOn(directory, branch))) {
    needed.unshift(await withoutLeftOut(directory, (await commitOf(directory, branch)) ?? base, work))
    await git(directory, ["update-ref", branch, "HEAD"])
    await git(directory, ["symbolic-ref", "HEAD", branch])
  }
  return mergeAll(work, needed)
}

async function mergeAll(work: Work, commits: string[]): Promise<string[]> {
  for (const commit of commits) {
    const conflicts = (await isAncestor(work.directory, commit, "HEAD")) ? [] : await mergeIn(work, commit)
    if (conflicts.length > 0) return conflicts
  }
  return []
}

async function mergeIn(work: Work, commit: string): Promise<string[]> {
  const message = "Merge the work that was finished meanwhile"
  const conflicts = await merge(work.directory, { commit, message, identity: topOf(work).identity })
  // Git leaves submodules where they were, which the next commit would record as the child's wish.
  for (const submodule of submodulesOf(work)) {
    const parent = join(work.directory, posix.dirname(submodule.path))
    const { ok, stdout } = await tryGit(parent, ["rev-parse", `:./${posix.basename(submodule.path)}`])
    const folder = join(work.directory, submodule.path)
    if (ok && (await tryGit(folder, ["checkout", "-q", "--detach", stdout.trim()])).ok) submodule.commit = stdout.trim()
  }
  return conflicts
}

async function saveHead(work: Work): Promise<void> {
  const { directory, checkout, store, branch, base, published } = work
  const commit = (await headOf(directory)) as string
  if (commit !== published) await sendCommit(directory, work, commit, base)
  if (store) await writeWork(work.keptFolder, { base, commit })
  else await git(checkout, ["update-ref", `refs/heads/${branch}`, commit, published])
  work.published = commit
}

/** The work is saved first, so that only what it does not lead to counts as left behind. */
async function publish(work: Work, kept: Kept, isWork: boolean): Promise<void> {
  if (isWork) await saveHead(work)
  await keepLeftCommits(work, { ...topOf(work), commit: work.base }, kept)
}
