import type { SgNode } from "@ast-grep/napi"
import { excerpt } from "../base/clip.ts"
import { plural } from "../base/format.ts"
import type { ToolCall } from "../host/port.ts"
import { shownPath } from "./access.ts"
import { capturedSpan, capturesOf } from "./pattern.ts"
import { type Findings, type Query, search } from "./search.ts"

const MAX_LISTED = 100
const MAX_MATCH_LINES = 6
const MAX_SKIPPED_NAMED = 5
const NO_MATCH_HINT = "[Patterns match as written: a function needs its body, `{ $$$ }`, and quotes must agree]"

/** The matches as `file:line:column`, within `limit` characters. */
export async function listMatches(query: Query, call: ToolCall, limit: number): Promise<string> {
  const findings = await search(query, call, MAX_LISTED)
  const captures = capturesOf(query.pattern)
  const caveats = caveatsOf(findings)
  const entries: string[] = []
  let room = limit - caveats.join("\n").length - 200
  for (const { path, nodes, source } of findings.files) {
    const name = shownPath(findings.directory, path)
    for (const node of nodes.slice(0, MAX_LISTED - entries.length)) {
      const entry = describeMatch(name, source, node, captures)
      room -= entry.length + 1
      if (room >= 0 || entries.length === 0) entries.push(entry)
    }
  }
  const isCut = entries.length < findings.total.matches || !findings.total.isComplete
  const cut = isCut ? [`[Only the first ${entries.length} are listed. Narrow the pattern, path or globs.]`] : []
  return [`${countOf(findings)}.`, ...entries, ...cut, ...caveats].join("\n")
}

export function countOf({ total, searched }: Findings): string {
  if (searched.files === 0) return "No file to search: check lang, path and globs"
  if (total.matches === 0) return `No match in ${plural(searched.files, "file")} (${searched.languages.join(", ")})`
  const matches = `${total.matches} ${total.matches === 1 ? "match" : "matches"}`
  return `${total.isComplete ? "" : "More than "}${matches} in ${plural(total.files, "file")}`
}

export function caveatsOf({ total, searched, skipped, refused, directory }: Findings): string[] {
  const named = skipped
    .slice(0, MAX_SKIPPED_NAMED)
    .map(({ path, reason }) => `${shownPath(directory, path)} (${reason})`)
  const more = skipped.length > named.length ? ` and ${skipped.length - named.length} more` : ""
  return [
    ...(total.matches === 0 && searched.files > 0 ? [NO_MATCH_HINT] : []),
    ...(named.length > 0 ? [`[Not searched: ${named.join(", ")}${more}]`] : []),
    ...(refused > 0 ? [`[Left out ${plural(refused, "file")} that you are not permitted to read]`] : []),
  ]
}

function describeMatch(name: string, source: string, node: SgNode, captures: string[]): string {
  const { start } = node.range()
  // The parser counts a byte-order mark as a column. Editors do not.
  const column = start.column + (start.line === 0 && source.startsWith("\uFEFF") ? 0 : 1)
  const lines = node.text().split(/\r?\n/)
  const shown = lines.slice(0, MAX_MATCH_LINES).map((line) => excerpt(line, 200))
  if (lines.length > shown.length) shown.push(`… ${plural(lines.length - shown.length, "more line")}`)
  const captured = captures.map((variable) => {
    const span = capturedSpan(node, variable)
    const value = span ? source.slice(span.start.index, span.end.index) : ""
    return `  ${variable} = ${excerpt(value.replace(/\s*\n\s*/g, " "), 120) || "(nothing)"}`
  })
  return [`${name}:${start.line + 1}:${column}: ${shown.join("\n    ")}`, ...captured].join("\n")
}
