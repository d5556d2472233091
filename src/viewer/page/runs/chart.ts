import type { RunView } from "../../run-view.ts"

/** What the graph and the timeline are both given. */
export type ChartProps = { run: RunView; now: number; selected?: string; link(task: string): string }
