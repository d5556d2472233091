import { read } from "../harness/calls.ts"
import type { Server } from "../harness/sandbox.ts"
import { type Figure, interleave } from "./figure.ts"
import {
  againstRelease,
  HOSTS,
  hasUsedTool,
  medians,
  openSide,
  paired,
  type Side,
  UNLIMITED,
  withSides,
} from "./sides.ts"

/** Fewer rounds for the wide one, whose rounds take several times as long. */
const CASES = [
  { children: 8, rounds: 5 },
  { children: 32, rounds: 3 },
]
/** Quicker than any hosted model, so that the plugin's share of the time is not flattered. */
const MODEL_MS = 300

type Sample = { ms: number; parentRequests: number }

export async function run(): Promise<Figure[]> {
  const figures: Figure[] = []
  for (const host of HOSTS) {
    await using release = await openSide(host, "release", { ultra: UNLIMITED })
    await withSides(host, { ultra: UNLIMITED }, async (sides) => {
      const served = await Promise.all([...sides, release].map(async (side) => ({ side, server: await side.serve() })))
      await Promise.all(served.map(({ side, server }) => fanOut(side, server, CASES[0].children)))
      for (const { children, rounds } of CASES) {
        const measure = ({ side, server }: (typeof served)[0]): Promise<Sample> => fanOut(side, server, children)
        const samples = await interleave(served, rounds, measure, { warm: true })
        const name = `${children} children, OpenCode ${host}`
        figures.push({ figure: `Wall time of ${name}`, ...paired(samples, ({ ms }) => ms), unit: "ms", target: 1 })
        figures.push({ figure: "The same against the release", ...againstRelease(samples, ({ ms }) => ms), unit: "ms" })
        const requests = medians(samples, ({ parentRequests }) => parentRequests)
        figures.push({ figure: `Parent requests for ${name}`, ...requests, unit: "", target: 1 })
      }
    })
  }
  return figures
}

/** From the user's message until the model is handed the children's results. Each child reads a file and answers. */
async function fanOut(side: Side, server: Server, children: number): Promise<Sample> {
  const prompts = Array.from({ length: children }, (_, index) => `Look at part ${index}.`)
  side.model.script((request) => {
    const isLast = hasUsedTool(request)
    if (!request.parentID) return isLast ? "Finished." : { delayMs: MODEL_MS, calls: side.askReaders(prompts) }
    return { delayMs: MODEL_MS, ...(isLast ? { text: "Part seen." } : { calls: [read("README.md")] }) }
  })
  const session = await server.session()
  const since = performance.now()
  await session.prompt("Go")

  const parents = side.model.requests.filter(({ parentID }) => !parentID)
  const informed = parents.find(({ messages }) => JSON.stringify(messages).split("Part seen.").length > children)
  if (!informed) {
    const told = parents.at(-1)?.messages.at(-1)?.text
    throw new Error(`${side.name} did not bring back ${children} answers on OpenCode ${side.host}, but:\n${told}`)
  }
  return { ms: informed.at - since, parentRequests: parents.length }
}
