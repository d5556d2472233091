import { messageOf } from "../../src/base/errors.ts"
import type { Moments, RequestFailure } from "../../src/host/moments.ts"
import type { Usage } from "../../src/host/port.ts"
import { modelEntry } from "./catalogue.ts"
import { type LiveTurn, offerOf } from "./state.ts"

export type Asker = Pick<LiveTurn, "world" | "session" | "agent" | "model"> &
  Partial<Pick<LiveTurn, "signal" | "watch">>
export type WireCall = { id: string; function: { name: string; arguments: string } }

/** After a failure, `text` is what had arrived. */
export type Completion = { text: string; calls: WireCall[]; usage: Usage; finish?: string; failure?: RequestFailure }

/** One request to an OpenAI-compatible provider. Nothing is retried. */
export async function complete(
  asker: Asker,
  purpose: Moments["exchange"]["purpose"],
  fields: object,
): Promise<Completion> {
  const entry = modelEntry(asker.world.config, asker.model.model)
  const completion: Completion = { text: "", calls: [], usage: { tokens: 0, cost: 0 } }
  try {
    const response = await exchange(asker, purpose, entry, JSON.stringify({ model: entry.id, stream: true, ...fields }))
    if (!response.ok) return { ...completion, failure: await failureOf(response) }
    for await (const { choices, usage } of chunksOf(response)) {
      asker.watch?.({ kind: "activity" })
      completion.text += choices[0].delta.content ?? ""
      completion.calls.push(...(choices[0].delta.tool_calls ?? []))
      completion.finish = choices[0].finish_reason ?? completion.finish
      if (!usage) continue
      const cost = (usage.prompt_tokens * entry.cost.input + usage.completion_tokens * entry.cost.output) / 1e6
      completion.usage = { tokens: usage.total_tokens, cost }
    }
    return completion
  } catch (error) {
    return { ...completion, failure: { headers: {}, body: "", message: messageOf(error) } }
  }
}

async function exchange(asker: Asker, purpose: Moments["exchange"]["purpose"], entry: any, body: string) {
  const { id: sessionID, parentID } = asker.session.info
  const headers = new Headers({ authorization: `Bearer ${entry.apiKey}`, "x-session-id": sessionID })
  if (parentID) headers.set("x-parent-session-id", parentID)
  const request = { url: `${entry.baseURL}/chat/completions`, method: "POST", headers, body: async () => body }
  const facts = { sessionID, parentID, agent: asker.agent, model: asker.model.model, purpose, startedAt: Date.now() }
  const response = await fetch(request.url, { ...request, body, signal: asker.signal })
  return (await offerOf(asker).dispatch("exchange", { ...facts, request, response })).response
}

async function failureOf(response: Response): Promise<RequestFailure> {
  const [{ status, headers }, body] = [response, await response.text()]
  return { status, headers: headers.toJSON(), body, message: `${status}: ${body}` }
}

async function* chunksOf(response: Response): AsyncGenerator<any> {
  let rest = ""
  for await (const text of (response.body as ReadableStream).pipeThrough(new TextDecoderStream())) {
    const events = (rest + text).split("\n\n")
    rest = events.pop() as string
    for (const event of events) if (event !== "data: [DONE]") yield JSON.parse(event.slice("data: ".length))
  }
}
