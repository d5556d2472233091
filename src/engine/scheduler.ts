import pLimit from "p-limit"
import type { App } from "../app.ts"
import { messageOf } from "../base/errors.ts"
import type { Store } from "../git/store.ts"
import { noteCutOff, releaseRun, renewClaim, self } from "../journal/ownership.ts"
import { latestSequence, requestsOf } from "../journal/runs.ts"
import { reasonToStop } from "../run/attempts.ts"
import type { RunEvent, Wait } from "../run/events.ts"
import { applyEvent } from "../run/fold.ts"
import { chainLengths, inDependencyOrder, MAX_TASKS } from "../run/graph.ts"
import { bearsOnNext, type Move, next } from "../run/next.ts"
import { groupsOf, type Run, type TaskState } from "../run/state.ts"
import type { Outcome } from "../run/task.ts"
import { conclude } from "./conclusion.ts"
import { expand } from "./fan-out.ts"
import {
  type Account,
  abandon,
  type Caller,
  engine,
  enterPhase,
  isAbandoned,
  type LiveRun,
  type LiveTask,
  record,
  stopTask,
  taskOfSession,
} from "./live.ts"
import { endingFor, runTask } from "./run-task.ts"
import { releaseBy } from "./waits.ts"

const POLL_MS = 1000
/** Each start holds the host's thread for about a millisecond, and a run may have thousands ready. */
const STARTS_AT_ONCE = 32

