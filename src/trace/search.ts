import { existsSync } from "node:fs"
import { setImmediate as nextTurn } from "node:timers/promises"
import { type Exchange, listSequences, tryExchange } from "./files.ts"
import { jsonText } from "./formats/wire.ts"
import { parseExchange } from "./parse.ts"
import type { Session } from "./sessions.ts"

const MAX_HITS = 100
const MAX_MS = 5000
const MAX_QUERY = 200
const CONTEXT = 90

type Hit = {
  ref: string
  title: string
  seq: number
  at: number
  where: string
  lead: string
  match: string
  rest: string
}

/** `complete` is false when the limit on hits or time ended the search. */
export type Findings = { hits: Hit[]; complete: boolean }

/** Finds literal text, ignoring case. Each request repeats the history, so a passage is reported where it first appears. */
export async function searchSessions(sessions: Session[], query: string, signal?: AbortSignal): Promise<Findings> {
  if (query.length > MAX_QUERY) throw new Error(`A search is limited to ${MAX_QUERY} characters.`)
  const hits: Hit[] = []
  if (!query.trim()) return { hits, complete: true }
  const pattern = new RegExp(RegExp.escape(query.trim()), "iu")
  const deadline = Date.now() + MAX_MS

  for (const { ref, id, folder, metadata } of sessions.toSorted((a, b) => b.totals.lastAt - a.totals.lastAt)) {
    const seen = new Set<string>()
    for (const seq of existsSync(folder) ? listSequences(folder) : []) {
      await nextTurn()
      if (Date.now() > deadline || signal?.aborted) return { hits, complete: false }
      const exchange = tryExchange(folder, seq)
      if ("problem" in exchange) continue
      for (const { where, text } of passagesOf(exchange)) {
        const found = pattern.exec(text)
        if (!found || seen.has(text)) continue
        if (hits.length === MAX_HITS) return { hits, complete: false }
        seen.add(text)
        const end = found.index + found[0].length
        const lead = text.slice(Math.max(0, found.index - CONTEXT), found.index)
        const place = { ref, title: metadata.title || id, seq, at: exchange.record.startedAt, where }
        hits.push({ ...place, lead, match: found[0], rest: text.slice(end, end + CONTEXT) })
      }
    }
  }
  return { hits, complete: true }
}

function passagesOf(exchange: Exchange): { where: string; text: string }[] {
  const conversation = parseExchange(exchange)
  const { request, response, purpose } = exchange.record
  if (!conversation) {
    return [
      { where: "request", text: jsonText(request.body) },
      { where: "response", text: exchange.stream ?? jsonText(response.body) },
    ]
  }
  // A title request only quotes the conversation.
  const messages = [
    ...(purpose === "title" ? [] : conversation.messages),
    { role: "assistant", parts: conversation.reply },
  ]
  const said = messages.flatMap(({ role, parts }) =>
    parts.map((part) => ({
      where: part.kind === "text" ? role : part.kind.replace("-", " "),
      text: part.kind === "tool-call" ? `${part.name} ${part.text}` : part.text,
    })),
  )
  return [...said, { where: "error", text: conversation.error ?? "" }]
}
