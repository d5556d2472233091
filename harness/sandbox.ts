import { randomInt } from "node:crypto"
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { delimiter, dirname, join, resolve } from "node:path"
import { defaultModels, hostConfig, installedSdk, type ModelSpec, offline } from "./config.ts"
import {
  type Api,
  type Client,
  type HostName,
  type HostVersion,
  type RunFlags,
  type RunResult,
  versionOf,
} from "./driver.ts"
import { memory } from "./memory/driver.ts"
import { type Script, type ScriptedModel, startModel } from "./model.ts"
import { root, toolchain } from "./paths.ts"
import { apiAt, collect, end, type HostProcess, launch } from "./process.ts"
import { until } from "./until.ts"
import { v1 } from "./v1.ts"
import { v2 } from "./v2.ts"

export type SandboxOptions = {
  /** The project's files, committed on `main`. */
  files?: Record<string, string>
  /** False leaves the project outside git. */
  git?: boolean
  /** Starts the name of the folder that holds the home and the project. */
  prefix?: string
  /** By `provider/model`, in place of `defaultModels`. */
  models?: Record<string, ModelSpec>
  /** Top-level keys of the user's `opencode.json`. */
  config?: object
  /** The user's `opencode-ultra.json`. */
  ultra?: object
  /** Plugin specs in place of this package's folder. Empty for a bare host. */
  plugins?: string[]
  env?: Record<string, string>
  script?: Script
  /** Another release of the host. */
  binary?: string
}

export type Server = Client & {
  url: string
  pid: number
  api: Api
  /** Everything the host has printed. */
  output(): string
  /** Subscribes to the host's events, and gives their text so far. */
  events(): Promise<() => string>
  /** SIGKILL, as in a crash. */
  kill(): Promise<void>
  stop(): Promise<void>
}

export type Sandbox = {
  host: HostVersion
  binary: string
  home: string
  project: string
  configDir: string
  env: Record<string, string>
  model: ScriptedModel
  /** Paths are relative to the project. */
  read(path: string): string
  write(files: Record<string, string>): void
  git(...args: string[]): string
  /** One `opencode run`. */
  run(text: string, flags?: RunFlags): Promise<RunResult>
  serve(env?: Record<string, string>): Promise<Server>
  dispose(): Promise<void>
}

