import type { Conversation, TokenUsage } from "./conversation.ts"
import type { Exchange } from "./files.ts"
import { gistOf, parseExchange } from "./parse.ts"

/** What a list shows of one request. */
export type Entry = {
  seq: number
  at: number
  /** Absent until the response ends. */
  ms?: number
  agent: string
  model: string
  purpose: string
  status: number
  gist: string
  usage?: TokenUsage
  problem?: string
}

export function entryOf(exchange: Exchange, parsed?: Conversation): Entry {
  const { seq, startedAt, endedAt, agent, model, purpose, response } = exchange.record
  const entry = { seq, at: startedAt, agent, model, purpose, status: response.status, gist: "" }
  if (endedAt === undefined) return entry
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
  return record.error ?? (conversation && "The response ended early")
}
