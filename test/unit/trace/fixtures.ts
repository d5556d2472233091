import { join } from "node:path"
import { dataFolder, packagePath } from "../../../src/base/paths.ts"
import { findProject } from "../../../src/base/project.ts"
import { openRecord } from "../../../src/trace/writer.ts"
import { scratchFolder } from "../../scratch.ts"
import { asStream } from "./wire-samples.ts"

/** An empty data folder and an empty project, for the rest of the test. */
export function freshHome() {
  process.env.XDG_DATA_HOME = scratchFolder()
  return { project: findProject(scratchFolder()), store: dataFolder("traces") }
}

export function exchangeOf(path: string, body: unknown, answer: { stream?: string; body?: unknown }, at = Date.now()) {
  const record = {
    version: 1 as const,
    seq: 1,
    agent: "sisyphus",
    model: "a/main",
    purpose: "agent",
    startedAt: at,
    respondedAt: at + 400,
    endedAt: at + 2300,
    request: { method: "POST", url: `http://127.0.0.1${path}`, headers: {}, body },
    response: { status: 200, headers: {}, streamed: answer.stream !== undefined, body: answer.body },
  }
  return { record, stream: answer.stream }
}

export function chatStream(delta: object, input = 100, cached = 0): string {
  const usage = { prompt_tokens: input, completion_tokens: 10, prompt_tokens_details: { cached_tokens: cached } }
  return asStream([{ choices: [{ delta }] }, { choices: [{ delta: {}, finish_reason: "stop" }], usage }])
}

/** Saves one finished chat request as the recorder would, and gives the session's folder. */
export function saveChat(store: string, id: string, options: any = {}): string {
  const { ask = "Hello", answer = "Hi", messages = [{ role: "user", content: ask }], parentID, at, extra } = options
  const stream = options.stream ?? chatStream({ content: answer })
  const path = options.path ?? "/v1/chat/completions"
  const { record } = exchangeOf(path, options.body ?? { model: "main", messages, ...extra }, { stream }, at)
  const { endedAt, ...start } = { ...record, ...options.record }
  const open = openRecord({ store, id, parentID, project: "/project" }, start)
  open.appendStream(stream)
  open.finish({ endedAt })
  return join(store, id)
}

export async function cli(directory: string, ...args: string[]) {
  const command = [process.execPath, packagePath("src", "cli", "main.ts"), ...args]
  const child = Bun.spawn(command, { cwd: directory, env: { ...process.env }, stderr: "pipe" })
  const [code, stdout, stderr] = await Promise.all([child.exited, child.stdout.text(), child.stderr.text()])
  return { code, stdout, stderr }
}
