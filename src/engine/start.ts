import { realpathSync } from "node:fs"
import { relative, sep } from "node:path"
import type { App } from "../app.ts"
import { messageOf } from "../base/errors.ts"
import { removeTree } from "../base/folders.ts"
import { formatCost } from "../base/format.ts"
import { storeFolder } from "../base/paths.ts"
import { checkoutOf } from "../base/project.ts"
import type { Config } from "../config/schema.ts"
import { commitOf, tryGit } from "../git/git.ts"
import type { ToolCall } from "../host/port.ts"
import { atomically } from "../journal/database.ts"
import { claimRun, releaseRun } from "../journal/ownership.ts"
import { appendEvent, createRun, latestSequence, newRunID, readRun, requestsOf } from "../journal/runs.ts"
import type { LandingPlace, LandMode, RunEvent, RunPlan } from "../run/events.ts"
import { type Run, unfinishedTasks } from "../run/state.ts"
import { DEFAULT_REVIEWER } from "../run/task.ts"
import { endProcessesOf } from "../verify/command.ts"
import { type Allowance, allowanceFor } from "./access/allowance.ts"
import { identifyCaller } from "./access/caller.ts"
import { obtainConsent } from "./access/consent.ts"
import { continuing, refuseBusySessions } from "./continuing.ts"
import { commandsAfter, correctionsFor } from "./corrections.ts"
import type { Relayed } from "./landing/line.ts"
import type { LandingRequest } from "./landing/place.ts"
import { type Account, type Caller, type LiveRun, type LiveTask, lineage, taskOfSession } from "./live.ts"
import { recoverMovesOf } from "./recovery.ts"
import { reportLater } from "./report/background.ts"
import type { VerifyRequest } from "./review/verification.ts"
import { schedule } from "./scheduler.ts"
import { latestMessageIn, usersWordsIn } from "./users-words.ts"
import { refuseNamedCheckouts, validateTasks } from "./validate.ts"

export type RunRequest = Pick<RunPlan, "kind" | "title" | "tasks" | "check"> & {
  budgetUsd?: number
  review?: boolean
  /** Judges a change that is there already, in place of running tasks. */
  verify?: VerifyRequest
  land?: LandMode
  /** Names the branch to land on, and implies that mode. */
  branch?: string
  /** On a fleet worker: where to start from, and what happened to the task before it came here. */
  relayed?: Relayed & { directory: string; landing: LandingPlace; budgetTokens: number; history: RunEvent[] }
}

/** `byUser` marks an order from the command line, whose budget is the user's own word. */
type BudgetRequest = { budgetUsd?: number; byUser?: boolean }

export type ResumeRequest = { budgetUsd?: number; check?: string; task?: string }

/** Validates the tasks, gets the shell permission for their commands, journals the run and starts it. */
export async function startRun(app: App, request: RunRequest, call: ToolCall, byUser = false): Promise<LiveRun> {
  if (request.verify) return startVerify(app, request, request.verify, call, byUser)
  const { safety, worktree, landing: configured } = app.config()
  const { relayed, branch } = request
  const parent = taskOfSession(call.sessionID)
  const land = landModeFor(request, parent, configured.default)
  const directory = relayed?.directory ?? realpathSync(call.directory)
  const [caller, valid] = await Promise.all([
    callerOf(app, call),
    validateTasks(app, request.tasks, call).catch(notStarted),
  ])
  const continued = valid.map((task) => continuing(app.project.repository, task))
  const hasWriter = continued.some(({ task }) => task.canEdit || task.isolate)
  const position = await positionOf(directory, hasWriter)
  const places = hasWriter && (position.start || land === "branch") && (await import("./landing/place.ts"))
  const given = continued.map(({ task }) => task)
  const tasks = places ? places.withWorkspaces(given, land) : given
  const isolation = relayed
    ? { landing: relayed.landing }
    : tasks.some((task) => task.isolate) &&
      (await isolationFor(directory, position.folder, { land, branch, title: request.title, tasks }))
  await Promise.try(() => refuseNamedCheckouts(app, tasks, isolation ? request.check : undefined)).catch(notStarted)
  const reopened = continued.flatMap(({ task, workspace }): RunEvent[] =>
    workspace ? [{ type: "workspace", task: task.id, workspace }] : [],
  )
  const isReviewed = position.start && !parent && (request.kind === "spawn" || request.kind === "loop")
  const plan = {
    kind: request.kind,
    title: request.title,
    sessionID: call.sessionID,
    directory,
    parent: parent && { run: parent.live.run.id, task: parent.state.task.id },
    depth: caller.depth + 1,
    tasks,
    check: request.check,
    setup: worktree.setup,
    message: latestMessageIn(call.sessionID),
    ...(isReviewed && {
      reviewer: runReviewer(app.config(), request, await app.host.agents()),
      request: usersWordsIn(call.sessionID),
    }),
    ...isolation,
    ...position,
  }
  const consent = await obtainConsent(app, call, {
    ...plan,
    hasWriter,
    landsEarlierWork: continued.some(({ isHeld }) => isHeld),
  })

  const { account, usd = safety.budgetUsd, note } = await allowanceOf(app, caller, { ...request, byUser })
  const id = newRunID()
  await using ifRefused = new AsyncDisposableStack()
  ifRefused.defer(() => removeTree(storeFolder(id)).catch(() => undefined))
  const { line, events = [] } = isolation
    ? await (await import("./landing/line.ts")).startLine(id, isolation.landing, relayed).catch(notStarted)
    : {}
  call.signal.throwIfAborted()

  refuseBusySessions(
    app.project.repository,
    tasks.map((task) => task.session),
  )
  const budget = { usd, tokens: relayed?.budgetTokens ?? safety.budgetTokens }
  const run = atomically(() => {
    const created = createRun(app.project.repository, { ...plan, ...consent, line, budget, budgetNote: note }, id)
    for (const event of [...events, ...reopened, ...(relayed?.history ?? [])]) appendEvent(created, event)
    return created
  })
  ifRefused.move()
  if (run.uncommittedNote && !parent) void app.host.show(run.sessionID, run.uncommittedNote, "warning")
  return schedule(app, run, caller, account)
}

