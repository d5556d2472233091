import { REDACTED } from "../base/keys.ts"
import type { Conversation, Message } from "./conversation.ts"
import { align, diffText, excerpt, type Piece } from "./edits.ts"
import type { TraceRecord } from "./files.ts"

const MAX_REWRITES = 10

/** What changed between two requests of a session. */
export type Comparison = {
  /** The indexes of the messages that the last request did not have. */
  newMessages: number[]
  /** How many of its messages are gone or were rewritten. */
  droppedMessages: number
  tools: { added: string[]; removed: string[]; changed: string[] }
  settings: { name: string; before?: string; after?: string }[]
  /** How much of this request's text repeats the start of the last one, from 0 to 1. */
  sharedPrefix: number
  /** Absent when this request only adds to the last one, so that a provider can reuse all it cached. */
  cacheBreak?: CacheBreak
  /** The first few places, from the break on, that were reworded, removed or put in between. */
  rewrites: { where: string; pieces: Piece[] }[]
}

type CacheBreak = {
  where: string
  /** The index of the message it is in, if it is in one. */
  message?: number
  /** The text that leads up to the first difference, and the words that differ there. */
  lead: string
  before: string
  after: string
}

type Segment = { kind: "model" | "tools" | Message["role"]; where: string; message?: number; text: string }
type Pair = { where: string; old?: Segment; now?: Segment }
type Side = Pick<TraceRecord, "model" | "parts"> & { conversation: Conversation }

export function compareRequests(last: Side, next: Side): Comparison {
  const [before, after] = [last.conversation, next.conversation]
  const [old, now] = asSent(last, next)
  return {
    ...compareMessages(old, now),
    tools: compareTools(before, old[1]?.text === now[1]?.text ? before : after),
    settings: compareSettings(before.settings, after.settings),
    ...comparePrefix(old, now),
  }
}

/** The segments of both, whose texts are equal just where they were before redaction. */
function asSent(last: Side, next: Side): [Segment[], Segment[]] {
  const [old, now] = [segmentsOf(last), segmentsOf(next)]
  const [oldNumbers = [], numbers = []] = [last, next].map(({ parts }) => parts?.numbers.split(" "))
  if (last.parts?.series !== next.parts?.series || oldNumbers.length !== old.length || numbers.length !== now.length)
    return [old, now]
  const texts = new Map(now.map(({ text }, index) => [numbers[index], text]))
  const shown = new Set(texts.values())
  const textOf = (text: string, index: number): string =>
    texts.get(oldNumbers[index]) ?? (shown.has(text) ? text.replace(REDACTED, "[another-redacted-value]") : text)
  return [old.map((segment, index) => ({ ...segment, text: textOf(segment.text, index) })), now]
}

/** In the order that providers cache them. A cache belongs to one model. */
export function segmentsOf({ model, conversation: { tools, messages } }: Side): Segment[] {
  return [
    { kind: "model", where: "the choice of model", text: model },
    { kind: "tools", where: "the tool definitions", text: tools.map((tool) => JSON.stringify(tool)).join("\n") },
    ...messages.map((message, index) => ({
      kind: message.role,
      where: message.role === "system" ? "the system prompt" : `message ${index + 1} (${message.role})`,
      message: index,
      text: messageText(message),
    })),
  ]
}

function messageText({ role, parts }: Message): string {
  const texts = parts.map((part) =>
    "id" in part ? `[${"name" in part ? `${part.name} ` : ""}${part.id}] ${part.text}` : part.text,
  )
  return `${role}: ${texts.join("\n")}`
}

