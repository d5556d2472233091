// Moves the user's branch and index, under git's own locks.
import { existsSync } from "node:fs"
import { commitOf, currentRef, gitList, gitPaths, isAncestor, LOCK_WAIT_MS, startGit, tryGit } from "../git/git.ts"
import { changedPaths } from "../git/trees.ts"
import type { Range } from "../run/task.ts"
import { Outdated } from "./obstacles.ts"

const POLL_MS = 100
/** How long the user's git waits for a ref's lock, by default. */
const GITS_PATIENCE_MS = 100
const PATIENT = { settings: [`core.filesRefLockTimeout=${LOCK_WAIT_MS}`, `reftable.lockTimeout=${LOCK_WAIT_MS}`] }

/** Without `from`, the branch is new. */
export type BranchMove = { ref: string; from?: string; to: string; isCheckedOut: boolean }

/** Runs `change` while git holds the branch, and HEAD if that is on it, so that no commit or switch comes between. */
export async function moveBranch(checkout: string, move: BranchMove, change: () => Promise<void>): Promise<void> {
  const { ref, from, to, isCheckedOut } = move
  if (isCheckedOut) await awaitIndex(checkout)
  const transaction = startGit(checkout, ["update-ref", "-m", "opencode-ultra", "--stdin"], PATIENT, "pipe")
  const complaint = new Response(transaction.stderr).text()
  const answers = transaction.stdout.pipeThrough(new TextDecoderStream()).getReader()
  const send = async (commands: string, step: string): Promise<void> => {
    await transaction.stdin.write(`${commands}${step}\n`)
    await transaction.stdin.flush()
    for (let said = ""; !said.includes(`${step}: ok`); ) {
      const { value, done } = await answers.read()
      if (done) throw new ((await commitOf(checkout, ref)) === from ? Error : Outdated)((await complaint).trim())
      said += value
    }
  }
  try {
    await send(`start\nupdate ${ref} ${to} ${from ?? "0".repeat(to.length)}\n`, "prepare")
    if (((await currentRef(checkout)) === ref) !== isCheckedOut)
      throw new Outdated("The checkout keeps switching branch.")
    await change()
    await send("", "commit")
  } finally {
    // Git drops a transaction whose input ends, as it does when we are killed.
    await transaction.stdin.end()
    await transaction.exited
  }
  if (!from || isCheckedOut || (await followsBranch(checkout, ref, { from, to }))) return
  if ((await tryGit(checkout, ["update-ref", "-m", "opencode-ultra", ref, from, to], PATIENT)).ok)
    throw new Outdated("The checkout keeps switching branch.")
}

/**
 * A switch to the branch that was under way has left its old files, which the user's next commit would bring back.
 * False where their edits are in git's way. A move that is planned with the branch checked out merges those.
 */
async function followsBranch(checkout: string, ref: string, { from, to }: Range): Promise<boolean> {
  await awaitIndex(checkout).catch(() => undefined)
  return (await currentRef(checkout)) !== ref || (await tryGit(checkout, ["read-tree", "-m", "-u", from, to])).ok
}

/** Whether a switch away, which only had to wait for HEAD, has taken the new files along as staged changes. */
export async function wentAlong(checkout: string, { ref, from, to, isCheckedOut }: BranchMove): Promise<boolean> {
  if (!from || !isCheckedOut) return false
  await Bun.sleep(GITS_PATIENCE_MS)
  const head = (await currentRef(checkout)) !== ref && (await commitOf(checkout, "HEAD"))
  if (!head) return false
  const [moved, committed, staged] = await Promise.all([
    changedPaths(checkout, from, to),
    changedPaths(checkout, from, head),
    gitList(checkout, ["diff-index", "--cached", "-z", "--name-only", to]),
  ])
  return new Set(moved).isDisjointFrom(new Set([...committed, ...staged]))
}

export async function hasMoved(checkout: string, { ref, from, to }: BranchMove): Promise<boolean> {
  const isBackwards = from && (await isAncestor(checkout, to, from))
  return isBackwards ? !(await isAncestor(checkout, from, ref)) : isAncestor(checkout, to, ref)
}

/** Changes only the entries that differ, and none if the user has staged one of those anew. */
export async function moveIndex(checkout: string, { from, to }: Range): Promise<void> {
  for (const deadline = Date.now() + LOCK_WAIT_MS; ; ) {
    await awaitIndex(checkout)
    const { ok, stderr } = await tryGit(checkout, ["read-tree", "-m", "-i", from, to])
    if (ok) return
    // Somebody may have taken the lock since our look.
    if (!stderr.includes("File exists") || Date.now() > deadline)
      throw new (stderr.includes("would be overwritten") ? Outdated : Error)(stderr.trim())
  }
}

/** Refreshes the index's file times, so the user's next git command is fast, and applies a sparse checkout again. */
export async function refreshIndex(checkout: string): Promise<void> {
  await tryGit(checkout, ["update-index", "-q", "--refresh"])
  const { stdout } = await tryGit(checkout, ["config", "--type=bool", "core.sparseCheckout"])
  if (stdout.trim() === "true") await tryGit(checkout, ["sparse-checkout", "reapply"])
}

/** Throws during a rebase, merge, cherry-pick or revert, which all count on the branch staying where it is. */
export async function refuseUnderWay(checkout: string): Promise<void> {
  const isRebasing = (await gitPaths(checkout, ["rebase-merge", "rebase-apply"])).some((path) => existsSync(path))
  // These are refs, which need not be files.
  const marks = { merge: "MERGE_HEAD", "cherry-pick": "CHERRY_PICK_HEAD", revert: "REVERT_HEAD" }
  const found = await Promise.all(Object.values(marks).map((mark) => commitOf(checkout, mark)))
  const underWay = isRebasing ? "rebase" : Object.keys(marks).find((_, index) => found[index])
  if (underWay) throw new Error(`A ${underWay} is under way. Finish or abort it first.`)
}

async function awaitIndex(checkout: string): Promise<void> {
  const lock = `${(await gitPaths(checkout, ["index"]))[0]}.lock`
  for (const deadline = Date.now() + LOCK_WAIT_MS; existsSync(lock); await Bun.sleep(POLL_MS))
    if (Date.now() > deadline) throw new Error(`${lock} is held. Remove it if no git command is running.`)
}
