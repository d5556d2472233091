import type { VNode } from "preact"
import { formatDuration } from "../../../base/format.ts"
import { labelOf } from "../../../run/failures.ts"
import type { Span } from "../../../run/state.ts"
import type { RunView, TaskView } from "../../run-view.ts"
import { formatModel } from "../format.ts"
import { href } from "../route.ts"
import { Sign } from "../widgets.tsx"
import type { Scale } from "./chart.ts"
import { Name } from "./name.tsx"
import { whySentBack } from "./rounds.tsx"

export const MARKS = { switch: "model switch", "sent-back": "sent back", pause: "resumed" }

type Mark = { kind: keyof typeof MARKS; at: number; title: string }

/** `task` is absent for a task of a nested run, which has an `address` instead. */
export type Lane = {
  task?: string
  address?: string
  name: string
  title: string
  status: TaskView["status"]
  spans: Span[]
  marks: Mark[]
  isCritical?: boolean
}

/** A lane for each task, followed by those of the runs that it started. */
export function lanesOf(run: RunView): Lane[] {
  const critical = new Set(run.criticalPath)
  const nested = Map.groupBy(run.nested, ({ under }) => under)
  const resumes = run.resumedAt.map((at): Mark => {
    const { from = at } = run.pauses.findLast(({ to }) => to === at) ?? {}
    return { kind: "pause", at, title: `Resumed after ${formatDuration(at - from)}` }
  })
  const refusals = Map.groupBy(
    run.batches.flatMap((batch) => batch.sentBack.map((id) => ({ id, at: batch.until, why: whySentBack(batch, id) }))),
    ({ id }) => id,
  )
  return run.tasks.flatMap((state): Lane[] => {
    const { task, status, spans, sentBackAt = [] } = state
    const { id, item, description = id } = task
    const sentBack = [
      ...((!run.hasLine && refusals.get(id)) || []),
      ...sentBackAt.map((at) => ({ at, why: "the gate or the review found a fault" })),
    ].map(({ at, why }): Mark => ({ kind: "sent-back", at, title: `Sent back: ${why}` }))
    const name = item === undefined ? id : `${id.slice(id.lastIndexOf("["))} ${labelOf(state)}`
    const marks = [...resumes, ...sentBack, ...switchesOf(state)]
    const inner = (nested.get(id) ?? []).map((each) => ({
      ...each,
      address: href(["runs", each.run, each.id]),
      name: `↳ ${each.id} · ${each.agent}`,
      title: `${id} delegated this, in ${each.run}`,
      marks: resumes,
    }))
    return [{ task: id, name, title: description, status, spans, marks, isCritical: critical.has(id) }, ...inner]
  })
}

type Props = { lane: Lane; address: string; isCurrent: boolean; isTabStop: boolean; scale: Scale; now: number }

export function TaskLane({ lane, address, isCurrent, isTabStop, scale, now }: Props): VNode {
  return (
    <a
      class={lane.isCritical ? "lane critical" : "lane"}
      href={address}
      aria-current={isCurrent}
      tabIndex={isTabStop ? 0 : -1}
    >
      <span class="line">
        <Sign status={lane.status} />
        <span class="grow" title={lane.title}>
          <Name text={lane.name} />
        </span>
      </span>
      <span class="track">
        {lane.spans.map(({ phase, from, to = now }, index) => (
          <i
            key={index}
            class={`bar ${phase}`}
            style={scale.between(from, to)}
            title={`${phase} ${formatDuration(Math.max(0, to - from))}`}
          />
        ))}
        {lane.marks.map(({ kind, at, title }, index) => (
          <i key={`mark ${index}`} class={kind} style={scale.at(at)} title={title} />
        ))}
      </span>
    </a>
  )
}

function switchesOf({ routes }: TaskView): Mark[] {
  const own = routes.filter(({ reviewer }) => !reviewer)
  return own
    .slice(1)
    .filter(({ model }, index) => formatModel(model) !== formatModel(own[index]?.model ?? model))
    .map(({ at, model }) => ({ kind: "switch", at, title: `Moved to ${formatModel(model)}` }))
}
