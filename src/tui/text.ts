import { oneLine } from "../base/format.ts"

/** Names and reasons come from models and commands, and may hold line breaks, escapes or marks that reorder a row. */
export function printable(text: string): string {
  return oneLine(Bun.stripANSI(text.slice(0, 500)).replace(/\p{Bidi_Control}/gu, ""))
}

/** The hosts cut a long text in its middle, where a name's start says more. */
export function cut(text: string, columns: number): string {
  return Bun.stringWidth(text) <= columns ? text : `${head(text, columns - 1)}…`
}

/** Names that start alike, as the files of one folder do, keep their ends. */
export function cutName(name: string, columns: number, among: { name: string }[]): string {
  const start = head(name, columns - 1)
  const hasTwin = among.some((other) => other.name !== name && other.name.startsWith(start))
  if (!hasTwin || Bun.stringWidth(name) <= columns) return cut(name, columns)
  const opening = `${head(name, Math.floor(columns / 3))}…`
  return opening + Bun.sliceAnsi(name, Bun.stringWidth(opening) - columns)
}

/** `sliceAnsi` keeps a wide character that only starts within the limit. */
function head(text: string, columns: number): string {
  const kept = Bun.sliceAnsi(text, 0, Math.max(0, columns))
  return Bun.stringWidth(kept) > columns ? Bun.sliceAnsi(text, 0, Math.max(0, columns - 1)) : kept
}