function comparePrefix(
  before: Segment[],
  after: Segment[],
): Pick<Comparison, "sharedPrefix" | "cacheBreak" | "rewrites"> {
  const size = (segments: Segment[]): number => segments.reduce((total, { text }) => total + text.length, 0)
  const index = sharedLength(textsOf(before), textsOf(after))
  const whole = size(after.slice(0, index))
  const [old, now] = [before[index], after[index]]
  if (!old || !now) return { sharedPrefix: whole / (size(after) || 1), rewrites: [] }

  const offset = sharedLength(old.text, now.text)
  const sharedPrefix = index === 0 ? 0 : (whole + offset) / size(after)
  // Text added to the end of the last message leaves the prefix whole.
  if (index === before.length - 1 && old.message !== undefined && offset === old.text.length)
    return { sharedPrefix, rewrites: [] }

  const rewrites = changedPairs(before.slice(index), after.slice(index)).take(MAX_REWRITES).map(rewriteOf).toArray()
  const pieces = rewrites[0]?.pieces ?? []
  const lead = pieces[0] && "same" in pieces[0] ? pieces[0].same : ""
  const change = pieces.find((piece) => "after" in piece) ?? { before: "", after: "" }
  return { sharedPrefix, cacheBreak: { where: now.where, message: now.message, lead, ...change }, rewrites }
}

function textsOf(segments: Segment[]): string[] {
  return segments.map(({ text }) => text)
}

/** Each segment that differs, with the one in its place, if any. What was only added at the end is left out. */
function* changedPairs(before: Segment[], after: Segment[]): Generator<Pair> {
  let [from, to] = [0, 0]
  for (const stretch of align(textsOf(before), textsOf(after))) {
    const [gone, come] = "same" in stretch ? [stretch.same, stretch.same] : [stretch.before, stretch.after]
    const [old, now] = [before.slice(from, from + gone.length), after.slice(to, to + come.length)]
    from += old.length
    to += now.length
    if ("same" in stretch) continue
    for (const segment of old) {
      const partner = now[0]?.kind === segment.kind ? now.shift() : undefined
      if (partner?.text !== segment.text) yield { where: (partner ?? segment).where, old: segment, now: partner }
    }
    if (from < before.length) yield* now.map((segment) => ({ where: segment.where, now: segment }))
  }
}

function rewriteOf({ where, old, now }: Pair): Comparison["rewrites"][number] {
  const whole = { before: old?.text ?? "", after: now?.text ?? "" }
  // A model's name is one word, whatever it shares with another's.
  return { where, pieces: excerpt(old && now && old.kind !== "model" ? diffText(old.text, now.text) : [whole]) }
}

function sharedLength(a: ArrayLike<string>, b: ArrayLike<string>): number {
  let length = 0
  while (length < a.length && a[length] === b[length]) length++
  return length
}

function compareMessages(old: Segment[], now: Segment[]): Pick<Comparison, "newMessages" | "droppedMessages"> {
  const isMessage = ({ message }: Segment): boolean => message !== undefined
  const [before, after] = [old.filter(isMessage), now.filter(isMessage)]
  const unmatched = Map.groupBy(before, ({ text }) => text)
  const newMessages = after.flatMap(({ text }, index) => (unmatched.get(text)?.pop() ? [] : [index]))
  return { newMessages, droppedMessages: before.length - (after.length - newMessages.length) }
}

function compareTools(before: Conversation, after: Conversation): Comparison["tools"] {
  const byName = ({ tools }: Conversation): Map<string, string> =>
    new Map(tools.map((tool) => [tool.name, JSON.stringify(tool)]))
  const [old, now] = [byName(before), byName(after)]
  return {
    added: [...now.keys()].filter((name) => !old.has(name)),
    removed: [...old.keys()].filter((name) => !now.has(name)),
    changed: [...now.keys()].filter((name) => old.has(name) && old.get(name) !== now.get(name)),
  }
}

function compareSettings(before: Record<string, unknown>, after: Record<string, unknown>): Comparison["settings"] {
  return Object.keys({ ...before, ...after })
    .map((name) => ({ name, before: JSON.stringify(before[name]), after: JSON.stringify(after[name]) }))
    .filter((setting) => setting.before !== setting.after)
}
