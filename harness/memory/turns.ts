import type { Moments } from "../../src/host/moments.ts"
import type { Question, Turn } from "../../src/host/port.ts"
import { defaultsOf } from "./catalogue.ts"
import { agentOf, type Choices, isBehind, type LiveTurn, offerOf, type Session, type World } from "./state.ts"

type Incoming = Partial<Choices> &
  Partial<Pick<Question, "signal" | "watch">> & { text: string; fromUser?: boolean; notes?: string[] }

/** Puts a message to the hooks and stores it. The session's choices apply where the message names none. */
export async function accept(world: World, session: Session, message: Incoming): Promise<Moments["message"] & Choices> {
  const { info, hasMessages } = session
  const offer = offerOf({ world, session })
  const defaults = defaultsOf(world.config, offer)
  const { agent = defaults.agent } = session.selected
  const model = session.selected.model ?? agentOf({ world, session, agent }).model ?? { model: defaults.model }
  session.hasMessages = true
  session.isAccepting = message.fromUser
  const moment = await offer.dispatch("message", {
    sessionID: info.id,
    isRoot: !info.parentID,
    fromUser: Boolean(message.fromUser) && !info.parentID,
    isFirst: !hasMessages,
    text: message.text,
    attachments: [],
    selected: { agent, model },
    agent: message.agent ?? agent,
    model: message.model ?? model,
    notes: [],
    hiddenTools: message.hiddenTools ?? [],
    onlyTools: message.onlyTools,
  })
  const text = [message.text, ...(message.notes ?? []), ...moment.notes].join("\n")
  session.isAccepting = false
  session.transcript.push({ role: "user", text, tools: [] })
  session.inbox.push({ role: "user", content: text })
  const chosen = { agent: moment.agent, model: moment.model ?? model }
  Object.assign(info, chosen)
  return { ...moment, ...chosen }
}

/** An idle session starts a turn, and a busy one sees the message at its next step. */
export async function post(world: World, session: Session, message: Incoming): Promise<void> {
  const { agent, model, hiddenTools, onlyTools, refusal } = await accept(world, session, message)
  const choices = { agent, model, hiddenTools, onlyTools, refusal }
  if (session.turn) return void Object.assign(session.turn, choices)

  const user = new AbortController()
  const signal = AbortSignal.any([user.signal, message.signal ?? []].flat())
  const { text, watch = () => {} } = message
  session.turn = { ...choices, world, session, text, signal, watch, stop: () => user.abort() }
  session.ended = run(session.turn)
}

export async function ask(world: World, session: Session, question: Question): Promise<Turn> {
  session.selected = { agent: question.agent, model: question.model }
  await post(world, session, question)
  return session.ended as Promise<Turn>
}

export async function abort(session: Session): Promise<void> {
  session.turn?.stop()
  await session.ended
}

export function show(session: Session | undefined, text: string): void {
  session?.transcript.push({ role: "user", text, tools: [] })
}

async function run(turn: LiveTurn): Promise<Turn> {
  const { world, session, signal } = turn
  const reportAbort = (): void => void offerOf(turn).dispatch("aborted", { sessionID: session.info.id })
  signal.addEventListener("abort", reportAbort)
  try {
    for (;;) {
      session.history.push(...session.inbox.splice(0))
      const result: Turn = signal.aborted ? { outcome: "interrupted", text: "" } : await world.play(turn)
      if (result.outcome === "succeeded") await offerIdle(turn, result.text)
      if (signal.aborted || session.inbox.length === 0) return result
    }
  } finally {
    signal.removeEventListener("abort", reportAbort)
    session.turn = undefined
  }
}

async function offerIdle(turn: LiveTurn, answer: string): Promise<void> {
  const { world, session, agent, model, hiddenTools, onlyTools } = turn
  if (session.info.parentID || session.inbox.length > 0) return
  const { continuation: text } = await offerOf(turn).dispatch("idle", {
    sessionID: session.info.id,
    agent,
    answer,
    isBehind: () => isBehind(session),
  })
  if (text && !turn.signal.aborted) await post(world, session, { text, agent, model, hiddenTools, onlyTools })
}
