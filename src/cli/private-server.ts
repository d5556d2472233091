import { createInterface } from "node:readline"
import { Readable } from "node:stream"
import { environment } from "../base/environment.ts"
import { messageOf } from "../base/errors.ts"
import { exitCause } from "./exit-cause.ts"

const RETRY_MS = 100

type PrivateServer = AsyncDisposable & { get(path: string): Promise<unknown> }

/**
 * A server of OpenCode 2's that lives for a few questions, so that its background service stays off.
 * `opencode api --standalone` does the same, but gives up when the user's plugins take five seconds to load.
 */
export function startPrivateServer(binary: string, cwd: string, timeoutMs: number): PrivateServer {
  const password = crypto.randomUUID()
  // With `--stdio` it prints its address, and ends when its input closes, however this process ends.
  const server = Bun.spawn([binary, "serve", "--stdio", "--port", "0"], {
    cwd,
    env: environment({ PWD: cwd, NO_COLOR: "1", OPENCODE_PASSWORD: password }),
    stdin: "pipe",
    stderr: "pipe",
    timeout: timeoutMs,
    killSignal: "SIGKILL",
  })
  const errors = new Response(server.stderr).text()
  const signal = AbortSignal.timeout(timeoutMs)
  const headers = { authorization: `Basic ${btoa(`opencode:${password}`)}` }
  let address: Promise<string | undefined> | undefined
  return {
    async get(path) {
      try {
        address ??= addressIn(server.stdout)
        const url = await address
        if (!url) throw new Error(exitCause(await errors, await server.exited))
        for (;;) {
          const response = await fetch(url + path, { headers, signal, proxy: false })
          if (response.ok) return await response.json()
          if (response.status !== 503) throw new Error(`HTTP ${response.status}`)
          await Bun.sleep(RETRY_MS)
        }
      } catch (error) {
        const cause = signal.aborted ? `not ready in ${timeoutMs / 1000}s` : messageOf(error)
        throw new Error(`"opencode serve" failed: ${cause}`)
      }
    },
    async [Symbol.asyncDispose]() {
      await server.stdin.end()
      await server.exited
    },
  }
}

async function addressIn(output: ReadableStream<Uint8Array>): Promise<string | undefined> {
  const lines = createInterface({ input: Readable.from(output) })
  for await (const line of lines) return JSON.parse(line).url
  return undefined
}
