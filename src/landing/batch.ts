// Lands several candidates with one run of each check: stack them, check the top, and bisect when that fails.
import { listed } from "../base/format.ts"
import { commitOf } from "../git/git.ts"
import { type Trees, treesOf } from "../git/trees.ts"
import type { CheckResult, LandingPlace, Round } from "../run/events.ts"
import type { Candidate, Range } from "../run/task.ts"
import { handOver, type Obstacle } from "./advance.ts"
import { mergeOnto } from "./merge.ts"
import { tipOf } from "./tips.ts"

/** How often to stack again because the user changed the same thing meanwhile. */
const MAX_ROUNDS = 5

/** What a candidate's author can mend. */
export type Refusal = { result: "conflict"; files: string[] } | { result: "rejected"; check: CheckResult }

/** `check` is that of the entry's commands on the tree that the user got. */
export type Landing<Result = CheckResult> =
  | ({ result: "landed"; check?: Result } & Range)
  | { result: "nothing"; check?: Result }
  | { result: "conflict"; files: string[] }
  | { result: "rejected"; check: Result | CheckResult }
  /** Nothing that the author can mend, such as the user's uncommitted work being in the way. */
  | { result: "blocked"; reason: string }

export type Entry = {
  id: string
  candidate: Candidate
  commands: string[]
  /** Makes its commit, or says why not. */
  commit(tree: string, parent: string): Promise<string | Extract<Landing, { result: "rejected" | "blocked" }>>
  /** Nothing moves unless this succeeds. */
  beforeAdvance(range: Range): Promise<void>
}

export type BatchSteps<Result> = {
  signal: AbortSignal
  /** With `confirm`, a failure is run once more. */
  check(commit: string, commands: string[], confirm: boolean): Promise<Result>
  checked(round: Round): void
  /** While the work is being handed over, the batch must not be stopped. */
  handingOver(is: boolean): void
  settle(entry: Entry, landing: Landing<Result>): void
}

type Layer = Range & { entry: Entry }

/** Settles every entry, unless it is stopped. The user only ever gets a tree on which all its entries' checks passed. */
export async function landBatch<Result extends CheckResult>(
  place: LandingPlace,
  entries: Entry[],
  steps: BatchSteps<Result>,
): Promise<void> {
  const trees = await treesOf(place.checkout)
  /** They are told last, so that their authors mend them on top of the rest. */
  const refused = new Map<Entry, Landing<Result>>()
  const left = (): Entry[] => entries.filter((entry) => !refused.has(entry))
  try {
    for (let rounds = 0; left().length > 0; ) {
      const from = await tipOf(place)
      const stack = await stackOn(trees, from, left(), refused, steps.signal)
      const results = await checkTop(stack, steps)
      const failed = [...results].flatMap(([key, { passed }]) => (passed ? [] : [key]))
      if (failed.length > 0) {
        const { entry, check } = await firstCulprit(stack, results, failed, steps)
        // What conflicted with the culprit's work deserves another try without it.
        for (const [other, { result }] of refused) if (result === "conflict") refused.delete(other)
        refused.set(entry, { result: "rejected", check })
        continue
      }

      const obstacle = await advanceTo(place, from, stack, steps)
      if (!obstacle) {
        for (const { entry, from, to } of stack) {
          const check = results.get(keyOf(entry))
          steps.settle(entry, from === to ? { result: "nothing", check } : { result: "landed", from, to, check })
        }
        return
      }
      steps.handingOver(false)
      if (obstacle === "moved" && ++rounds < MAX_ROUNDS) continue
      for (const [entry, reason] of await blockedBy(trees, stack, obstacle))
        refused.set(entry, { result: "blocked", reason })
    }
  } finally {
    for (const [entry, landing] of refused) steps.settle(entry, landing)
  }
}

