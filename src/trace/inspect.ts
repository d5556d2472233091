import { type Comparison, compareRequests } from "./compare.ts"
import type { Conversation } from "./conversation.ts"
import { type Entry, entryOf } from "./entry.ts"
import { type Exchange, readExchange, tryExchange } from "./files.ts"
import { parseExchange } from "./parse.ts"

/** How far back the last comparable request is looked for, past titles and gaps. */
const LOOK_BACK = 20

export type Inspection = Exchange & {
  entry: Entry
  conversation?: Conversation
  changes?: Comparison & { since: number }
}

/** One request in full, with what changed since the last one that had the same purpose. */
export function inspectRequest(folder: string, seq: number): Inspection {
  const exchange = readExchange(folder, seq)
  const conversation = parseExchange(exchange)
  const inspection = { ...exchange, entry: entryOf(exchange, conversation), conversation }
  if (!conversation) return inspection

  for (let since = seq - 1; since >= Math.max(1, seq - LOOK_BACK); since--) {
    const earlier = tryExchange(folder, since)
    if ("problem" in earlier || earlier.record.purpose !== exchange.record.purpose) continue
    const before = parseExchange(earlier)
    if (!before) break
    const last = { model: earlier.record.model, conversation: before }
    return {
      ...inspection,
      changes: { since, ...compareRequests(last, { model: exchange.record.model, conversation }) },
    }
  }
  return inspection
}
