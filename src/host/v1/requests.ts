import type { Hooks } from "@opencode-ai/plugin"
import { sessionState } from "../../base/session-state.ts"
import { agentInitiated } from "../copilot.ts"
import { childSystem } from "../trims.ts"
import { type Instance, toChoice } from "./api.ts"
import { VIRTUAL_URL } from "./catalogue.ts"
import { cancelCompaction, compactionSettled, moveCompaction } from "./compaction.ts"
import { originOf } from "./parts.ts"
import { refusal } from "./refusal.ts"
import { chooseTools } from "./sent-tools.ts"
import { hasTypedSince, memoryOf, type Purpose, type TurnState } from "./sessions.ts"
import { PURPOSE_HEADER, SESSION_HEADER } from "./transport.ts"

type History = { info: any; parts: any[] }[]

/** The system hook is told neither the agent nor what was said, but the history hook runs just before it. */
const upcoming = sessionState<{ agent?: string; answersPlugin?: boolean; said?: string }>(() => ({}))

/** The hooks that run before each model request, in their order. */
export function requestHooks(instance: Instance): Hooks {
  const { api, offer } = instance
  return {
    async "experimental.chat.messages.transform"(_, { messages }) {
      const latest: any = messages.findLast(({ info }) => info.role === "user")?.info
      if (!latest) return
      Object.assign(upcoming(latest.sessionID), { agent: latest.agent, answersPlugin: answersPlugin(messages) })
      const used = memoryOf(latest.sessionID).turn?.model
      if (used?.model === toChoice(latest.model).model) latest.model.variant = used.variant
      upcoming(latest.sessionID).said = saidIn(messages)
      dropBrokenAnswers(messages)
      await addCompactionNotes(messages, latest.sessionID)
    },

    async "experimental.chat.system.transform"({ sessionID, model }, { system }) {
      const [text] = system
      const agent = sessionID && upcoming(sessionID).agent
      // Title and compaction requests have no description of the environment.
      if (!agent || !text?.includes("<env>")) return
      const isOurChild = memoryOf(sessionID).asked !== undefined && offer.agents.some(({ name }) => name === agent)
      const moment = { sessionID, agent, model: `${model.providerID}/${model.id}`, sections: [] }
      system[0] = (await offer.dispatch("system", { ...moment, text: isOurChild ? childSystem(text) : text })).text
      chooseTools(sessionID, offer.tools, { system: system[0], said: upcoming(sessionID).said ?? "", isOurChild })
      upcoming(sessionID).said = undefined
    },

    async "chat.params"(input: any, output) {
      const { sessionID, agent, message } = input
      const memory = memoryOf(sessionID)
      const { turn } = memory
      const purpose = purposeOf(agent)
      const model = toChoice({ ...message.model, providerID: input.model.providerID, modelID: input.model.id })
      // An abort that arrives before the host's loop has started is lost.
      const stop = memory.asked?.aborted ? new DOMException("Aborted", "AbortError") : turn?.refusal
      const isVirtual = input.provider.options?.baseURL === VIRTUAL_URL
      if (stop || isVirtual) {
        if (purpose === "compaction") await cancelCompaction(api, sessionID, message.id)
        if (purpose === "compaction" && !stop && (await moveCompaction(api, sessionID))) return
        throw (
          stop ?? refusal(`${model.model} stands for other models and cannot answer this request. Pick one of them.`)
        )
      }

      memory.steps[purpose] = { instance, agent, model, messageID: message.id, askedAt: message.time.created }
      if (purpose !== "title") memory.latestStep = memory.steps[purpose]
      memory.refusedPermission = undefined
      if (purpose !== "agent") return
      if (turn && message.time.created >= turn.createdAt) memory.unanswered = false

      const isBehind = (): boolean => hasTypedSince(sessionID, message.time.created)
      const moment = await offer.dispatch("request", { sessionID, agent, model, isBehind, options: {} })
      if (moment.refusal) {
        const error = refusal(moment.refusal)
        if (turn) turn.refusal = error
        throw error
      }
      if (input.model.capabilities.temperature) output.temperature = moment.temperature ?? output.temperature
      // The host leaves the limit out for providers that refuse one.
      output.maxOutputTokens &&= Math.min(output.maxOutputTokens, moment.maxTokens ?? Infinity)
      Object.assign(output.options, moment.options)
      if (turn) hideTools(message, turn)
    },

    async "chat.headers"({ sessionID, agent, model }, { headers }) {
      headers[SESSION_HEADER] = sessionID
      if (upcoming(sessionID).answersPlugin) Object.assign(headers, agentInitiated(model.providerID))
      if (purposeOf(agent) !== "agent") headers[PURPOSE_HEADER] = agent
    },
  }
}

function purposeOf(agent: string): Purpose {
  return agent === "title" || agent === "compaction" ? agent : "agent"
}

function saidIn(history: History): string {
  return history
    .flatMap(({ info, parts }) => (info.role === "user" ? parts : []))
    .flatMap(({ type, text, ignored }) => (type === "text" && !ignored ? text : []))
    .join("\n")
}

/** A step that was given up for another model has answered nothing. */
function answersPlugin(messages: History): boolean {
  const answered = messages.findLastIndex(({ info }) => info.role === "assistant" && info.finish !== "unknown")
  return messages.slice(answered + 1).every(({ info, parts }) => {
    const kind = originOf(parts)?.kind
    return info.role !== "user" || (kind !== undefined && kind !== "command")
  })
}

/** The host looks each tool up by name in `message.tools`. A proxy answers for MCP tools too, whose names we lack. */
function hideTools(message: any, { hiddenTools, onlyTools }: TurnState): void {
  if (hiddenTools.length === 0 && !onlyTools) return
  // Some models get apply_patch in place of edit and write. Bad calls are sent to `invalid`.
  const among = (names: string[], tool: string): boolean =>
    names.includes(tool) || (tool === "apply_patch" && names.includes("edit"))
  const isHidden = (tool: string): boolean =>
    tool !== "invalid" && (among(hiddenTools, tool) || (onlyTools !== undefined && !among(onlyTools, tool)))
  message.tools = new Proxy(message.tools ?? {}, {
    get: (tools, name) => (typeof name === "string" && isHidden(name) ? false : tools[name]),
  })
}

/** Half an answer from before a switch of model would end the request, where providers take it for a prefill. */
function dropBrokenAnswers(messages: History): void {
  for (const [index, message] of messages.entries()) {
    const isBroken = message.info.finish === "unknown" && originOf(messages[index + 1]?.parts ?? [])?.kind === "switch"
    if (isBroken && !message.parts.some((part) => part.type === "tool")) message.parts = []
  }
}

/** The host may have read the history before the notes were saved. */
async function addCompactionNotes(messages: History, sessionID: string): Promise<void> {
  const note = await compactionSettled(sessionID)
  const parts = messages.find(({ info }) => info.id === note?.messageID)?.parts
  if (note && parts && !parts.some(({ id }) => id === note.id)) parts.push(note)
}
