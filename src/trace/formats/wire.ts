import type { FormatName, Part, Prompt, Reply } from "../conversation.ts"

/** Nothing on the wire is trusted to have its documented shape: these readers give an empty value instead of failing. */
export type Fields = Record<string, unknown>

export type Format = {
  name: FormatName
  path: RegExp
  /** Recognises the request of a gateway whose path says nothing. */
  fits(request: Fields): boolean
  prompt(request: Fields): Prompt
  /** A response that was not streamed is a single event. */
  reply(events: Fields[]): Reply
}

const MAX_DATA_LENGTH = 200

export function fields(value: unknown): Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value) ? (value as Fields) : {}
}

export function items(value: unknown): Fields[] {
  return Array.isArray(value) ? value.map(fields) : []
}

export function text(value: unknown): string {
  return typeof value === "string" ? value : ""
}

export function count(value: unknown): number {
  return Number.isSafeInteger(value) && (value as number) > 0 ? (value as number) : 0
}

export function jsonText(value: unknown): string {
  return typeof value === "string" ? value : (JSON.stringify(value) ?? "")
}

/** Content is a string or a list of blocks in every format that has it. */
export function contentParts(content: unknown, readBlock: (block: Fields) => Part): Part[] {
  if (typeof content !== "string") return items(content).map(readBlock)
  return content ? [{ kind: "text", text: content }] : []
}

export function joinParts(parts: Part[]): string {
  return parts.map((part) => part.text).join("\n")
}

export function otherPart(name: unknown, block: Fields): Part {
  const shorten = (key: string, value: unknown): unknown => {
    if (key === "cache_control") return undefined
    if (typeof value !== "string" || value.length <= MAX_DATA_LENGTH) return value
    // The hash lets a comparison tell two attachments apart.
    return `${value.slice(0, 40)}… (${value.length} characters, ${Bun.hash(value).toString(36)})`
  }
  return { kind: "other", name: text(name) || "unknown", text: JSON.stringify(block, shorten) }
}

/** Adds a piece of a stream. Text and reasoning continue the last part, if that is of their kind. */
export function appendPart(parts: Part[], piece: Part): void {
  const last = parts.at(-1)
  if (piece.kind !== "text" && piece.kind !== "reasoning") parts.push(piece)
  else if (last?.kind === piece.kind) last.text += piece.text
  else if (piece.text) parts.push(piece)
}

export function errorIn(events: Fields[]): string | undefined {
  const error = events.findLast((event) => event.error)?.error
  return error ? text(fields(error).message) || jsonText(error) : undefined
}

/** JSON objects and arrays as values; anything else stays text. */
export function parseBody(body: string): unknown {
  try {
    return /^\s*[[{]/.test(body) ? JSON.parse(body) : body
  } catch {
    return body
  }
}

/** The JSON events of a server-sent stream. Comments, `[DONE]` and a torn last event yield nothing. */
export function streamEvents(stream: string): Fields[] {
  const blocks = stream.replace(/\r\n?/g, "\n").split("\n\n")
  return blocks.flatMap((block) => {
    const data = block.split("\n").filter((line) => line.startsWith("data:"))
    const event = parseBody(data.map((line) => line.slice("data:".length)).join("\n"))
    return typeof event === "string" ? [] : [fields(event)]
  })
}
