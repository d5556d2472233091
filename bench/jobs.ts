// What writers wait for, in a small project.
import { join } from "node:path"
import type { Api } from "../harness/driver.ts"
import type { Sandbox, Server } from "../harness/sandbox.ts"
import { v1 } from "../harness/v1.ts"
import { v2 } from "../harness/v2.ts"
import type { Figure } from "./figure.ts"
import { fillProject, type Size, SMALL } from "./projects.ts"
import { HOST, openSide } from "./sides.ts"
import { type Job, runJob, type Times } from "./writers.ts"

const SUITE_MS = 10_000

type Sample = { suiteMs: number; startMs: number; cold: Times; warm: Times }

export async function run(size = SMALL): Promise<Figure[]> {
  const figures: Figure[] = []
  const own = await measure("ours", size, "own test")
  const suite = await measure("ours", size, "suite")
  // It has no gate, so only the suite as each writer's check catches the wrong one.
  const release = await measure("release", size, "suite")
  const [where, reference, unit] = [`${size.name} project`, own.suiteMs / 1000, "s"]
  const seconds = (sample: Sample, when: "cold" | "warm"): number => sample[when].ms / 1000
  figures.push({
    figure: `From the call to the first child's request, cold, against the host's own start in a new folder, ${where}`,
    reference: own.startMs / 1000,
    release: release.cold.firstChildMs / 1000,
    ours: Math.max(own.cold.firstChildMs, suite.cold.firstChildMs) / 1000,
    unit,
    target: (own.startMs + 2000) / own.startMs,
  })
  for (const [when, how, target] of [
    ["cold", "cold, one wrong", 6],
    ["warm", "warm, all right", 3],
  ] as const) {
    const figure = `Three writers checked by their own tests, ${how}, against the suite, ${where}`
    figures.push(
      { figure, reference, ours: seconds(own, when), unit, target },
      {
        figure: "The same, each checked by the whole suite",
        reference,
        release: seconds(release, when),
        ours: seconds(suite, when),
        unit,
        target,
      },
    )
  }
  return figures
}

async function measure(name: "ours" | "release", size: Size, check: Job["check"]): Promise<Sample> {
  await using side = await openSide(HOST, name)
  fillProject(side, size, SUITE_MS)
  const server = await side.serve()
  const startMs = await startInNewFolder(side, server)
  const since = performance.now()
  await Bun.$`npm test`.cwd(side.project).env(side.env).quiet()
  const suiteMs = performance.now() - since
  const cold = await runJob(side, server, { writers: 3, check, hasWrong: true })
  const warm = await runJob(side, server, { writers: 3, check })
  const sample = { suiteMs, startMs, cold, warm }
  console.error(name, size.name, check, JSON.stringify(sample))
  return sample
}

/** How long a running host takes to make a first request in a clone of the project. */
async function startInNewFolder(side: Sandbox, server: Server): Promise<number> {
  const directory = join(side.home, "clone")
  side.git("clone", "--quiet", "--shared", ".", directory)
  side.model.script(() => "Hello.")
  await (await server.session()).prompt("Warm up")

  const api: Api = (method, path, body) =>
    server.api(method, `${path}${path.includes("?") ? "&" : "?"}${new URLSearchParams({ directory })}`, body)
  const client = HOST === 1 ? v1.connect(api, directory) : v2.connect(server.api, directory)
  side.model.script(() => "Hello.")
  const since = performance.now()
  await (await client.session()).prompt("Hello")
  return side.model.requests[0].at - since
}
