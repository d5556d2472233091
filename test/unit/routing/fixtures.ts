import { afterEach, beforeEach, setSystemTime } from "bun:test"
import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { startInProcess } from "../../../harness/memory/in-process.ts"
import { routing } from "../../../src/features/routing.ts"
import type { RequestFailure } from "../../../src/host/moments.ts"
import type { Host, ModelInfo } from "../../../src/host/port.ts"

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

/** One user's session on the in-memory host, in which a fault of a hook fails the test. */
export function session(settings: object = {}, host: Partial<Host> = {}, config: object = {}) {
  const log = (_: string, text: string) => {
    throw new Error(text)
  }
  const started = startInProcess("/project", settings, { config, host: { models: async () => models, log, ...host } })
  const { app, at, sessionID } = started
  return {
    ...started,
    async fail(failure: Partial<RequestFailure>, signal = new AbortController().signal) {
      await at("request", { options: {} })
      const { recovery } = await at("failure", { failure: { headers: {}, body: "", message: "", ...failure }, signal })
      if (recovery?.action === "continue") started.session.info.model = recovery.model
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
