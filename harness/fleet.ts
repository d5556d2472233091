import { cpSync, mkdirSync } from "node:fs"
import { join } from "node:path"
import { type CliProcess, startCli } from "./cli.ts"
import { collect } from "./process.ts"
import { freePort, type Sandbox } from "./sandbox.ts"
import { until } from "./until.ts"

export const queueServer = Bun.which("valkey-server") ?? Bun.which("redis-server")

export type TestFleet = {
  /** For the coordinator's environment. */
  env: Record<string, string>
  origin: string
  startServer(flags?: string[]): Promise<void>
  killServer(): Promise<void>
  /** A worker with a clone and a home of its own, as on another machine. Resolves once it takes jobs. */
  worker(concurrency?: number): Promise<CliProcess & { clone: string }>
  [Symbol.asyncDispose](): Promise<void>
}

/** Gives the sandbox's project a bare `origin`, and a queue server on loopback that keeps nothing on disk. */
export function createFleet(app: Sandbox): TestFleet {
  const port = freePort()
  const origin = join(app.home, "origin.git")
  app.git("clone", "--bare", ".", origin)
  app.git("remote", "add", "origin", origin)
  const env = { OPENCODE_ULTRA_FLEET_URL: `redis://:fleet-secret@127.0.0.1:${port}` }
  const workers: CliProcess[] = []
  let server: Bun.Subprocess | undefined

  async function killServer(): Promise<void> {
    server?.kill("SIGKILL")
    await server?.exited
  }

  return {
    env,
    origin,
    killServer,
    async startServer(flags = []) {
      const common = ["--port", port, "--bind", "127.0.0.1", "--requirepass", "fleet-secret", "--save", ""]
      const started = Bun.spawn([queueServer as string, ...common, ...flags], { cwd: app.home })
      server = started
      const output = collect(started.stdout)
      await until(() => output().includes("Ready to accept"))
    },
    async worker(concurrency = 1) {
      const home = join(app.home, `worker-${workers.length}`)
      const clone = join(home, "clone")
      mkdirSync(home)
      app.git("clone", origin, clone)
      cpSync(app.env.XDG_CONFIG_HOME as string, join(home, "config"), { recursive: true })
      const own = {
        XDG_CONFIG_HOME: join(home, "config"),
        XDG_DATA_HOME: join(home, "data"),
        XDG_STATE_HOME: join(home, "state"),
      }
      const worker = startCli(app, ["worker", "--concurrency", `${concurrency}`], {
        cwd: clone,
        env: { ...env, ...own },
      })
      workers.push(worker)
      await until(() => {
        if (worker.process.exitCode !== null) throw new Error(worker.stderr())
        return worker.stderr().includes("Waiting for tasks")
      })
      return { ...worker, clone }
    },
    async [Symbol.asyncDispose]() {
      for (const worker of workers) worker.process.kill("SIGKILL")
      await Promise.all([killServer(), ...workers.map((worker) => worker.ended)])
    },
  }
}
