import { afterEach, beforeEach, setSystemTime } from "bun:test"
import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import type { App } from "../../../src/app.ts"
import { configSchema } from "../../../src/config/schema.ts"
import { routing } from "../../../src/features/routing.ts"
import { runHooks } from "../../../src/hooks/hook.ts"
import type { Moments, RequestFailure } from "../../../src/host/moments.ts"
import type { AgentInfo, Host, ModelChoice, ModelInfo } from "../../../src/host/port.ts"

export function model(id: string, changes: Partial<ModelInfo> = {}): ModelInfo {
  const abilities = { context: 200_000, inputs: ["text"], tools: true, reasoning: false }
  return {
    id,
    adapter: "@ai-sdk/openai-compatible",
    variants: [],
    cost: { input: 1, output: 5 },
    ...abilities,
    ...changes,
  }
}

export const models = [
  model("a/main", { variants: ["low", "medium", "high", "max"], reasoning: true }),
  model("a/small", { context: 8000 }),
  model("a/big", { variants: ["low", "high"], reasoning: true, inputs: ["text", "image"] }),
  model("b/main", { variants: ["low", "medium", "high", "max"], reasoning: true }),
  model("b/small"),
  model("b/thinker", { reasoning: true }),
  model("b/chat", { tools: false }),
]

export const tiers = { quick: ["a/small", "b/small"], standard: ["a/main", "b/main"], advanced: ["a/big"] }

/** Gives each test a journal of its own. */
export function freshJournal() {
  const before = process.env.XDG_DATA_HOME
  beforeEach(() => {
    process.env.XDG_DATA_HOME = mkdtempSync(join(tmpdir(), "ultra-routing-"))
  })
  afterEach(() => {
    setSystemTime()
    rmSync(process.env.XDG_DATA_HOME as string, { recursive: true, force: true })
    if (before === undefined) delete process.env.XDG_DATA_HOME
    else process.env.XDG_DATA_HOME = before
  })
}

export function limited(seconds: number): Partial<RequestFailure> {
  return { status: 429, headers: { "retry-after": String(seconds) } }
}

/** One user's session, driven through the real hooks, on a host that records what it is asked to show and send. */
export function session(settings: object = {}, hostChanges: Partial<Host> = {}, agents: AgentInfo[] = []) {
  const sessionID = `ses_${crypto.randomUUID()}`
  const config = configSchema.parse(settings)
  const shown: string[] = []
  const sent: string[] = []
  let current: ModelChoice = { model: "a/main" }
  let messages = 0
  const host = {
    directory: "/project",
    headless: false,
    version: async () => "1.2.3",
    models: async () => models,
    agents: async () => agents,
    defaults: async () => ({ agent: "sisyphus", model: "a/main" }),
    session: async (id: string) => ({ id, directory: "/project", rules: [], model: current }),
    show: async (_: string, text: string) => void shown.push(text),
    send: async (_: string, text: string) => void sent.push(text),
    log: (_: string, text: string) => {
      throw new Error(text)
    },
    ...hostChanges,
  } as Host
  const app: App = {
    host,
    project: { directory: "/project", root: "/project", repository: "/project" },
    config: () => config,
  }
  const at = <Name extends keyof Moments>(name: Name, moment: object) =>
    runHooks(
      routing.hooks ?? [],
      name,
      { sessionID, agent: "sisyphus", model: current, ...moment } as Moments[Name],
      app,
    )

  return {
    app,
    sessionID,
    shown,
    sent,
    at,
    async say(text: string, picked: Partial<ModelChoice> & { agent?: string; fromUser?: boolean } = {}) {
      const { agent = "sisyphus", fromUser = true, ...choice } = picked
      const model = { model: "a/main", ...choice }
      const facts = { isRoot: true, fromUser, isFirst: messages++ === 0, text, attachments: [] }
      const moment = await at("message", {
        ...facts,
        selected: { agent, model },
        agent,
        model,
        notes: [],
        hiddenTools: [],
      })
      current = moment.model ?? model
      return moment
    },
    async fail(failure: Partial<RequestFailure>, signal = new AbortController().signal) {
      await at("request", { options: {} })
      const { recovery } = await at("failure", { failure: { headers: {}, body: "", message: "", ...failure }, signal })
      if (recovery?.action === "continue") current = recovery.model
      return recovery
    },
    async command(text: string) {
      const reply = await routing.commands?.[0]?.run(text, sessionID, app)
      return reply && "show" in reply ? reply.show : ""
    },
    tool(name: string, args: Record<string, unknown> = {}, id = sessionID) {
      return routing.tools?.find((tool) => tool.name === name)?.run(args, { sessionID: id } as never, app)
    },
  }
}
