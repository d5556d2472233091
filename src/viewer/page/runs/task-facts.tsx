import type { VNode } from "preact"
import { wholeValue } from "../../../run/failures.ts"
import { hasStarted } from "../../../run/state.ts"
import type { Task } from "../../../run/task.ts"
import type { RunView, TaskView } from "../../run-view.ts"
import { Stat } from "../widgets.tsx"

export function Subject({ task }: { task: Task }): VNode {
  const { item, description } = task
  const repeatsItem = typeof item === "string" && description?.endsWith(item.slice(-20))
  return (
    <>
      {description && !repeatsItem && <p>{description}</p>}
      {item !== undefined && (
        <p class="item-value">
          <code>{wholeValue(task)}</code>
        </p>
      )}
    </>
  )
}

/** The limit is on one try's turns that fail a check, so it is shown only where it applies to all of them. */
export function Turns({ run, state }: { run: RunView; state: TaskView }): VNode {
  const { task, iterations, spans, status, escalated, steering, sentBackAt, wakes } = state
  const isResumed = (at: number): boolean => spans.some(({ from }) => from < at) && spans.some(({ from }) => from >= at)
  const extras = [
    (wakes > 0 || run.resumedAt.some(isResumed)) && "resumed",
    (sentBackAt || run.batches.some(({ sentBack }) => sentBack.includes(task.id))) && "sent back",
    escalated && "moved up a tier",
    steering.some(({ heard }) => heard) && "steered",
  ].filter(Boolean)
  const limit = iterations <= task.maxIterations && `of ${task.maxIterations}`
  const unstarted = status === "interrupted" && !hasStarted(state) && "it had not started"
  return (
    <Stat label="Turns">
      {iterations} <small>{unstarted || extras.join(", ") || limit}</small>
    </Stat>
  )
}