/** A throwaway home and project for a host, offline, with a scripted model. */
export async function createSandbox(name: HostName, options: SandboxOptions = {}): Promise<Sandbox> {
  const [host, driver] = [versionOf(name), { 1: v1, 2: v2, memory }[name]]
  const binary = options.binary ?? process.env.ULTRA_BINARY ?? driver.binary
  const base = realpathSync(mkdtempSync(join(tmpdir(), options.prefix ?? "ultra-")))
  const [home, project] = [join(base, "home"), join(base, "project")]
  const configDir = join(home, ".config", "opencode")
  const env = { ...(await environment(home)), PWD: project, ...options.env }
  const model = await startModel(host, options.script)
  const started: HostProcess[] = []

  const git = (...args: string[]): string => {
    const { success, stdout, stderr } = Bun.spawnSync(["git", ...args], { cwd: project, env })
    if (!success) throw new Error(`git ${args.join(" ")}: ${stderr}`)
    return stdout.toString().trimEnd()
  }
  const start = (args: string[], extra?: Record<string, string>, input?: string): HostProcess => {
    // Untracked and ignored, as the host would leave them. Tests may have added the folder since the last start.
    if (name === 1 && existsSync(join(project, ".opencode"))) writeAll(join(project, ".opencode"), installedSdk)
    const child = launch([binary, ...args], project, { ...env, ...extra }, input)
    started.push(child)
    return child
  }

  const config = hostConfig(model.url, options.models ?? defaultModels, options.plugins ?? [root])
  // A script that does not play the reviewer would meet a session that it did not expect.
  const verify = { review: false, ...(options.ultra as { verify?: object })?.verify }
  writeAll(home, { ".gitconfig": "[user]\nname = Test\nemail = test@example.com\n" })
  writeAll(configDir, {
    ...installedSdk,
    "opencode.json": JSON.stringify({ ...config, ...options.config }, null, 2),
    "opencode-ultra.json": JSON.stringify({ disabled_mcps: ["context7"], ...options.ultra, verify }, null, 2),
  })
  writeAll(project, options.files ?? { "README.md": "# Sample\n" })
  if (options.git !== false) {
    git("init", "--initial-branch=main")
    git("add", "--all")
    git("commit", "--allow-empty", "--message=Start")
  }

  return {
    host,
    binary,
    home,
    project,
    configDir,
    env,
    model,
    git,
    read: (path) => readFileSync(resolve(project, path), "utf8"),
    write: (files) => writeAll(project, files),
    async run(text, flags = {}) {
      // Piped in, because both hosts put quotes around an argument that holds a space.
      const child = start(["run", ...driver.runArguments(flags), ...(flags.args ?? [])], flags.env, text)
      const [code, stdout, stderr] = await Promise.all([child.exited, child.stdout.text(), child.stderr.text()])
      return { code, stdout, stderr }
    },
    async serve(extra) {
      const password = crypto.randomUUID()
      const secrets = { OPENCODE_PASSWORD: password, OPENCODE_SERVER_PASSWORD: password }
      const child = start(["serve", "--hostname", "127.0.0.1", "--port", freePort()], { ...secrets, ...extra })
      const [stdout, stderr] = [collect(child.stdout), collect(child.stderr)]
      const output = (): string => stdout() + stderr()
      const url = await until(() => {
        if (child.exitCode !== null) throw new Error(`OpenCode ${host} exited: ${output()}`)
        return output().match(/listening on (http:\S+)\s/)?.[1]
      })
      const api = apiAt(url, password)
      const events = async (): Promise<() => string> => {
        const headers = { authorization: `Basic ${btoa(`opencode:${password}`)}` }
        return collect((await fetch(url + (host === 1 ? "/event" : "/api/event"), { headers })).body)
      }
      const stopping = { kill: () => end(child, "SIGKILL"), stop: () => end(child, "SIGTERM") }
      return { ...driver.connect(api, project), ...stopping, url, pid: child.pid, api, output, events }
    },
    async dispose() {
      await Promise.all(started.map((child) => end(child, "SIGKILL")))
      model.stop()
      if (process.env.ULTRA_KEEP) console.error(`Kept ${base}`)
      else rmSync(base, { recursive: true, force: true, maxRetries: 3 })
    },
  }
}

/** Built from nothing, so that no key or setting of the developer's reaches the host. */
async function environment(home: string): Promise<Record<string, string>> {
  const { rgPath } = await import(Bun.resolveSync("@vscode/ripgrep", dirname(toolchain)))
  const temporary = join(home, "tmp")
  mkdirSync(temporary, { recursive: true })
  return {
    ...offline,
    PATH: [dirname(rgPath), join(toolchain, ".bin"), process.env.PATH].join(delimiter),
    HOME: home,
    USERPROFILE: home,
    TMPDIR: temporary,
    XDG_CONFIG_HOME: join(home, ".config"),
    XDG_DATA_HOME: join(home, ".local", "share"),
    XDG_STATE_HOME: join(home, ".local", "state"),
    XDG_CACHE_HOME: join(home, ".cache"),
    LANG: "C.UTF-8",
    NO_COLOR: "1",
    // The test runner turns it off. The demo and the benchmarks keep the default.
    BUN_JSC_useFTLJIT: process.env.BUN_JSC_useFTLJIT ?? "1",
  }
}

/** Below the ports that the system and the plugin hand out. The same number of ports above them mark those taken. */
const PORTS = { from: 11_000, count: 4000 }
const portMarks: Bun.Server<undefined>[] = []

/**
 * A port that no other test gets while this process lives, however late its server starts. Given port 0, OpenCode 1
 * would take its usual port, where a developer's own server may be expected.
 */
export function freePort(): string {
  const listen = (port: number): Bun.Server<undefined> =>
    Bun.serve({ hostname: "127.0.0.1", port, reusePort: false, fetch: () => new Response() })
  for (let tries = 1; ; tries++) {
    const port = PORTS.from + randomInt(PORTS.count)
    try {
      const mark = listen(port + PORTS.count)
      mark.unref()
      portMarks.push(mark)
      using _probe = listen(port)
      return String(port)
    } catch (error) {
      if (tries === 100) throw error
    }
  }
}

function writeAll(folder: string, files: Record<string, string>): void {
  mkdirSync(folder, { recursive: true })
  for (const [path, content] of Object.entries(files)) {
    const file = resolve(folder, path)
    mkdirSync(dirname(file), { recursive: true })
    writeFileSync(file, content)
  }
}