async function startVerify(
  app: App,
  request: RunRequest,
  verify: VerifyRequest,
  call: ToolCall,
  byUser: boolean,
): Promise<LiveRun> {
  const { budgetUsd, budgetTokens: tokens } = app.config().safety
  const caller = await callerOf(app, call)
  const { account, usd = budgetUsd } = await allowanceOf(app, caller, { ...request, byUser })
  const reviewer = runReviewer(app.config(), request, await app.host.agents())
  const { startVerification } = await import("./review/verification.ts")
  return startVerification(app, verify, call, { caller, account, budget: { usd, tokens }, reviewer })
}

/** Runs again what did not succeed. `budgetUsd` is the new total, counting what was spent before. */
export async function resumeRun(
  app: App,
  run: Run,
  call: ToolCall,
  request: ResumeRequest,
  byUser = false,
): Promise<LiveRun> {
  const { budgetUsd } = request
  const parent = run.parent && readRun(run.parent.run)?.tasks.get(run.parent.task)
  if (parent?.workspace && realpathSync(call.directory) !== run.directory) {
    throw new Error(`${run.id} worked in the workspace of a task of ${run.parent?.run}. Resume that run instead.`)
  }
  const { cost, unpricedTokens } = run.spent
  if (cost >= (budgetUsd ?? run.budget.usd)) {
    const way = byUser ? "Resume with a --budget" : "If the user agrees, resume with a budgetUsd"
    throw new Error(`${run.id} has spent ${formatCost(cost)}. ${way} above that.`)
  }
  const { safety, worktree } = app.config()
  const caller = await callerOf(app, call)
  const corrections = correctionsFor(app, run, request)
  const landsEarlierWork = Boolean(run.line?.merges.length) || unfinishedTasks(run).some((state) => state.workspace)
  const setup = worktree.setup ?? ""
  const hasWriter = Boolean(run.landing || run.subject) || run.tasks.values().some(({ task }) => task.canEdit)
  const consent = await obtainConsent(app, call, {
    ...run,
    ...commandsAfter(run, corrections),
    setup,
    hasWriter,
    landsEarlierWork,
  })
  const {
    account,
    usd: granted = 0,
    note,
  } = await allowanceOf(app, caller, { budgetUsd: budgetUsd && budgetUsd - cost, byUser })
  const budget = {
    usd: note ? cost + granted : (budgetUsd ?? run.budget.usd),
    tokens: unpricedTokens < run.budget.tokens ? run.budget.tokens : unpricedTokens + safety.budgetTokens,
  }
  return restart(app, run.id, caller, { budget, budgetNote: note, setup, ...consent, ...corrections }, account)
}

/** Continues a run whose tasks were parked. Its commands and its budget were permitted when it started. */
export async function wakeRun(app: App, runID: string): Promise<void> {
  const run = readRun(runID)
  if (!run?.tasks.values().some((state) => state.outcome?.status === "parked")) return
  const caller = await identifyCaller(app, run.sessionID)
  reportLater(await restart(app, runID, caller, { budget: run.budget, parkedOnly: true }))
}

/** Puts what a chat's own agent has changed before the judge. No tool call is under way, so nobody can be asked. */
export async function judgeOwnEdits(app: App, run: Run): Promise<LiveRun> {
  const { sessionID, directory, budget } = run
  const caller = await identifyCaller(app, sessionID)
  const call = {
    sessionID,
    directory,
    agent: "",
    permit: caller.permit,
    signal: new AbortController().signal,
    progress() {},
  }
  const setup = app.config().worktree.setup ?? ""
  const consent = await obtainConsent(app, call, { ...run, tasks: [], hasWriter: true, landsEarlierWork: false })
  return restart(app, run.id, caller, { budget, setup, ...consent }, (await allowanceOf(app, caller, {})).account)
}

