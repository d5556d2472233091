import type { Story } from "./play.ts"

const ROUTINE = ["spent", "routed", "briefed"]

/** A scenario's faults, events, requests and reports in the order they came. */
export function timelineOf({ scenario, thrown, events, asks, reports }: Story): string {
  const notable = events.filter(({ type }) => !ROUTINE.includes(type))
  const lines: [number, unknown[]][] = [
    ...thrown.map(({ at, act, kind, phase, variant, holdMs }): [number, unknown[]] => [
      at,
      ["FAULT", kind, `in the ${act}, at ${phase} (variant ${variant}, hold ${holdMs} ms)`],
    ]),
    ...notable.map(({ at, task, type, phase, outcome }): [number, unknown[]] => [
      at,
      [task, phase ?? type, outcome?.status, outcome?.detail],
    ]),
    ...asks.map(({ at, task }): [number, unknown[]] => [at, [task, "asks the model"]]),
    ...reports.map(({ at, text }): [number, unknown[]] => [at, ["REPORT", text.split("\n## ")[0]]]),
  ]
  const start = events[0]?.at ?? 0
  const told = lines
    .sort(([a], [b]) => a - b)
    .map(
      ([at, words]) => `${String(at - start).padStart(7)} ms  ${words.filter(Boolean).join(" ").replace(/\s+/g, " ")}`,
    )
  return [scenario.land, ...scenario.writers.map((writer) => JSON.stringify(writer)), ...told].join("\n")
}
