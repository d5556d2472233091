import { agentInitiated } from "../copilot.ts"
import type { ModelChoice, Rule } from "../port.ts"
import { actionFor } from "../rules.ts"
import { childSystem, questionDescription, withoutCodeModeAdvice } from "../trims.ts"
import type { Context, Instance } from "./context.ts"
import { logFailure } from "./log.ts"
import { STAMP, type Stamp } from "./messages.ts"
import { portModel, portName, textOf } from "./names.ts"
import { NOTICE_TEXT } from "./notices.ts"
import { askedChildren, stateOf, type TurnState, turnOf } from "./state.ts"
import { onCompacted, summaryNotes } from "./summaries.ts"
import { isVirtual } from "./virtual-models.ts"

/** The hooks that shape a model request before it is sent. */
export function registerRequests(instance: Instance): Promise<unknown> {
  const { ctx } = instance
  return Promise.all([
    ctx.session.hook("context", async (request: any) => {
      const refusal = await prepareAgentRequest(instance, request).catch(logFailure("The context hook"))
      if (refusal !== undefined) throw new Error(refusal)
    }),
    ctx.session.hook("compaction", (request: any) =>
      prepareCompaction(instance, request).catch(logFailure("The compaction hook")),
    ),
    ctx.session.hook("model.request", ({ sessionID, model, headers }: any) => {
      if (stateOf(sessionID).turn?.answersPlugin) Object.assign(headers, agentInitiated(model.providerID))
    }),
    ctx.session.hook("title", (request: any) => {
      // A refused turn must reach no model, and the title would be one request.
      if (stateOf(request.sessionID).turn?.refusal !== undefined) request.result = ""
    }),
  ])
}

/** Returns the reason when the request must not be sent. */
async function prepareAgentRequest(instance: Instance, request: any): Promise<string | undefined> {
  const { ctx, offer } = instance
  const { sessionID, agent } = request
  const model = portModel(request.model)
  const turn = turnOf(ctx, sessionID)
  Object.assign(turn, { hasInput: false, isCompacting: false, headers: undefined })
  turn.runningTools.clear()
  for (const { id } of request.messages) turn.typed.delete(id)
  if (turn.refusal !== undefined || isVirtual(offer, request.model)) return turn.refusal
  const state = stateOf(sessionID)
  askedChildren.get(sessionID)?.reportUsage(await ctx.session.get({ sessionID }), state.latest?.model?.model)
  state.latest = { agent, model }
  // The event that tells of a new summary can come after the request that needs its notes.
  if (state.summarising !== request.messages[0]?.id) onCompacted(instance, sessionID)
  await instance.settled()

  const asked = await offer.dispatch("request", {
    sessionID,
    agent,
    model,
    isBehind: () => turn.typed.size > 0,
    temperature: request.options.temperature,
    options: {},
  })
  if (asked.refusal !== undefined) return asked.refusal
  Object.assign(request.options, asked.options)
  if (asked.temperature !== undefined) request.options.temperature = asked.temperature
  if (
    asked.maxTokens &&
    asked.maxTokens < request.options.maxTokens &&
    !mayHaveThinkingBudget(model, request.options)
  ) {
    request.options.maxTokens = asked.maxTokens
  }

  const ours = offer.agents.find(({ name }) => name === agent)
  hideTools(request.tools, turn, ours?.rules ?? [])
  if (ours) trimHostText(request)
  const text = textOf(request.system)
  const system = await offer.dispatch("system", { sessionID, agent, model: model.model, text, sections: [] })
  if (system.text !== text) request.system = [{ type: "text", text: system.text }]
  await prepareHistory(ctx, request)
  turn.answersPlugin = answersPlugin(request.messages, turn)
}

/** Anthropic refuses a limit below the thinking budget, and this host neither adds the budget nor shows a variant's. */
function mayHaveThinkingBudget({ model, variant }: ModelChoice, options: object): boolean {
  return "thinking" in options || (variant !== undefined && /claude|anthropic/i.test(model))
}

function trimHostText({ sessionID, system, tools }: any): void {
  for (const [at, part] of system.entries()) {
    const text = tools.execute ? part.text : withoutCodeModeAdvice(part.text)
    system[at] = { ...part, text: askedChildren.has(sessionID) ? childSystem(text) : text }
  }
  const { question } = tools
  if (question) tools.question = { ...question, description: questionDescription(question.description) }
}

function answersPlugin(messages: any[], { sent }: TurnState): boolean {
  const unanswered = messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1)
  return unanswered.every(({ role, content }) => role !== "user" || sent.has(textOf(content)))
}

function hideTools(tools: Record<string, unknown>, { hiddenTools, onlyTools }: TurnState, agentRules: Rule[]): void {
  for (const name of Object.keys(tools)) {
    const tool = portName(name)
    // The host's housekeeping tools borrow the permissions of others, and so slip through an agent's allowlist.
    const isUnlisted = name.startsWith("opencode_") && actionFor(agentRules, name, "*") === "deny"
    if (isUnlisted || hiddenTools?.includes(tool) || onlyTools?.includes(tool) === false) delete tools[name]
  }
}

async function prepareCompaction({ ctx, offer }: Instance, request: any): Promise<void> {
  const { sessionID } = request
  if (isVirtual(offer, request.model)) {
    turnOf(ctx, sessionID).isCompacting = true
    return
  }
  const state = stateOf(sessionID)
  state.owner = ctx
  state.summarising = request.messages[0]?.id ?? ""
  if (state.turn) state.turn.isCompacting = true
  await prepareHistory(ctx, request)
  const { instructions } = await offer.dispatch("compacting", { sessionID, instructions: [] })
  request.system.push(...instructions.map((text) => ({ type: "text", text })))
}

/** Takes out what was for the user alone, and puts in what is for the model alone. */
async function prepareHistory(ctx: Context, request: any): Promise<void> {
  const afterSummary = await summaryNotes(ctx, request.sessionID)
  const firstUser = request.messages.find((message: any) => message.role === "user")
  request.messages = request.messages.flatMap((message: any) => {
    if (message.role !== "user") return [message]
    const stamp: Stamp | undefined = message.metadata?.[STAMP]
    if (stamp?.answered || message.content[0]?.text === NOTICE_TEXT) return []
    const notes = [...(stamp?.notes ?? []), ...(message === firstUser ? afterSummary : [])]
    if (notes.length === 0) return [message]
    // Some providers get the parts of a message joined with nothing between them.
    const text = notes.map((note) => `\n\n${note}`).join("")
    return [{ ...message, content: [...message.content, { type: "text", text }] }]
  })
}
