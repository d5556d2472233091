import { call } from "../harness/calls.ts"
import type { HostVersion } from "../harness/driver.ts"
import { createFleet, queueServer } from "../harness/fleet.ts"
import { createSandbox } from "../harness/sandbox.ts"
import type { Figure } from "./figure.ts"
import { HOST } from "./sides.ts"

const WORKERS = [1, 4]
const TASKS_PER_WORKER = 2
const MODEL_MS = 4000

export async function run(): Promise<Figure[]> {
  if (!queueServer) throw new Error("Neither valkey-server nor redis-server is on PATH.")
  const [reference, ours] = await throughputs(HOST)
  const figure = `Throughput of ${WORKERS[1]} workers, against 1, OpenCode ${HOST}`
  return [{ figure, ours, reference, unit: "tasks/min" }]
}

/** Each worker has a clone and an OpenCode of its own, and takes one task at a time. */
async function throughputs(host: HostVersion): Promise<number[]> {
  const app = await createSandbox(host)
  try {
    await using fleet = createFleet(app)
    await fleet.startServer()
    const server = await app.serve(fleet.env)

    const tasksPerMinute = async (count: number, delayMs: number): Promise<number> => {
      const agents = Array.from({ length: count }, () => ({ agent: "hephaestus", prompt: "Look.", remote: true }))
      app.model.script(({ firstUser, results }) => {
        if (firstUser.includes("Look.")) return { delayMs, text: "Finished." }
        return results[0]?.text ?? call("spawn_agent", { agents })
      })
      const { text } = await (await server.session()).prompt("Go")
      if (!text.includes(`${count} done`)) throw new Error(`The fleet did not finish: ${text}`)
      const { requests } = app.model
      return (count * 60_000) / (requests[requests.length - 1].at - requests[0].at)
    }

    const rates: number[] = []
    for (const [index, workers] of WORKERS.entries()) {
      await Promise.all(Array.from({ length: workers - (WORKERS[index - 1] ?? 0) }, () => fleet.worker()))
      // A host's first request is slow. The delay keeps one worker from taking all of these.
      await tasksPerMinute(workers, workers > 1 ? 1000 : 0)
      rates.push(await tasksPerMinute(workers * TASKS_PER_WORKER, MODEL_MS))
    }
    return rates
  } finally {
    await app.dispose()
  }
}
