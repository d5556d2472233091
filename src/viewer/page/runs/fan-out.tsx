import type { VNode } from "preact"
import type { RunView, TaskView } from "../../run-view.ts"
import { formatTally } from "../format.ts"
import { Sign } from "../widgets.tsx"
import type { ChartProps } from "./chart.ts"

export function itemsOf(run: RunView, { task }: TaskView): TaskView[] {
  return run.tasks.filter(({ itemOf }) => itemOf === task.id)
}

/** A sign for each item: as nodes of the graph, two hundred would be a column twelve screens long. */
export function Items({ run, selected, link, group }: Omit<ChartProps, "now"> & { group: TaskView }): VNode {
  const items = itemsOf(run, group)
  return (
    <div class="items">
      <p>
        <b>{group.task.id}</b> <span class="meta">{formatTally(items)}</span>
      </p>
      <nav aria-label={`Items of ${group.task.id}`}>
        {items.map(({ task: { id, description = id }, status }) => (
          <a key={id} href={link(id)} aria-current={id === selected} title={`${description}\n${status}`}>
            <Sign status={status} />
          </a>
        ))}
      </nav>
    </div>
  )
}
