import type { VNode } from "preact"
import { useState } from "preact/hooks"
import { plural } from "../../../base/format.ts"
import { wholeValue } from "../../../run/failures.ts"
import type { Task } from "../../../run/task.ts"
import type { RunView } from "../../run-view.ts"
import type { ChartProps } from "./chart.ts"

/** With fewer tasks, and no fan-out, the graph shows each failure. */
const MANY_TASKS = 30
const SHOWN_AT_FIRST = { groups: 5, tasks: 3 }

type Props = Omit<ChartProps, "now">

export function Failures({ run, selected, link }: Props): VNode | null {
  const all = run.failures.filter(({ each }) => each || run.statuses.length > MANY_TASKS)
  const [groups, more] = useFirst(all, SHOWN_AT_FIRST.groups, "more cause")
  if (all.length === 0) return null
  const tasks = new Map(run.tasks.map(({ task }) => [task.id, task]))
  return (
    <section class="failures" aria-label="Failures by cause">
      {groups.map((group) => (
        <Group key={group.tasks[0]} group={group} tasks={tasks} selected={selected} link={link} />
      ))}
      {more}
    </section>
  )
}

type GroupProps = Omit<Props, "run"> & { group: RunView["failures"][number]; tasks: Map<string, Task> }

function Group({ group, tasks, selected, link }: GroupProps): VNode {
  const { each, cause, reason } = group
  const [ids, more] = useFirst(group.tasks, SHOWN_AT_FIRST.tasks, each ? "more item" : "more task")
  const whose = each ? `${plural(group.tasks.length, "item")} of ${each}` : plural(group.tasks.length, "task")
  return (
    <div class="note failure">
      <b>
        {whose} failed ({cause}):
      </b>{" "}
      {reason}
      <ul>
        {ids.map((id) => (
          <li key={id}>
            <a href={link(id)} aria-current={id === selected}>
              {wholeValue(tasks.get(id) as Task)}
            </a>
          </li>
        ))}
        {more && <li>{more}</li>}
      </ul>
    </div>
  )
}

/** The start of a list, and a button for the rest. It stays once pressed, since it has the focus. */
function useFirst<T>(list: T[], count: number, noun: string): [T[], VNode | false] {
  const [isWhole, setWhole] = useState(false)
  const button = list.length > count && (
    <button type="button" aria-expanded={isWhole} onClick={() => setWhole(!isWhole)}>
      {isWhole ? "Show fewer" : `Show ${plural(list.length - count, noun)}`}
    </button>
  )
  return [isWhole ? list : list.slice(0, count), button]
}
