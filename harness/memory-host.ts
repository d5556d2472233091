import type { App } from "../src/app.ts"
import { configSchema } from "../src/config/schema.ts"
import type { Question, SessionInfo, ToolCall, Turn } from "../src/host/port.ts"
import { loadAgents } from "../src/prompt/agents.ts"
import { hostConfig } from "./config.ts"
import { startInProcess } from "./memory/in-process.ts"
import { toolCall } from "./memory/permissions.ts"
import { type LiveTurn, offerOf } from "./memory/state.ts"

export type ChildTurn = Question & {
  session: SessionInfo
  /** Passes the hooks that run before each model request. False when the step is refused. */
  step(): Promise<boolean>
  /** What a tool would be handed, were this child to call one. */
  call: ToolCall
}

export type MemoryApp = { app: App; call: ToolCall; abort(): void; sent: string[] }

const price = { input: 1, output: 1, context: 1e6 }
const off = { disable: true }
/** A `worker` may edit, so it is isolated in git and takes turns outside it. A `reader` does neither. */
const twoAgents = {
  ...hostConfig("", { "a/one": price, "a/two": price, "b/one": price }, []),
  permission: "allow",
  default_agent: "worker",
  agent: { build: off, plan: off, general: off, worker: {}, reader: { permission: { edit: "deny" } } },
}

/**
 * The in-memory host with a function in place of the model, for property tests and scheduler benchmarks, which need
 * thousands of children. `child` plays each turn: a string is its answer.
 */
export function memoryApp(
  directory: string,
  settings: object,
  child: (turn: ChildTurn) => Promise<string | Turn>,
): MemoryApp {
  async function play(turn: LiveTurn): Promise<Turn> {
    const { text, agent, model, signal, watch, session } = turn
    const request = { sessionID: session.info.id, agent, model, options: {} }
    const step = async (): Promise<boolean> => !(await offerOf(turn).dispatch("request", request)).refusal
    const stopped = new Promise<Turn>((resolve) => {
      signal.addEventListener("abort", () => resolve({ outcome: "interrupted", text: "" }))
    })
    watch({ kind: "activity" })
    const asked = { text, agent, model, signal, watch, step, session: { ...session.info }, call: toolCall(turn) }
    const answer = await Promise.race([child(asked), stopped])
    return typeof answer === "string" ? { outcome: "succeeded", text: answer } : answer
  }

  // Only a test that asks for the review has an agent to do it.
  const isReviewed = (settings as { verify?: { review?: boolean } }).verify?.review
  const agents = isReviewed ? loadAgents(configSchema.parse(settings)).filter(({ name }) => name === "momus") : []
  const { app, world, session, sent } = startInProcess(directory, settings, { config: twoAgents, agents, play })
  const user = new AbortController()
  const call = toolCall({ world, session, agent: "worker", signal: user.signal, watch() {} })
  return { app, call, abort: () => user.abort(), sent }
}