/** Works on a run that this process has claimed: after each event, it makes the moves that `next` gives. */
export function schedule(app: App, run: Run, caller: Caller, account?: Account): LiveRun {
  const chains = chainLengths(inDependencyOrder([...run.tasks.values()].map(({ task }) => task)))
  const underWay = new Map<string, LiveTask>()
  const starts: { priority: number; start(): void }[] = []
  const over = Promise.withResolvers<void>()
  /** The events that the next look is for, and those that the present one is. */
  let news: RunEvent[] = []
  let causes: RunEvent[] = []
  let looking = false
  let isGivingWay = false
  let hasJustMoved = false
  let ending = false
  let sleepsUntil = Infinity
  let store: Promise<Store> | undefined
  let lineMove: AbortController | undefined

  const live: LiveRun = {
    app,
    run,
    caller,
    account,
    parent: taskOfSession(run.sessionID),
    leave: new AbortController(),
    over: new AbortController(),
    store: () => (store ??= import("./landing/moves.ts").then(({ storeOf }) => storeOf(run))),
    lineQueue: pLimit(1),
    gateQueue: pLimit(1),
    trials: { results: new Map(), count: 0 },
    findings: new Map(),
    menders: new Set(),
    childRules: new Map(),
    hold: {},
    changed(event) {
      if (!bearsOnNext(event)) return
      news.push(event)
      lookSoon()
    },
    takeRequests,
    done: over.promise
      .catch((error) => app.host.log("error", `Could not close ${run.id}: ${messageOf(error)}`))
      .finally(() => {
        clearInterval(heartbeat)
        engine.runs.delete(run.id)
        if (isAbandoned(live)) noteCutOff(run.id, self)
        releaseRun(run.id)
      }),
  }

  function lookSoon(): void {
    if (!looking) queueMicrotask(() => guarded(look))
    looking = true
  }

  function look(): void {
    looking = false
    causes = news
    news = []
    sleepsUntil = Infinity
    if (run.cancelled) lineMove?.abort()
    if (!ending) for (const move of next(run, Date.now())) make(move)
    hasJustMoved = false
    if (!isGivingWay) startSome()
  }

  function startSome(): void {
    starts.sort((a, b) => b.priority - a.priority)
    for (const { start } of starts.splice(0, STARTS_AT_ONCE)) start()
    isGivingWay = starts.length > 0
    if (isGivingWay) setImmediate(guarded, startSome)
  }

  function make(move: Move): void {
    const task = "task" in move ? underWay.get(move.task) : undefined
    if ("task" in move) noteRelease(move.kind, run.tasks.get(move.task) as TaskState)
    if (move.kind === "start") begin(move.task, runTask)
    else if (move.kind === "expand") begin(move.task, listItems)
    else if (move.kind === "judge") begin(move.task, chooseWinner)
    else if (move.kind === "pick") record(live, { type: "picked", task: move.task, winner: move.winner, why: move.why })
    else if (move.kind === "halt") record(live, { type: "halted", task: move.task, detail: move.detail })
    else if (move.kind === "gate" || move.kind === "hand-over" || move.kind === "take-in")
      lineMove ??= beginOnLine(move.kind)
    else if (move.kind === "finish") record(live, { type: "finished", task: move.task, outcome: move.outcome })
    else if (move.kind === "wake") wake(move.task)
    else if (move.kind === "stop" && task) stopTask(task, { status: "cancelled", detail: move.detail })
    else if (move.kind === "sleep") sleepsUntil = move.until
    else if (move.kind === "end") {
      // A hand-over that has begun to write must be in the journal first.
      if (lineMove) return
      ending = true
      over.resolve(conclude(live, move.wakeAt))
    }
  }

  /** A fan-out or a contest ends with no start of its own, and its dependants have waited for what it did. */
  function noteRelease(kind: Move["kind"], state: TaskState): void {
    const goesOn = ["start", "expand", "judge", "pick"].includes(kind) || (kind === "finish" && state.items)
    const wait = goesOn && releaseBy(run, causes, state)
    if (wait) record(live, { type: "waited", ...wait })
  }

  /** The final tree is not final after all. */
  function wake(task: string): void {
    lineMove?.abort()
    record(live, { type: "woken", task })
    record(live, { type: "waited", task, for: "model", since: run.tasks.get(task)?.endedAt })
  }

  function beginOnLine(kind: "gate" | "hand-over" | "take-in"): AbortController {
    const stop = new AbortController()
    const wait: Wait = releaseBy(run, causes) ?? { for: hasJustMoved ? "gate" : "need" }
    record(live, { type: "waited", ...wait })
    import("./evidence/gate.ts")
      .then(({ moveLine }) => moveLine({ live, stop }, kind))
      .catch(giveUp)
      .finally(() => {
        stop.abort()
        lineMove = undefined
        hasJustMoved = true
        lookSoon()
      })
    return stop
  }

  function begin(id: string, work: (task: LiveTask) => Promise<Outcome | undefined>): void {
    const state = run.tasks.get(id) as TaskState
    // Deeper runs go first, because their parents are waiting; then the longest chain. An item counts as its `each`.
    const priority =
      run.depth * 2 * MAX_TASKS + (chains.get(id) ?? chains.get(groupsOf(run, state).at(-1)?.task.id ?? id) ?? 1)
    const task: LiveTask = {
      live,
      state,
      priority,
      stop: new AbortController(),
      seat: engine.pool.seat({ run: run.id, task: id }),
      results: new Map(),
      told: new Set(),
      step: {},
    }
    underWay.set(id, task)
    enterPhase(task, "queued")
    const detail = reasonToStop(run, state)
    if (detail) stopTask(task, { status: "cancelled", detail })
    const finish = (outcome: Outcome | undefined): void => {
      if (underWay.get(id) === task) underWay.delete(id)
      if (outcome) record(live, { type: "finished", task: id, outcome })
      // Ends its timer.
      task.stop.abort(outcome)
    }
    const start = (): void =>
      void work(task).then(
        (outcome) => guarded(() => finish(outcome)),
        (error) => guarded(() => finish({ ...endingFor(task, error), report: state.report })),
      )
    starts.push({ priority, start })
  }

  /** A fault of the scheduler's own must not leave the run hanging. It is left interrupted, and can be resumed. */
  function guarded(step: () => void): void {
    try {
      step()
    } catch (error) {
      giveUp(error)
    }
  }

  function giveUp(error: unknown): void {
    app.host.log("error", `${run.id} cannot go on: ${messageOf(error)}`)
    if (isAbandoned(live)) over.resolve()
    else abandon(live)
  }

  /** Shows other processes that this one is alive. */
  function beat(): void {
    if (run.endedAt !== undefined || isAbandoned(live)) return
    if (!renewClaim(run.id)) abandon(live)
    takeRequests()
    if (sleepsUntil <= Date.now()) lookSoon()
  }

  let seen = 0
  function takeRequests(): void {
    const latest = latestSequence()
    const requests = latest === seen ? [] : requestsOf(run.id)
    seen = latest
    for (const request of requests) applyEvent(run, request)
    if (requests.length > 0) lookSoon()
  }

  const heartbeat = setInterval(() => guarded(beat), POLL_MS)
  engine.runs.set(run.id, live)
  lookSoon()
  return live
}

/** An `each` has no outcome of its own until its items have theirs. */
function listItems(task: LiveTask): Promise<undefined> {
  return expand(task).then(() => undefined)
}

/** A contest has no outcome until its winner has merged. */
async function chooseWinner(task: LiveTask): Promise<undefined> {
  await (await import("./picking.ts")).pickBest(task)
}
