import { existsSync } from "node:fs"
import { commitOf, currentRef, gitList, gitPaths, isAncestor, LOCK_WAIT_MS, tryGit } from "../git/git.ts"
import { treesOf } from "../git/trees.ts"
import type { LandingPlace } from "../run/events.ts"
import { writeChanges } from "./working-tree.ts"

const POLL_MS = 100

type Stop = Exclude<Obstacle, "moved">

/** What keeps work from arriving: files of the user's, or something else. With `moved`, it only needs merging again. */
export type Obstacle = { files: string[] } | { reason: string } | "moved"

/** Takes what the user has from `from`, which was its tip, to `to`. */
export async function handOver(place: LandingPlace, from: string, to: string): Promise<Obstacle | undefined> {
  const { checkout, target, land } = place
  if (land === "changes") {
    if ((await currentRef(checkout)) !== target)
      return { reason: `the checkout has left ${target}, where the work began` }
    const { edited, inTheWay } = await writeChanges(await treesOf(checkout), from, to)
    return edited.length > 0 ? "moved" : inTheWay.length > 0 ? { files: inTheWay } : undefined
  }
  const obstacle = await advance(place, from, to)
  return obstacle && (await commitOf(checkout, target)) !== from ? "moved" : obstacle
}

/** Fast-forwards the user's branch, and their files if it is checked out. */
async function advance(place: LandingPlace, from: string, to: string): Promise<Stop | undefined> {
  const { checkout, target } = place
  const locked = place.land === "branch" ? [target] : ["index", "HEAD", target]
  const locks = (await gitPaths(checkout, locked)).map((path) => `${path}.lock`)
  const deadline = Date.now() + LOCK_WAIT_MS
  for (;;) {
    const held = locks.find((lock) => existsSync(lock))
    const refusal = held
      ? { reason: `${held} is held. Remove it if no git command is running` }
      : await fastForward(place, from, to)
    const isLocked = refusal && "reason" in refusal && refusal.reason.includes(".lock")
    if (!isLocked || Date.now() > deadline || (await commitOf(checkout, target)) !== from) return refusal
    await Bun.sleep(POLL_MS)
  }
}

/** Both ways only fast-forward. Git has no lock against a `git switch` in the same instant, so both look again after. */
async function fastForward(place: LandingPlace, from: string, to: string): Promise<Stop | undefined> {
  const { checkout, target } = place
  const restored = await deletedFilesIn(checkout, from, to)
  if ((await currentRef(checkout)) !== target) return moveBranchAlone(place, from, to)
  if (restored.length > 0) return { files: restored }
  const flags = ["-q", "--ff-only", "--no-autostash", "--no-overwrite-ignore", "--no-squash"]
  const { ok, stderr } = await tryGit(checkout, ["merge", ...flags, to])
  if (ok && (await isAncestor(checkout, to, target))) return undefined
  if (ok) {
    await undoMerge(checkout, to)
    return moveBranchAlone(place, from, to)
  }
  // Git writes the files before it moves the branch, so failing at that leaves the change staged.
  if (/update_ref failed for ref 'HEAD'/.test(stderr)) await tryGit(checkout, ["read-tree", "-m", "-u", to, from])
  const files = stderr.match(/(?<=^\t).+/gm)
  return files ? { files } : { reason: stderr.trim() }
}

/** For a merge that went to the branch that the user had just switched to. A reset would unstage their changes. */
async function undoMerge(checkout: string, to: string): Promise<void> {
  const { ok } = await tryGit(checkout, ["update-ref", "-m", "undo a landing meant elsewhere", "HEAD", "ORIG_HEAD", to])
  if (ok) await tryGit(checkout, ["read-tree", "-m", "-u", to, "HEAD"])
}

/** The fetch refuses a branch that is checked out elsewhere. */
async function moveBranchAlone(place: LandingPlace, from: string, to: string): Promise<Stop | undefined> {
  const { checkout, target } = place
  if (target === "HEAD") return { reason: "the checkout has left the commit that the task started from" }
  const { ok, stderr } = await tryGit(checkout, ["fetch", "-q", "--no-write-fetch-head", ".", `${to}:${target}`])
  if (!ok) return { reason: stderr.trim() }
  const indexLock = `${(await gitPaths(checkout, ["index"]))[0]}.lock`
  const deadline = Date.now() + LOCK_WAIT_MS
  while (existsSync(indexLock) && Date.now() < deadline) await Bun.sleep(POLL_MS)
  // A switch to the branch that was under way has left its old files, which the user's next commit would bring back.
  if ((await currentRef(checkout)) === target) await tryGit(checkout, ["read-tree", "-m", "-u", from, to])
  return undefined
}

/** Git would quietly restore a file that the user deleted. */
async function deletedFilesIn(checkout: string, from: string, to: string): Promise<string[]> {
  const deleted = await gitList(checkout, ["ls-files", "-z", "--deleted"])
  if (deleted.length === 0) return []
  const changed = await gitList(checkout, ["diff-tree", "-r", "-z", "--name-only", "--diff-filter=d", from, to])
  return deleted.filter((file) => changed.includes(file))
}
