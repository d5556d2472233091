import type { Message, Part, Prompt, Reply, TokenUsage } from "../conversation.ts"
import {
  contentParts,
  count,
  errorIn,
  type Fields,
  type Format,
  fields,
  items,
  joinParts,
  jsonText,
  otherPart,
  text,
} from "./wire.ts"

export const anthropic: Format = {
  name: "anthropic",
  path: /\/messages$/,
  fits: (request) => "anthropic_version" in request || ("system" in request && "max_tokens" in request),
  prompt,
  reply,
}

function prompt({ system, messages, tools, ...settings }: Fields): Prompt {
  const opening: Message[] = system ? [{ role: "system", parts: contentParts(system, readBlock) }] : []
  const definitions = items(tools).map((tool) => ({
    name: text(tool.name),
    description: text(tool.description),
    schema: tool.input_schema,
  }))
  return { tools: definitions, messages: [...opening, ...items(messages).map(readMessage)], settings }
}

function readMessage(message: Fields): Message {
  const parts = contentParts(message.content, readBlock)
  if (message.role === "assistant" || message.role === "system") return { role: message.role, parts }
  return { role: parts.length > 0 && parts.every((part) => part.kind === "tool-result") ? "tool" : "user", parts }
}

function readBlock(block: Fields): Part {
  switch (block.type) {
    case "text":
      return { kind: "text", text: text(block.text) }
    case "thinking":
      return { kind: "reasoning", text: text(block.thinking) }
    case "tool_use":
    case "server_tool_use":
      return { kind: "tool-call", id: text(block.id), name: text(block.name), text: jsonText(block.input) }
    case "tool_result": {
      const result = joinParts(contentParts(block.content, readBlock))
      return {
        kind: "tool-result",
        id: text(block.tool_use_id),
        text: result,
        failed: block.is_error === true || undefined,
      }
    }
    default:
      return otherPart(block.type, block)
  }
}

function reply(events: Fields[]): Reply {
  const blocks = new Map<unknown, { start: Part; streamed: string }>()
  let whole: Part[] = []
  let usage: Fields | undefined
  let finish: string | undefined
  for (const event of events) {
    const delta = fields(event.delta)
    const message = event.type === "message_start" ? fields(event.message) : event
    // Later events repeat some counts and send null for the rest.
    const counts = Object.entries(fields(message.usage)).filter(([, value]) => value !== null)
    if (counts.length > 0) usage = { ...usage, ...Object.fromEntries(counts) }
    finish = text(delta.stop_reason ?? message.stop_reason) || finish
    if (event.type === "message") whole = contentParts(event.content, readBlock)
    if (event.type === "content_block_start") {
      blocks.set(event.index, { start: readBlock(fields(event.content_block)), streamed: "" })
    }
    const block = blocks.get(event.index)
    if (block) block.streamed += text(delta.text ?? delta.thinking ?? delta.partial_json)
  }
  const parts = [...blocks.values()].map(({ start, streamed }) => ({
    ...start,
    // A call starts with `{}` in place of the arguments that follow.
    text: start.kind === "tool-call" ? streamed || start.text : start.text + streamed,
  }))
  return { reply: [...whole, ...parts], usage: usage && readUsage(usage), finish, error: errorIn(events) }
}

function readUsage(usage: Fields): TokenUsage {
  const cacheRead = count(usage.cache_read_input_tokens)
  const cacheWrite = count(usage.cache_creation_input_tokens)
  const input = count(usage.input_tokens) + cacheRead + cacheWrite
  return { input, output: count(usage.output_tokens), cacheRead, cacheWrite, reasoning: 0 }
}
