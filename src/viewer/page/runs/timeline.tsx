import type { VNode } from "preact"
import { formatDuration } from "../../../base/format.ts"
import type { Phase } from "../../../run/events.ts"
import type { TaskView } from "../../run-view.ts"
import { formatModel } from "../format.ts"
import { useCurrentInView } from "../hooks.ts"
import { Card, Sign } from "../widgets.tsx"
import type { ChartProps } from "./chart.ts"
import { timeScale } from "./time-scale.ts"

const PHASES: Phase[] = ["queued", "working", "checking", "landing"]
const TICK_SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600, 86_400]
const MAX_TICKS = 6

export function Timeline({ run, now, selected, link }: ChartProps): VNode {
  const scroller = useCurrentInView<HTMLDivElement>(selected)
  const spans = run.tasks.flatMap((state) => state.spans)
  const { length, pauses, offsetOf } = timeScale(spans, run.createdAt, now)
  const percent = (ms: number): string => `${(100 * Math.max(0, ms)) / length}%`
  const step = 1000 * (TICK_SECONDS.find((seconds) => length / 1000 / seconds <= MAX_TICKS) ?? 7 * 86_400)
  const ticks = Array.from({ length: Math.ceil((length * 0.92) / step) }, (_, index) => index * step)
  const legend = PHASES.map((phase) => {
    const ms = spans.reduce((sum, span) => sum + (span.phase === phase ? (span.to ?? now) - span.from : 0), 0)
    return (
      ms > 0 && (
        <span key={phase} title={`Time that all tasks spent ${phase}`}>
          <i class={`bar ${phase}`} /> {phase} {formatDuration(ms)}
        </span>
      )
    )
  })

  return (
    <Card
      title="Timeline"
      aside={
        <span class="legend">
          {legend}
          {pauses.length > 0 && (
            <span title="No task was active, so the timeline leaves this time out">
              <i class="pause" /> paused {formatDuration(now - run.createdAt - length)}
            </span>
          )}
          {run.tasks.some((state) => switchesOf(state).length > 0) && (
            <span>
              <i class="switch" /> model switch
            </span>
          )}
        </span>
      }
    >
      <div class="timeline" ref={scroller}>
        <div class="lane axis" aria-hidden="true">
          <span />
          <span class="track">
            {ticks.map((ms) => (
              <span key={ms} style={{ left: percent(ms) }}>
                {formatDuration(ms).replace(/\.0| 0[sm]$/, "")}
              </span>
            ))}
          </span>
        </div>
        {run.tasks.map((state) => {
          const { id, description = id } = state.task
          return (
            <a
              key={id}
              class={run.criticalPath.includes(id) ? "lane critical" : "lane"}
              href={link(id)}
              aria-current={id === selected}
            >
              <span class="line">
                <Sign status={state.status} />
                <span class="grow" title={description}>
                  {id}
                </span>
              </span>
              <span class="track" style={{ backgroundSize: `${percent(step)} 100%` }}>
                {state.spans.map(({ phase, from, to = now }, index) => (
                  <i
                    key={index}
                    class={`bar ${phase}`}
                    style={{ left: percent(offsetOf(from)), width: percent(to - from) }}
                    title={`${phase} ${formatDuration(to - from)}`}
                  />
                ))}
                {pauses.map(({ from }) => (
                  <i key={`pause ${from}`} class="pause" style={{ left: percent(offsetOf(from)) }} />
                ))}
                {switchesOf(state).map(({ at, model }, index) => (
                  <i
                    key={index}
                    class="switch"
                    style={{ left: percent(offsetOf(at)) }}
                    title={`Moved to ${formatModel(model)}`}
                  />
                ))}
              </span>
            </a>
          )
        })}
      </div>
      {run.criticalPath.length > 0 && (
        <p class="critical-path" title="The chain of tasks that decides how long the run takes">
          <b>Critical path</b> {run.criticalPath.join(" → ")}
        </p>
      )}
    </Card>
  )
}

function switchesOf({ routes }: TaskView): TaskView["routes"] {
  const own = routes.filter(({ reviewer }) => !reviewer)
  return own.slice(1).filter(({ model }, index) => formatModel(model) !== formatModel(own[index]?.model ?? model))
}
