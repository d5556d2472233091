// A run that judges and reviews anyone's change, with no task of its own and without touching a file.
import { realpathSync } from "node:fs"
import { relative, sep } from "node:path"
import type { App } from "../../app.ts"
import { checkoutOf } from "../../base/project.ts"
import { commitOf } from "../../git/git.ts"
import { defaultBranch, sidesAgainst } from "../../git/merge-base.ts"
import type { ToolCall } from "../../host/port.ts"
import { createRun, newRunID } from "../../journal/runs.ts"
import type { Line, Subject } from "../../run/events.ts"
import type { Run } from "../../run/state.ts"
import type { Budget } from "../../run/task.ts"
import { obtainConsent } from "../access/consent.ts"
import { startLine } from "../landing/line.ts"
import { type Account, type Caller, type LiveRun, record } from "../live.ts"
import { schedule } from "../scheduler.ts"

/** With `isAdvisory`, the run succeeds whatever it finds. */
export type VerifyRequest = { base?: string; request?: string; isAdvisory?: boolean }

type StartOptions = { caller: Caller; budget: Budget; reviewer?: string; account?: Account }

export async function startVerification(
  app: App,
  request: VerifyRequest,
  call: ToolCall,
  options: StartOptions,
): Promise<LiveRun> {
  const directory = realpathSync(call.directory)
  const checkout = checkoutOf(directory)
  const start = checkout && (await commitOf(checkout, "HEAD"))
  if (!checkout || !start)
    throw new Error(`There is nothing to compare: ${directory} is not in a git repository with a commit.`)
  const base = request.base ?? (await defaultBranch(checkout))
  const { from, to } = await sidesAgainst(checkout, base)
  const id = newRunID()
  const { line, events = [] } = to ? {} : await startLine(id, { checkout, target: "HEAD", land: "changes" })
  const subject = { from, to: to ?? (line as Line).base, base, isAdvisory: request.isAdvisory }
  const live = await startOn(app, { id, subject, request: request.request }, call, options)
  for (const event of events) record(live, event)
  return live
}

/** The store of the run `id` holds the subject's commits already. */
export async function startOn(
  app: App,
  { id, ...about }: Pick<Run, "id" | "request"> & { subject: Subject },
  call: ToolCall,
  options: StartOptions,
): Promise<LiveRun> {
  const { caller, budget, reviewer, account } = options
  const directory = realpathSync(call.directory)
  const checkout = checkoutOf(directory) as string
  const plan = {
    ...about,
    kind: "verify" as const,
    title: about.subject.isForPublishing ? "Commits for a pull request" : `Verify against ${about.subject.base}`,
    sessionID: call.sessionID,
    directory,
    folder: relative(checkout, directory).replaceAll(sep, "/"),
    start: await commitOf(checkout, "HEAD"),
    depth: caller.depth + 1,
    tasks: [],
    setup: app.config().worktree.setup,
  }
  const consent = await obtainConsent(app, call, { ...plan, hasWriter: true, landsEarlierWork: false })
  return schedule(
    app,
    createRun(app.project.repository, { ...plan, ...consent, reviewer, budget }, id),
    caller,
    account,
  )
}
