import { sessionState } from "../../base/session-state.ts"
import { splitModel } from "../model-ref.ts"
import type { ModelChoice } from "../port.ts"
import type { Api } from "./api.ts"
import { forModel, forUser, placed, savePart, type TextPart, tagged } from "./parts.ts"
import { memoryOf, type Selection, sessionInfo } from "./sessions.ts"

/** Notices raised while a message is in the hooks. They are stored with it. */
export const heldNotices = sessionState<{ parts?: TextPart[] }>(() => ({}))

export function promptBody({ agent, model }: Partial<Selection>, part: TextPart): object {
  return { agent, model: model && splitModel(model.model), variant: model?.variant, parts: [part] }
}

/**
 * The host saves a message's agent and model as the session's own before any hook runs. So ours name the session's
 * own, and the message hook puts the turn's in their place.
 */
async function bodyFor(api: Api, sessionID: string, part: TextPart): Promise<object> {
  return promptBody(memoryOf(sessionID).turn?.selected ?? (await sessionInfo(api, sessionID)), part)
}

/** Stores a message and starts nothing. A running turn takes one more step for it. */
export async function queue(api: Api, sessionID: string, part: TextPart): Promise<void> {
  await api("POST", `/session/${sessionID}/message`, { ...(await bodyFor(api, sessionID, part)), noReply: true })
}

export async function startTurn(api: Api, sessionID: string, part: TextPart): Promise<void> {
  await api("POST", `/session/${sessionID}/prompt_async`, await bodyFor(api, sessionID, part))
}

export function continuation(text: string): TextPart {
  return tagged({ kind: "continuation" }, forModel(text))
}

export function modelSwitch(model: ModelChoice): TextPart {
  return tagged({ kind: "switch", model }, forModel(""))
}

export function notice(text: string): TextPart {
  return tagged({ kind: "notice" }, forUser(text))
}

export function send(api: Api, sessionID: string, text: string): Promise<void> {
  return memoryOf(sessionID).status === "idle"
    ? startTurn(api, sessionID, tagged({ kind: "sent" }, forModel(text)))
    : queue(api, sessionID, continuation(text))
}

export function toast(api: Api, message: string, variant: string): Promise<void> {
  const duration = Math.min(4000 + message.length * 40, 20_000)
  return api("POST", "/tui/show-toast", { message, variant, duration })
}

/**
 * An idle session gets a message of its own. During a turn the TUI shows a toast, and other clients find the text
 * in the turn's message. After an /undo there is only the toast, since a message would make that final.
 */
export async function show(api: Api, sessionID: string, text: string, level: string): Promise<void> {
  const { status, turn, info } = memoryOf(sessionID)
  const held = heldNotices(sessionID).parts
  const record = { ...forUser(text), synthetic: true }
  if (held) held.push(record)
  else if (status !== "idle" && turn) await savePart(api, placed(record, sessionID, turn.messageID))
  else if (!info?.canRedo) return queue(api, sessionID, notice(text))
  await toast(api, text, level)
}
