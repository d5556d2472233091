// What `verify` prints.
import { plainMarkdown } from "../base/markdown.ts"
import { runningCommands } from "../journal/running-commands.ts"
import type { StoredRun } from "../journal/runs.ts"
import { isUnderWay } from "../run/state.ts"
import { gateLines, subjectVerdict } from "../run/verdicts.ts"
import { printable } from "./live-progress.ts"
import { runAsJson } from "./run-json.ts"

export function exitCodeOf(run: StoredRun): number {
  return { passed: 0, failed: 1, "not judged": 2 }[subjectVerdict(run)]
}

export function verdictAsText(run: StoredRun): string {
  return [headline(run), ...linesOf(run), ...outputsOf(run).map(([title, text]) => `\n## ${title}\n${text}`)].join("\n")
}

/** Tests' names and a model's words are text there, and never markup, a link or a mention. */
export function verdictAsMarkdown(run: StoredRun): string {
  const fenced = (text: string): string => text.replace(/^/gm, "    ")
  const outputs = outputsOf(run).map(([title, text]) => `### ${plainMarkdown(title)}\n\n${fenced(text)}`)
  return [
    `## ${plainMarkdown(headline(run))}`,
    linesOf(run)
      .map((line) => `- ${plainMarkdown(line)}`)
      .join("\n"),
    ...outputs,
  ].join("\n\n")
}

export function verdictAsJson(run: StoredRun): object {
  const { base, from } = run.subject ?? {}
  return { verdict: subjectVerdict(run), base, baseCommit: from, ...runAsJson(run) }
}

/** A line on standard error for each command that takes a while, and for the review. */
export function verifyProgress(): (run: StoredRun) => void {
  const shown = new Set<string>()
  return (run) => {
    const commands = runningCommands(run).map(({ command, since }) => [`${since}`, `Running ${command}`])
    const review = run.tasks.values().some(isUnderWay) ? [["review", `${run.reviewer} is reviewing`]] : []
    for (const [key = "", line = ""] of [["start", `Comparing with ${run.subject?.base}`], ...commands, ...review]) {
      if (!shown.has(key)) console.error(printable(line))
      shown.add(key)
    }
  }
}

function headline(run: StoredRun): string {
  return `Against ${run.subject?.base} (${run.subject?.from.slice(0, 10)}): ${subjectVerdict(run)}`
}

function linesOf(run: StoredRun): string[] {
  const why = run.gate ? run.gate.skipped : "it was interrupted"
  return [...(why ? [`The gate did not run: ${why}.`] : []), ...gateLines(run)]
}

function outputsOf({ gate, review }: StoredRun): [title: string, text: string][] {
  const broken = (gate?.breakages ?? []).map(({ commands, output }): [string, string] => [
    `${commands.join(", ")} fails`,
    output,
  ])
  const proofs = review.findings.flatMap(({ proof, status }, index): [string, string][] =>
    proof && status === "open"
      ? [[`The test of finding ${index + 1}`, `${proof.patch}\n\n${proof.runs.result?.output}`.trim()]]
      : [],
  )
  return [...broken, ...proofs]
}
