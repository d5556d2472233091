/** `role` is `prose` for all that is outside a fenced block. `end` is the line break, if there is one. */
type Line = { text: string; end: string; role: "prose" | "opening" | "fenced" | "closing" }

type Fence = { marks: string; column: number }

const OPENING = /^([ \t]*(?:(?:[-+*]|\d{1,9}[.)])[ \t]+)?)(`{3,}(?=[^`]*$)|~{3,})/
const CLOSING = /^[ \t]*(`+|~+)[ \t]*$/
/** How far a fence may stand from the margin of the list item or document that holds it. */
const LEEWAY = 3

/**
 * Tells the lines of fenced code blocks from the rest, as CommonMark does: only as many of the same marks, alone on
 * their line, close a block. Lists are not parsed, so the opening fence's column stands in for their margin.
 */
export function markdownLines(markdown: string): Line[] {
  const parts = markdown.split(/(\r\n?|\n)/)
  const lines: Line[] = []
  let fence: Fence | undefined
  for (let index = 0; index < parts.length; index += 2) {
    const [text = "", end = ""] = parts.slice(index, index + 2)
    if (!fence || leavesItem(text, fence)) {
      fence = openedBy(text)
      lines.push({ text, end, role: fence ? "opening" : "prose" })
    } else {
      if (closes(text, fence)) fence = undefined
      lines.push({ text, end, role: fence ? "fenced" : "closing" })
    }
  }
  return lines
}

/** The lines outside fenced blocks. */
export function proseLines(markdown: string): string[] {
  return markdownLines(markdown).flatMap(({ text, role }) => (role === "prose" ? text : []))
}

/** What each fenced block holds. */
export function fencedBlocks(markdown: string): string[] {
  const blocks: string[][] = []
  for (const { text, role } of markdownLines(markdown)) {
    if (role === "opening") blocks.push([])
    if (role === "fenced") blocks.at(-1)?.push(text)
  }
  return blocks.map((lines) => lines.join("\n"))
}

function openedBy(line: string): Fence | undefined {
  const [, before = "", marks] = OPENING.exec(line) ?? []
  return marks ? { marks, column: widthOf(before) } : undefined
}

function closes(line: string, { marks, column }: Fence): boolean {
  return CLOSING.exec(line)?.[1]?.startsWith(marks) === true && indentOf(line) <= column + LEEWAY
}

function leavesItem(line: string, { column }: Fence): boolean {
  return line.trim() !== "" && indentOf(line) < column - LEEWAY
}

function indentOf(line: string): number {
  return widthOf(line.slice(0, line.search(/[^ \t]/)))
}

function widthOf(text: string): number {
  return [...text].reduce((width, character) => width + (character === "\t" ? 4 - (width % 4) : 1), 0)
}
