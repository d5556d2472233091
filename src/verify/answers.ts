/** Reads the markers that checks look for in an answer. A marker that is quoted, or inside code, does not count. */

export const PROMISE = "<promise>DONE</promise>"

export function hasPromise(answer: string): boolean {
  return proseLines(answer).some((line) => line.trim() === PROMISE)
}

/** The verdict that a review ends in, allowing for Markdown emphasis, a label, and a reason after it. */
export function verdictOf(review: string): "APPROVE" | "BLOCK" | undefined {
  const last = proseLines(review).findLast((line) => line.trim()) ?? ""
  const bare = last
    .replace(/[*_#`]/g, "")
    .replace(/^\s*((final )?verdict\s*:)?\s*/i, "")
    .trim()
  if (/^APPROVED?[.!]?$/.test(bare)) return "APPROVE"
  return /^BLOCK(ED)?\b/.test(bare) ? "BLOCK" : undefined
}

/** The whole answer as JSON, or else its last fenced block. Throws when neither parses. */
export function jsonOf(answer: string): unknown {
  const blocks = answer.split(/^ *```.*$/m).filter((_, index) => index % 2 === 1)
  return JSON.parse(blocks.at(-1) ?? answer)
}

function proseLines(text: string): string[] {
  let fence: string | undefined
  return text.split(/\r?\n/).filter((line) => {
    const marker = /^\s*(`{3,}(?!.*`)|~{3,})/.exec(line)?.[1]
    if (!marker) return !fence && !/^( {4}|\t)/.test(line)
    if (!fence) fence = marker
    else if (marker.startsWith(fence)) fence = undefined
    return false
  })
}
