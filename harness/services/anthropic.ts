import { chatCall, type Events, namedFrame, pairing, type Rule, type Said, type Service } from "./service.ts"

const SIGNATURE = "signed-by-anthropic"
const ERRORS: Record<number, string> = {
  400: "invalid_request_error",
  429: "rate_limit_error",
  529: "overloaded_error",
}
const FINISHES: Record<string, string> = { stop: "end_turn", tool_calls: "tool_use", length: "max_tokens" }

function blocksOf(content: any): any[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : (content ?? [])
}

function toChat({ model, system, messages, tools = [], output_config }: any): any {
  const turns = messages.flatMap(({ role, content }: any) => {
    const of = (...types: string[]): any[] => blocksOf(content).filter(({ type }) => types.includes(type))
    const results = of("tool_result").map((block) => ({ ...block, role: "tool", tool_call_id: block.tool_use_id }))
    const tool_calls = of("tool_use").map(({ id, name, input }) => chatCall(id, name, input))
    const rest = of("text", "image", "document")
    return rest.length + tool_calls.length > 0 ? [...results, { role, content: rest, tool_calls }] : results
  })
  return {
    model,
    messages: [{ role: "system", content: system }, ...turns],
    tools: tools.map((tool: any) => ({ function: { ...tool, parameters: tool.input_schema } })),
    reasoning_effort: output_config?.effort,
  }
}

function rules(body: any): Rule[] {
  const { system, messages, tools = [], thinking, max_tokens, temperature = 1 } = body
  const contents: any[][] = messages.map(({ content }: any) => blocksOf(content))
  const blocks = [...blocksOf(system), ...contents.flat()]
  const isFlat = ({ input_schema: schema }: any): boolean =>
    schema.type === "object" && !(schema.anyOf ?? schema.oneOf ?? schema.allOf)
  return [
    pairing(toChat(body).messages),
    [!max_tokens || thinking?.budget_tokens >= max_tokens, "max_tokens must be set, and exceed the thinking budget"],
    [thinking?.type === "enabled" && temperature !== 1, "temperature must be 1 when thinking is on"],
    [contents.some((content) => content.length === 0), "A message must have content"],
    [blocks.some(({ type, text }) => type === "text" && !text.trim()), "A text block must not be blank"],
    [blocks.some(({ type, id }) => type === "tool_use" && !/^[\w-]+$/.test(id)), "tool_use.id has a bad character"],
    [blocks.some(({ type, signature }) => type === "thinking" && signature !== SIGNATURE), "Invalid signature"],
    [[...blocks, ...tools].filter((block) => block.cache_control).length > 4, "At most 4 blocks take cache_control"],
    [messages.at(-1).role === "assistant", "This model takes no prefill: the user's message must come last"],
    [!tools.every(isFlat), "input_schema must be an object, with no anyOf, oneOf or allOf at its top"],
  ]
}

function events({ text, reasoning, calls, usage, finish }: Said): Events {
  const start = (index: number, content_block: object) => ({ type: "content_block_start", index, content_block })
  const delta = (index: number, delta: object) => ({ type: "content_block_delta", index, delta })
  const stop = (index: number) => ({ type: "content_block_stop", index })
  const { input, output, cached = 0 } = usage
  const read = { input_tokens: input - cached, cache_read_input_tokens: cached, cache_creation_input_tokens: 0 }
  const message = { id: "msg_1", type: "message", role: "assistant", model: "scripted", content: [] }
  const thought = [
    start(0, { type: "thinking", thinking: "" }),
    delta(0, { type: "thinking_delta", thinking: reasoning }),
    delta(0, { type: "signature_delta", signature: SIGNATURE }),
    stop(0),
  ]
  const textAt = reasoning ? 1 : 0
  const callsAt = textAt + (text ? 1 : 0)
  return {
    opening: [
      { type: "message_start", message: { ...message, usage: { ...read, output_tokens: 1 } } },
      ...(reasoning ? thought : []),
      ...(text ? [start(textAt, { type: "text", text: "" })] : []),
    ],
    word: (text) => delta(textAt, { type: "text_delta", text }),
    calls: calls.flatMap(({ id, name, args }, index) => [
      ...(text && index === 0 ? [stop(textAt)] : []),
      start(callsAt + index, { type: "tool_use", id, name, input: {} }),
      delta(callsAt + index, { type: "input_json_delta", partial_json: JSON.stringify(args) }),
      stop(callsAt + index),
    ]),
    closing: [
      ...(text && calls.length === 0 ? [stop(textAt)] : []),
      { type: "message_delta", delta: { stop_reason: FINISHES[finish] }, usage: { output_tokens: output } },
      { type: "message_stop" },
    ],
  }
}

function error(status: number, message: string): object {
  return { type: "error", error: { type: ERRORS[status] ?? "api_error", message } }
}

export const anthropic: Service = {
  npm: "@ai-sdk/anthropic",
  toChat,
  rules,
  error,
  lateError: error,
  events,
  frame: namedFrame,
}
