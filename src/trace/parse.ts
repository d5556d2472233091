import type { Conversation, Part } from "./conversation.ts"
import type { Exchange } from "./files.ts"
import { anthropic } from "./formats/anthropic.ts"
import { google } from "./formats/google.ts"
import { openaiChat } from "./formats/openai-chat.ts"
import { openaiResponses } from "./formats/openai-responses.ts"
import { fields, items, parseBody, streamEvents } from "./formats/wire.ts"
import { bodyText } from "./shown.ts"

/** OpenAI chat comes last, because its shape is the least particular. */
const FORMATS = [google, openaiResponses, anthropic, openaiChat]

/** Undefined for a format that is not known, which is then shown raw. */
export function parseExchange({ record, stream }: Exchange): Conversation | undefined {
  const { request, response } = record
  return parseTraffic(request.url, request.body, stream === undefined ? response.body : parseBody(stream))
}

/** Each body is as `parseBody` gives it. */
export function parseTraffic(url: string, sent: unknown, body: unknown): Conversation | undefined {
  const request = fields(sent)
  if (Object.keys(request).length === 0) return undefined
  const path = url.split("?")[0] ?? ""
  const format = FORMATS.find((known) => known.path.test(path)) ?? FORMATS.find((known) => known.fits(request))
  if (!format) return undefined
  const events = typeof body === "string" ? streamEvents(body) : items([body].flat())
  const answer = format.reply(events)
  // A stream may have sent only its opening or its keep-alive comments so far.
  const isStream = typeof body === "string" && /^(data|event)?:/m.test(body)
  const isRead = isStream || answer.reply.length > 0 || answer.error || answer.finish
  const unread = isRead ? undefined : bodyText(body).trim() || undefined
  return { format: format.name, ...format.prompt(request), ...answer, unread }
}

/** One line that stands for some parts: the first text, or else the tools called. */
export function gistOf(parts: Part[], length = 120): string {
  const said = parts.find((part) => part.kind === "text" && part.text.trim())?.text
  const calls = parts.flatMap((part) => (part.kind === "tool-call" ? [callGist(part.name, part.text)] : []))
  const gist = said ?? (calls.length > 0 ? `→ ${calls.join(", ")}` : "")
  return gist.trim().slice(0, length).replace(/\s+/g, " ").toWellFormed()
}

/** The first argument that is text usually says what a call is about: a path, a command or a pattern. */
function callGist(name: string, args: string): string {
  const subject = Object.values(fields(parseBody(args))).find((value) => typeof value === "string")
  return subject ? `${name} ${subject.slice(0, 60)}` : name
}
