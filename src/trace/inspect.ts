import { type Comparison, compareRequests } from "./compare.ts"
import type { Conversation } from "./conversation.ts"
import { type Entry, entryOf } from "./entry.ts"
import type { Exchange } from "./files.ts"
import { parseExchange } from "./parse.ts"
import { requestsIn } from "./requests.ts"

/** How far back the last comparable request is looked for, past titles, retries and gaps. */
const LOOK_BACK = 50

export type Inspection = Exchange & {
  entry: Entry
  conversation?: Conversation
  /** `refused` says that the model never read this request, so it paid for no break. */
  changes?: Comparison & { since: number; refused?: true }
}

/**
 * One request in full, or undefined when there is none of that number. It is compared with the last one of the same
 * purpose that the model read, because only that one can be in the provider's cache.
 */
export function inspectRequest(folders: string[], seq: number): Inspection | undefined {
  const requests = requestsIn(folders)
  const exchange = requests.read(seq)
  if (!exchange) return undefined
  if ("problem" in exchange) throw new Error(exchange.problem)
  const conversation = parseExchange(exchange)
  const inspection = { ...exchange, entry: entryOf(exchange, conversation), conversation }
  if (!conversation) return inspection

  for (let since = seq - 1; since >= Math.max(1, seq - LOOK_BACK); since--) {
    const earlier = requests.read(since)
    if (!earlier || "problem" in earlier || earlier.record.purpose !== exchange.record.purpose) continue
    const before = parseExchange(earlier)
    if (isRefused(earlier, before)) continue
    if (!before) break
    const last = { ...earlier.record, conversation: before }
    const comparison = compareRequests(last, { ...exchange.record, conversation })
    return { ...inspection, changes: { since, refused: isRefused(exchange, conversation) || undefined, ...comparison } }
  }
  return inspection
}

/** A refusal can also come with status 200, as the first event of a stream or as a proxy's page. */
function isRefused({ record }: Exchange, conversation: Conversation | undefined): boolean {
  const { error, unread, usage, reply = [] } = conversation ?? {}
  if (record.response.status === 0) return !record.cancelled
  return record.response.status >= 400 || (Boolean(error ?? unread) && reply.length === 0 && !usage?.input)
}
