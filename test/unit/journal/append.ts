import { appendEvent, readRun } from "../../../src/journal/runs.ts"
import type { RunEvent } from "../../../src/run/events.ts"

/** Appends to a run that a test knows only by its id. */
export function append(id: string, event: RunEvent, at?: number): void {
  appendEvent(readRun(id), event, at)
}
