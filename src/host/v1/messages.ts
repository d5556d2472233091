import { preventAdoption, storedModel, withoutAdopted } from "./adoption.ts"
import { type Instance, logFailure, toChoice, toHostModel } from "./api.ts"
import { compactionSettled } from "./compaction.ts"
import { redirectMentions } from "./mentions.ts"
import { forModel, originOf, placed, type TextPart, textOf } from "./parts.ts"
import { heldNotices, notice, promptBody, toast } from "./posts.ts"
import { refusal } from "./refusal.ts"
import { hasStarted, memoryOf, type Selection, type TurnState } from "./sessions.ts"

type Draft = { message: any; parts: any[] }
type Sender = { sessionID: string; agent?: string; model?: unknown }

export async function onMessage(instance: Instance, sender: Sender, draft: Draft): Promise<void> {
  const { message, parts } = draft
  const memory = memoryOf(sender.sessionID)
  const origin = originOf(parts)
  if (origin?.kind === "output") return answerCommand(instance, draft)
  if (origin?.kind === "compaction") {
    message.model = toHostModel(origin.model)
    parts.push(placed({ type: "compaction", auto: false }, sender.sessionID, message.id))
    return
  }
  if (origin?.kind === "notice") {
    if (memory.status !== "idle" && memory.turn) backdate(draft, memory.turn)
    return
  }

  const position = { messageID: message.id, createdAt: message.time.created }
  memory.turn =
    origin?.kind === "switch" && memory.turn
      ? { ...memory.turn, model: origin.model, ...position }
      : { ...(await runHooks(instance, sender, draft)), ...position }
  memory.started = true
  memory.unanswered = origin !== undefined && memory.status !== "idle"
  message.agent = memory.turn.agent
  message.model = toHostModel(storedModel(memory.turn.selected.model, memory.turn.model))
}

/** A running turn takes another step for any message newer than its own: by time, and before 1.19 by id. */
function backdate({ message, parts }: Draft, turn: TurnState): void {
  // An id is `msg_`, twelve hex digits that rise with time, and fourteen other characters.
  const earlier = (Number.parseInt(turn.messageID.slice(4, 16), 16) - 1).toString(16).padStart(12, "0")
  message.id = `msg_${earlier}${message.id.slice(4, 18)}`
  message.time.created = turn.createdAt - 1
  for (const part of parts) part.messageID = message.id
}

async function runHooks(
  instance: Instance,
  sender: Sender,
  { message, parts }: Draft,
): Promise<Omit<TurnState, "messageID" | "createdAt">> {
  const { api, host, offer } = instance
  const { sessionID } = sender
  const origin = originOf(parts)
  const [{ parentID }, started] = await Promise.all([host.session(sessionID), hasStarted(api, sessionID)])
  await compactionSettled(sessionID)
  const isTyped = origin ? origin.kind === "command" : parts.some((part) => !part.synthetic && !part.ignored)
  const fromUser = isTyped && !parentID
  if (fromUser) memoryOf(sessionID).typedAt = message.time.created
  const named = selectionOf(message)
  if (
    !started &&
    !sender.model &&
    offer.virtualModels.some(({ id, optional }) => optional && id === named.model.model)
  ) {
    // Nobody picked it: once the user's earlier picks are disconnected, the host takes its config's first provider.
    named.model = { model: (await host.defaults()).model ?? named.model.model }
  }
  // The TUI always names both.
  const selected = fromUser && sender.agent && sender.model ? withoutAdopted(sessionID, named) : named
  const carried = origin?.kind === "continuation" ? memoryOf(sessionID).turn : undefined

  const notices: TextPart[] = []
  heldNotices(sessionID).parts = notices
  const moment = await offer.dispatch("message", {
    sessionID,
    isRoot: !parentID,
    fromUser,
    isFirst: !started,
    text: origin && !isTyped ? parts[0].text : textOf(parts),
    attachments: parts.flatMap((part) => (part.type === "file" ? { type: part.mime, url: part.url } : [])),
    selected,
    agent: (origin?.kind === "command" && origin.agent) || (carried ?? selected).agent,
    model: (carried ?? selected).model,
    notes: [],
    hiddenTools: carried?.hiddenTools ?? [],
    onlyTools: carried?.onlyTools,
  })
  heldNotices(sessionID).parts = undefined
  parts.push(...[...moment.notes.map(forModel), ...notices].map((part) => placed(part, sessionID, message.id)))

  const { agent, model = selected.model, hiddenTools, onlyTools } = moment
  await redirectMentions(instance, agent, parts).catch(logFailure(host, "redirect a mention"))
  if (fromUser && !started) {
    const stored = { agent, model: storedModel(selected.model, model) }
    await preventAdoption(api, sessionID, selected, stored).catch(logFailure(host, "keep the TUI's choice"))
  }
  return {
    selected,
    agent,
    model,
    hiddenTools,
    onlyTools,
    refusal: moment.refusal ? refusal(moment.refusal) : undefined,
  }
}

function selectionOf(message: any): Selection {
  return { agent: message.agent, model: toChoice(message.model) }
}

/** The host calls the model for every command unless a hook throws. Only here are the user's agent and model known. */
async function answerCommand({ api, host }: Instance, { message, parts }: Draft): Promise<void> {
  const { id: messageID, sessionID } = message
  const { text } = parts[0]
  const memory = memoryOf(sessionID)
  const selected = selectionOf(message)
  if (host.headless) {
    // After a throw, `opencode run` exits before it has printed the text. A refused turn it sees to the end.
    Object.assign(parts[0], notice(text))
    const turn = { ...selected, selected, messageID, createdAt: message.time.created, hiddenTools: [] }
    memory.turn = { ...turn, refusal: refusal("This command only reports, so no model was asked.") }
    return
  }
  await api("POST", `/session/${sessionID}/message`, { ...promptBody(selected, notice(text)), noReply: true })
  if (memory.status !== "idle") await toast(api, text, "info").catch(logFailure(host, "show a note"))
  throw new Error("opencode-ultra answered this command without a model")
}
