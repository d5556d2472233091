import { describe, expect, test } from "bun:test"
import fc from "fast-check"
import { compareRequests } from "../../../src/trace/compare.ts"
import { entryOf } from "../../../src/trace/entry.ts"
import { parseExchange } from "../../../src/trace/parse.ts"
import { exchangeOf } from "./fixtures.ts"
import { asStream, expected, samples } from "./wire-samples.ts"

const seeded = { seed: 7, numRuns: 300 }

/** `value` with the node that `picks` lead to replaced. */
function graft(value: any, picks: number[], junk: unknown): unknown {
  const keys = value && typeof value === "object" ? Object.keys(value) : []
  if (picks.length === 0 || keys.length === 0) return junk
  const key = keys[picks[0] % keys.length]
  return Object.assign(structuredClone(value), { [key]: graft(value[key], picks.slice(1), junk) })
}

describe.each(samples)("$format", ({ format, path, request, events, whole }) => {
  const parse = (answer: object, at = path) => parseExchange(exchangeOf(at, request, answer))
  const stream = asStream(events)

  test("a stream and a whole response give the same conversation", () => {
    expect(parse({ stream })).toMatchObject({ format, ...expected, finish: expect.any(String), error: undefined })
    expect(parse({ body: whole })).toMatchObject({ format, ...expected, finish: expect.any(String) })
  })

  test("is recognised by its shape behind a gateway", () => {
    expect(parse({ stream }, "/proxy")).toEqual(parse({ stream }))
  })

  test("line endings, comments, event names and [DONE] change nothing", () => {
    const noisy = `${stream.replaceAll("data: ", ": keep-alive\n\nevent: x\ndata:")}data: [DONE]\n\n`
    for (const ending of ["\n", "\r\n", "\r"])
      expect(parse({ stream: noisy.replaceAll("\n", ending) })).toEqual(parse({ stream }))
  })

  test("a stream cut anywhere keeps the start of its text", () => {
    for (let cut = 0; cut < stream.length; cut++) {
      const text = parse({ stream: stream.slice(0, cut) }).reply.find((part) => part.kind === "text")?.text ?? ""
      expect("Reading 日本語 🙂").toStartWith(text)
    }
    expect(entryOf(exchangeOf(path, request, { stream: asStream(events.slice(0, 2)) })).problem).toBe(
      "The response ended early",
    )
  })

  test("an error is reported in the provider's words", () => {
    const error = { type: "error", error: { message: "Overloaded" } }
    expect(parse({ body: error }).error).toBe("Overloaded")
    expect(parse({ stream: asStream([events[0], error]) }).error).toBe("Overloaded")
  })

  test("any value in any place still gives text and whole numbers", () => {
    const picks = fc.array(fc.nat(), { minLength: 1, maxLength: 7 })
    const property = fc.property(picks, fc.jsonValue({ maxDepth: 2 }), (route, junk) => {
      const answer = { stream: asStream(graft(events, route, junk) as object[]) }
      const { messages, reply, usage } = parseExchange(exchangeOf(path, graft(request, route, junk), answer))
      for (const part of [...reply, ...messages.flatMap(({ parts }) => parts)]) expect(part.text).toBeString()
      for (const count of Object.values(usage ?? {})) expect(count).toBeInteger()
    })
    fc.assert(property, seeded)
    fc.assert(
      fc.property(fc.string({ unit: "binary" }), (junk) => parse({ stream: `data:${junk}` }).format === format),
      seeded,
    )
  })
})

test("an unknown format is left raw, and is no failure", () => {
  const exchange = exchangeOf("/generate", { prompt: "Hello" }, { body: { text: "Hi" } })
  expect(parseExchange(exchange)).toBeUndefined()
  expect(entryOf(exchange).problem).toBeUndefined()
})

test("parallel calls are kept apart, also when a server numbers them all 0", () => {
  const piece = (index: number, id: string | undefined, args: string) => ({
    choices: [{ delta: { tool_calls: [{ index, id, function: { name: id, arguments: args } }] } }],
  })
  const calls = (events: object[]) =>
    parseExchange(exchangeOf(samples[0].path, samples[0].request, { stream: asStream(events) })).reply.map(
      ({ text }) => text,
    )
  expect(calls([piece(0, "a", "1"), piece(1, "b", "2"), piece(0, undefined, "3")])).toEqual(["13", "2"])
  expect(calls([piece(0, "a", "1"), piece(0, "b", "2")])).toEqual(["1", "2"])
})

describe("dialects of OpenAI chat", () => {
  const parse = (...events: object[]) =>
    parseExchange(exchangeOf(samples[0].path, samples[0].request, { stream: asStream(events) }))

  test("Mistral's thinking blocks are reasoning", () => {
    const says = (content: unknown) => ({ choices: [{ index: 0, delta: { content } }] })
    const thinks = (text: string) => says([{ type: "thinking", thinking: [{ type: "text", text }] }])
    expect(parse(says(""), thinks("A gree"), thinks("ting."), says("Hello")).reply).toEqual([
      { kind: "reasoning", text: "A greeting." },
      { kind: "text", text: "Hello" },
    ])
  })

  test("xAI's reasoning counts as output", () => {
    const usage = { prompt_tokens: 30, completion_tokens: 10, completion_tokens_details: { reasoning_tokens: 90 } }
    expect(parse({ usage: { ...usage, total_tokens: 130 } }).usage).toMatchObject({ output: 100, reasoning: 90 })
  })

  test("usage is found where Moonshot and Groq put it", () => {
    const usage = { prompt_tokens: 30, completion_tokens: 10, total_tokens: 40, cached_tokens: 20 }
    for (const event of [{ choices: [{ index: 0, delta: {}, usage }] }, { x_groq: { usage } }])
      expect(parse(event).usage).toMatchObject({ input: 30, output: 10, cacheRead: 20 })
  })
})

describe("comparing two requests", () => {
  const { path, request } = samples[2]
  const side = (change: object, model = "a/main") => ({
    model,
    conversation: parseExchange(exchangeOf(path, { ...request, ...change }, {})),
  })

  test("added messages and a moved cache marker leave the prefix whole", () => {
    const next = side({ system: "Be brief.", messages: [...request.messages, { role: "user", content: "More" }] })
    expect(compareRequests(side({}), next)).toMatchObject({ newMessages: [4], droppedMessages: 0, settings: [] })
    expect(compareRequests(side({}), next).cacheBreak).toBeUndefined()
  })

  test("names the word at which the prefix broke", () => {
    const { cacheBreak } = compareRequests(
      side({ system: "It is Monday now. Be brief." }),
      side({ system: "It is Mardi now. Be brief." }),
    )
    expect(cacheBreak).toEqual({
      where: "the system prompt",
      message: 0,
      lead: "system: It is ",
      before: "Monday",
      after: "Mardi",
    })
  })

  test("another model, tool or setting is named", () => {
    expect(compareRequests(side({}), side({}, "b/main"))).toMatchObject({
      sharedPrefix: 0,
      cacheBreak: { where: "the choice of model", after: "b/main" },
    })
    expect(compareRequests(side({}), side({ tools: [{ name: "grep" }], max_tokens: 5 }))).toMatchObject({
      cacheBreak: { where: "the tool definitions" },
      tools: { added: ["grep"], removed: ["read"] },
      settings: [{ name: "max_tokens", before: "100", after: "5" }],
    })
  })
})
