import type { Conversation, TokenUsage } from "./conversation.ts"
import type { Exchange } from "./files.ts"
import { gistOf, parseExchange } from "./parse.ts"
import { isWriting } from "./writers.ts"

const INTERRUPTED = "Interrupted: OpenCode ended before the response did"

/** What a list shows of one request. */
export type Entry = {
  seq: number
  at: number
  /** Absent until the response ends. */
  ms?: number
  /** The process that is receiving the response right now. */
  writer?: string
  agent: string
  model: string
  purpose: string
  status: number
  gist: string
  usage?: TokenUsage
  problem?: string
}

export function entryOf(exchange: Exchange, parsed?: Conversation): Entry {
  const { seq, startedAt, endedAt, agent, model, purpose, response, writer } = exchange.record
  const entry = { seq, at: startedAt, agent, model, purpose, status: response.status, gist: "" }
  if (endedAt === undefined)
    return writer && isWriting(writer) ? { ...entry, writer } : { ...entry, problem: INTERRUPTED }
  const conversation = parsed ?? parseExchange(exchange)
  return {
    ...entry,
    ms: endedAt - startedAt,
    gist: gistOf(conversation?.reply ?? []),
    usage: conversation?.usage,
    problem: problemOf(exchange, conversation)?.slice(0, 300),
  }
}

export function unreadableEntry(seq: number, at: number, problem: string): Entry {
  return { seq, at, ms: 0, agent: "", model: "", purpose: "other", status: 0, gist: "", problem }
}

function problemOf({ record }: Exchange, conversation: Conversation | undefined): string | undefined {
  if (conversation?.error) return conversation.error
  if (record.response.status >= 400) return `HTTP ${record.response.status}`
  // A host may hang up once it has read the last event, and that is no failure.
  if (conversation?.finish || record.truncated) return undefined
  if (record.cancelled) return "Stopped before the response ended"
  if (record.error || !conversation) return record.error
  return conversation.unread ? "The response is not a model's answer" : "The response ended early"
}
