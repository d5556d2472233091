// Runs each test file in a process of its own. Arguments filter the files by path.
import { availableParallelism } from "node:os"
import { join, normalize } from "node:path"
import pLimit from "p-limit"

const root = join(import.meta.dir, "..")
const testTimeoutMs = 180_000
const fileTimeoutMs = 600_000
const groups = new Set<number>()

/** Ending a file's process group also ends any host that its tests left behind. */
function endGroup(pid: number): void {
  groups.delete(pid)
  try {
    process.kill(process.platform === "win32" ? pid : -pid, "SIGKILL")
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error
  }
}

async function runFile(file: string): Promise<{ passed: number; failed: number }> {
  const child = Bun.spawn([process.execPath, "test", "--timeout", String(testTimeoutMs), join(root, file)], {
    cwd: root,
    // The hosts live too briefly for Bun's top compiler tier to repay the processor time that it takes.
    env: { ...process.env, NO_COLOR: "1", BUN_JSC_useFTLJIT: "0" },
    stderr: "pipe",
    detached: true,
    timeout: fileTimeoutMs,
    killSignal: "SIGKILL",
  })
  groups.add(child.pid)
  const ended = child.exited.finally(() => endGroup(child.pid))
  const [code, stdout, report] = await Promise.all([ended, child.stdout.text(), child.stderr.text()])
  const count = (word: string): number => Number(report.match(new RegExp(`^ *(\\d+) ${word}$`, "m"))?.[1] ?? 0)
  console.log(code === 0 ? report.trim() : `${stdout}${report}\n${file} ended with ${child.signalCode ?? code}`, "\n")
  return { passed: count("pass"), failed: Math.max(count("fail"), code === 0 ? 0 : 1) }
}

process.on("exit", () => groups.forEach(endGroup))
process.on("SIGINT", () => process.exit(130))
process.on("SIGTERM", () => process.exit(143))

const filters = process.argv.slice(2).map(normalize)
// The short files come last, to fill the cores while the last long ones end.
const files = ["host", "browser", "unit"]
  .flatMap((kind) => [...new Bun.Glob(`test/${kind}/**/*.test.ts`).scanSync(root)].sort())
  .filter((file) => filters.length === 0 || filters.some((filter) => file.includes(filter)))
if (files.length === 0) {
  console.error(`No test file matches ${filters.join(" or ")}`)
  process.exit(1)
}

// One more than the cores, since tests wait a lot. A host takes about 500 MB, so with many cores memory is the limit.
const results = await pLimit(Math.min(availableParallelism() + 1, 4)).map(files, runFile)
const failing = files.filter((_, index) => results[index]?.failed)
const total = (key: "passed" | "failed"): number => results.reduce((sum, result) => sum + result[key], 0)
for (const file of failing) console.log(`Failures in ${file}`)
console.log(`${total("passed")} passed, ${total("failed")} failed`)
process.exit(failing.length === 0 ? 0 : 1)
