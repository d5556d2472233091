// Redaction can make equal texts differ, and different ones equal. So the recorder notes which parts were the same as sent.
import { sessionState } from "../base/session-state.ts"
import { segmentsOf } from "./compare.ts"
import type { TraceRecord } from "./files.ts"
import { parseTraffic } from "./parse.ts"

/** Only the numbers are stored, since a hash would let a reader try guesses at a key. */
const numbering = sessionState(() => ({ series: crypto.randomUUID(), numbers: new Map<number | bigint, number>() }))

export function sentParts(sessionID: string, model: string, url: string, body: unknown): TraceRecord["parts"] {
  const conversation = parseTraffic(url, body, undefined)
  if (!conversation) return undefined
  const { series, numbers } = numbering(sessionID)
  const numberOf = (text: string): number => {
    const hash = Bun.hash(text)
    if (!numbers.has(hash)) numbers.set(hash, numbers.size)
    return numbers.get(hash) as number
  }
  return {
    series,
    numbers: segmentsOf({ model, conversation })
      .map(({ text }) => numberOf(text))
      .join(" "),
  }
}
