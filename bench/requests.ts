import { edit, read, shell } from "../harness/calls.ts"
import type { HostVersion } from "../harness/driver.ts"
import type { ModelRequest } from "../harness/request.ts"
import type { Figure } from "./figure.ts"
import { testOf } from "./projects.ts"
import { HOSTS, hasUsedTool, medians, openSide, type Side, withSides } from "./sides.ts"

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
      {
        figure: `Requests for a one-file job, ours under \`ultrawork\` with no review, OpenCode ${host}`,
        reference: await smallJob(host, "bare"),
        ours: await smallJob(host, "ours"),
        unit: "",
        target: 1,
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

/** The default agent reads a file, edits it, runs the tests and answers. */
async function smallJob(host: HostVersion, name: "bare" | "ours"): Promise<number> {
  const files = {
    "package.json": JSON.stringify({ scripts: { test: "node --test test.js" } }),
    "lib.js": "exports.limit = 10\n",
    "test.js": testOf("limit", '() => require("assert")(require("./lib.js").limit > 0)'),
  }
  await using side = await openSide(host, name, { files })
  const steps = [read("lib.js"), edit("lib.js", "10", "20"), shell("npm test")]
  side.model.script(({ messages }) => steps[messages.filter(({ role }) => role === "tool").length] ?? "Raised it.")
  const { stderr } = await side.run(`${name === "ours" ? "ultrawork " : ""}Raise the limit to 20.`)
  if (!side.read("lib.js").includes("20")) throw new Error(`${name} did not do the job on OpenCode ${host}: ${stderr}`)
  return side.model.requests.length
}

function bytes({ system, body }: ModelRequest): number {
  return Buffer.byteLength(system + JSON.stringify(body.tools))
}
