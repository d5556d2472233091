// One exchange, spelled in each wire format: the model reads a file, then thinks, speaks and makes a second call.
const schema = { type: "object", properties: { path: { type: "string" } } }
const tool = { name: "read", description: "Reads a file" }
const [first, second] = ['{"path":"a.txt"}', '{"path":"é.txt"}']

export const expected = {
  tools: [{ ...tool, schema }],
  messages: [
    { role: "system", parts: [{ kind: "text", text: "Be brief." }] },
    { role: "user", parts: [{ kind: "text", text: "Read it" }] },
    { role: "assistant", parts: [{ kind: "tool-call", id: "c1", name: "read", text: first }] },
    { role: "tool", parts: [{ kind: "tool-result", id: "c1", text: "alpha" }] },
  ],
  reply: [
    { kind: "reasoning", text: "One more." },
    { kind: "text", text: "Reading 日本語 🙂" },
    { kind: "tool-call", id: "c2", name: "read", text: second },
  ],
  usage: { input: 100, output: 20, cacheRead: 80 },
}

const chatUsage = { prompt_tokens: 100, completion_tokens: 20, prompt_tokens_details: { cached_tokens: 80 } }
const chatCall = (id: string, args: string) => ({ id, type: "function", function: { name: "read", arguments: args } })
const chatDelta = (delta: object, finish_reason = null) => ({ choices: [{ index: 0, delta, finish_reason }] })

const responsesUsage = { input_tokens: 100, output_tokens: 20, input_tokens_details: { cached_tokens: 80 } }
const responsesCall = (id: string, args: string) => ({
  type: "function_call",
  call_id: id,
  name: "read",
  arguments: args,
})
const item = (output_index: number, type: string, rest: object) => ({ type: `response.${type}`, output_index, ...rest })

const block = (index: number, content_block: object) => ({ type: "content_block_start", index, content_block })
const blockDelta = (index: number, delta: object) => ({ type: "content_block_delta", index, delta })
const use = (id: string, args: string) => ({ type: "tool_use", id, name: "read", input: JSON.parse(args) })

const googleUsage = {
  promptTokenCount: 100,
  candidatesTokenCount: 15,
  thoughtsTokenCount: 5,
  cachedContentTokenCount: 80,
}
const googleCall = (id: string, args: string) => ({ functionCall: { id, name: "read", args: JSON.parse(args) } })
const candidate = (parts: object[], finishReason?: string) => ({
  candidates: [{ content: { role: "model", parts }, finishReason }],
})

