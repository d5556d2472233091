import type { Range } from "../run/task.ts"

/** Taking each task's work out costs a run of the check, so only the latest are tried. */
const MAX_SUSPECTS = 20

type Passes = (tree: string) => Promise<boolean>

/** Bisects landings, oldest first, for the one that turned a check red. The user's commits may lie between them. */
export async function breakingLanding<T extends Range>(landings: T[], passes: Passes): Promise<T | undefined> {
  let [low, high] = [0, landings.length]
  while (low < high) {
    const middle = (low + high) >> 1
    if (await passes((landings[middle] as T).to)) low = middle + 1
    else high = middle
  }
  const first = landings[low]
  return first && (await passes(first.from)) ? first : undefined
}

/** For work that has no commits to bisect: the first of `suspects` without whose changes the check passes. */
export async function breakingSuspect<T>(
  suspects: T[],
  treeWithout: (suspect: T) => Promise<string>,
  passes: Passes,
): Promise<T | undefined> {
  for (const suspect of suspects.slice(0, MAX_SUSPECTS)) if (await passes(await treeWithout(suspect))) return suspect
  return undefined
}
