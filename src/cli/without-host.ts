import type { Project } from "../base/project.ts"
import { currentSettings } from "../config/settings.ts"
import { startVerification, type VerifyWish } from "../engine/review/verification.ts"
import type { Host } from "../host/port.ts"
import { readRun, type StoredRun } from "../journal/runs.ts"

const POLL_MS = 200

/** Runs the gate in this process. The user typed the command, so the project's own checks need no further permission. */
export async function verifyWithoutHost(
  project: Project,
  wish: VerifyWish,
  watch: (run: StoredRun) => void,
): Promise<StoredRun> {
  const { config } = currentSettings(project)
  const { directory } = project
  const app = { host: noHost(directory), project, config: () => config, primaryTools: [] }
  const session = { sessionID: "", permit: async (): Promise<void> => {} }
  const call = { ...session, agent: "", directory, signal: new AbortController().signal, progress() {} }
  const caller = { ...session, rootID: "", depth: 0, rules: [] }
  const { run, done } = await startVerification(app, wish, call, { caller, budget: { usd: 0, tokens: 0 } })
  watch(readRun(run.id) as StoredRun)
  const timer = setInterval(() => watch(readRun(run.id) as StoredRun), POLL_MS)
  await done.finally(() => clearInterval(timer))
  return readRun(run.id) as StoredRun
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
