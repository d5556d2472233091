// What writers take of the disk, of git and of the host's memory.
import { existsSync, lstatSync, readFileSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { delimiter, join } from "node:path"
import { call, shell } from "../harness/calls.ts"
import type { Sandbox } from "../harness/sandbox.ts"
import { workspacesUnder } from "../src/base/paths.ts"
import type { Figure } from "./figure.ts"
import type { Heap } from "./heap-probe/index.ts"
import { fillProject, LARGE, SMALL } from "./projects.ts"
import { HOST, openSide, type Side } from "./sides.ts"
import { runJob } from "./writers.ts"

const RUN_SIZE = 4
const MORE_TASKS = 8

type Name = "ours" | "release"

export async function run(): Promise<Figure[]> {
  const [disk, oldDisk] = [await diskUse("ours"), await diskUse("release")]
  const [git, oldGit] = [await gitProcesses("ours"), await gitProcesses("release")]
  const count = (figure: string, most: number, ours: number, reference: number): Figure => ({
    figure: `${figure}, against the release`,
    reference,
    ours,
    unit: "",
    target: most / reference,
  })
  return [
    count("Workspaces for four writers", 5, disk.workspaces, oldDisk.workspaces),
    {
      figure: "Written to workspaces by a second job, against the first, large project",
      reference: disk.firstMb,
      release: oldDisk.secondMb,
      ours: disk.secondMb,
      unit: "MB",
      target: 0.01,
    },
    count("Git processes for each further task", 60, git.each, oldGit.each),
    count("Git processes for a whole run of one task, with its gate and hand-over", 60, git.one, oldGit.one),
    ...(await memory()),
  ]
}

async function diskUse(name: Name): Promise<{ workspaces: number; firstMb: number; secondMb: number }> {
  await using side = await openSide(HOST, name)
  fillProject(side, LARGE, 0)
  const server = await side.serve()
  const written = async (): Promise<number> => {
    const since = Date.now()
    await runJob(side, server, { writers: 4, check: "own test" })
    await untilFreed(side)
    const files = inPools(side, "*/*/**").filter((path) => !/\.state\/|\/\.git\/|\/\.trash\//.test(path))
    const fresh = files
      .map((path) => lstatSync(path, { throwIfNoEntry: false }))
      .filter((stats) => stats?.ctimeMs > since)
    return fresh.reduce((sum, { size }) => sum + size, 0) / 1e6
  }
  const [firstMb, workspaces] = [await written(), inPools(side, "*/*.lock").length]
  return { workspaces, firstMb, secondMb: await written() }
}

/** The release frees its spare workspaces after a run, in the background, and keeps four. Each loses this file last. */
async function untilFreed(side: Side): Promise<void> {
  const count = (): number => inPools(side, "*/*.state/used").length
  while (count() > (side.name === "release" ? 4 : 5)) await Bun.sleep(1000)
}

function inPools({ env, home }: Sandbox, pattern: string): string[] {
  const cwd = [workspacesUnder(home), join(env.XDG_DATA_HOME, "opencode-ultra", "workspaces")].find(existsSync)
  return cwd ? [...new Bun.Glob(pattern).scanSync({ cwd, absolute: true, dot: true })] : []
}

/** A script before git on PATH counts the plugin's calls, which differ from the host's in turning hooks off first. */
async function gitProcesses(name: Name): Promise<{ one: number; each: number }> {
  await using side = await openSide(HOST, name)
  fillProject(side, SMALL, 0)
  const [shim, tally] = [join(side.env.TMPDIR, "git"), join(side.env.TMPDIR, "tally")]
  const script = `#!/bin/sh\ncase $2 in core.hooksPath=*) echo >> '${tally}' ;; esac\nexec '${Bun.which("git")}' "$@"\n`
  writeFileSync(shim, script, { mode: 0o755 })
  const server = await side.serve({ PATH: side.env.TMPDIR + delimiter + side.env.PATH })
  const counted = async (writers: number): Promise<number> => {
    writeFileSync(tally, "")
    await runJob(side, server, { writers, check: "own test" })
    return readFileSync(tally).length
  }
  const one = await counted(1)
  return { one, each: ((await counted(1 + MORE_TASKS)) - one) / MORE_TASKS }
}

async function memory(): Promise<Figure[]> {
  const unix = join(tmpdir(), "heap-workspaces.sock")
  await using side = await openSide(2, "ours", {
    plugins: [join(import.meta.dir, "heap-probe")],
    env: { HEAP_PROBE_SOCKET: unix },
  })
  const server = await side.serve()
  side.model.script(({ parentID, firstUser, results }) => {
    if (parentID) return results.length > 0 ? "Finished." : shell(`echo 1 > ${firstUser.match(/\S+\.txt/)[0]}`)
    const files = Array.from({ length: RUN_SIZE }, () => `${crypto.randomUUID()}.txt`)
    const agents = files.map((file) => ({ agent: "hephaestus", prompt: file, isolate: true, check: `test -s ${file}` }))
    return results[0]?.text ?? call("spawn_agent", { agents })
  })

  const megabytesAfter = async (tasks: number): Promise<{ resident: number; heap: number }> => {
    for (let done = 0; done < tasks; done += RUN_SIZE) {
      const { text } = await (await server.session()).prompt("Go")
      if (!text.includes(`${RUN_SIZE} verified`)) throw new Error(`A run did not finish: ${text.slice(0, 300)}`)
    }
    const { host }: Heap = await (await fetch("http://localhost/", { unix })).json()
    const kilobytes = Number(await Bun.$`ps -o rss= -p ${server.pid}`.text())
    return { resident: kilobytes / 1024, heap: host / 1e6 }
  }
  const [early, late] = [await megabytesAfter(20), await megabytesAfter(80)]

  const after = "after 100 isolated tasks, against 20, OpenCode 2"
  return [
    { figure: `Resident memory ${after}`, ours: late.resident, reference: early.resident, unit: "MB", target: 1.1 },
    { figure: `The whole heap ${after}`, ours: late.heap, reference: early.heap, unit: "MB" },
  ]
}
