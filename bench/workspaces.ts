import {
  appendFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs"
import { tmpdir } from "node:os"
import { dirname, join } from "node:path"
import { call, shell } from "../harness/calls.ts"
import { findProject, type Project } from "../src/base/project.ts"
import { git } from "../src/git/git.ts"
import { trimPool } from "../src/workspace/idle.ts"
import { leaseWorkspace } from "../src/workspace/leasing.ts"
import { poolOf } from "../src/workspace/pool.ts"
import { prepareWorkspace } from "../src/workspace/workspace.ts"
import { type Figure, interleave, median } from "./figure.ts"
import type { Heap } from "./heap-probe/index.ts"
import { openSide } from "./sides.ts"

const TRACKED = Array.from({ length: 20_000 }, (_, n) => `src/part${n % 40}/module${n % 1000}/file${n}.js`)
const INSTALLED = Array.from({ length: 9000 }, (_, n) => `node_modules/package${n % 450}/lib${n % 1350}/file${n}.js`)
const CHANGED = [...TRACKED.slice(0, 20), ...INSTALLED.slice(0, 20)]
const FILE_BYTES = 4000
const ROUNDS = 5
const RUN_SIZE = 4

export async function run(): Promise<Figure[]> {
  return [await readiness(), ...(await memory())]
}

async function readiness(): Promise<Figure> {
  const checkout = await generateProject()
  const project = findProject(checkout)
  const commit = await git(checkout, ["rev-parse", "HEAD"])
  // In this order, so that the one that is reused has just been filled and worked in.
  const [rounds] = await interleave([project], ROUNDS, async () => {
    const [fresh, reused] = [await timeTask(project, commit), await timeTask(project, commit)]
    await trimPool(realpathSync(poolOf(project)), 0)
    return { fresh, reused }
  })
  rmSync(checkout, { recursive: true })
  return {
    figure: "Readying a reused workspace of 29,000 files, against a fresh one",
    ours: median(rounds.map(({ reused }) => reused)),
    reference: median(rounds.map(({ fresh }) => fresh)),
    unit: "ms",
    target: 0.25,
  }
}

/** Gives the time until a workspace is ready, and leaves it as a task would. */
async function timeTask(project: Project, commit: string): Promise<number> {
  const { checkout } = project
  const { signal } = new AbortController()
  const since = performance.now()
  await using lease = await leaseWorkspace(project)
  const head = { commit, branch: "task" }
  await prepareWorkspace(lease, { project, checkout, head, visible: [], maxBytes: 2 ** 30, signal })
  const ms = performance.now() - since

  const { directory } = lease
  const isClean = CHANGED.every((path) => readFileSync(join(directory, path), "utf8") === contentOf(path))
  if (!isClean || existsSync(join(directory, "added.js"))) throw new Error("The workspace did not start clean.")
  for (const path of [...CHANGED, "added.js"]) appendFileSync(join(directory, path), "changed()\n")
  await commitAll(directory)
  return ms
}

async function generateProject(): Promise<string> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "ultra-bench-")))
  for (const path of [...TRACKED, ...INSTALLED]) {
    mkdirSync(dirname(join(folder, path)), { recursive: true })
    writeFileSync(join(folder, path), contentOf(path))
  }
  writeFileSync(join(folder, ".gitignore"), "node_modules\n")
  await git(folder, ["init"])
  await commitAll(folder)
  // A clone's objects are packed, and a checkout from loose ones would flatter the ratio.
  await git(folder, ["repack", "-a", "-d"])
  return folder
}

function contentOf(path: string): string {
  return "".padEnd(FILE_BYTES, `// ${path}\n`)
}

async function commitAll(folder: string): Promise<void> {
  const settings = ["user.name=Bench", "user.email=bench@example.com", "gc.auto=0"].flatMap((each) => ["-c", each])
  await git(folder, ["add", "--all"])
  await git(folder, [...settings, "commit", "--quiet", "--message=Work"])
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
