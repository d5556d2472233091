import type { VNode } from "preact"
import { useMemo } from "preact/hooks"
import { formatDuration, plural } from "../../../base/format.ts"
import { activeMs, hasStarted } from "../../../run/state.ts"
import type { RunView, TaskView } from "../../run-view.ts"
import { formatSpent } from "../format.ts"
import { useCurrentInView } from "../hooks.ts"
import { Card, Sign } from "../widgets.tsx"
import type { ChartProps } from "./chart.ts"
import { Failures } from "./failures.tsx"
import { Items, itemsOf } from "./fan-out.tsx"
import { type Cell, freeRow, type GraphNode, layOut } from "./graph-layout.ts"
import { Name } from "./name.tsx"

/** Widths are in parts of a column, which stretches with the window; heights are in pixels. */
const COLUMN = 100
const NODE_WIDTH = 82
const ROW = 62
const NODE_HEIGHT = 50
const ORIGIN: Cell = { column: 0, row: 0 }
const COLUMN_PIXELS = { least: 150, most: 250 }

type Node = GraphNode & { state: TaskView }
type Drawing = { nodes: Node[]; cells: Map<string, Cell>; edges: VNode[] }

function draw(run: RunView): Drawing {
  // A fan-out's node stands for its items, which all wait for the same tasks.
  const nodes = run.tasks
    .filter(({ itemOf }) => !itemOf)
    .map((state) => ({ state, id: state.task.id, needs: ((state.items && itemsOf(run, state)[0]) ?? state).waitsFor }))
  const cells = layOut(nodes)
  const critical = run.criticalPath.filter((id) => cells.has(id))
  const before = new Map(critical.map((id, at) => [id, critical[at - 1]]))
  const edges = nodes
    .flatMap(({ id, needs }) => needs.map((from) => ({ from, to: id, isCritical: before.get(id) === from })))
    // The critical path is drawn last, on top.
    .sort((a, b) => Number(a.isCritical) - Number(b.isCritical))
    .map(({ from, to, isCritical }) => (
      <path
        key={`${from} ${to}`}
        class={isCritical ? "critical" : ""}
        d={curve(cells.get(from) ?? ORIGIN, cells.get(to) ?? ORIGIN, cells)}
      />
    ))
  return { nodes, cells, edges }
}

export function Graph({ run, now, selected, link }: ChartProps): VNode {
  const scroller = useCurrentInView<HTMLDivElement>(selected)
  // The clock and each choice of a task draw the page again.
  const { nodes, cells, edges } = useMemo(() => draw(run), [run])
  const current = run.tasks.find(({ task }) => task.id === selected)?.itemOf ?? selected
  const columns = Math.max(0, ...[...cells.values()].map(({ column }) => column)) + 1
  const width = (columns - 1) * COLUMN + NODE_WIDTH
  const height = Math.max(0, ...[...cells.values()].map(({ row }) => row)) * ROW + NODE_HEIGHT
  const percent = (parts: number): string => `${(100 * parts) / width}%`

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
            {edges}
          </svg>
          {nodes.map(({ state }) => {
            const { id, description, needs } = state.task
            const { column, row } = cells.get(id) ?? ORIGIN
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
                    <span title={formatSpent(state.usage, state.isEstimated)}>
                      {formatDuration(activeMs(state, now))}
                    </span>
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
