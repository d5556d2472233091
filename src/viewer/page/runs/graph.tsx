import type { VNode } from "preact"
import { formatCost, formatDuration, plural } from "../../../base/format.ts"
import { activeMs, hasStarted } from "../../../run/state.ts"
import type { TaskView } from "../../run-view.ts"
import { useCurrentInView } from "../hooks.ts"
import { Card, Sign } from "../widgets.tsx"
import type { ChartProps } from "./chart.ts"
import { Failures } from "./failures.tsx"
import { Items, itemsOf } from "./fan-out.tsx"
import { type Cell, freeRow, layOut } from "./graph-layout.ts"
import { Name } from "./name.tsx"

/** Widths are in parts of a column, which stretches with the window; heights are in pixels. */
const COLUMN = 100
const NODE_WIDTH = 82
const ROW = 62
const NODE_HEIGHT = 50
const COLUMN_PIXELS = { least: 150, most: 250 }

export function Graph({ run, now, selected, link }: ChartProps): VNode {
  const scroller = useCurrentInView<HTMLDivElement>(selected)
  // A fan-out's node stands for its items, which all wait for the same tasks.
  const nodes = run.tasks
    .filter(({ itemOf }) => !itemOf)
    .map((state) => ({ state, id: state.task.id, needs: ((state.items && itemsOf(run, state)[0]) ?? state).waitsFor }))
  const current = run.tasks.find(({ task }) => task.id === selected)?.itemOf ?? selected
  const cells = layOut(nodes)
  const cellOf = (id: string): Cell => cells.get(id) ?? { column: 0, row: 0 }
  const columns = Math.max(0, ...[...cells.values()].map(({ column }) => column)) + 1
  const width = (columns - 1) * COLUMN + NODE_WIDTH
  const height = Math.max(0, ...[...cells.values()].map(({ row }) => row)) * ROW + NODE_HEIGHT
  const percent = (parts: number): string => `${(100 * parts) / width}%`
  const critical = run.criticalPath.filter((id) => cells.has(id))
  const isCritical = (from: string, to: string): boolean => critical[critical.indexOf(to) - 1] === from
  const edges = nodes.flatMap(({ id, needs }) => needs.map((need) => ({ from: need, to: id })))

  // The critical path is drawn last, on top.
  edges.sort((a, b) => Number(isCritical(a.from, a.to)) - Number(isCritical(b.from, b.to)))

  return (
    <Card title="Tasks">
      <div class="graph-scroll" ref={scroller}>
        <div
          class="graph"
          style={{
            height: `${height}px`,
            minWidth: `${(width * COLUMN_PIXELS.least) / COLUMN}px`,
            maxWidth: `${(width * COLUMN_PIXELS.most) / COLUMN}px`,
          }}
        >
          <svg viewBox={`0 0 ${width} ${height}`} preserveAspectRatio="none" aria-hidden="true">
            {edges.map(({ from, to }) => (
              <path
                key={`${from} ${to}`}
                class={isCritical(from, to) ? "critical" : ""}
                d={curve(cellOf(from), cellOf(to), cells)}
              />
            ))}
          </svg>
          {nodes.map(({ state }) => {
            const { id, description, needs } = state.task
            const { column, row } = cellOf(id)
            const place = {
              left: percent(column * COLUMN),
              width: percent(NODE_WIDTH),
              top: `${row * ROW}px`,
              height: `${NODE_HEIGHT}px`,
            }
            const title = [id, description, needs.length > 0 && `Needs ${needs.join(", ")}`].filter(Boolean).join("\n")
            return (
              <a key={id} class="node" href={link(id)} aria-current={id === current} style={place} title={title}>
                <span class="line">
                  <Sign status={state.status} />
                  <b>
                    <Name text={id} />
                  </b>
                </span>
                <span class="line meta">
                  <span class="grow">{caption(state)}</span>
                  {!state.items && hasStarted(state) && (
                    <span title={formatCost(state.usage.cost)}>{formatDuration(activeMs(state, now))}</span>
                  )}
                </span>
              </a>
            )
          })}
        </div>
      </div>
      <Failures run={run} selected={selected} link={link} />
      {nodes.map(
        ({ id, state }) =>
          Boolean(state.items?.length) && <Items key={id} run={run} group={state} selected={selected} link={link} />,
      )}
    </Card>
  )
}

function caption({ task, status, items, heldBy, outcome }: TaskView): string {
  if (heldBy && !outcome) return `held · ${heldBy}`
  if (items) return plural(items.length, task.attempts && !task.each ? "attempt" : "item")
  return ["working", "verified", "done"].includes(status) ? task.agent : `${status} · ${task.agent}`
}

/** An edge that skips columns runs along the gap between two rows, so that it seems to join no task on its way. */
function curve(from: Cell, to: Cell, cells: Map<string, Cell>): string {
  const [x1, y1] = [from.column * COLUMN + NODE_WIDTH, from.row * ROW + NODE_HEIGHT / 2]
  const [x2, y2] = [to.column * COLUMN, to.row * ROW + NODE_HEIGHT / 2]
  const gap = COLUMN - NODE_WIDTH
  const bend = (x: number, y: number, toY: number): string =>
    `C${x + gap / 2} ${y} ${x + gap / 2} ${toY} ${x + gap} ${toY}`
  if (to.column - from.column <= 1) return `M${x1} ${y1}${bend(x1, y1, y2)}`
  const lane = freeRow(from, to, [...cells.values()]) * ROW + NODE_HEIGHT / 2
  return `M${x1} ${y1}${bend(x1, y1, lane)}H${x2 - gap}${bend(x2 - gap, lane, y2)}`
}
