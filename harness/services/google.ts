import { chatCall, type Events, lacksItems, pairing, type Rule, type Said, type Service, schemasIn } from "./service.ts"

const SIGNATURE = "c2lnbmVkLWJ5LWdvb2dsZQ=="
const ACCEPTED = [undefined, SIGNATURE, "skip_thought_signature_validator"]
const ERRORS: Record<number, string> = { 400: "INVALID_ARGUMENT", 429: "RESOURCE_EXHAUSTED", 503: "UNAVAILABLE" }
/** `parameters` takes a subset of OpenAPI's schemas. `parametersJsonSchema` takes these too. */
const UNKNOWN_KEYWORDS = ["$schema", "$ref", "additionalProperties", "propertyNames", "const", "exclusiveMinimum"]

function declarationsOf({ tools = [] }: any): any[] {
  return tools.flatMap((tool: any) => tool.functionDeclarations ?? [])
}

/** Calls and results are matched by their order. */
function toChat(body: any, url = ""): any {
  const turns = body.contents.flatMap(({ role, parts }: any) => {
    const of = (key: string): any[] => parts.flatMap((part: any) => part[key] ?? [])
    const results = of("functionResponse").map(({ response }, index) => ({
      role: "tool",
      tool_call_id: String(index),
      content: response.content,
    }))
    const tool_calls = of("functionCall").map(({ name, args }, index) => chatCall(String(index), name, args))
    const content = parts.filter((part: any) => part.text && !part.thought)
    const said = { role: role === "model" ? "assistant" : role, content, tool_calls }
    return content.length + tool_calls.length > 0 ? [...results, said] : results
  })
  return {
    model: /models\/(.+):/.exec(url)?.[1],
    messages: [{ role: "system", content: body.systemInstruction?.parts }, ...turns],
    tools: declarationsOf(body).map((tool) => ({ function: { parameters: tool.parametersJsonSchema, ...tool } })),
    reasoning_effort: body.generationConfig?.thinkingConfig?.thinkingLevel,
  }
}

function rules(body: any): Rule[] {
  const contents: { role: string; parts: any[] }[] = body.contents
  const turnStart = contents.findLastIndex(({ role, parts }) => role === "user" && parts.some((part) => part.text))
  const firstCalls = contents.slice(turnStart).flatMap(({ parts }) => parts.find((part) => part.functionCall) ?? [])
  const parts = contents.flatMap((content) => content.parts)
  const schemas = declarationsOf(body).map((tool) => tool.parameters)
  const unknown = UNKNOWN_KEYWORDS.find((keyword) => schemas.flatMap(schemasIn).some((schema) => keyword in schema))
  return [
    pairing(toChat(body).messages),
    [firstCalls.some((call) => !call.thoughtSignature), "A function call of this turn lacks its thought_signature"],
    [parts.some((part) => !ACCEPTED.includes(part.thoughtSignature)), "Corrupted thought signature"],
    [contents.some((content) => content.parts.length === 0), "contents.parts must not be empty"],
    [contents.at(-1)?.role === "model", "A request must not end with the model's turn"],
    [unknown !== undefined, `Unknown name "${unknown}" in parameters`],
    [schemas.some(lacksItems), "An array in parameters lacks its items"],
  ]
}

function events({ reasoning, calls, usage, finish }: Said): Events {
  const chunk = (parts: object[], finishReason?: string) => ({
    candidates: [{ index: 0, content: { role: "model", parts }, finishReason }],
  })
  const usageMetadata = {
    promptTokenCount: usage.input,
    cachedContentTokenCount: usage.cached,
    candidatesTokenCount: usage.output - (usage.reasoning ?? 0),
    thoughtsTokenCount: usage.reasoning,
    totalTokenCount: usage.input + usage.output,
  }
  return {
    opening: reasoning ? [chunk([{ text: reasoning, thought: true }])] : [],
    word: (text) => chunk([{ text }]),
    // Of parallel calls, only the first is signed.
    calls: calls.map(({ name, args }, index) =>
      chunk([{ functionCall: { name, args }, thoughtSignature: index === 0 ? SIGNATURE : undefined }]),
    ),
    closing: [{ ...chunk([{ text: "" }], finish === "length" ? "MAX_TOKENS" : "STOP"), usageMetadata }],
  }
}

function error(code: number, message: string): object {
  return { error: { code, message, status: ERRORS[code] ?? "INTERNAL" } }
}

/** Every model is held to the rules of Gemini 3. */
export const google: Service = {
  npm: "@ai-sdk/google",
  toChat,
  rules,
  error,
  lateError: error,
  events,
  frame: (event) => `data: ${JSON.stringify(event)}\r\n\r\n`,
}
