import { setImmediate as nextTurn } from "node:timers/promises"
import type { Exchange } from "./files.ts"
import { jsonText } from "./formats/wire.ts"
import { parseExchange } from "./parse.ts"
import { requestsIn } from "./requests.ts"
import type { Session } from "./sessions.ts"
import { bodyText, formsOf, phrasePattern } from "./shown.ts"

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
  /** Its place in the request, such as "3.0" for the first part of the fourth message. The reply is the last message. */
  part?: string
  lead: string
  match: string
  rest: string
}

/** `texts` are what the page shows of it, then the JSON that was sent. The first that holds the phrase is quoted. */
type Passage = Pick<Hit, "where" | "part"> & { texts: string[] }

/** `complete` is false when the limit on hits or time ended the search. */
export type Findings = { hits: Hit[]; complete: boolean }

/** Finds literal text, ignoring case. Each request repeats the history, so a passage is reported where it first appears. */
export async function searchSessions(sessions: Session[], query: string, signal?: AbortSignal): Promise<Findings> {
  if (query.length > MAX_QUERY) throw new Error(`A search is limited to ${MAX_QUERY} characters.`)
  const hits: Hit[] = []
  if (!query.trim()) return { hits, complete: true }
  const pattern = phrasePattern(query)
  const deadline = Date.now() + MAX_MS

  for (const { ref, id, folders, metadata } of sessions.toSorted((a, b) => b.totals.lastAt - a.totals.lastAt)) {
    const seen = new Set<string>()
    const requests = requestsIn(folders)
    for (const seq of requests.numbers()) {
      await nextTurn()
      if (Date.now() > deadline || signal?.aborted) return { hits, complete: false }
      const exchange = requests.read(seq)
      if (!exchange || "problem" in exchange) continue
      for (const { where, part, texts } of passagesOf(exchange)) {
        const found = texts
          .values()
          .map((text) => pattern.exec(text))
          .find(Boolean)
        if (!found || seen.has(`${where} ${found.input}`)) continue
        if (hits.length === MAX_HITS) return { hits, complete: false }
        seen.add(`${where} ${found.input}`)
        const place = { ref, title: metadata.title || id, seq, at: exchange.record.startedAt, where, part }
        hits.push({ ...place, ...quote(found) })
      }
    }
  }
  return { hits, complete: true }
}

function quote({ 0: match, index, input }: RegExpExecArray): Pick<Hit, "lead" | "match" | "rest"> {
  const end = index + match.length
  return { lead: input.slice(Math.max(0, index - CONTEXT), index), match, rest: input.slice(end, end + CONTEXT) }
}

function passagesOf(exchange: Exchange): Passage[] {
  const conversation = parseExchange(exchange)
  const { request, response, purpose } = exchange.record
  if (!conversation) {
    const forms = (body: unknown): string[] => [bodyText(body), jsonText(body)]
    return [
      { where: "request", texts: forms(request.body) },
      { where: "response", texts: forms(exchange.stream ?? response.body) },
    ]
  }
  const { messages, reply, error, unread } = conversation
  const said = [...messages, { role: "assistant", parts: reply }].map(({ role, parts }, message) =>
    parts.map((part, at) => ({
      where: part.kind === "text" ? role : part.kind.replace("-", " "),
      part: `${message}.${at}`,
      texts: formsOf(part),
    })),
  )
  // A title request only quotes the conversation.
  return [...said.slice(purpose === "title" ? -1 : 0).flat(), { where: "error", texts: [error ?? unread ?? ""] }]
}
