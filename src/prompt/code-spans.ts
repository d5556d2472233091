import { markdownLines } from "../base/fences.ts"

type Rewrite = (text: string) => string

/** Rewrites the prose and the quoted code (fenced blocks, inline spans) of Markdown separately, in linear time. */
export function mapMarkdown(markdown: string, prose: Rewrite, code: Rewrite): string {
  return markdownLines(markdown)
    .map(({ text, end, role }) => (role === "prose" ? mapInline(text, prose, code) : code(text)) + end)
    .join("")
}

function mapInline(line: string, prose: Rewrite, code: Rewrite): string {
  const runs = [...line.matchAll(/`+/g)]
  // Knowing that a run has no partner saves searching the rest of the line for one.
  const lastOfLength = new Map(runs.map((run) => [run[0].length, run]))
  let result = ""
  let done = 0
  let opener: RegExpExecArray | undefined
  for (const run of runs) {
    if (!opener) {
      if (lastOfLength.get(run[0].length) !== run) opener = run
    } else if (run[0].length === opener[0].length) {
      const end = run.index + run[0].length
      result += prose(line.slice(done, opener.index)) + code(line.slice(opener.index, end))
      done = end
      opener = undefined
    }
  }
  return result + prose(line.slice(done))
}
