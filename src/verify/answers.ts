/** Reads the markers that checks look for in an answer. A marker that is quoted, or inside code, does not count. */

import { fencedBlocks, proseLines } from "../base/fences.ts"

export const PROMISE = "<promise>DONE</promise>"

const SENTENCE_END = /(?<!\b(e\.g|i\.e)|\.)[.!。！✅]$/iu
const NEGATION = /\b(not|cannot|never|unable|unfinished|incomplete)\b|n['’]t\b/i

export function hasPromise(answer: string): boolean {
  return linesOutsideCode(answer).some((line) => line.trim() === PROMISE)
}

/** A promise that ends the answer, in bold or after a sentence too. Only for work that a command will then judge. */
export function endsInPromise(answer: string): boolean {
  const line = lastLine(answer).replace(/[*_]/g, "").trim().replace(/[.!]$/, "")
  if (!line.endsWith(PROMISE)) return false
  const before = line.slice(0, -PROMISE.length).trim()
  if (before === "") return true
  const isQuoted = before.startsWith(">") || /["`“]/.test(before.replace(/"[^"]*"|`[^`]*`|“[^”]*”/g, ""))
  const sentence = before.split(/(?<=[.!?])\s+/).at(-1) ?? ""
  return !isQuoted && SENTENCE_END.test(before) && !NEGATION.test(sentence)
}

/** The reason that an answer ends with, when the child gives up. */
export function blockedReason(answer: string): string | undefined {
  const prose = linesOutsideCode(answer).filter((line) => !line.trimStart().startsWith(">"))
  const [, reason] = /(?<![`"'])<blocked>((?:(?!<blocked>).)*)<\/blocked>[\s*_.]*$/is.exec(prose.join("\n")) ?? []
  return reason === undefined ? undefined : reason.trim() || "it gave no reason"
}

/** The number that a choice ends in, as `PICK 2`. */
export function pickOf(answer: string): number | undefined {
  const [, number] = /(?:^|[.!] +)PICK:? *#?(\d+)\.?$/i.exec(lastLine(answer).replace(/[*_`]/g, "").trim()) ?? []
  return number ? Number(number) : undefined
}

/** The verdict that a review ends in, allowing for Markdown emphasis, a label, and a reason after it. */
export function verdictOf(review: string): "APPROVE" | "BLOCK" | undefined {
  const bare = lastLine(review)
    .replace(/[*_#`]/g, "")
    .replace(/^\s*((final )?verdict\s*:)?\s*/i, "")
    .trim()
  if (/^APPROVED?[.!]?$/.test(bare)) return "APPROVE"
  return /^BLOCK(ED)?\b/.test(bare) ? "BLOCK" : undefined
}

/** The answer's last fenced block as JSON, or the whole answer when it has none. Throws when that does not parse. */
export function jsonOf(answer: string): unknown {
  return JSON.parse(fencedBlocks(answer).at(-1) ?? answer)
}

function lastLine(text: string): string {
  return linesOutsideCode(text).findLast((line) => line.trim()) ?? ""
}

function linesOutsideCode(text: string): string[] {
  return proseLines(text).filter((line) => !/^( {4}| {0,3}\t)/.test(line))
}
