import { afterAll, afterEach, beforeAll, describe, setDefaultTimeout } from "bun:test"
import { join } from "node:path"
import type { HostVersion } from "./driver.ts"
import { createSandbox, type Sandbox, type SandboxOptions, type Server } from "./sandbox.ts"

const timeoutMs = 180_000

type TestOptions = SandboxOptions & {
  /** Keeps what `lighten` switches off. */
  stock?: boolean
}

export type TestHost = {
  version: HostVersion
  /** Inside a test: a sandbox that ends with it. */
  sandbox(options?: TestOptions): Promise<Sandbox>
  /** Outside the tests: one sandbox and server for the enclosing block. Its fields are set once a test runs. */
  shared(options?: TestOptions): Sandbox & Server
}

/** Declares the same tests for each real host. `ULTRA_HOST=1` or `2` picks one. */
export function eachHost(title: string, tests: (host: TestHost) => void, versions: HostVersion[] = [1, 2]): void {
  setDefaultTimeout(timeoutMs)
  for (const version of versions) {
    const skipped = Boolean(process.env.ULTRA_HOST) && process.env.ULTRA_HOST !== String(version)
    describe.skipIf(skipped)(`${title} on OpenCode ${version}`, () => {
      const sandboxes: Sandbox[] = []
      afterEach(() => Promise.all(sandboxes.splice(0).map((sandbox) => sandbox.dispose())), timeoutMs)
      tests({
        version,
        async sandbox(options) {
          const sandbox = await createSandbox(version, lighten(options))
          sandboxes.push(sandbox)
          return sandbox
        },
        shared(options) {
          const app = {} as Sandbox & Server
          beforeAll(async () => {
            Object.assign(app, await createSandbox(version, lighten(options)))
            Object.assign(app, await app.serve())
          }, timeoutMs)
          afterAll(() => app.dispose(), timeoutMs)
          return app
        },
      })
    })
  }
}

/**
 * Reading the catalogue of public models is half of OpenCode 1's start, and undo snapshots are a third of a turn.
 * A host lives too briefly here to gain from collecting garbage on a timer or handing memory back.
 */
function lighten({ stock, ...options }: TestOptions = {}): SandboxOptions {
  if (stock) return options
  const env = {
    OPENCODE_MODELS_PATH: join(import.meta.dir, "empty-catalogue.json"),
    BUN_GC_TIMER_DISABLE: "1",
    MIMALLOC_PURGE_DELAY: "-1",
  }
  return { ...options, env: { ...env, ...options.env }, config: { snapshot: false, ...options.config } }
}
