import { chatCall, type Events, pairing, type Said, type Service } from "./service.ts"

function events({ reasoning, calls, usage, finish }: Said, head: object, reasoningKey: string): Events {
  const chunk = (delta: object, finish_reason: string | null = null, usage?: object): object => ({
    ...head,
    choices: [{ index: 0, delta, finish_reason }],
    usage,
  })
  const counts = {
    prompt_tokens: usage.input,
    completion_tokens: usage.output,
    total_tokens: usage.input + usage.output,
    prompt_tokens_details: usage.cached && { cached_tokens: usage.cached },
    completion_tokens_details: usage.reasoning && { reasoning_tokens: usage.reasoning },
  }
  return {
    opening: [chunk({ role: "assistant" }), ...(reasoning ? [chunk({ [reasoningKey]: reasoning })] : [])],
    word: (content) => chunk({ content }),
    calls: calls.map(({ id, name, args }, index) => chunk({ tool_calls: [{ index, ...chatCall(id, name, args) }] })),
    closing: [chunk({}, finish, counts)],
  }
}

/** A server that speaks OpenAI's chat format, and takes anything. */
export const compatible: Service = {
  npm: "@ai-sdk/openai-compatible",
  toChat: (body) => body,
  rules: () => [],
  error: (_, message) => ({ error: { message } }),
  lateError: (code, message) => ({ error: { code, message } }),
  events: (said) => events(said, { id: "scripted", object: "chat.completion.chunk" }, "reasoning_content"),
  frame: (event) => `data: ${JSON.stringify(event)}\n\n`,
  trailer: "data: [DONE]\n\n",
}

const routed = { id: "gen-1", object: "chat.completion.chunk", created: 1, model: "scripted", provider: "Upstream" }

/** It sends comments to keep a connection open, and its lines may end in CRLF. */
export const openrouter: Service = {
  npm: "@openrouter/ai-sdk-provider",
  toChat: (body) => ({ ...body, reasoning_effort: body.reasoning?.effort }),
  rules: ({ messages }) => [pairing(messages)],
  error: (code, message) => ({ error: { code, message } }),
  lateError: (code, message) => ({
    ...routed,
    error: { code, message },
    choices: [{ index: 0, delta: { content: "" }, finish_reason: "error" }],
  }),
  events: (said) => events(said, routed, "reasoning"),
  frame: (event) => `: OPENROUTER PROCESSING\r\n\r\ndata: ${JSON.stringify(event)}\r\n\r\n`,
  trailer: "data: [DONE]\r\n\r\n",
}
