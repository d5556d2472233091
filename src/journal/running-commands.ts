// What a run's commands have printed so far, for other processes to show. Only their results are events.
import { tailOf } from "../base/clip.ts"
import { records } from "./records.ts"
import type { StoredRun } from "./runs.ts"

/** A command that is over sooner costs no write. */
const RENEW_MS = 1000
const MAX_OUTPUT = 6000

/** With no `task`, the run itself started it: for evidence, for a merge or on the final tree. */
export type RunningCommand = { task?: string; command: string; since: number; output: string }

const running = records<RunningCommand>("running-command", 200)

export function showCommand(
  runID: string,
  task: string | undefined,
  command: string,
): Disposable & { printed(output: string): void } {
  const [key, since] = [`${runID} ${crypto.randomUUID()}`, Date.now()]
  let output = ""
  let saved: string | undefined
  const timer = setInterval(() => {
    if (output !== saved) running.put(key, { task, command, since, output: tailOf(Bun.stripANSI(output), MAX_OUTPUT) })
    saved = output
  }, RENEW_MS)
  return {
    printed(text) {
      output = text
    },
    [Symbol.dispose]() {
      clearInterval(timer)
      if (saved !== undefined) running.delete(key)
    },
  }
}

/** Oldest first. A process that was killed leaves its own behind, and those run no more. */
export function runningCommands({ id, status, resumedAt }: StoredRun): RunningCommand[] {
  if (status !== "running") return []
  return running
    .list(`${id} `)
    .map(({ value }) => value)
    .filter(({ since }) => since >= (resumedAt.at(-1) ?? 0))
    .sort((a, b) => a.since - b.since)
}