async function stackOn<Result>(
  trees: Trees,
  tip: string,
  entries: Entry[],
  refused: Map<Entry, Landing<Result>>,
  signal: AbortSignal,
): Promise<Layer[]> {
  const stack: Layer[] = []
  let tree = await trees.treeOf(tip)
  for (const entry of entries) {
    signal.throwIfAborted()
    const from = stack.at(-1)?.to ?? tip
    const { base, commit } = entry.candidate
    const merged = await mergeOnto(trees, tree, await trees.differences(base, commit))
    const made =
      "conflicts" in merged
        ? ({ result: "conflict", files: merged.conflicts } as const)
        : merged.tree === tree
          ? from
          : await entry.commit(merged.tree, from)
    if (typeof made !== "string") refused.set(entry, made)
    else {
      stack.push({ entry, from, to: made })
      // A hook may have formatted it.
      tree = await trees.treeOf(made)
    }
  }
  return stack
}

/** An entry that adds nothing is checked too: it may have passed only thanks to ignored files. */
async function checkTop<Result extends CheckResult>(
  stack: Layer[],
  steps: BatchSteps<Result>,
  keys?: string[],
): Promise<Map<string, Result>> {
  const distinct = new Map(stack.map(({ entry }) => [keyOf(entry), entry.commands]))
  const due = [...distinct].filter(([key, commands]) => commands.length > 0 && (keys?.includes(key) ?? true))
  const top = stack.at(-1)?.to as string
  const since = Date.now()
  const results = new Map(
    await Promise.all(due.map(async ([key, commands]) => [key, await steps.check(top, commands, !keys)] as const)),
  )
  const tasks = stack.map(({ entry }) => entry.id)
  const passed = results.values().every((result) => result.passed)
  if (results.size > 0) steps.checked({ since, until: Date.now(), tasks, passed, isBisection: keys !== undefined })
  return results
}

/** The lowest entry with which one of the failed checks, of an entry up to there, fails. */
async function firstCulprit<Result extends CheckResult>(
  stack: Layer[],
  results: Map<string, Result>,
  failed: string[],
  steps: BatchSteps<Result>,
): Promise<{ entry: Entry; check: Result }> {
  let check = results.get(failed[0] as string) as Result
  let [low, high] = [stack.findIndex(({ entry }) => failed.includes(keyOf(entry))), stack.length - 1]
  while (low < high) {
    const middle = (low + high) >> 1
    const found = (await checkTop(stack.slice(0, middle + 1), steps, failed)).values().find(({ passed }) => !passed)
    if (found) [high, check] = [middle, found]
    else low = middle + 1
  }
  return { entry: stack[high]?.entry as Entry, check }
}

async function advanceTo<Result>(
  place: LandingPlace,
  from: string,
  stack: Layer[],
  steps: BatchSteps<Result>,
): Promise<Obstacle | undefined> {
  const to = stack.at(-1)?.to ?? from
  if (to === from) return undefined
  if (place.land !== "changes" && (await commitOf(place.checkout, place.target)) !== from) return "moved"
  steps.signal.throwIfAborted()
  steps.handingOver(true)
  for (const { entry, ...range } of stack) if (range.from !== range.to) await entry.beforeAdvance(range)
  return handOver(place, from, to)
}

/** Files of the user's hold back only the entries that change them. */
async function blockedBy(trees: Trees, stack: Layer[], obstacle: Obstacle): Promise<[Entry, string][]> {
  if (obstacle === "moved")
    return stack.map(({ entry }) => [entry, "the user kept changing the same place while the merge was checked"])
  if ("reason" in obstacle) return stack.map(({ entry }) => [entry, obstacle.reason])
  const blocked: [Entry, string][] = []
  for (const { entry, from, to } of stack) {
    const paths = (await trees.differences(from, to)).map(({ path }) => path)
    const own = obstacle.files.filter((file) =>
      paths.some((path) => `${path}/`.startsWith(`${file}/`) || file.startsWith(`${path}/`)),
    )
    if (own.length > 0) blocked.push([entry, inTheWay(own)])
  }
  return blocked.length > 0 ? blocked : stack.map(({ entry }) => [entry, inTheWay(obstacle.files)])
}

function inTheWay(files: string[]): string {
  return `uncommitted work is in the way and was left as it is: ${listed(files)}. Do not stash or commit it: ask the user to, then resume, or apply this task with agent_runs`
}

function keyOf({ commands }: Entry): string {
  return JSON.stringify(commands)
}
