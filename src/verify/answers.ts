/** Reads the markers that checks look for in an answer. A marker that is quoted, or inside code, does not count. */

import { fencedBlocks, proseLines } from "../base/fences.ts"

export const PROMISE = "<promise>DONE</promise>"

export function hasPromise(answer: string): boolean {
  return linesOutsideCode(answer).some((line) => line.trim() === PROMISE)
}

/** The verdict that a review ends in, allowing for Markdown emphasis, a label, and a reason after it. */
export function verdictOf(review: string): "APPROVE" | "BLOCK" | undefined {
  const last = linesOutsideCode(review).findLast((line) => line.trim()) ?? ""
  const bare = last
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

function linesOutsideCode(text: string): string[] {
  return proseLines(text).filter((line) => !/^( {4}| {0,3}\t)/.test(line))
}
