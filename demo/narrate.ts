import { findProject } from "../src/base/project.ts"
import { listRuns } from "../src/journal/runs.ts"
import type { Run, TaskState } from "../src/run/state.ts"
import { REVIEW_BY } from "../src/run/task.ts"

type Line = { at: number; task: string; text: string }

/** Prints what the journal records about the project's runs, as it happens. The returned function stops it. */
export function narrate(project: string): () => void {
  const { repository } = findProject(project)
  const printed = new Set<string>()
  const catchUp = (): void => {
    const lines = [...listRuns(repository)].flatMap(storyOf)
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

function storyOf(run: Run): Line[] {
  const handOvers = run.batches.flatMap(({ until: at, landed = [] }) =>
    landed.length > 0 ? [{ at, task: "gate", text: `no test is broken; handed over: ${landed.join(", ")}` }] : [],
  )
  return [...[...run.tasks.values()].flatMap(storyOfTask), ...handOvers]
}

function storyOfTask({ task, spans, checks, notices, merged, sentBackAt }: TaskState): Line[] {
  const start = spans.find((span) => span.phase === "working")
  const place = task.isReview ? "on a copy of the result" : task.isolate ? "in its own workspace" : "in the checkout"
  function checked({ at, name, passed, output }: TaskState["checks"][number]): string {
    if (passed) return `passed: ${name}`
    if (name.startsWith(REVIEW_BY)) return `BLOCKED in review; sent back. ${output.split("\n")[0]}`
    return sentBackAt?.includes(at)
      ? `BROKE the project's gate, ${name}; sent back. ${output.match(/Now failing: .*?"\./)?.[0] ?? ""}`
      : `says it is done, but FAILED: ${name}; sent back with the output`
  }
  return [
    ...(start ? [{ at: start.from, text: `${task.agent} starts ${place}` }] : []),
    ...notices.map((text) => ({ at: (start?.from ?? 0) + 1, text })),
    ...checks.map((check) => ({ at: check.at, text: checked(check) })),
    ...(merged ? [{ at: merged.at, text: "merged in private, to be judged with the rest" }] : []),
  ].map((line) => ({ ...line, task: task.id }))
}
