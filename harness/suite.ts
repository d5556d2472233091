import { afterAll, afterEach, beforeAll, describe, setDefaultTimeout, test } from "bun:test"
import { join } from "node:path"
import { type HostName, type HostVersion, versionOf } from "./driver.ts"
import { createSandbox, type Sandbox, type SandboxOptions, type Server } from "./sandbox.ts"

const timeoutMs = 180_000
const picked = process.env.ULTRA_HOST

type TestOptions = SandboxOptions & {
  /** Keeps what `lighten` switches off. */
  stock?: boolean
}

/** Runs before a shared server starts. It may add to the server's environment. */
type Prepare = (sandbox: Sandbox) => Record<string, string> | undefined

export type TestHost = {
  /** Whose names for tools it goes by. */
  version: HostVersion
  isReal: boolean
  /** Inside a test: a sandbox that ends with it. */
  sandbox(options?: TestOptions): Promise<Sandbox>
  /** Outside the tests: one sandbox and server for the enclosing block. Its fields are set once a test runs. */
  shared(options?: TestOptions, prepare?: Prepare): Sandbox & Server
}

/** Like `test`, for a case that runs on some of a block's hosts. */
type Declare = Pick<typeof test, "each"> & ((title: string, body: () => Promise<void>, timeoutMs?: number) => void)

type Kinds = {
  /** Tests a decision of ours. It runs in memory, and on a real host only when `ULTRA_HOST` names that. */
  policy: Declare
  /** Depends on what OpenCode itself does, so it never runs in memory. */
  real: Declare
}

const absent = Object.assign(() => {}, { each: () => () => {} }) as Declare

/** Declares the same tests for the in-memory host and each real one. */
export function allHosts(title: string, tests: (host: TestHost, kinds: Kinds) => void): void {
  eachHost(title, tests, ["memory", 1, 2])
}

/** Declares a block that holds nothing but cases of policy. */
export function inMemory(title: string, tests: (host: TestHost) => void): void {
  eachHost(title, tests, picked ? ["memory", 1, 2] : ["memory"])
}

/** Declares the same tests for each real host. `ULTRA_HOST=1`, `2` or `memory` picks one. */
export function eachHost(
  title: string,
  tests: (host: TestHost, kinds: Kinds) => void,
  names: HostName[] = [1, 2],
): void {
  setDefaultTimeout(timeoutMs)
  for (const name of names.filter((each) => !picked || picked === String(each))) {
    const isReal = name !== "memory"
    const kinds = { policy: !isReal || picked ? test : absent, real: isReal ? test : absent }
    describe(`${title} ${isReal ? `on OpenCode ${name}` : "in memory"}`, () => tests(testHost(name), kinds))
  }
}

function testHost(name: HostName): TestHost {
  const sandboxes: Sandbox[] = []
  afterEach(() => Promise.all(sandboxes.splice(0).map((sandbox) => sandbox.dispose())), timeoutMs)
  return {
    version: versionOf(name),
    isReal: name !== "memory",
    async sandbox(options) {
      const sandbox = await createSandbox(name, lighten(options))
      sandboxes.push(sandbox)
      return sandbox
    },
    shared(options, prepare) {
      const app = {} as Sandbox & Server
      beforeAll(async () => {
        Object.assign(app, await createSandbox(name, lighten(options)))
        Object.assign(app, await app.serve(prepare?.(app)))
      }, timeoutMs)
      afterAll(() => app.dispose(), timeoutMs)
      return app
    },
  }
}

/**
 * Reading the catalogue of public models is half of OpenCode 1's start, and undo snapshots are a third of a turn.
 * A host lives too briefly here to gain from collecting garbage on a timer or handing memory back.
 */
export function lighten({ stock, ...options }: TestOptions = {}): SandboxOptions {
  if (stock) return options
  const env = {
    OPENCODE_MODELS_PATH: join(import.meta.dir, "empty-catalogue.json"),
    BUN_GC_TIMER_DISABLE: "1",
    MIMALLOC_PURGE_DELAY: "-1",
  }
  return { ...options, env: { ...env, ...options.env }, config: { snapshot: false, ...options.config } }
}