/** How a run's work lands. A child's own runs arrive where that child works, and evolve keeps its records in commits. */
export function landModeFor(
  { kind, land, branch, tasks }: RunRequest,
  parent: LiveTask | undefined,
  configured: LandMode = "changes",
): LandMode {
  if (branch && land && land !== "branch") throw new Error(`A branch goes with land: "branch", not "${land}".`)
  if (kind === "evolve" || kind === "fleet") return "commits"
  const isRemote = tasks.some(({ remote }) => remote)
  if (parent?.state.workspace) {
    const hasUncommitted = lineage(parent).some(({ live }) => live.run.landing?.land === "changes")
    return isRemote && !hasUncommitted ? "commits" : "changes"
  }
  const usual = parent ? "changes" : configured
  return land ?? (branch ? "branch" : isRemote && usual === "changes" ? "commits" : usual)
}

export function runReviewer(
  { verify, disabled_agents }: Config,
  { review }: Pick<RunRequest, "review">,
  agents: { name: string }[],
): string | undefined {
  if (!verify.review || review === false || disabled_agents.includes(DEFAULT_REVIEWER)) return undefined
  return agents.find(({ name }) => name === DEFAULT_REVIEWER)?.name
}

function notStarted(error: unknown): never {
  throw new Error(`Nothing was started. ${messageOf(error)}`)
}

async function isolationFor(
  directory: string,
  folder: string | undefined,
  request: LandingRequest,
): Promise<{ landing: LandingPlace; uncommittedNote?: string }> {
  const { landingPlace, uncommittedNote } = await import("./landing/place.ts")
  const landing = await landingPlace(directory, request)
  return { landing, uncommittedNote: await uncommittedNote(landing, folder, request.tasks) }
}

/**
 * The checkout's commit, and where `directory` is in it. There is no `start` for a run that only reads, which is spared
 * git, or for a folder that git ignores, which no workspace would hold.
 */
export async function positionOf(directory: string, hasWriter: boolean): Promise<Pick<RunPlan, "start" | "folder">> {
  const checkout = checkoutOf(directory)
  if (!checkout) return {}
  const folder = relative(checkout, directory).replaceAll(sep, "/")
  if (!hasWriter || !Bun.which("git") || (folder && (await tryGit(directory, ["check-ignore", "."])).ok))
    return { folder }
  return { start: await commitOf(checkout, "HEAD"), folder }
}

async function callerOf(app: App, call: ToolCall): Promise<Caller> {
  const caller = await identifyCaller(app, call.sessionID, call.agent)
  // A session whose first message is a command has had no turn yet.
  const usual = caller.model ? undefined : (await app.host.defaults()).model
  return { ...caller, ...(usual && { model: { model: usual } }), permit: call.permit }
}

/** A child's runs count against its own, which bounds them whatever it asks for. */
async function allowanceOf(app: App, caller: Caller, { budgetUsd, byUser }: BudgetRequest): Promise<Allowance> {
  return byUser || taskOfSession(caller.sessionID) ? { usd: budgetUsd } : allowanceFor(app, caller, budgetUsd)
}

type Resumption = Omit<Extract<RunEvent, { type: "resumed" }>, "type" | "sessionID">

/** Claims a stored run, journals the resume and schedules it. */
async function restart(
  app: App,
  id: string,
  caller: Caller,
  resumption: Resumption,
  account?: Account,
): Promise<LiveRun> {
  const claimedAt = latestSequence()
  if (!claimRun(id)) throw new Error(`${id} is running already, in this or another OpenCode process.`)
  try {
    // Read after the claim: another process may have finished tasks up to that moment.
    const run = readRun(id) as Run
    if (run.endedAt === undefined) await endProcessesOf(id)
    refuseBusySessions(
      app.project.repository,
      unfinishedTasks(run).map((state) => state.sessionID),
      id,
    )
    await recoverMovesOf(run)
    // A run that was cut short goes on from its own snapshot. One that ran to its end left the user something to mend.
    const isStale =
      (run.endedAt !== undefined && !run.cancelled && !resumption.parkedOnly) || run.isLineOutdated || !run.line
    const renewal = run.landing && isStale ? await (await import("./landing/line.ts")).renewLine(run) : []
    atomically(() => {
      // A resume clears earlier requests to cancel or steer, so those that came since the claim are written again after it.
      const asked = requestsOf(id, claimedAt).map(({ at, ...request }) => request)
      appendEvent(run, { type: "resumed", sessionID: caller.sessionID, ...resumption })
      for (const event of [...renewal, ...asked]) appendEvent(run, event)
    })
    return schedule(app, run, caller, account)
  } catch (error) {
    releaseRun(id)
    throw error
  }
}
