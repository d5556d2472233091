import type { Range, SgNode } from "@ast-grep/napi"
import { capturedSpan, capturesOf, matchedEnd, VARIABLE } from "./pattern.ts"
import type { MatchedFile } from "./search.ts"

/** Kinds of node whose line breaks and indentation are data. */
const VERBATIM = /string|heredoc|text_block/

/** `nested` counts the matches that lie inside another and so were left as they are. */
export type Rewritten = { text: string; replaced: number; nested: number }

/** A variable that the pattern did not capture would silently delete code, so it is refused. */
export function checkTemplate(template: string, pattern: string): void {
  const captures = capturesOf(pattern)
  const unknown = template.match(VARIABLE)?.find((variable) => !captures.includes(variable) && !isLiteral(variable))
  if (!unknown) return
  throw new Error(
    `The rewrite uses ${unknown}, but the pattern captures ${captures.join(", ") || "nothing"}. ` +
      "Write each variable the same way in both, and give $$$ a name such as $$$ARGS.",
  )
}

/** Replaces each outermost match, keeping the file's line endings and the indentation around the match. */
export function rewriteFile({ source, nodes, pattern }: MatchedFile, template: string): Rewritten {
  const newline = /\r?\n/.exec(source)?.[0] ?? "\n"
  const pieces: string[] = []
  let [position, replaced] = [0, 0]
  for (const node of nodes) {
    const { start, end } = node.range()
    if (source.slice(start.index, end.index) !== node.text()) {
      throw new Error("A file changed during the search. Nothing was written; call again.")
    }
    if (start.index < position) continue
    const indent = indentAt(source, start.index)
    const lines = template.split(/\r?\n/).map((line, number) => {
      const margin = indent + (number > 0 ? indentAt(line, line.length) : "")
      const filled = line.replace(VARIABLE, (variable) =>
        isLiteral(variable) ? variable : captured(source, node, variable, margin),
      )
      return number > 0 && filled ? indent + filled : filled
    })
    pieces.push(source.slice(position, start.index), lines.join(newline))
    position = matchedEnd(pattern.tree, node, pattern.grammar)
    // The template's own semicolon, or its emptiness, stands for the one that the pattern left unsaid.
    if (source.slice(position, end.index) === ";" && /(^|;)$/.test(template.trim())) position++
    replaced++
  }
  return { text: pieces.join("") + source.slice(position), replaced, nested: nodes.length - replaced }
}

/** Such as PHP's `$_GET`: it cannot be a capture, so it is meant as written. */
function isLiteral(variable: string): boolean {
  return /^\$_./.test(variable)
}

/** The captured text, with its later lines moved to line up under `margin`. */
function captured(source: string, match: SgNode, variable: string, margin: string): string {
  const span = capturedSpan(match, variable)
  if (!span) return ""
  const text = source.slice(span.start.index, span.end.index)
  const before = indentAt(source, span.start.index)
  if (before === margin || !text.includes("\n")) return text
  const verbatim = verbatimRanges(match)
  const lines = text.split("\n").map((line, offset) => {
    const number = span.start.line + offset
    const stays = offset === 0 || verbatim.some(({ start, end }) => start.line < number && number <= end.line)
    return stays || !line.trim() || !line.startsWith(before) ? line : margin + line.slice(before.length)
  })
  return lines.join("\n")
}

function verbatimRanges(node: SgNode): Range[] {
  const range = node.range()
  if (range.start.line === range.end.line) return []
  return VERBATIM.test(String(node.kind())) ? [range] : node.namedChildren().flatMap(verbatimRanges)
}

/** The indentation of the line that holds `index`. */
function indentAt(text: string, index: number): string {
  const lineStart = index === 0 ? 0 : text.lastIndexOf("\n", index - 1) + 1
  return /^[ \t]*/.exec(text.slice(lineStart, index))?.[0] ?? ""
}
