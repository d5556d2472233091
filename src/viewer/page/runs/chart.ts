import type { RunView } from "../../run-view.ts"

/** What the graph and the timeline are both given. */
export type ChartProps = { run: RunView; now: number; selected?: string; link(task: string): string }

/** Places moments along the timeline, as styles. */
export type Scale = {
  at(moment: number): { left: string }
  between(from: number, to: number): { left: string; width: string }
}
