import type { Message, Part, Prompt, Reply, TokenUsage } from "../conversation.ts"
import {
  appendText,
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

type ToolCall = Extract<Part, { kind: "tool-call" }>

export const openaiChat: Format = {
  name: "openai-chat",
  path: /\/chat\/completions$/,
  fits: (request) => items(request.messages).some((message) => "role" in message) && "model" in request,
  prompt,
  reply,
}

function prompt({ messages, tools, ...settings }: Fields): Prompt {
  const definitions = items(tools).map((tool) => {
    const { name, description, parameters } = fields(tool.function)
    return { name: text(name ?? tool.type), description: text(description), schema: parameters }
  })
  return { tools: definitions, messages: items(messages).map(readMessage), settings }
}

function readMessage(message: Fields): Message {
  const parts = contentParts(message.content, readBlock)
  switch (message.role) {
    case "system":
    case "developer":
      return { role: "system", parts }
    case "tool":
      return { role: "tool", parts: [{ kind: "tool-result", id: text(message.tool_call_id), text: joinParts(parts) }] }
    case "assistant": {
      const thought: Part[] = []
      appendText(thought, "reasoning", reasoningOf(message))
      return { role: "assistant", parts: [...thought, ...parts, ...items(message.tool_calls).map(readCall)] }
    }
    default:
      return { role: "user", parts }
  }
}

function readBlock(block: Fields): Part {
  return block.type === "text" ? { kind: "text", text: text(block.text) } : otherPart(block.type, block)
}

function readCall(call: Fields): ToolCall {
  const target = fields(call.function)
  return { kind: "tool-call", id: text(call.id), name: text(target.name), text: jsonText(target.arguments ?? "") }
}

function reasoningOf(message: Fields): string {
  return text(message.reasoning_content) || text(message.reasoning) || text(message.reasoning_text)
}

function reply(events: Fields[]): Reply {
  const result: Reply = { reply: [], error: errorIn(events) }
  const calls = new Map<unknown, ToolCall>()
  for (const event of events) {
    if (event.usage) result.usage = readUsage(fields(event.usage))
    const choice = items(event.choices).find((candidate) => !candidate.index) ?? {}
    const delta = fields(choice.delta ?? choice.message)
    result.finish = text(choice.finish_reason) || result.finish
    appendText(result.reply, "reasoning", reasoningOf(delta))
    appendText(result.reply, "text", joinParts(contentParts(delta.content, readBlock)) + text(delta.refusal))
    for (const piece of items(delta.tool_calls)) {
      const call = readCall(piece)
      const open = calls.get(piece.index)
      // Some servers number every call 0, or none; a new id still starts a new call.
      if (open && (!call.id || call.id === open.id)) {
        open.name ||= call.name
        open.text += call.text
      } else {
        calls.set(piece.index, call)
        result.reply.push(call)
      }
    }
  }
  return result
}

function readUsage(usage: Fields): TokenUsage {
  const details = fields(usage.prompt_tokens_details)
  return {
    input: count(usage.prompt_tokens),
    output: count(usage.completion_tokens),
    cacheRead: count(details.cached_tokens ?? usage.prompt_cache_hit_tokens),
    cacheWrite: count(details.cache_write_tokens),
    reasoning: count(fields(usage.completion_tokens_details).reasoning_tokens),
  }
}
