import type { RunView, TaskView } from "../../run-view.ts"

/** What the graph and the timeline are both given. */
export type ChartProps = { run: RunView; now: number; selected?: string; link(task: string): string }

/** The journal of a run whose process died still says "working". */
export function shownStatus(run: RunView, { status, outcome }: TaskView): string {
  return run.status === "running" || outcome || status === "waiting" ? status : "interrupted"
}
