import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs"
import { availableParallelism, cpus, loadavg, machine, tmpdir, totalmem, type } from "node:os"
import { join } from "node:path"
import { root, toolchain } from "../harness/paths.ts"
import type { Figure } from "./figure.ts"
import { installedVersion, SLIM } from "./packages.ts"
import { failureRow, figureRow, type Rows, table, verdicts, withRows } from "./table.ts"

const GROUPS = [
  "size",
  "requests",
  "cost",
  "start",
  "fan-out",
  "graph",
  "failover",
  "scheduling",
  "memory",
  "workspaces",
  "jobs",
  "large-jobs",
  "fleet",
  "search",
  "traces",
  "interfaces",
  "viewer",
  "thousand",
]
/** These take too long to run unless they are named. */
const OPT_IN = ["thousand"]
const PAGE = join(root, "bench", "README.md")
const TIMEOUT_MS = { usual: 1_800_000, optIn: 7_200_000 }

const args = process.argv.slice(2)
const names = args.filter((arg) => arg !== "--write")
const unknown = names.find((name) => !GROUPS.includes(name))
if (unknown) {
  console.error(`There is no group "${unknown}".\nUsage: npm run bench -- [--write] [${GROUPS.join(" ")}]`)
  process.exit(2)
}

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "bench-")))
const packages = process.env.ULTRA_BENCH_PACKAGES ?? join(scratch, "packages")
const load = loadavg()[0]
const stopping = new AbortController()
process.on("SIGINT", () => stopping.abort()).on("SIGTERM", () => stopping.abort())
process.on("exit", () => rmSync(scratch, { recursive: true, force: true, maxRetries: 3 }))

const rows: Rows = new Map()
for (const group of GROUPS.filter((group) => (names.length === 0 ? !OPT_IN.includes(group) : names.includes(group)))) {
  const since = performance.now()
  const figures = await measure(group)
  if (stopping.signal.aborted) break
  if (!figures) process.exitCode = 1
  rows.set(group, figures?.map((figure) => figureRow(group, figure)) ?? [failureRow(group)])
  console.error(`${group}: ${figures ? "measured" : "failed"} in ${Math.round((performance.now() - since) / 1000)} s`)
  for (const line of verdicts(figures ?? [])) console.error(line)
  // After each group, so that a run that is cut short keeps what it has measured.
  if (args.includes("--write")) writeFileSync(PAGE, withRows(readFileSync(PAGE, "utf8"), GROUPS, rows, setting()))
}
console.log(table(rows, setting()))
if (stopping.signal.aborted) process.exit(130)

async function measure(group: string): Promise<Figure[] | undefined> {
  const output = join(scratch, `${group}.json`)
  const child = Bun.spawn([process.execPath, join(import.meta.dir, "group.ts"), group, output], {
    env: { ...process.env, ULTRA_BENCH_PACKAGES: packages, TMPDIR: scratch, XDG_DATA_HOME: join(scratch, "data") },
    stderr: "inherit",
    signal: stopping.signal,
    timeout: Number(process.env.ULTRA_BENCH_TIMEOUT_MS ?? TIMEOUT_MS[OPT_IN.includes(group) ? "optIn" : "usual"]),
    detached: true,
  })
  const code = await child.exited
  if (code === 0) return Bun.file(output).json()
  // Its process group, in which it may have left workers and a queue server.
  await Bun.$`sh -c ${`kill -KILL -${child.pid}`}`.quiet().nothrow()
}

function setting(): string {
  const versionOf = (name: string): string =>
    JSON.parse(readFileSync(join(toolchain, name, "package.json"), "utf8")).version
  const slim = installedVersion(SLIM, packages)
  return [
    `Measured on ${availableParallelism()} cores (${cpus()[0]?.model.trim()}) and ${Math.round(totalmem() / 2 ** 30)} GB,`,
    `${type()} ${machine()}, load ${load.toFixed(1)} at the start, with OpenCode ${versionOf("opencode-ai")} and`,
    `${versionOf("@opencode/cli")}${slim ? `, ${SLIM} ${slim}` : ""} and Bun ${Bun.version}.`,
  ].join(" ")
}
