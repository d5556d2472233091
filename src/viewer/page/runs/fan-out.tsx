import type { VNode } from "preact"
import { labelOf } from "../../../run/failures.ts"
import type { RunView, TaskView } from "../../run-view.ts"
import { formatTally } from "../format.ts"
import { useCurrentInView } from "../hooks.ts"
import { Sign } from "../widgets.tsx"
import type { ChartProps } from "./chart.ts"

export function itemsOf(run: RunView, { task }: TaskView): TaskView[] {
  return run.tasks.filter(({ itemOf }) => itemOf === task.id)
}

/** A contest pays its judge itself, and an item may be a contest. */
export function withItems(run: RunView, state: TaskView): TaskView[] {
  return [state, ...(state.items ? itemsOf(run, state).flatMap((item) => withItems(run, item)) : [])]
}

/** A sign for each item: as nodes of the graph, two hundred would be a column twelve screens long. */
export function Items({ run, selected, link, group }: Omit<ChartProps, "now"> & { group: TaskView }): VNode {
  const scroller = useCurrentInView<HTMLElement>(selected)
  const items = itemsOf(run, group)
  const stop = tabStop(items, selected)
  return (
    <div class="items">
      <p>
        <b>{group.task.id}</b> <span class="meta">{formatTally(items)}</span>
      </p>
      {group.halted && <p class="note warning">Stopped early: {group.halted}.</p>}
      <nav aria-label={`Items of ${group.task.id}`} ref={scroller}>
        {items.map((item) => {
          const { id } = item.task
          const title = `${labelOf(item)}\n${item.status}`
          return (
            <a key={id} href={link(id)} aria-current={id === selected} tabIndex={item === stop ? 0 : -1} title={title}>
              <Sign status={item.status} />
            </a>
          )
        })}
      </nav>
    </div>
  )
}

/** Tab passes a long list in one press, since other keys move through it. */
function tabStop(tasks: TaskView[], selected: string | undefined): TaskView | undefined {
  return tasks.find(({ task }) => task.id === selected) ?? tasks[0]
}
