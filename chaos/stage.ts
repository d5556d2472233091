import { cpSync, mkdirSync, rmSync, symlinkSync } from "node:fs"
import { dirname, join, resolve } from "node:path"
import type { HostName } from "../harness/driver.ts"
import { createSandbox, type Sandbox, type Server } from "../harness/index.ts"
import { root } from "../harness/paths.ts"
import { workspacesUnder } from "../src/base/paths.ts"
import { type Disk, mountDisk } from "./disk.ts"
import { FIRST_FILES, GATE, gateLogOf } from "./project.ts"

const MARK = "ULTRA_CHAOS_STAGE"

/** As in the tests: no catalogue of public models, and no processor time spent for the sake of a long life. */
const LEAN = {
  OPENCODE_MODELS_PATH: join(root, "harness", "empty-catalogue.json"),
  BUN_JSC_useFTLJIT: "0",
  BUN_GC_TIMER_DISABLE: "1",
  MIMALLOC_PURGE_DELAY: "-1",
}

export const plugin = resolve(process.env.ULTRA_CHAOS_PLUGIN ?? root)

/** A project and a host that serve one scenario after another. */
export type Stage = AsyncDisposable & {
  host: HostName
  app: Sandbox
  /** The plugin's data folder. */
  data: string
  /** One for the journal, one for the rest of the data folder, and one for the checkout with its repository. */
  disks?: { journal: Disk; data: Disk; checkout: Disk }
  /** In the environment of the hosts, and so of all that they start. */
  mark: Record<string, string>
  /** The running host, started if need be. */
  server(): Promise<Server>
  kill(): Promise<void>
  /** The ids of all that the hosts started and that still runs, wherever it has been reparented. */
  offspring(): number[]
  /** Puts the repository back to its first commit. */
  reset(): void
}

export async function openStage(host: HostName): Promise<Stage> {
  const id = crypto.randomUUID()
  const mark = { [MARK]: id }
  const app = await createSandbox(host, {
    prefix: "ultra-chaos-",
    plugins: [plugin],
    files: FIRST_FILES,
    ultra: { verify: { gate: GATE, review: true } },
    models: { "a/main": { input: 3, output: 15 } },
    config: { snapshot: false },
    env: LEAN,
  })
  const start = app.git("rev-parse", "HEAD")
  const data = join(app.home, ".local", "share", "opencode-ultra")
  const disks = mountDisks(app, data)
  // So that a full disk meets the workspaces too.
  for (const folder of [join(data, "workspaces"), dirname(workspacesUnder(app.home))])
    mkdirSync(folder, { recursive: true })
  symlinkSync(join(data, "workspaces"), workspacesUnder(app.home))
  let server: Server | undefined

  const release = (): void => {
    process.off("exit", discard)
    // Through `kill`, which does not mind a process that has ended meanwhile.
    for (const pid of processesWith(id)) Bun.spawnSync(["sh", "-c", `kill -KILL ${pid}`])
    for (const disk of Object.values(disks ?? {})) disk.unmount()
  }
  const discard = (): void => {
    release()
    rmSync(dirname(app.home), { recursive: true, force: true, maxRetries: 3 })
  }
  process.on("exit", discard)

  return {
    host,
    app,
    data,
    disks,
    mark,
    async server() {
      server ??= await app.serve(mark)
      return server
    },
    async kill() {
      const doomed = server
      server = undefined
      await doomed?.kill()
    },
    offspring: () => processesWith(id).filter((pid) => pid !== server?.pid),
    reset() {
      app.git("checkout", "--force", "-B", "main", start)
      app.git("clean", "--force", "-d", "-x")
      // Git sees neither a private mode nor line ends.
      for (const file of Object.keys(FIRST_FILES)) rmSync(join(app.project, file))
      app.git("checkout", "--", ".")
      const others = app.git("for-each-ref", "--format=%(refname)").split("\n")
      for (const ref of others) if (ref !== "refs/heads/main") app.git("update-ref", "-d", ref)
      app.git("reflog", "expire", "--expire=now", "--all")
      app.git("prune")
      // The disks are small.
      for (const path of [join(data, "store"), gateLogOf(app)]) rmSync(path, { recursive: true, force: true })
    },
    async [Symbol.asyncDispose]() {
      release()
      await app.dispose()
    },
  }
}

function mountDisks({ home, project }: Sandbox, dataFolder: string): Stage["disks"] {
  const data = mountDisk(dataFolder)
  if (!data) return undefined
  const [journalFolder, copy] = [join(home, "journal-disk"), join(home, "project-copy")]
  cpSync(project, copy, { recursive: true })
  const [journal, checkout] = [mountDisk(journalFolder), mountDisk(project, ".git")] as [Disk, Disk]
  cpSync(copy, project, { recursive: true })
  symlinkSync(join(journalFolder, "journal.sqlite"), join(dataFolder, "journal.sqlite"))
  return { data, journal, checkout }
}

function processesWith(id: string): number[] {
  const withEnvironment = process.platform === "darwin" ? "-xEww" : "xeww"
  const rows = Bun.spawnSync(["ps", withEnvironment, "-o", "pid=", "-o", "command="]).stdout.toString().split("\n")
  return rows.filter((row) => row.includes(`${MARK}=${id}`)).map((row) => Number.parseInt(row, 10))
}
