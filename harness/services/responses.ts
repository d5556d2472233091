import { type Events, lacksItems, namedFrame, pairing, type Rule, type Said, type Service } from "./service.ts"

const ENCRYPTED = "encrypted-by-openai"
const ID_PREFIXES: Record<string, string> = { message: "msg", reasoning: "rs", function_call: "fc" }
const ERRORS: Record<number, string> = { 400: "invalid_request_error", 429: "rate_limit_exceeded" }

function toChat({ model, instructions, input, tools = [], reasoning }: any): any {
  const messages: any[] = instructions ? [{ role: "system", content: instructions }] : []
  for (const item of input) {
    if (item.role) messages.push({ role: item.role === "developer" ? "system" : item.role, content: item.content })
    if (item.type === "function_call_output")
      messages.push({ role: "tool", tool_call_id: item.call_id, content: item.output })
    if (item.type !== "function_call") continue
    if (messages.at(-1).role !== "assistant") messages.push({ role: "assistant" })
    messages.at(-1).tool_calls = [...(messages.at(-1).tool_calls ?? []), { id: item.call_id, function: item }]
  }
  return { model, messages, tools: tools.map((tool: any) => ({ function: tool })), reasoning_effort: reasoning?.effort }
}

function rules(body: any): Rule[] {
  const input: any[] = body.input
  const isUnstored = ({ type, encrypted_content }: any): boolean =>
    type === "item_reference" || (type === "reasoning" && !encrypted_content)
  const hasForeignID = ({ id, type = "message" }: any): boolean => id && !id.startsWith(ID_PREFIXES[type] ?? "")
  return [
    pairing(toChat(body).messages),
    [body.store === false && input.some(isUnstored), "Item not found: nothing is kept when store is false"],
    [input.some((item) => (item.encrypted_content ?? ENCRYPTED) !== ENCRYPTED), "Invalid encrypted content"],
    [input.some(hasForeignID), "An item's id must begin with the prefix of its type"],
    [input.some((item) => item.call_id?.length > 64), "call_id is longer than 64 characters"],
    [(body.tools ?? []).some((tool: any) => lacksItems(tool.parameters)), "An array schema lacks its items"],
  ]
}

function events({ text, reasoning, calls, usage, finish }: Said): Events {
  const item = (type: string, fields: object): any => ({
    id: `${ID_PREFIXES[type]}_${crypto.randomUUID().slice(0, 8)}`,
    type,
    ...fields,
  })
  const thought = item("reasoning", {
    summary: [{ type: "summary_text", text: reasoning }],
    encrypted_content: ENCRYPTED,
  })
  const message = item("message", { role: "assistant", content: [{ type: "output_text", text, annotations: [] }] })
  const uses = calls.map(({ id, name, args }) =>
    item("function_call", { call_id: id, name, arguments: JSON.stringify(args), status: "completed" }),
  )
  const output = [...(reasoning ? [thought] : []), ...(text ? [message] : []), ...uses]
  const about = (item: any, type: string, fields: object) => ({
    type: `response.${type}`,
    output_index: output.indexOf(item),
    item_id: item.id,
    ...fields,
  })
  const added = (item: any, empty: object) => about(item, "output_item.added", { item: { ...item, ...empty } })
  const done = (item: any) => about(item, "output_item.done", { item })
  const thinking = [
    added(thought, { summary: [] }),
    about(thought, "reasoning_summary_part.added", { summary_index: 0 }),
    about(thought, "reasoning_summary_text.delta", { summary_index: 0, delta: reasoning }),
    done(thought),
  ]
  const response = { id: `resp_${crypto.randomUUID().slice(0, 8)}`, created_at: 1, model: "scripted", error: null }
  const counts = {
    input_tokens: usage.input,
    input_tokens_details: { cached_tokens: usage.cached ?? 0 },
    output_tokens: usage.output,
    output_tokens_details: { reasoning_tokens: usage.reasoning ?? 0 },
  }
  const [status, incomplete_details] =
    finish === "length" ? ["incomplete", { reason: "max_output_tokens" }] : ["completed", null]
  return {
    opening: [
      { type: "response.created", response },
      ...(reasoning ? thinking : []),
      ...(text ? [added(message, { content: [] })] : []),
    ],
    word: (delta) => about(message, "output_text.delta", { content_index: 0, delta }),
    calls: uses.flatMap((use, index) => [
      ...(text && index === 0 ? [done(message)] : []),
      added(use, { arguments: "" }),
      about(use, "function_call_arguments.delta", { delta: use.arguments }),
      done(use),
    ]),
    closing: [
      ...(text && calls.length === 0 ? [done(message)] : []),
      { type: `response.${status}`, response: { ...response, status, incomplete_details, output, usage: counts } },
    ],
  }
}

function error(status: number, message: string): object {
  const code = ERRORS[status] ?? "server_error"
  return { error: { type: code, code, message } }
}

/** OpenAI's Responses API. */
export const responses: Service = {
  npm: "@ai-sdk/openai",
  toChat,
  rules,
  error,
  lateError: (status, message) => ({
    type: "response.failed",
    sequence_number: 1,
    // The real one repeats the request's instructions and tools, so it never arrives in one piece.
    response: { status: "failed", ...error(status, message), instructions: "Repeated. ".repeat(20_000) },
  }),
  events,
  frame: namedFrame,
}
