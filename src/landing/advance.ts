import { existsSync } from "node:fs"
import { resolve } from "node:path"
import { commitOf, currentRef, git, gitList, tryGit } from "../git/git.ts"
import type { LandingPlace } from "../run/events.ts"

/** Editors and prompts take git's locks for moments. One that is held longer is named. */
const LOCK_WAIT_MS = 10_000
const POLL_MS = 100

/** Fast-forwards the user's branch, and their files if it is checked out. Gives the reason when that cannot be done. */
export async function advance(place: LandingPlace, from: string, to: string): Promise<string | undefined> {
  const { checkout, target } = place
  const paths = await git(checkout, ["rev-parse", ...["index", "HEAD", target].flatMap((name) => ["--git-path", name])])
  const locks = paths.split("\n").map((path) => resolve(checkout, `${path}.lock`))
  const deadline = Date.now() + LOCK_WAIT_MS
  for (;;) {
    const held = locks.find((lock) => existsSync(lock))
    const refusal = held
      ? `${held} is held. Remove it if no git command is running`
      : await fastForward(place, from, to)
    const isLocked = held || refusal?.includes(".lock")
    if (!isLocked || Date.now() > deadline || (await commitOf(checkout, target)) !== from) return refusal
    await Bun.sleep(POLL_MS)
  }
}

async function fastForward({ checkout, target }: LandingPlace, from: string, to: string): Promise<string | undefined> {
  // Both ways only fast-forward. The fetch refuses a branch that is checked out elsewhere, the merge a changed file.
  if ((await currentRef(checkout)) !== target) {
    if (target === "HEAD") return "the checkout has left the commit that the task started from"
    const { ok, stderr } = await tryGit(checkout, ["fetch", "-q", "--no-write-fetch-head", ".", `${to}:${target}`])
    return ok ? undefined : stderr.trim()
  }
  const restored = await deletedFilesIn(checkout, from, to)
  if (restored.length > 0) return inTheWay(restored)
  const flags = ["-q", "--ff-only", "--no-autostash", "--no-overwrite-ignore", "--no-squash"]
  const { ok, stderr } = await tryGit(checkout, ["merge", ...flags, to])
  if (ok) return undefined
  // Git writes the files before it moves the branch, so failing at that leaves the change staged.
  if (/update_ref failed for ref 'HEAD'/.test(stderr)) await tryGit(checkout, ["read-tree", "-m", "-u", to, from])
  const files = stderr.match(/(?<=^\t).+/gm)
  return files ? inTheWay(files) : stderr.trim()
}

/** Git would quietly restore a file that the user deleted. */
async function deletedFilesIn(checkout: string, from: string, to: string): Promise<string[]> {
  const deleted = await gitList(checkout, ["ls-files", "-z", "--deleted"])
  if (deleted.length === 0) return []
  const changed = await gitList(checkout, ["diff-tree", "-r", "-z", "--name-only", "--diff-filter=d", from, to])
  return deleted.filter((file) => changed.includes(file))
}

function inTheWay(files: string[]): string {
  return `uncommitted work is in the way and was left as it is: ${files.join(", ")}. Do not stash or commit it: ask the user to, then resume, or make the kept branch's edits in the checkout`
}
