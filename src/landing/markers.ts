import { commitOf, git, isAncestor } from "../git/git.ts"
import { differencesBetween } from "../git/trees.ts"
import type { LandingPlace } from "../run/events.ts"
import type { TaskState } from "../run/state.ts"
import type { Range } from "../run/task.ts"
import { tipOf } from "./tips.ts"

const MARKERS = "refs/ultra-landing"

/** Notes in git that a landing is about to happen, for when the journal cannot. `name` is `<run>/<task>`. */
export async function markLanding(checkout: string, name: string, { from, to }: Range): Promise<void> {
  const input = `update ${MARKERS}/${name}/from ${from}\nupdate ${MARKERS}/${name}/to ${to}\n`
  await git(checkout, ["update-ref", "--stdin"], { input })
}

/** The landing that an earlier process announced, in the journal or in git, if it reached the user's branch. */
export async function earlierLanding(place: LandingPlace, name: string, state: TaskState): Promise<Range | undefined> {
  const { checkout } = place
  if (place.land === "changes" && state.landed) return state.landed
  const to = await commitOf(checkout, `${MARKERS}/${name}/to`)
  const from = to && (await commitOf(checkout, `${MARKERS}/${name}/from`))
  for (const range of [from && to ? { from, to } : undefined, state.advancing]) {
    const isOfEarlierTry = !state.landed && state.landings.some((landing) => landing.to === range?.to)
    if (range && !isOfEarlierTry && (await hasArrived(place, range))) return range
  }
  return undefined
}

async function hasArrived(place: LandingPlace, { from, to }: Range): Promise<boolean> {
  const { checkout, target, land } = place
  if (land !== "changes") return isAncestor(checkout, to, target)
  // If only some of the files were written, merging again brings just the rest.
  const differing = new Set((await differencesBetween(checkout, to, await tipOf(place))).map(({ path }) => path))
  return (await differencesBetween(checkout, from, to)).every(({ path }) => !differing.has(path))
}

/** Removes the markers of the runs that no longer need them. */
export async function removeMarkers(checkout: string, isSpent: (runID: string) => boolean): Promise<void> {
  const refs = (await git(checkout, ["for-each-ref", "--format=%(refname)", MARKERS])).split("\n").filter(Boolean)
  const spent = refs.filter((ref) => isSpent(ref.split("/")[2] ?? ""))
  if (spent.length > 0)
    await git(checkout, ["update-ref", "--stdin"], { input: spent.map((ref) => `delete ${ref}\n`).join("") })
}
