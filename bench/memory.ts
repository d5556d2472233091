import { tmpdir } from "node:os"
import { join } from "node:path"
import type { HostVersion } from "../harness/driver.ts"
import type { Figure } from "./figure.ts"
import type { Heap } from "./heap-probe/index.ts"
import { installOurs } from "./packages.ts"
import { HOSTS, openSide } from "./sides.ts"

const RUN_SIZE = 100
const HALF = 1000
/** Less than keeping any record of a task would take. */
const FLAT_BYTES = 50

/** Nothing here is timed, so both hosts work at once. */
export async function run(): Promise<Figure[]> {
  // Or both would install it, into one folder.
  await installOurs()
  return (await Promise.all(HOSTS.map(growth))).flat()
}

async function growth(host: HostVersion): Promise<Figure[]> {
  const unix = join(tmpdir(), `heap-${host}.sock`)
  await using side = await openSide(host, "ours", {
    plugins: [join(import.meta.dir, "heap-probe")],
    env: { HEAP_PROBE_SOCKET: unix },
    // The host's git commands for /undo would double the time.
    config: { snapshot: false },
  })
  const server = await side.serve()
  const prompts = Array.from({ length: RUN_SIZE }, () => "Look.")

  const heapAfter = async (tasks: number): Promise<Heap> => {
    for (let done = 0; done < tasks; done += RUN_SIZE) {
      side.model.script(({ parentID, results }) =>
        parentID ? "Finished." : (results[0]?.text ?? side.askReaders(prompts)),
      )
      const { text } = await (await server.session()).prompt("Go")
      if (!text.includes(`${RUN_SIZE} done`)) throw new Error(`A run did not finish: ${text.slice(0, 300)}`)
    }
    return (await fetch("http://localhost/", { unix })).json()
  }
  const [half, all] = [await heapAfter(HALF), await heapAfter(HALF)]

  return [
    {
      figure: `The whole heap after 2,000 tasks, against 1,000, OpenCode ${host}`,
      ours: all.host / 1e6,
      reference: half.host / 1e6,
      unit: "MB",
      target: 1.05,
    },
    {
      figure: `The same for the plugin's own state, OpenCode ${host}`,
      ours: all.plugin / 1e3,
      reference: half.plugin / 1e3,
      unit: "kB",
      target: 1 + (FLAT_BYTES * HALF) / half.plugin,
    },
  ]
}
