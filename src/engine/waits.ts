// Journals what a task or the gate waited for, as each wait ends. The critical path is read from that.
import type { LimitFunction } from "p-limit"
import { acquire } from "../base/waiting.ts"
import type { Holder, RunEvent, Wait, Waiter } from "../run/events.ts"
import { groupsOf, hasStarted, type Run, type TaskState } from "../run/state.ts"
import { REVIEW_BY } from "../run/task.ts"
import { type Actor, type LiveTask, record } from "./live.ts"

const GATE_EVENTS: RunEvent["type"][] = ["gated", "review-requested", "sent-back", "line", "handed-over"]

const lastHolders = new WeakMap<LimitFunction, Holder>()

export function holderOf(actor: Actor | LiveTask): Holder {
  return { run: actor.live.run.id, task: "state" in actor ? actor.state.task.id : undefined }
}

/** Call it as the wait may begin. */
export function waiterFor(actor: Actor | LiveTask, what: Wait["for"]): Waiter {
  const { live, stop } = actor
  const [holder, since] = [holderOf(actor), Date.now()]
  return {
    holder,
    waited(on) {
      // What runs ahead of need holds nobody up by waiting.
      const isOver = stop === live.over || stop.signal.aborted || ("state" in actor && actor.state.outcome)
      if (on && !isOver && !Bun.deepEquals(on, holder))
        record(live, { type: "waited", task: holder.task, for: what, on, since })
    },
  }
}

/** Takes a turn in a queue that has room for one. */
export async function queueUp(actor: Actor, queue: LimitFunction, what: Wait["for"]): Promise<Disposable> {
  const [{ holder, waited }, isTaken] = [waiterFor(actor, what), queue.activeCount + queue.pendingCount > 0]
  using held = new DisposableStack()
  held.use(await acquire(queue, actor.stop.signal))
  if (isTaken) waited(lastHolders.get(queue))
  lastHolders.set(queue, holder)
  return held.move()
}

/** What let a task, or with none the gate, go on: one of the events that the scheduler has just acted on. */
export function releaseBy(run: Run, events: RunEvent[], state?: TaskState): Wait | undefined {
  const task = state?.task.id
  const sentBack = events.find((event) => event.type === "sent-back" && event.task === task)
  if (sentBack?.type === "sent-back")
    return { task, for: sentBack.result.name.startsWith(REVIEW_BY) ? "review" : "gate" }
  const ended = events.flatMap((event) =>
    (event.type === "finished" || event.type === "picked") && hasStarted(run.tasks.get(event.task) as TaskState)
      ? event.task
      : [],
  )
  const own = state && ended.length > 0 ? [state, ...groupsOf(run, state)] : []
  const need = ended.findLast((id) =>
    own.some(({ task }) => [task.id, ...task.needs].includes(id) || task.after?.includes(id)),
  )
  if (need) return { task, for: "need", on: { run: run.id, task: need } }
  if (events.some(({ type }) => GATE_EVENTS.includes(type))) return { task, for: "gate" }
  const last = ended.at(-1)
  return last ? { task, for: state ? "files" : "need", on: { run: run.id, task: last } } : undefined
}
