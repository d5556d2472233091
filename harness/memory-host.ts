import type { App } from "../src/app.ts"
import { findProject } from "../src/base/project.ts"
import { configSchema } from "../src/config/schema.ts"
import { taskLimits } from "../src/hooks/task-limits.ts"
import { meaning } from "../src/host/errors.ts"
import type { Host, Question, SessionInfo, ToolCall, Turn } from "../src/host/port.ts"

export type ChildTurn = Question & {
  session: SessionInfo
  /** Passes the gate that a real host passes before each model request. False when the step is refused. */
  step(): Promise<boolean>
  /** What a tool would be handed, were this child to call one. */
  call: ToolCall
}

export type MemoryApp = { app: App; call: ToolCall; abort(): void; sent: string[] }

/**
 * The Host port with no OpenCode behind it, for property tests and scheduler benchmarks, which need thousands of
 * children. `child` plays each turn: a string is its answer.
 */
export function memoryApp(
  directory: string,
  settings: object,
  child: (turn: ChildTurn) => Promise<string | Turn>,
): MemoryApp {
  const config = configSchema.parse(settings)
  const root: SessionInfo = {
    id: crypto.randomUUID(),
    directory,
    agent: "worker",
    model: { model: "a/one" },
    rules: [],
  }
  const sessions = new Map([[root.id, root]])
  const sent: string[] = []
  const callBy = (session: SessionInfo, signal: AbortSignal): ToolCall => ({
    sessionID: session.id,
    agent: "worker",
    directory: session.directory,
    signal,
    progress() {},
    async permit() {},
  })

  const host: Host = {
    generation: 2,
    directory,
    headless: false,
    version: async () => "memory",
    defaults: async () => ({ agent: "worker" }),
    models: async () =>
      ["a/one", "a/two", "b/one"].map((id) => {
        const cost = { input: 1, output: 1 }
        return { id, adapter: "", variants: [], context: 1e6, inputs: ["text"], tools: true, reasoning: false, cost }
      }),
    agents: async () => {
      const rules = [{ permission: "*", pattern: "*", action: "allow" as const }]
      return [{ name: "worker", description: "", mode: "all", hidden: false, rules }]
    },
    session: async (id) =>
      sessions.get(id) ?? Promise.reject(meaning("NO_SUCH_SESSION", new Error(`No session ${id}`))),
    spent: async () => ({ tokens: 0, cost: 0 }),
    async createChild({ parentID, agent, rules, directory: own = directory }) {
      const id = crypto.randomUUID()
      sessions.set(id, { id, parentID, agent, rules, directory: own, model: root.model })
      return id
    },
    async move(id, destination) {
      sessions.set(id, { ...(await host.session(id)), directory: destination })
    },
    async ask(sessionID, question) {
      const session = sessions.get(sessionID) as SessionInfo
      const moment = { sessionID, agent: question.agent, model: question.model, options: {} }
      const step = async (): Promise<boolean> => !(await taskLimits.request?.(moment, app))?.refusal
      const stopped = new Promise<Turn>((resolve) => {
        question.signal.addEventListener("abort", () => resolve({ outcome: "interrupted", text: "" }))
      })
      question.watch({ kind: "activity" })
      const turn = await Promise.race([
        child({ ...question, session, step, call: callBy(session, question.signal) }),
        stopped,
      ])
      return typeof turn === "string" ? { outcome: "succeeded", text: turn } : turn
    },
    send: async (_sessionID, text) => void sent.push(text),
    show: async () => {},
    abort: async () => {},
    release: async () => {},
    log: (level, message) => void (level === "error" && console.error(message)),
  }

  const app: App = { host, project: findProject(directory), config: () => config, primaryTools: ["spawn_agent"] }
  const user = new AbortController()
  return { app, call: callBy(root, user.signal), abort: () => user.abort(), sent }
}
