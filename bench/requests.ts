import type { ModelRequest } from "../harness/request.ts"
import type { Figure } from "./figure.ts"
import { HOSTS, hasUsedTool, medians, type Side, withSides } from "./sides.ts"

/** Sizes do not vary from run to run, so there is one round, with all sides at once. */
export async function run(): Promise<Figure[]> {
  const figures: Figure[] = []
  for (const host of HOSTS) {
    const samples = await withSides(host, {}, (sides) => Promise.all(sides.map(async (side) => [await sizes(side)])))
    figures.push(
      { figure: `First request, OpenCode ${host}`, ...medians(samples, ({ first }) => first), unit: "B", target: 0.9 },
      {
        figure: `A child's request, OpenCode ${host}`,
        ...medians(samples, ({ child }) => child),
        unit: "B",
        target: 0.6,
      },
    )
  }
  return figures
}

async function sizes(side: Side): Promise<{ first: number; child: number }> {
  side.model.script((request) => (request.parentID || hasUsedTool(request) ? "Finished." : side.delegate(["Look."])))
  const { stderr } = await side.run("Go")
  const child = side.model.requests.find(({ parentID }) => parentID)
  if (!child) throw new Error(`${side.name} started no child on OpenCode ${side.host}: ${stderr}`)
  return { first: bytes(side.model.requests[0]), child: bytes(child) }
}

function bytes({ system, body }: ModelRequest): number {
  return Buffer.byteLength(system + JSON.stringify(body.tools))
}
