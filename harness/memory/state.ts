import { meaning } from "../../src/host/errors.ts"
import type { Moments } from "../../src/host/moments.ts"
import type { Offer } from "../../src/host/offer.ts"
import type { AgentInfo, ChildEvent, ModelChoice, SessionInfo, Turn, Usage } from "../../src/host/port.ts"
import type { Message, PermissionAsk } from "../driver.ts"

/** All that one in-memory host knows. */
export type World = {
  /** The user's `opencode.json`. */
  config: any
  headless: boolean
  /** Does a session's work until it has an answer: the agent loop, or a test that stands in for it. */
  play(turn: LiveTurn): Promise<Turn>
  /** Starts the plugin in a folder when that is first needed. */
  instance(directory: string): Instance
  instances: Map<string, Instance>
  sessions: Map<string, Session>
  prompts: Map<string, Prompt>
}

export type Instance = { offer: Offer; agents: (AgentInfo & { prompt: string })[] }

export type Prompt = PermissionAsk & { directory: string; answer(isGranted: boolean): void }

export type Session = {
  info: SessionInfo
  hasTitle: boolean
  /** What the user, or the parent, chose last. */
  selected: { agent?: string; model?: ModelChoice }
  /** What the user sees. */
  transcript: Message[]
  /** What the model sees, in OpenAI's format. */
  history: object[]
  /** Messages that join the history before the next step. */
  inbox: object[]
  hasMessages: boolean
  /** A message of the user's is in the hooks, and not yet in the inbox. */
  isAccepting?: boolean
  spent: Usage
  turn?: LiveTurn
  /** Settles when the latest turn has ended. */
  ended?: Promise<Turn>
}

/** What the message hooks chose for a turn. */
export type Choices = Pick<Moments["message"], "agent" | "hiddenTools" | "onlyTools" | "refusal"> & {
  model: ModelChoice
}

export type LiveTurn = Choices & {
  world: World
  session: Session
  /** The message that started it. */
  text: string
  signal: AbortSignal
  stop(): void
  watch(event: ChildEvent): void
  /** The permission whose refusal ends the turn. */
  refused?: string
}

export function newSession(world: World, info: Omit<SessionInfo, "id">, hasTitle = false): Session {
  const session: Session = {
    info: { ...info, id: `ses_${crypto.randomUUID().replaceAll("-", "")}` },
    hasTitle,
    selected: { agent: info.agent, model: info.model },
    transcript: [],
    history: [],
    inbox: [],
    hasMessages: false,
    spent: { tokens: 0, cost: 0 },
  }
  world.sessions.set(session.info.id, session)
  return session
}

export function sessionOf(world: World, id: string): Session {
  const session = world.sessions.get(id)
  if (!session) throw meaning("NO_SUCH_SESSION", new Error(`No session ${id}`))
  return session
}

export function isBehind({ isAccepting, inbox }: Session): boolean {
  return Boolean(isAccepting) || inbox.length > 0
}

export function offerOf({ world, session }: Pick<LiveTurn, "world" | "session">): Offer {
  return world.instance(session.info.directory).offer
}

export function agentOf({
  world,
  session,
  agent,
}: Pick<LiveTurn, "world" | "session" | "agent">): Instance["agents"][0] {
  const found = world.instance(session.info.directory).agents.find(({ name }) => name === agent)
  if (!found) throw new Error(`There is no agent ${agent}`)
  return found
}
