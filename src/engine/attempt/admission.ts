import { formatDuration } from "../../base/format.ts"
import type { Config } from "../../config/schema.ts"
import { MAX_TASKS } from "../../run/graph.ts"
import { budgetSpent } from "../budget.ts"
import { endTask, enterPhase, failure, type LiveTask, stopTask } from "../live.ts"
import type { Limits } from "../pool.ts"

/** The counter that a task keeps while its checks run and its work lands, when it needs no model. */
const ALIVE = "alive"

/**
 * The gate before every model step of a child: the budget must hold, and the task must have its slots for this
 * model. So a parent that gave its slots up while it waited, or a child that moved to another model, queues here.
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

/** For work that needs no model, such as checking an answer that was given before a crash. */
export async function admitWithoutModel(task: LiveTask): Promise<void> {
  const limits = { [ALIVE]: task.live.app.config().safety.maxTotalSpawned }
  if (task.seat.holds(limits)) task.seat.release([ALIVE])
  else await queueFor(task, limits)
}

async function queueFor(task: LiveTask, limits: Limits): Promise<void> {
  enterPhase(task, "queued")
  const resume = task.turn?.watchdog.pause()
  // Work that has begun goes before work that has not.
  const priority = task.priority + (task.startedAt ? MAX_TASKS : 0)
  await task.seat.hold(limits, priority, task.turn?.signal ?? task.stop.signal).finally(resume)
  startClock(task)
}

/** The time limit runs from when the task first leaves the queue. */
export function startClock(task: LiveTask): void {
  if (task.startedAt) return
  task.startedAt = Date.now()
  const ms = Math.min(task.state.task.totalTimeoutMs ?? Infinity, task.live.app.config().safety.maxTaskMs)
  const timer = setTimeout(() => stopTask(task, failure("timeout", `not finished after ${formatDuration(ms)}`)), ms)
  task.stop.signal.addEventListener("abort", () => clearTimeout(timer))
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
