import type { Message, Part, Prompt, Reply, TokenUsage } from "../conversation.ts"
import {
  appendPart,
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
      appendPart(thought, reasoningOf(message))
      return { role: "assistant", parts: [...thought, ...parts, ...items(message.tool_calls).map(readCall)] }
    }
    default:
      return { role: "user", parts }
  }
}

function readBlock(block: Fields): Part {
  if (block.type === "text") return { kind: "text", text: text(block.text) }
  // Mistral's reasoning is a block of the content, which holds blocks of text.
  if (block.type === "thinking") return { kind: "reasoning", text: joinParts(contentParts(block.thinking, readBlock)) }
  return otherPart(block.type, block)
}

function readCall(call: Fields): ToolCall {
  const target = fields(call.function)
  return { kind: "tool-call", id: text(call.id), name: text(target.name), text: jsonText(target.arguments ?? "") }
}

function reasoningOf(message: Fields): Part {
  return { kind: "reasoning", text: text(message.reasoning_content || message.reasoning || message.reasoning_text) }
}

function reply(events: Fields[]): Reply {
  const result: Reply = { reply: [], error: errorIn(events) }
  const calls = new Map<unknown, ToolCall>()
  for (const event of events) {
    const choice = items(event.choices).find((candidate) => !candidate.index) ?? {}
    // Moonshot and Groq each have a place of their own for it.
    const usage = event.usage ?? choice.usage ?? fields(event.x_groq).usage
    if (usage) result.usage = readUsage(fields(usage))
    const delta = fields(choice.delta ?? choice.message)
    result.finish = text(choice.finish_reason) || result.finish
    const said = contentParts(delta.content || delta.refusal, readBlock)
    for (const part of [reasoningOf(delta), ...said]) appendPart(result.reply, part)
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
  const input = count(usage.prompt_tokens)
  return {
    input,
    // xAI leaves reasoning out of the completion, but not out of the total.
    output: Math.max(count(usage.completion_tokens), count(usage.total_tokens) - input),
    cacheRead: count(details.cached_tokens ?? usage.prompt_cache_hit_tokens ?? usage.cached_tokens),
    cacheWrite: count(details.cache_write_tokens),
    reasoning: count(fields(usage.completion_tokens_details).reasoning_tokens),
  }
}
