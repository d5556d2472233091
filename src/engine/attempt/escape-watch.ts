import { join } from "node:path"
import { messageOf } from "../../base/errors.ts"
import { type CheckoutWatch, type Sight, watchCheckout } from "../../workspace/escapes.ts"
import { updateKept } from "../../workspace/kept.ts"
import { watchFolder } from "../folders.ts"
import { type LiveRun, type LiveTask, liveRuns } from "../live.ts"
import { lastWrite } from "./file-versions.ts"

const watches = new WeakMap<LiveRun, CheckoutWatch>()

/** Branches that tasks make, move and remove as a matter of course. */
const OURS = /^(ultra|evolve)[/-]/

export type EscapeWatch = { beforeShell(): Promise<void>; afterStep(): Promise<void> }

/** Compares the user's checkout before and after each step in which an isolated child uses its shell. */
export function escapeWatch({ live }: LiveTask, checkout: string, keptFolder: string): EscapeWatch {
  const watch = watches.get(live) ?? watchCheckout(checkout, watchFolder(live.run.id))
  watches.set(live, watch)
  let step: { since: number; sight: Promise<Sight | undefined> } | undefined

  function warn(error: unknown): undefined {
    live.app.host.log("warn", `Could not watch ${checkout}: ${messageOf(error)}`)
  }

  async function compare(before: Sight, since: number): Promise<void> {
    const escapes = await watch.changedSince(before, {
      rescueTo: join(keptFolder, "yours"),
      excused: (path) => (lastWrite(path)?.at ?? 0) >= since,
      isOurBranch: (name) =>
        OURS.test(name) ||
        liveRuns().some(({ run }) => run.landing?.land === "branch" && run.landing.target === `refs/heads/${name}`),
    })
    await updateKept(keptFolder, checkout, async (kept) => {
      kept.escapes.push(...escapes.filter((found) => !kept.escapes.some((known) => Bun.deepEquals(known, found))))
    })
  }

  return {
    async beforeShell() {
      step ??= { since: Date.now(), sight: watch.look().catch(warn) }
      await step.sight
    },
    async afterStep() {
      const ended = step
      step = undefined
      const before = await ended?.sight
      if (ended && before) await compare(before, ended.since).catch(warn)
    },
  }
}
