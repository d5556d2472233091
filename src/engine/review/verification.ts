// A run that judges and reviews anyone's change, with no task of its own and without touching a file.
import { realpathSync } from "node:fs"
import { relative, sep } from "node:path"
import type { App } from "../../app.ts"
import { checkoutOf } from "../../base/project.ts"
import { commitOf } from "../../git/git.ts"
import { defaultBranch, sidesAgainst } from "../../git/merge-base.ts"
import { openStore } from "../../git/store.ts"
import type { ToolCall } from "../../host/port.ts"
import { createRun, newRunID } from "../../journal/runs.ts"
import { destinationOf } from "../../landing/destination.ts"
import type { Budget } from "../../run/task.ts"
import { obtainConsent } from "../access/consent.ts"
import type { Caller, LiveRun, Purse } from "../live.ts"
import { schedule } from "../scheduler.ts"

/** With `isAdvisory`, the run succeeds whatever it finds. */
export type VerifyWish = { base?: string; request?: string; isAdvisory?: boolean }

type Terms = { caller: Caller; budget: Budget; reviewer?: string; purse?: Purse }

export async function startVerification(app: App, wish: VerifyWish, call: ToolCall, terms: Terms): Promise<LiveRun> {
  const directory = realpathSync(call.directory)
  const checkout = checkoutOf(directory)
  const start = checkout && (await commitOf(checkout, "HEAD"))
  if (!checkout || !start)
    throw new Error(`There is nothing to compare: ${directory} is not in a git repository with a commit.`)
  const base = wish.base ?? (await defaultBranch(checkout))
  const { from, to } = await sidesAgainst(checkout, base)
  const folder = relative(checkout, directory).replaceAll(sep, "/")
  const plan = { kind: "verify", directory, folder, start, tasks: [], setup: app.config().worktree.setup } as const
  const consent = await obtainConsent(app, call, { ...plan, tasks: [], hasWriter: true, landsEarlierWork: false })

  const id = newRunID()
  const store = await openStore(checkout, id)
  const now = to ?? (await destinationOf({ checkout, target: "HEAD", land: "changes" }).start(store)).base
  const { caller, budget, reviewer, purse } = terms
  const subject = { from, to: now, base, isAdvisory: wish.isAdvisory }
  const own = {
    title: `Verify against ${base}`,
    sessionID: call.sessionID,
    depth: caller.depth + 1,
    request: wish.request,
  }
  const run = createRun(
    app.project.repository,
    { ...plan, ...consent, ...own, tasks: [], subject, reviewer, budget },
    id,
  )
  return schedule(app, run, caller, purse)
}
