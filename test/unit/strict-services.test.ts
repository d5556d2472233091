import { afterAll, expect, test } from "bun:test"
import { startModel } from "../../harness/model.ts"

const model = await startModel(1)
afterAll(() => model.stop())

const user = { role: "user", content: "Hi" }
const claude = (...messages: object[]) => ({ max_tokens: 10, messages })
const fromClaude = (block: object) => claude(user, { role: "assistant", content: [block] }, user)
const asked = { role: "user", parts: [{ text: "Hi" }] }
const afterCall = (thoughtSignature?: string) => ({
  contents: [
    asked,
    { role: "model", parts: [{ functionCall: { name: "read", args: {} }, thoughtSignature }] },
    { role: "user", parts: [{ functionResponse: { name: "read", response: { content: "" } } }] },
  ],
})
const withList = (list: object) => ({ parameters: { type: "object", properties: { list } } })
const geminiTool = (list: object) => ({ contents: [asked], tools: [{ functionDeclarations: [withList(list)] }] })

// The host tests expect no refusals, which says something only if these rules bite.
test.each([
  ["claude", "prefill", claude(user, { role: "assistant", content: "Half an" })],
  ["claude", "blank", fromClaude({ type: "text", text: " " })],
  ["claude", "signature", fromClaude({ type: "thinking", thinking: "Hm", signature: "another's" })],
  ["claude", "one result", fromClaude({ type: "tool_use", id: "1", name: "read", input: {} })],
  ["gemini", "lacks its thought_signature", afterCall()],
  ["gemini", "Corrupted", afterCall("another's")],
  ["gemini", "additionalProperties", geminiTool({ type: "object", additionalProperties: false })],
  ["gemini", "lacks its items", geminiTool({ type: "array" })],
  ["gpt", "encrypted", { input: [user, { type: "reasoning", encrypted_content: "another's" }] }],
  ["gpt", "not found", { store: false, input: [user, { type: "item_reference", id: "rs_1" }] }],
  ["gpt", "prefix", { input: [{ ...user, id: "prt_1" }] }],
  ["gpt", "lacks its items", { input: [user], tools: [withList({ type: "array" })] }],
  ["router", "one result", { messages: [user, { role: "tool", tool_call_id: "1", content: "" }] }],
])("the scripted %s refuses: %s", async (provider, words, body) => {
  const response = await fetch(`${model.url}/${provider}/v1`, { method: "POST", body: JSON.stringify(body) })
  expect([response.status, (await response.json()).error.message]).toEqual([400, expect.stringContaining(words)])
  expect(model.requests).toEqual([])
})
