import { findProject } from "../src/base/project.ts"
import { listRuns } from "../src/journal/runs.ts"
import type { TaskState } from "../src/run/state.ts"
import { evidenceOf } from "../src/run/task.ts"

/** Prints what the journal records about the project's runs, as it happens. The returned function stops it. */
export function narrate(project: string): () => void {
  const { repository } = findProject(project)
  const printed = new Set<string>()
  const catchUp = (): void => {
    const lines = [...listRuns(repository)].flatMap((run) => [...run.tasks.values()].flatMap(storyOf))
    for (const { at, task, text } of lines.sort((a, b) => a.at - b.at)) {
      const key = `${at} ${task} ${text}`
      if (!printed.has(key)) console.log(`  ${task.padEnd(10)} ${text}`)
      printed.add(key)
    }
  }
  const timer = setInterval(catchUp, 250)
  return () => {
    clearInterval(timer)
    catchUp()
  }
}

function storyOf({ task, spans, checks, notices, outcome }: TaskState): { at: number; task: string; text: string }[] {
  const start = spans.find((span) => span.phase === "working")
  const place = task.isolate ? "in its own workspace" : "in the checkout"
  const landed = outcome?.changes?.landed ? `, landed as ${outcome.changes.landed.to.slice(0, 7)}` : ""
  const evidence = evidenceOf(outcome) ? ` (evidence: ${evidenceOf(outcome)?.kind})` : ""
  return [
    ...(start ? [{ at: start.from, text: `${task.agent} starts ${place}` }] : []),
    ...notices.map((text) => ({ at: (start?.from ?? 0) + 1, text })),
    ...checks.map(({ at, name, passed }) => ({
      at,
      text: passed ? `passed: ${name}` : `says it is done, but FAILED: ${name}; sent back with the output`,
    })),
    ...(outcome ? [{ at: spans.at(-1)?.to ?? 0, text: outcome.status + evidence + landed }] : []),
  ].map((line) => ({ ...line, task: task.id }))
}
