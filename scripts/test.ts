// Runs each test file in a process of its own. Arguments filter the files by path, and `quick` is in CONTRIBUTING.md.
import { readFileSync } from "node:fs"
import { availableParallelism } from "node:os"
import { join, normalize } from "node:path"
import pLimit from "p-limit"

const root = join(import.meta.dir, "..")
const testTimeoutMs = 180_000
const fileTimeoutMs = 600_000
const groups = new Set<number>()
const isQuick = process.argv.includes("quick")

type Result = { file: string; passed: number; failed: number; cpuSeconds: number; failure?: string }

/** Ending a file's process group also ends any host that its tests left behind. */
function endGroup(pid: number): void {
  groups.delete(pid)
  try {
    process.kill(process.platform === "win32" ? pid : -pid, "SIGKILL")
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error
  }
}

async function runFile(file: string): Promise<Result> {
  const child = Bun.spawn([process.execPath, "test", "--timeout", String(testTimeoutMs), join(root, file)], {
    cwd: root,
    // The hosts live too briefly for Bun's top compiler tier to repay the processor time that it takes.
    env: { ...process.env, NO_COLOR: "1", BUN_JSC_useFTLJIT: "0", ...(isQuick && { ULTRA_HOST: "memory" }) },
    stderr: "pipe",
    detached: true,
    timeout: fileTimeoutMs,
    killSignal: "SIGKILL",
  })
  groups.add(child.pid)
  const ended = child.exited.finally(() => endGroup(child.pid))
  const [code, stdout, report] = await Promise.all([ended, child.stdout.text(), child.stderr.text()])
  const count = (word: string): number => Number(report.match(new RegExp(`^ *(\\d+) ${word}$`, "m"))?.[1] ?? 0)
  const failure = code === 0 ? undefined : `${stdout}${report}\n${file} ended with ${child.signalCode ?? code}`
  console.log(failure ?? report.trim(), "\n")
  const cpuSeconds = Number(child.resourceUsage()?.cpuTime.total ?? 0) / 1e6
  return { file, cpuSeconds, failure, passed: count("pass"), failed: Math.max(count("fail"), code === 0 ? 0 : 1) }
}

function isMarkedSlow(file: string): boolean {
  return readFileSync(join(root, file), "utf8").startsWith("// Slow:")
}

process.on("exit", () => groups.forEach(endGroup))
process.on("SIGINT", () => process.exit(130))
process.on("SIGTERM", () => process.exit(143))

const filters = process.argv
  .slice(2)
  .filter((word) => word !== "quick")
  .map(normalize)
// The short files come last, to fill the cores while the last long ones end.
const files = ["host", "browser", "unit"]
  .flatMap((kind) => [...new Bun.Glob(`test/${kind}/**/*.test.ts`).scanSync(root)].sort())
  .filter((file) => filters.length === 0 || filters.some((filter) => file.includes(filter)))
  .filter((file) => !(isQuick && isMarkedSlow(file)))
if (files.length === 0) {
  console.error(`No test file matches ${filters.join(" or ")}`)
  process.exit(1)
}

// One more than the cores, since tests wait a lot. A host takes about 500 MB, so with many cores memory is the limit.
const results = await pLimit(Math.min(availableParallelism() + 1, 4)).map(files, runFile)
const total = (key: Exclude<keyof Result, "file" | "failure">): number =>
  results.reduce((sum, result) => sum + result[key], 0)
const costliest = results.toSorted((a, b) => b.cpuSeconds - a.cpuSeconds).slice(0, 10)
console.log(`Processor time: ${total("cpuSeconds").toFixed(0)} s, most of all in`)
for (const { file, cpuSeconds } of costliest) console.log(`${cpuSeconds.toFixed(1).padStart(7)} s  ${file}`)
// Said again, since a CI log may keep only its end.
for (const { file, failure } of results)
  if (failure) console.log(`\nFailures in ${file}\n${failure.replace(/^\((pass|skip)\).*\n/gm, "")}`)
console.log(`${total("passed")} passed, ${total("failed")} failed`)
process.exit(total("failed") === 0 ? 0 : 1)
