import pLimit, { type LimitFunction } from "p-limit"
import { commitOf, currentRef, git, gitList, isAncestor, tryGit } from "../git/git.ts"
import { withLock } from "../git/lock.ts"
import type { CheckResult, TaskBranch } from "../run/events.ts"

/** How often to merge again because the user moved the branch meanwhile. */
const MAX_ROUNDS = 5

export type Landing =
  | { result: "landed"; from: string; to: string }
  | { result: "nothing" }
  | { result: "conflict"; files: string[] }
  | { result: "rejected"; check: CheckResult }
  /** Nothing the agent can mend, such as the user's uncommitted work being in the way. */
  | { result: "blocked"; reason: string }

export type LandingSteps = {
  noFastForward?: boolean
  signal: AbortSignal
  /** Merges the task's commit into the user's, and gives the new commit or the files that conflict. */
  merge(from: string, tip: string): Promise<{ to: string } | { files: string[] }>
  /** Checks the commit that would land, and gives the check that failed. */
  verify?(from: string, to: string): Promise<CheckResult | undefined>
  beforeAdvance(from: string, to: string): void
}

const queues = new Map<string, LimitFunction>()

/** Lands a task's branch. The user's branch only ever fast-forwards, to a commit that `verify` has seen. */
export function land(work: TaskBranch, steps: LandingSteps): Promise<Landing> {
  const queue = queues.get(work.checkout) ?? pLimit(1)
  queues.set(work.checkout, queue)
  const turn = Promise.withResolvers<Landing>()
  const leaveQueue = (): void => turn.reject(steps.signal.reason)
  steps.signal.addEventListener("abort", leaveQueue)
  queue(() => {
    steps.signal.removeEventListener("abort", leaveQueue)
    steps.signal.throwIfAborted()
    // Two fast-forwards at once in one checkout can both succeed, and the later then drops the earlier's commit.
    return withLock(work.checkout, "landing", () => landNow(work, steps), steps.signal)
  }).then(turn.resolve, turn.reject)
  return turn.promise
}

async function landNow(work: TaskBranch, steps: LandingSteps): Promise<Landing> {
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const landing = await mergeAndAdvance(work, steps)
    if (landing) return landing
  }
  return { result: "blocked", reason: `${work.target} kept moving while the merge was checked` }
}

/** Undefined when the target moved meanwhile. */
async function mergeAndAdvance(work: TaskBranch, steps: LandingSteps): Promise<Landing | undefined> {
  const { checkout, target } = work
  const branch = `refs/heads/${work.branch}`
  steps.signal.throwIfAborted()
  const from = await commitOf(checkout, target)
  if (!from) return { result: "blocked", reason: `${target} no longer exists` }
  // Even then a check must pass on what the user has: it may have passed only thanks to ignored files.
  const addsNothing = await isAncestor(checkout, branch, from)
  if (addsNothing && !steps.verify) return { result: "nothing" }
  if (!addsNothing && !(await isAncestor(checkout, work.base, from))) {
    return { result: "blocked", reason: `${target} was rewritten, and a merge would bring back the dropped commits` }
  }

  const tip = await git(checkout, ["rev-parse", branch])
  const needsMerge = !addsNothing && (steps.noFastForward || !(await isAncestor(checkout, from, tip)))
  const merged = needsMerge ? await steps.merge(from, tip) : { to: addsNothing ? from : tip }
  if ("files" in merged) return { result: "conflict", files: merged.files }
  const { to } = merged
  const check = await steps.verify?.(from, to)
  if (check) return { result: "rejected", check }
  if (addsNothing) return { result: "nothing" }

  steps.signal.throwIfAborted()
  if ((await commitOf(checkout, target)) !== from) return undefined
  steps.beforeAdvance(from, to)
  const refusal = await advance(work, from, to)
  if (!refusal) return { result: "landed", from, to }
  if (refusal.includes("index.lock")) return Bun.sleep(500).then(() => undefined)
  return (await commitOf(checkout, target)) === from ? { result: "blocked", reason: refusal } : undefined
}

/** Gives the reason when git refuses. */
async function advance({ checkout, target }: TaskBranch, from: string, to: string): Promise<string | undefined> {
  const checkedOut = (await currentRef(checkout)) === target
  if (!checkedOut && target === "HEAD") return "the checkout has left the commit that the task started from"
  // Git would quietly restore a file that the user deleted.
  const deleted = checkedOut ? await gitList(checkout, ["ls-files", "-z", "--deleted"]) : []
  const changed =
    deleted.length > 0
      ? await gitList(checkout, ["diff-tree", "-r", "-z", "--name-only", "--diff-filter=d", from, to])
      : []
  const restored = deleted.filter((file) => changed.includes(file))
  if (restored.length > 0) return inTheWay(restored)

  // Both only fast-forward. The merge refuses to touch a changed file, and the fetch a branch checked out elsewhere.
  const { ok, stderr } = await tryGit(
    checkout,
    checkedOut
      ? ["merge", "-q", "--ff-only", "--no-autostash", "--no-overwrite-ignore", "--no-squash", to]
      : ["fetch", "-q", "--no-write-fetch-head", ".", `${to}:${target}`],
  )
  if (ok) return undefined
  const files = stderr.match(/(?<=^\t).+/gm)
  return files ? inTheWay(files) : stderr.trim()
}

function inTheWay(files: string[]): string {
  return `uncommitted work is in the way and was left as it is: ${files.join(", ")}`
}
