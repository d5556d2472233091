import type { App } from "../app.ts"
import type { Project } from "../base/project.ts"
import { currentSettings } from "../config/settings.ts"
import type { Caller, LiveRun } from "../engine/live.ts"
import type { Host, ToolCall } from "../host/port.ts"
import { readRun, type StoredRun } from "../journal/runs.ts"

const POLL_MS = 200

/** For a run in this process that needs no model. The user typed the command, so the project's own checks need no further permission. */
export function withoutHost(project: Project): { app: App; call: ToolCall; caller: Caller } {
  const { config } = currentSettings(project)
  const { directory } = project
  const session = { sessionID: "", permit: async (): Promise<void> => {} }
  return {
    app: { host: noHost(directory), project, config: () => config, primaryTools: [] },
    call: { ...session, agent: "", directory, signal: new AbortController().signal, progress() {} },
    caller: { ...session, rootID: "", depth: 0, rules: [] },
  }
}

export async function follow({ run, done }: LiveRun, watch: (run: StoredRun) => void): Promise<StoredRun> {
  const latest = (): StoredRun => readRun(run.id) as StoredRun
  watch(latest())
  const timer = setInterval(() => watch(latest()), POLL_MS)
  await done.finally(() => clearInterval(timer))
  return latest()
}

function noHost(directory: string): Host {
  const refuse = (): Promise<never> => Promise.reject(new Error("This needs OpenCode."))
  const ignore = async (): Promise<void> => {}
  return {
    generation: 2,
    directory,
    headless: true,
    version: refuse,
    models: refuse,
    agents: refuse,
    defaults: refuse,
    session: refuse,
    createChild: refuse,
    move: refuse,
    ask: refuse,
    send: refuse,
    abort: refuse,
    spent: async () => ({ tokens: 0, cost: 0 }),
    show: ignore,
    release: ignore,
    log: (level, message) => level === "error" && console.error(message),
  }
}
