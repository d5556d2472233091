import pLimit, { type LimitFunction } from "p-limit"
import { acquire } from "../../base/waiting.ts"
import type { Config } from "../../config/schema.ts"
import type { Holder, Wait } from "../../run/events.ts"
import { MAX_TASKS } from "../../run/graph.ts"
import { failure } from "../../run/task.ts"
import { budgetSpent, likelyStep, nextSettlement, reserve, settle } from "../budget.ts"
import { endTask, enterPhase, type LiveRun, type LiveTask, turnOf } from "../live.ts"
import type { Limits } from "../pool.ts"
import { holderOf, waiterFor } from "../waits.ts"

/** The counter that a task keeps while its checks run and its work lands, when it needs no model. */
const ALIVE = "alive"

/** A run's tasks share their budgets, so while the first of them may not step, the rest need not ask. */
const budgetQueues = new WeakMap<LiveRun, { queue: LimitFunction; madeRoom?: Holder }>()

/**
 * The gate before a child's turn: the budget must hold, and the task must have its slots for this model. So a parent
 * that gave its slots up while it waited, or a child that moved to another model, queues here.
 */
export async function admit(task: LiveTask, model: string): Promise<void> {
  checkBudget(task)
  const limits = limitsFor(task.live.app.config(), model)
  if (!task.seat.holds(limits)) {
    await queueFor(task, limits)
    checkBudget(task)
  }
  enterPhase(task, "working")
}

/** The gate before every model step. Near the end of a budget, steps take turns, so that it is passed by about one. */
export async function admitStep(task: LiveTask, model: string): Promise<void> {
  settle(task)
  await admit(task, model)
  const models = await task.live.app.host.models()
  const mayStep = (): boolean => reserve(task, likelyStep(task, model, models))
  if (!mayStep()) await inQueue(task, "budget", (signal) => waitForBudget(task, mayStep, signal))
  enterPhase(task, "working")
}

async function waitForBudget(task: LiveTask, mayStep: () => boolean, signal: AbortSignal): Promise<Holder | undefined> {
  const waiting = budgetQueues.get(task.live) ?? { queue: pLimit(1) }
  budgetQueues.set(task.live, waiting)
  const turn = await acquire(waiting.queue, signal)
  try {
    for (;;) {
      signal.throwIfAborted()
      checkBudget(task)
      if (mayStep()) return waiting.madeRoom
      waiting.madeRoom = holderOf(await nextSettlement(signal))
    }
  } finally {
    // One settlement may let hundreds go, and the host must have its thread between them.
    setImmediate(turn[Symbol.dispose])
  }
}

/** For work that needs no model, such as checking an answer that was given before a crash. */
export async function admitWithoutModel(task: LiveTask): Promise<void> {
  const limits = { [ALIVE]: task.live.app.config().safety.maxTotalSpawned }
  if (task.seat.holds(limits)) task.seat.release([ALIVE])
  else await queueFor(task, limits)
}

/** A parent that waits for its own children holds nothing that they need. It queues again before its next step. */
export function standAside(task: LiveTask): void {
  task.seat.release()
  settle(task)
}

function queueFor(task: LiveTask, limits: Limits): Promise<void> {
  // Work that has begun goes before work that has not.
  const priority = task.priority + (task.state.startedAt ? MAX_TASKS : 0)
  return inQueue(task, "slot", (signal) => task.seat.hold(limits, priority, signal))
}

async function inQueue(
  task: LiveTask,
  what: Wait["for"],
  wait: (signal: AbortSignal) => Promise<Holder | undefined>,
): Promise<void> {
  const turn = turnOf(task)
  const signal = turn?.signal ?? task.stop.signal
  signal.throwIfAborted()
  enterPhase(task, "queued")
  const resume = turn?.watchdog.pause()
  const { waited } = waiterFor(task, what)
  waited(await wait(signal).finally(resume))
  signal.throwIfAborted()
}

function checkBudget(task: LiveTask): void {
  task.stop.signal.throwIfAborted()
  const reason = budgetSpent(task)
  if (reason) endTask(task, failure("budget", reason))
}

function limitsFor({ background_task: pool, safety }: Config, model: string): Limits {
  const provider = model.slice(0, model.indexOf("/"))
  const bareModel = model.slice(provider.length + 1)
  return {
    [ALIVE]: safety.maxTotalSpawned,
    global: pool.defaultConcurrency,
    [`provider ${provider}`]: pool.providerConcurrency[provider] ?? 0,
    [`model ${model}`]: pool.modelConcurrency[model] ?? pool.modelConcurrency[bareModel] ?? 0,
  }
}
