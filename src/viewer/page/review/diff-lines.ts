import { highlight, type Token } from "./highlight.ts"

export type DiffLine = {
  kind: "added" | "removed" | "same" | "hunk"
  sign: string
  /** In the new file or, for a removed line, the old one. */
  number?: number
  tokens: Token[]
}

/** The hunks of one file's patch, which may be cut short. */
export function diffLines(path: string, patch: string): DiffLine[] {
  return patch
    .split(/\n(?=@@ )/)
    .slice(1)
    .flatMap((hunk) => hunkLines(path, hunk))
}

function hunkLines(path: string, hunk: string): DiffLine[] {
  const [header = "", ...lines] = hunk.split("\n")
  const [, oldStart, newStart] = /^@@ -(\d+)\S* \+(\d+)/.exec(header) ?? []
  const side = (signs: RegExp, start: number): (() => Pick<DiffLine, "number" | "tokens">) => {
    const code = lines.filter((line) => signs.test(line)).map((line) => line.slice(1))
    const tokens = highlight(path, code)
    let at = 0
    return () => ({ number: start + at, tokens: tokens[at++] ?? [] })
  }
  const [nextOld, nextNew] = [side(/^[ -]/, Number(oldStart)), side(/^[ +]/, Number(newStart))]
  return [header, ...lines].map((line): DiffLine => {
    const sign = line.charAt(0)
    if (sign === "+") return { kind: "added", sign, ...nextNew() }
    if (sign === "-") return { kind: "removed", sign, ...nextOld() }
    if (sign === " ") return { kind: "same", sign, ...nextOld(), ...nextNew() }
    return { kind: "hunk", sign: "", tokens: [{ text: line }] }
  })
}
