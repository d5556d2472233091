/** `input` includes the `cached` tokens, and `output` the `reasoning` ones. */
export type Usage = { input: number; output: number; cached?: number; reasoning?: number }

/** An answer, ready to be put in a service's format. */
export type Said = {
  text: string
  reasoning?: string
  calls: { id: string; name: string; args: unknown }[]
  usage: Usage
  /** In the words of OpenAI's chat format. */
  finish: string
}

/** The events of one answer, in their order. */
export type Events = { opening: object[]; word(text: string): object; calls: object[]; closing: object[] }

/** One provider's API. */
export type Service = {
  /** The package that a host reaches it with. */
  npm: string
  options?: object
  /** The request's `model`, `messages`, `tools` and `reasoning_effort`, as OpenAI's chat format has them. */
  toChat(body: any, url: string): any
  /** Each thing that the real service answers 400 for: whether this request does it, and what it is. */
  rules(body: any): Rule[]
  error(status: number, message: string): object
  /** An error that comes after the response has begun with 200. */
  lateError(status: number, message: string): object
  events(said: Said): Events
  frame(event: any): string
  /** What follows the last event. */
  trailer?: string
}

export type Rule = [isBroken: boolean, message: string]

export function namedFrame(event: { type: string }): string {
  return `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`
}

export function chatCall(id: string, name: string, args: unknown): object {
  return { id, type: "function", function: { name, arguments: JSON.stringify(args) } }
}

/** A JSON schema and every schema inside it. */
export function schemasIn(schema: any): any[] {
  if (typeof schema !== "object" || schema === null) return []
  const { properties = {}, items, anyOf = [], oneOf = [], allOf = [] } = schema
  return [schema, ...[...Object.values(properties), items, ...anyOf, ...oneOf, ...allOf].flatMap(schemasIn)]
}

export function lacksItems(schema: any): boolean {
  return schemasIn(schema).some(({ type, items }) => type === "array" && !items)
}

/** Every strict service wants each call answered, once, before the conversation goes on. */
export function pairing(messages: any[]): Rule {
  const asked = messages.flatMap(({ tool_calls = [] }, at) => tool_calls.map(({ id }: any) => `${at} ${id}`))
  const answered = messages.flatMap(({ role, tool_call_id }, at) => {
    const caller = messages.findLastIndex((message, before) => before < at && message.role !== "tool")
    return role === "tool" ? `${caller} ${tool_call_id}` : []
  })
  return [String(asked.sort()) !== String(answered.sort()), "Each tool call needs one result, directly after it"]
}
