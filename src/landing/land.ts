import pLimit, { type LimitFunction } from "p-limit"
import { commitOf, isAncestor } from "../git/git.ts"
import { withLock } from "../git/lock.ts"
import type { CheckResult, LandingPlace } from "../run/events.ts"
import type { Candidate } from "../run/task.ts"
import { advance } from "./advance.ts"

/** How often to merge again because the user moved the branch meanwhile. */
const MAX_ROUNDS = 5

const queues = new Map<string, LimitFunction>()

/** What a candidate's author can mend. */
export type Refusal = { result: "conflict"; files: string[] } | { result: "rejected"; check: CheckResult }

type Landing =
  | { result: "landed"; from: string; to: string }
  | { result: "nothing" }
  | Refusal
  /** Nothing the agent can mend, such as the user's uncommitted work being in the way. */
  | { result: "blocked"; reason: string }

type LandingSteps = {
  noFastForward?: boolean
  signal: AbortSignal
  /** Merges the candidate into the user's, and gives the new commit or the files that conflict. */
  merge(from: string): Promise<{ to: string } | { files: string[] }>
  /** Checks the commit that would land, and gives the check that failed. */
  verify?(from: string, to: string): Promise<CheckResult | undefined>
  /** The branch does not move unless this succeeds. */
  beforeAdvance(from: string, to: string): Promise<void>
}

/** Lands a candidate. The user's branch only ever fast-forwards, to a commit that `verify` has seen. */
export function land(place: LandingPlace, candidate: Candidate, steps: LandingSteps): Promise<Landing> {
  const queue = queues.get(place.checkout) ?? pLimit(1)
  queues.set(place.checkout, queue)
  const turn = Promise.withResolvers<Landing>()
  const leaveQueue = (): void => turn.reject(steps.signal.reason)
  steps.signal.addEventListener("abort", leaveQueue)
  queue(() => {
    steps.signal.removeEventListener("abort", leaveQueue)
    steps.signal.throwIfAborted()
    // Two fast-forwards at once in one checkout can both succeed, and the later then drops the earlier's commit.
    return withLock(place.checkout, "landing", () => landNow(place, candidate, steps), steps.signal)
  }).then(turn.resolve, turn.reject)
  return turn.promise
}

async function landNow(place: LandingPlace, candidate: Candidate, steps: LandingSteps): Promise<Landing> {
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const landing = await mergeAndAdvance(place, candidate, steps)
    if (landing) return landing
  }
  return { result: "blocked", reason: `${place.target} kept moving while the merge was checked` }
}

/** Undefined when the target moved meanwhile. */
async function mergeAndAdvance(
  place: LandingPlace,
  candidate: Candidate,
  steps: LandingSteps,
): Promise<Landing | undefined> {
  const { checkout, target } = place
  const tip = candidate.commit
  steps.signal.throwIfAborted()
  const from = await commitOf(checkout, target)
  if (!from) return { result: "blocked", reason: `${target} no longer exists` }
  // Even then a check must pass on what the user has: it may have passed only thanks to ignored files.
  const addsNothing = await isAncestor(checkout, tip, from)
  if (addsNothing && !steps.verify) return { result: "nothing" }
  if (!addsNothing && !(await isAncestor(checkout, candidate.base, from))) {
    return { result: "blocked", reason: `${target} was rewritten, and a merge would bring back the dropped commits` }
  }

  const needsMerge = !addsNothing && (steps.noFastForward || !(await isAncestor(checkout, from, tip)))
  const merged = needsMerge ? await steps.merge(from) : { to: addsNothing ? from : tip }
  if ("files" in merged) return { result: "conflict", files: merged.files }
  const { to } = merged
  const check = await steps.verify?.(from, to)
  if (check) return { result: "rejected", check }
  if (addsNothing) return { result: "nothing" }

  steps.signal.throwIfAborted()
  if ((await commitOf(checkout, target)) !== from) return undefined
  await steps.beforeAdvance(from, to)
  const refusal = await advance(place, from, to)
  if (!refusal) return { result: "landed", from, to }
  return (await commitOf(checkout, target)) === from ? { result: "blocked", reason: refusal } : undefined
}
