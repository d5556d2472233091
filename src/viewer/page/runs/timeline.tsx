import type { VNode } from "preact"
import { useEffect, useMemo, useRef, useState } from "preact/hooks"
import { formatDuration } from "../../../base/format.ts"
import { withTimes } from "../../../run/critical-path.ts"
import type { Phase } from "../../../run/events.ts"
import { runMs } from "../../../run/state.ts"
import { href } from "../route.ts"
import { Card } from "../widgets.tsx"
import type { ChartProps, Scale } from "./chart.ts"
import { type Lane, lanesOf, MARKS, TaskLane } from "./lanes.tsx"
import { RoundsLane, RoundsStory } from "./rounds.tsx"

const PHASES: Phase[] = ["queued", "working", "checking", "landing"]
const TICK_SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600, 86_400]
const MAX_TICKS = 6

/** Only the lanes in view and some on either side are in the page. The height is that of `.track`. */
const LANE_PIXELS = 25
const LANES = { inView: 15, beyond: 20 }

export function Timeline({ run, now, selected, link }: ChartProps): VNode {
  const lanes = useMemo(() => lanesOf(run), [run])
  const current = lanes.findIndex(({ task }) => task === selected)
  const scroller = useRef<HTMLDivElement>(null)
  const [top, setTop] = useState(0)
  useEffect(() => {
    if (current < top || current >= top + LANES.inView)
      scroller.current?.scrollTo(0, (current - LANES.inView / 2) * LANE_PIXELS)
  }, [current])
  const first = Math.max(0, top - LANES.beyond)
  const drawn = lanes.slice(first, top + LANES.inView + LANES.beyond)
  const spacer = (count: number): VNode => <div class="lane" style={{ height: `${count * LANE_PIXELS}px` }} />

  const length = Math.max(1, runMs(run, now))
  const percent = (ms: number): string => `${(100 * Math.max(0, ms)) / length}%`
  const scale: Scale = {
    at: (moment) => ({ left: percent(runMs(run, moment)) }),
    between: (from, to) => ({ ...scale.at(from), width: percent(runMs(run, to) - runMs(run, from)) }),
  }
  const step = 1000 * (TICK_SECONDS.find((seconds) => length / 1000 / seconds <= MAX_TICKS) ?? 7 * 86_400)
  const ticks = Array.from({ length: Math.ceil((length * 0.92) / step) }, (_, index) => index * step)

  return (
    <Card title="Timeline" aside={<Legend lanes={lanes} now={now} />}>
      <div
        class={drawn.length < lanes.length ? "timeline long" : "timeline"}
        style={{ "--tick": percent(step) }}
        ref={scroller}
        onScroll={({ currentTarget }) => setTop(Math.floor(currentTarget.scrollTop / LANE_PIXELS))}
      >
        <div class="timeline-head">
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
          {run.batches.length > 0 && <RoundsLane run={run} scale={scale} />}
        </div>
        {spacer(first)}
        {drawn.map((lane) => (
          <TaskLane
            key={lane.task ?? lane.address}
            {...{ lane, scale, now }}
            address={lane.address ?? link(lane.task ?? "")}
            isCurrent={lane.task === selected}
            isTabStop={!lane.task || lane.task === selected}
          />
        ))}
        {spacer(Math.max(0, lanes.length - first - drawn.length))}
      </div>
      <CriticalPath run={run} now={now} link={link} />
      {run.batches.length > 0 && <RoundsStory run={run} link={link} />}
    </Card>
  )
}

function Legend({ lanes, now }: { lanes: Lane[]; now: number }): VNode {
  const spans = lanes.flatMap((lane) => (lane.task ? lane.spans : []))
  const timeIn = (phase: Phase): number =>
    spans.reduce((sum, span) => sum + (span.phase === phase ? (span.to ?? now) - span.from : 0), 0)
  const marked = new Set<string>(lanes.flatMap(({ marks }) => marks.map(({ kind }) => kind)))
  return (
    <span class="legend">
      {PHASES.filter((phase) => timeIn(phase) > 0).map((phase) => (
        <span key={phase} title={`Time that all tasks spent ${phase}`}>
          <i class={`bar ${phase}`} /> {phase} {formatDuration(timeIn(phase))}
        </span>
      ))}
      {Object.entries(MARKS)
        .filter(([kind]) => marked.has(kind))
        .map(([kind, label]) => (
          <span key={kind}>
            <i class={kind} /> {label}
          </span>
        ))}
    </span>
  )
}

function CriticalPath({ run, now, link }: ChartProps): VNode {
  // The page's clock has gone on since the path was worked out, and with it the step that was under way.
  const late = runMs(run, now) - runMs(run, run.asOf)
  const latest = run.criticalSteps.at(-2) ?? run.criticalSteps.at(-1)
  const steps = withTimes(
    run.criticalSteps.map((step) => (step === latest ? { ...step, ms: Math.max(0, step.ms + late) } : step)),
  )
  return (
    <p class="critical-path" title="What decided how long the run took. The times add up to the run's.">
      <b>Critical path</b>{" "}
      {steps.map(({ name, task, on, time }, index) => (
        <span key={index}>
          {index > 0 && " → "}
          {task || on ? <a href={on ? href(["runs", on.run, on.task]) : link(task ?? "")}>{name}</a> : name}{" "}
          <time>{time}</time>
        </span>
      ))}
    </p>
  )
}
