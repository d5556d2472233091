import { join } from "node:path"
import { asCommitter, commitOf, currentRef, git, gitList, tryGit } from "./git.ts"

/** What OpenCode itself puts into a project's `.opencode/` folder. */
const HOST_FILES = /(^|\/)\.opencode\/(node_modules|package\.json|package-lock\.json|bun\.lock|\.gitignore)(\/|$)/

/** The files that git neither tracks nor ignores, without the host's and without `leaveOut`. */
export async function newFiles(worktree: string, leaveOut: string[] = []): Promise<string[]> {
  const skipped = new Set(leaveOut)
  const untracked = await gitList(worktree, ["ls-files", "-z", "--others", "--exclude-standard"])
  return untracked.filter((file) => !skipped.has(file) && !HOST_FILES.test(file))
}

/** Commits everything in a task's worktree but `leaveOut` to its branch. This also concludes a merge under way. */
export async function commitAll(
  worktree: string,
  branch: string,
  message: string,
  leaveOut: string[] = [],
): Promise<void> {
  // The child may have used git itself: left the branch, or staged what must stay out.
  if ((await currentRef(worktree)) !== `refs/heads/${branch}`) {
    await git(worktree, ["update-ref", `refs/heads/${branch}`, "HEAD"])
    await git(worktree, ["symbolic-ref", "HEAD", `refs/heads/${branch}`])
  }
  await updateIndex(worktree, "--force-remove", leaveOut)
  const added = await newFiles(worktree, leaveOut)
  await git(worktree, ["add", "--update"])
  await updateIndex(worktree, "--add", added)
  const unchanged = (await tryGit(worktree, ["diff", "--cached", "--quiet"])).ok
  if (unchanged && !(await commitOf(worktree, "MERGE_HEAD"))) return
  const options = { ...(await asCommitter(worktree)), input: message }
  await git(worktree, ["commit", "-q", "--cleanup=whitespace", "--file=-"], options)
}

/** Merges into a worktree of ours, and gives the files that conflict. Their markers are left in place. */
export async function merge(
  worktree: string,
  commit: string,
  message: string,
  noFastForward = false,
): Promise<string[]> {
  const args = ["merge", "-q", noFastForward ? "--no-ff" : "--ff", "--no-autostash", "--commit", "--no-squash"]
  const { ok, stderr, stdout } = await tryGit(
    worktree,
    [...args, `--message=${message}`, commit],
    await asCommitter(worktree),
  )
  if (ok) return []
  const conflicts = await gitList(worktree, ["diff", "-z", "--name-only", "--diff-filter=U"])
  if (conflicts.length === 0) throw new Error(`git merge failed: ${(stderr || stdout).trim()}`)
  return conflicts
}

/** The files of a merge under way that still hold conflict markers, or that are unmerged and `untouched`. */
export async function unresolvedFiles(worktree: string, untouched: (file: string) => boolean): Promise<string[]> {
  if (!(await commitOf(worktree, "MERGE_HEAD"))) return []
  const listed = async (...args: string[]): Promise<Set<string>> =>
    new Set(await gitList(worktree, ["diff", "-z", "--name-only", ...args]))
  const unresolved = new Set([...(await listed("--diff-filter=U"))].filter(untouched))
  for (const name of (await listed("HEAD")).intersection(await listed("MERGE_HEAD"))) {
    const file = Bun.file(join(worktree, name))
    if ((await file.exists()) && /^(<{7}|>{7}) /m.test(await file.text())) unresolved.add(name)
  }
  return [...unresolved]
}

async function updateIndex(worktree: string, action: string, files: string[]): Promise<void> {
  if (files.length > 0)
    await git(worktree, ["update-index", action, "-z", "--stdin"], { input: `${files.join("\0")}\0` })
}