export const samples = [
  {
    format: "openai-chat",
    path: "/v1/chat/completions",
    request: {
      model: "m",
      tools: [{ type: "function", function: { ...tool, parameters: schema } }],
      messages: [
        { role: "system", content: "Be brief." },
        { role: "user", content: [{ type: "text", text: "Read it" }] },
        { role: "assistant", content: null, tool_calls: [chatCall("c1", first)] },
        { role: "tool", tool_call_id: "c1", content: "alpha" },
      ],
    },
    events: [
      chatDelta({ reasoning_content: "One " }),
      chatDelta({ reasoning_content: "more." }),
      chatDelta({ content: "Reading " }),
      chatDelta({ content: "日本語 🙂" }),
      chatDelta({ tool_calls: [{ index: 0, ...chatCall("c2", second.slice(0, 5)) }] }),
      chatDelta({ tool_calls: [{ index: 0, function: { arguments: second.slice(5) } }] }),
      chatDelta({}, "tool_calls"),
      { choices: [], usage: chatUsage },
    ],
    whole: {
      choices: [
        {
          message: { reasoning: "One more.", content: "Reading 日本語 🙂", tool_calls: [chatCall("c2", second)] },
          finish_reason: "tool_calls",
        },
      ],
      usage: chatUsage,
    },
  },
  {
    format: "openai-responses",
    path: "/v1/responses",
    request: {
      model: "m",
      instructions: "Be brief.",
      tools: [{ type: "function", ...tool, parameters: schema }],
      input: [
        { role: "user", content: [{ type: "input_text", text: "Read it" }] },
        responsesCall("c1", first),
        { type: "function_call_output", call_id: "c1", output: "alpha" },
      ],
    },
    events: [
      item(0, "output_item.added", { item: { type: "reasoning", summary: [] } }),
      item(0, "reasoning_summary_text.delta", { delta: "One more." }),
      item(0, "output_item.done", { item: { type: "reasoning", summary: [] } }),
      item(1, "output_item.added", { item: { type: "message", role: "assistant", content: [] } }),
      item(1, "output_text.delta", { delta: "Reading " }),
      item(1, "output_text.delta", { delta: "日本語 🙂" }),
      item(2, "output_item.added", { item: responsesCall("c2", "") }),
      item(2, "function_call_arguments.delta", { delta: second }),
      item(2, "output_item.done", { item: responsesCall("c2", second) }),
      { type: "response.completed", response: { status: "completed", output: [], usage: responsesUsage } },
    ],
    whole: {
      status: "completed",
      error: null,
      output: [
        { type: "reasoning", summary: [{ type: "summary_text", text: "One more." }] },
        { type: "message", role: "assistant", content: [{ type: "output_text", text: "Reading 日本語 🙂" }] },
        responsesCall("c2", second),
      ],
      usage: responsesUsage,
    },
  },
  {
    format: "anthropic",
    path: "/v1/messages?beta=true",
    request: {
      model: "m",
      max_tokens: 100,
      system: [{ type: "text", text: "Be brief.", cache_control: { type: "ephemeral" } }],
      tools: [{ ...tool, input_schema: schema }],
      messages: [
        { role: "user", content: "Read it" },
        { role: "assistant", content: [use("c1", first)] },
        {
          role: "user",
          content: [{ type: "tool_result", tool_use_id: "c1", content: [{ type: "text", text: "alpha" }] }],
        },
      ],
    },
    events: [
      {
        type: "message_start",
        message: {
          usage: { input_tokens: 15, cache_read_input_tokens: 80, cache_creation_input_tokens: 5, output_tokens: 1 },
        },
      },
      block(0, { type: "thinking", thinking: "" }),
      blockDelta(0, { type: "thinking_delta", thinking: "One more." }),
      blockDelta(0, { type: "signature_delta", signature: "c2ln" }),
      { type: "ping" },
      block(1, { type: "text", text: "" }),
      blockDelta(1, { type: "text_delta", text: "Reading " }),
      blockDelta(1, { type: "text_delta", text: "日本語 🙂" }),
      block(2, use("c2", "{}")),
      blockDelta(2, { type: "input_json_delta", partial_json: second.slice(0, 5) }),
      blockDelta(2, { type: "input_json_delta", partial_json: second.slice(5) }),
      { type: "message_delta", delta: { stop_reason: "tool_use" }, usage: { input_tokens: null, output_tokens: 20 } },
      { type: "message_stop" },
    ],
    whole: {
      type: "message",
      content: [
        { type: "thinking", thinking: "One more." },
        { type: "text", text: "Reading 日本語 🙂" },
        use("c2", second),
      ],
      stop_reason: "tool_use",
      usage: { input_tokens: 20, cache_read_input_tokens: 80, output_tokens: 20 },
    },
  },
  {
    format: "google",
    path: "/v1beta/models/m:streamGenerateContent?alt=sse",
    request: {
      systemInstruction: { parts: [{ text: "Be brief." }] },
      tools: [{ functionDeclarations: [{ ...tool, parameters: schema }] }],
      contents: [
        { role: "user", parts: [{ text: "Read it" }] },
        { role: "model", parts: [googleCall("c1", first)] },
        { role: "user", parts: [{ functionResponse: { id: "c1", name: "read", response: { content: "alpha" } } }] },
      ],
    },
    events: [
      candidate([{ text: "One more.", thought: true }]),
      candidate([{ text: "Reading " }]),
      candidate([{ text: "日本語 🙂" }]),
      { ...candidate([googleCall("c2", second)], "STOP"), usageMetadata: googleUsage },
    ],
    whole: {
      ...candidate(
        [{ text: "One more.", thought: true }, { text: "Reading 日本語 🙂" }, googleCall("c2", second)],
        "STOP",
      ),
      usageMetadata: googleUsage,
    },
  },
]

export function asStream(events: object[]): string {
  return events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("")
}
