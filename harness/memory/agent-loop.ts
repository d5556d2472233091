import { messageOf } from "../../src/base/errors.ts"
import type { RequestFailure } from "../../src/host/moments.ts"
import type { Turn } from "../../src/host/port.ts"
import type { Message } from "../driver.ts"
import { modelEntry } from "./catalogue.ts"
import { type Completion, complete } from "./provider.ts"
import { agentOf, isBehind, type LiveTurn, offerOf } from "./state.ts"
import { compact, entitle } from "./summaries.ts"
import { runTool, toolDefinitions } from "./tools.ts"

/** Asks the model and runs its tool calls until it answers. */
export async function converse(turn: LiveTurn): Promise<Turn> {
  const { session, signal } = turn
  const start = session.transcript.length
  const written = (): string =>
    session.transcript.slice(start).findLast(({ role, text }) => role === "assistant" && text)?.text ?? ""
  try {
    for (;;) {
      const answer = await step(turn)
      signal.throwIfAborted()
      if (turn.refused) throw new Error(`The permission ${turn.refused} was refused`)
      if (answer) return answer
    }
  } catch (error: any) {
    if (signal.aborted) return { outcome: "interrupted", text: written() }
    const failure = { message: messageOf(error), status: error.status, permission: turn.refused }
    session.transcript.push({ role: "assistant", text: "", tools: [], error: failure.message })
    turn.refused = undefined
    return { outcome: "failed", text: written(), error: failure }
  }
}

/** Gives the answer, if this step has one. */
async function step(turn: LiveTurn): Promise<Turn | undefined> {
  const { world, session } = turn
  session.history.push(...session.inbox.splice(0))
  const { agent, model } = turn
  const completion = await request(turn)
  const { text, calls, usage } = completion
  const message: Message = { role: "assistant", agent, ...model, text, tools: [] }
  session.transcript.push(message)
  if (completion.failure) return void (await recover(turn, completion.failure))

  const results = await Promise.all(calls.map((call) => runTool(turn, call, message)))
  session.history.push({ role: "assistant", content: text, tool_calls: calls.length ? calls : undefined }, ...results)
  session.spent = { tokens: session.spent.tokens + usage.tokens, cost: session.spent.cost + usage.cost }
  turn.watch({ kind: "step", model: model.model, usage })

  const { context, output } = modelEntry(world.config, model.model).limit
  if (usage.tokens > context - output) await compact(turn)
  if (calls.length > 0) return undefined
  return { outcome: "succeeded", text, ...(completion.finish === "length" && { hitOutputLimit: true }) }
}

async function request(turn: LiveTurn): Promise<Completion> {
  const { world, session, agent, model } = turn
  if (turn.refusal) throw new Error(turn.refusal)
  const offer = offerOf(turn)
  const facts = { sessionID: session.info.id, agent }
  const text = `${agentOf(turn).prompt}\nWorking directory: ${session.info.directory}`
  const system = await offer.dispatch("system", { ...facts, model: model.model, text, sections: [] })
  const { refusal, temperature, maxTokens, options } = await offer.dispatch("request", {
    ...facts,
    model,
    isBehind: () => isBehind(session),
    options: {},
  })
  if (refusal) throw new Error(refusal)

  const variant = modelEntry(world.config, model.model).variants?.[model.variant ?? ""]
  entitle(turn)
  turn.watch({ kind: "activity" })
  return complete({ ...turn, agent, model }, "agent", {
    messages: [{ role: "system", content: system.text }, ...session.history],
    tools: toolDefinitions(turn),
    temperature,
    max_tokens: maxTokens,
    reasoning_effort: options.reasoningEffort ?? variant?.reasoningEffort,
  })
}

/** Unlike OpenCode, this host never retries by itself. */
async function recover(turn: LiveTurn, failure: RequestFailure): Promise<void> {
  const { session, agent, model, signal } = turn
  signal.throwIfAborted()
  const moment = { sessionID: session.info.id, agent, model, failure, signal }
  const { recovery } = await offerOf(turn).dispatch("failure", moment)
  if (recovery?.action !== "continue") {
    throw Object.assign(new Error(recovery?.message ?? failure.message), { status: failure.status })
  }
  turn.model = recovery.model
  session.info.model = recovery.model
}
