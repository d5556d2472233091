import type { Conversation, Message } from "./conversation.ts"

const CONTEXT = 120
const EXCERPT = 400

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
}

type CacheBreak = {
  where: string
  /** The index of the message it is in, if it is in one. */
  message?: number
  /** The text that leads up to the first difference, and what follows it on each side. */
  lead: string
  before: string
  after: string
}

type Segment = { where: string; message?: number; text: string }
type Side = { model: string; conversation: Conversation }

export function compareRequests(last: Side, next: Side): Comparison {
  const [before, after] = [last.conversation, next.conversation]
  return {
    ...compareMessages(before.messages, after.messages),
    tools: compareTools(before, after),
    settings: compareSettings(before.settings, after.settings),
    ...comparePrefix(segmentsOf(last), segmentsOf(next)),
  }
}

/** In the order that providers cache them. A cache belongs to one model. */
function segmentsOf({ model, conversation: { tools, messages } }: Side): Segment[] {
  return [
    { where: "the choice of model", text: model },
    { where: "the tool definitions", text: tools.map((tool) => JSON.stringify(tool)).join("\n") },
    ...messages.map((message, index) => ({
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

function comparePrefix(before: Segment[], after: Segment[]): Pick<Comparison, "sharedPrefix" | "cacheBreak"> {
  const size = (segments: Segment[]): number => segments.reduce((total, { text }) => total + text.length, 0)
  const index = sharedLength(
    before.map(({ text }) => text),
    after.map(({ text }) => text),
  )
  const whole = size(after.slice(0, index))
  const [old, now] = [before[index], after[index]]
  if (!old || !now) return { sharedPrefix: whole / (size(after) || 1) }

  const offset = sharedLength(old.text, now.text)
  const sharedPrefix = index === 0 ? 0 : (whole + offset) / size(after)
  // Text added to the end of the last message leaves the prefix whole.
  if (index === before.length - 1 && old.message !== undefined && offset === old.text.length) return { sharedPrefix }
  // Cut at a word's start, which reads better than the exact character.
  const cut =
    index === 0
      ? 0
      : offset - (/[\p{L}\p{N}\p{Cs}]*$/u.exec(now.text.slice(Math.max(0, offset - 20), offset))?.[0].length ?? 0)
  const lead = now.text.slice(Math.max(0, cut - CONTEXT), cut)
  return {
    sharedPrefix,
    cacheBreak: {
      where: now.where,
      message: now.message,
      lead,
      ...differing(old.text.slice(cut), now.text.slice(cut)),
    },
  }
}

/** Each side without the words that end both. */
function differing(before: string, after: string): { before: string; after: string } {
  const [old, now] = [before.split(/(?=\s)/), after.split(/(?=\s)/)]
  const tail = sharedLength(old.toReversed(), now.toReversed())
  const excerpt = (words: string[]): string => {
    const text = words.slice(0, words.length - tail).join("")
    return text.length > EXCERPT ? `${text.slice(0, EXCERPT)}…` : text
  }
  return { before: excerpt(old), after: excerpt(now) }
}

function sharedLength(a: ArrayLike<string>, b: ArrayLike<string>): number {
  let length = 0
  while (length < a.length && a[length] === b[length]) length++
  return length
}

function compareMessages(before: Message[], after: Message[]): Pick<Comparison, "newMessages" | "droppedMessages"> {
  const unmatched = Map.groupBy(before, messageText)
  const newMessages = after.flatMap((message, index) => (unmatched.get(messageText(message))?.pop() ? [] : [index]))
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
