import { checkoutOf } from "../base/project.ts"
import { type Trees, treesOf } from "../git/trees.ts"
import { snapshotFolder } from "./folders.ts"
import type { LiveRun } from "./live.ts"

const opened = new WeakMap<LiveRun, Promise<Trees>>()

/** The trees of the run's checkout, with the run's own store for those that it makes. Only inside git. */
export function treesFor(live: LiveRun): Promise<Trees> {
  const { id, landing, directory } = live.run
  const trees = opened.get(live) ?? treesOf(landing?.checkout ?? checkoutOf(directory) ?? directory, snapshotFolder(id))
  opened.set(live, trees)
  return trees
}

export function hasTrees(live: LiveRun): boolean {
  return opened.has(live)
}
