import { mkdtempSync, realpathSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { memoryApp } from "../harness/memory-host.ts"
import { spawnAgent } from "../src/tools/spawn-agent.ts"
import { offerTool } from "../src/tools/tool.ts"
import { type Figure, interleave, median } from "./figure.ts"

const ROUNDS = 5
const TASKS = 1000

/** The engine and its journal with no OpenCode behind them, and children that answer at once. */
export async function run(): Promise<Figure[]> {
  const directory = realpathSync(mkdtempSync(join(tmpdir(), "project-")))
  const [ours, reference] = (await interleave([1000, 100], ROUNDS, (size) => costOfTask(directory, size))).map(median)
  return [
    { figure: "Scheduling cost of a task in a run of 1,000, against 100", ours, reference, unit: "µs", target: 1.25 },
  ]
}

/** Both sizes do the same number of tasks, so that they meet as many garbage collections and journal checkpoints. */
async function costOfTask(directory: string, size: number): Promise<number> {
  const { app, call } = memoryApp(directory, {}, async ({ step }) => ((await step()) ? "Finished." : ""))
  const agents = Array.from({ length: size }, (_, index) => ({
    id: `t${index}`,
    agent: "reader",
    prompt: "Look.",
    needs: [index - 20, index - 31].filter((need) => need >= 0).map((need) => `t${need}`),
  }))
  const since = performance.now()
  for (let done = 0; done < TASKS; done += size) {
    const report = await offerTool(spawnAgent, app).execute({ agents }, call)
    if (!report.includes(`${size} done`)) throw new Error(`The run did not finish: ${report.slice(0, 300)}`)
  }
  return ((performance.now() - since) * 1000) / TASKS
}
