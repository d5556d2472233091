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

const TEXT_DELTA =
  /^response\.(output_text|refusal|reasoning_text|reasoning_summary_text|function_call_arguments|custom_tool_call_input)\.delta$/

export const openaiResponses: Format = {
  name: "openai-responses",
  path: /\/responses$/,
  fits: (request) => items(request.input).some((item) => "role" in item),
  prompt,
  reply,
}

function prompt({ instructions, input, tools, ...settings }: Fields): Prompt {
  const messages: Message[] = instructions ? [{ role: "system", parts: contentParts(instructions, readBlock) }] : []
  for (const item of typeof input === "string" ? [{ role: "user", content: input }] : items(input)) {
    const role = roleOf(item)
    const last = messages.at(-1)
    // One assistant turn arrives as several items: reasoning, text and each call.
    if (role === "assistant" && last?.role === role) last.parts.push(...readItem(item))
    else messages.push({ role, parts: readItem(item) })
  }
  const definitions = items(tools).map((tool) => ({
    name: text(tool.name ?? tool.type),
    description: text(tool.description),
    schema: tool.parameters,
  }))
  return { tools: definitions, messages, settings }
}

function roleOf(item: Fields): Message["role"] {
  if (item.role === "system" || item.role === "developer") return "system"
  if (item.role === "user") return "user"
  return text(item.type).endsWith("_output") ? "tool" : "assistant"
}

function readItem(item: Fields): Part[] {
  switch (item.type) {
    case undefined:
    case "message":
      return contentParts(item.content, readBlock)
    case "reasoning":
      return [{ kind: "reasoning", text: joinParts([...items(item.summary), ...items(item.content)].map(readBlock)) }]
    case "function_call":
    case "custom_tool_call":
      return [
        {
          kind: "tool-call",
          id: text(item.call_id),
          name: text(item.name),
          text: jsonText(item.arguments ?? item.input),
        },
      ]
    case "function_call_output":
    case "custom_tool_call_output":
      return [{ kind: "tool-result", id: text(item.call_id), text: joinParts(contentParts(item.output, readBlock)) }]
    default:
      return [otherPart(item.type, item)]
  }
}

function readBlock(block: Fields): Part {
  const written = block.text ?? block.refusal
  return typeof written === "string" ? { kind: "text", text: written } : otherPart(block.type, block)
}

function reply(events: Fields[]): Reply {
  const output = new Map<unknown, Part[]>()
  let final: Fields = {}
  for (const event of events) {
    const type = text(event.type)
    if (type === "response.output_item.added" || type === "response.output_item.done") {
      const parts = readItem(fields(event.item))
      // A closing item may leave out what its deltas said.
      if (joinParts(parts) || !output.has(event.output_index)) output.set(event.output_index, parts)
    } else if (TEXT_DELTA.test(type)) {
      const parts = output.get(event.output_index) ?? []
      const part = parts.pop() ?? { kind: type.includes("reasoning") ? "reasoning" : "text", text: "" }
      output.set(event.output_index, [...parts, { ...part, text: part.text + text(event.delta) }])
    } else if (/^response\.(completed|incomplete|failed)$/.test(type)) final = fields(event.response)
    else if ("output" in event) final = event
  }
  const whole = items(final.output).flatMap(readItem)
  const failure = events.find((event) => event.type === "error")
  return {
    reply: whole.length > 0 ? whole : [...output.values()].flat(),
    usage: final.usage ? readUsage(fields(final.usage)) : undefined,
    finish: text(fields(final.incomplete_details).reason ?? final.status) || (final.usage ? "completed" : undefined),
    error: errorIn([...events, final]) ?? (failure && text(failure.message)),
  }
}

function readUsage(usage: Fields): TokenUsage {
  return {
    input: count(usage.input_tokens),
    output: count(usage.output_tokens),
    cacheRead: count(fields(usage.input_tokens_details).cached_tokens),
    cacheWrite: 0,
    reasoning: count(fields(usage.output_tokens_details).reasoning_tokens),
  }
}
