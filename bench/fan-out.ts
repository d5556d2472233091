import { read } from "../harness/calls.ts"
import type { Server } from "../harness/sandbox.ts"
import { type Figure, interleave, median, paired } from "./figure.ts"
import { HOSTS, hasUsedTool, openSide, type Side, UNLIMITED } from "./sides.ts"

/** Fewer rounds for the wide one, whose rounds take several times as long. */
const CASES = [
  { children: 8, rounds: 5 },
  { children: 32, rounds: 3 },
]
/** Quicker than any hosted model, so that the plugin's share of the time is not flattered. */
const MODEL_MS = 300

type Sample = { ms: number; parentRequests: number }
type Served = { side: Side; server: Server }

const time = ({ ms }: Sample): number => ms

export async function run(): Promise<Figure[]> {
  const figures: Figure[] = []
  for (const host of HOSTS) {
    await using stack = new AsyncDisposableStack()
    const served: Served[] = []
    for (const name of ["bare", "release", "ours"] as const) {
      const side = stack.use(await openSide(host, name, { ultra: UNLIMITED }))
      served.push({ side, server: await side.serve() })
    }
    await Promise.all(served.map((each) => fanOut(each, CASES[0].children)))
    for (const { children, rounds } of CASES) {
      const [bare, release, ours] = await interleave(served, rounds, (each) => fanOut(each, children), { warm: true })
      const name = `${children} children, OpenCode ${host}`
      const [reference, requests] = [bare, ours].map((side) => median(side.map(({ parentRequests }) => parentRequests)))
      figures.push(
        { figure: `Wall time of ${name}`, ...paired(ours, bare, time), unit: "ms", target: 1 },
        { figure: `The same against the release, ${name}`, ...paired(ours, release, time), unit: "ms", target: 1 },
        { figure: `Parent requests for ${name}`, ours: requests, reference, unit: "", target: 1 },
      )
    }
  }
  return figures
}

/** From the user's message until the model is handed the children's results. Each child reads a file and answers. */
async function fanOut({ side, server }: Served, children: number): Promise<Sample> {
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
