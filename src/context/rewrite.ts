import type { Range, SgNode } from "@ast-grep/napi"
import { capturedNodes, capturedSpan, capturesOf, isComment, matchedEnd, unsaidKeyword, VARIABLE } from "./pattern.ts"
import type { MatchedFile } from "./search.ts"

/** Kinds of node whose line breaks and indentation are data. */
const VERBATIM = /string|heredoc|text_block/

/** A variable in a template, and the comma after it if there is one. */
const SLOT = new RegExp(`(${VARIABLE.source})(, *|)`, "g")

export type Rewritten = {
  text: string
  replaced: number
  /** How many matches lie inside another, and so were left as they are. */
  nested: number
  /** For each match that was left because replacing it would drop a keyword, that keyword. */
  unsaid: SgNode[]
}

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
  const unsaid: SgNode[] = []
  let [position, replaced] = [0, 0]
  for (const node of nodes) {
    const { start, end } = node.range()
    if (source.slice(start.index, end.index) !== node.text()) {
      throw new Error("A file changed during the search. Nothing was written; call again.")
    }
    if (start.index < position) continue
    const saidEnd = matchedEnd(pattern.tree, node, pattern.grammar)
    const keyword = unsaidKeyword(pattern.tree, node, saidEnd, pattern.grammar)
    if (keyword) {
      unsaid.push(keyword)
      continue
    }
    pieces.push(source.slice(position, start.index), replacement(source, node, template, newline))
    // The template's own semicolon, or its emptiness, stands for the one that the pattern left unsaid.
    const takesSemicolon = source.slice(saidEnd, end.index) === ";" && /(^|;)$/.test(template.trim())
    position = takesSemicolon ? end.index : saidEnd
    replaced++
  }
  const nested = nodes.length - replaced - unsaid.length
  return { text: pieces.join("") + source.slice(position), replaced, nested, unsaid }
}

function replacement(source: string, match: SgNode, template: string, newline: string): string {
  const indent = indentAt(source, match.range().start.index)
  const lines = template.split(/\r?\n/).map((line, number, all) => {
    const margin = indent + (number > 0 ? indentAt(line, line.length) : "")
    const filled = line.replace(SLOT, (slot, variable: string, comma: string, at: number) => {
      if (isLiteral(variable)) return slot
      const isBreakNext = at + variable.length === line.length && number < all.length - 1
      const closing = !isBreakNext && endsInLineComment(match, variable) ? newline + margin : ""
      return captured(source, match, variable, margin) + closing + separator(match, variable, comma)
    })
    return number > 0 && filled ? indent + filled : filled
  })
  return lines.join(newline)
}

/** In `f($$$ARGS, x)`, a list that is empty or ends in a comma takes no other. */
function separator(match: SgNode, variable: string, comma: string): string {
  const last = capturedNodes(match, variable).findLast((node) => !isComment(node))
  if (!last) return ""
  return last.text() === "," ? comma.slice(1) : comma
}

/** Whatever followed such a capture on its line would become part of the comment. */
function endsInLineComment(match: SgNode, variable: string): boolean {
  let last = capturedNodes(match, variable).at(-1)
  while (last && !isComment(last)) last = last.children().at(-1)
  return last !== undefined && !/(\*\/|-->)$/.test(last.text())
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
