import type { Subprocess } from "bun"
import type { Api } from "./driver.ts"

export type HostProcess = Subprocess<"ignore" | Blob, "pipe", "pipe">

const alive = new Set<HostProcess>()

process.on("exit", () => {
  for (const child of alive) child.kill("SIGKILL")
})
process.once("SIGINT", () => process.exit(130))
process.once("SIGTERM", () => process.exit(143))

/** Starts a process that cannot outlive this one. */
export function launch(command: string[], cwd: string, env: Record<string, string>, input?: string): HostProcess {
  const stdin = input === undefined ? "ignore" : new Blob([input])
  const child = Bun.spawn(command, { cwd, env, stdin, stdout: "pipe", stderr: "pipe" })
  alive.add(child)
  void child.exited.then(() => alive.delete(child))
  return child
}

export async function end(child: HostProcess, signal: "SIGTERM" | "SIGKILL"): Promise<void> {
  child.kill(signal)
  const force = setTimeout(() => child.kill("SIGKILL"), 5000)
  await child.exited
  clearTimeout(force)
}

/** Collects a stream in the background; the function returns what has arrived so far. */
export function collect(
  stream: ReadableStream<Uint8Array<ArrayBuffer>>,
): (() => string) & { closed: Promise<unknown> } {
  let text = ""
  const append = (chunk: string): void => {
    text += chunk
  }
  // Settled, because an event stream breaks when its server is killed.
  const closed = Promise.allSettled([
    stream.pipeThrough(new TextDecoderStream()).pipeTo(new WritableStream({ write: append })),
  ])
  return Object.assign(() => text, { closed })
}

export function apiAt(url: string, password: string): Api {
  const headers = { "content-type": "application/json", authorization: `Basic ${btoa(`opencode:${password}`)}` }
  return async (method, path, body) => {
    const response = await fetch(url + path, { method, headers, body: JSON.stringify(body) })
    const text = await response.text()
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`)
    return text ? JSON.parse(text) : undefined
  }
}
