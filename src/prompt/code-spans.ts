/** Rewrites the prose and the quoted code (fenced blocks, inline spans) of Markdown separately, in linear time. */
export function mapMarkdown(text: string, prose: (text: string) => string, code: (text: string) => string): string {
  let fence: string | undefined
  const rewrite = (line: string): string => {
    const [opening = "", marks] = /^[ \t]*(`{3,}|~{3,})/.exec(line) ?? []
    const rest = line.slice(opening.length)
    if (fence) {
      if (marks?.startsWith(fence) && !rest.trim()) fence = undefined
      return code(line)
    }
    if (!marks || (marks.startsWith("`") && rest.includes("`"))) return mapInline(line, prose, code)
    fence = marks
    return code(line)
  }
  return text.split("\n").map(rewrite).join("\n")
}

function mapInline(line: string, prose: (text: string) => string, code: (text: string) => string): string {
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
