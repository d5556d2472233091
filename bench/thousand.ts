// biome-ignore-all lint/suspicious/noTemplateCurlyInString: this is the placeholder of a fan-out
import { join } from "node:path"
import { call, write } from "../harness/calls.ts"
import type { Figure } from "./figure.ts"
import { HOST, hasUsedTool, openSide } from "./sides.ts"

const TASKS = Number(process.env.ULTRA_BENCH_TASKS ?? 1000)
const SAMPLE_MS = 500
const TASKS_A_LINE = 100

type Sample = { seconds: number; megabytes: number; checks: number }

export async function run(): Promise<Figure[]> {
  const [ours, release] = [await fanOut("ours"), await fanOut("release")]
  const against = (key: keyof Sample): Pick<Figure, "ours" | "reference"> => ({
    ours: ours[key],
    reference: release[key],
  })
  const tasks = `${TASKS.toLocaleString("en")} writers on OpenCode ${HOST}`
  return [
    { figure: `Wall time of ${tasks}, against the release`, ...against("seconds"), unit: "s", target: 0.5 },
    { figure: "The host's peak resident memory, against the release", ...against("megabytes"), unit: "MB" },
    { figure: "Runs of their checks, against the release", ...against("checks"), unit: "" },
  ]
}

/** One fan-out of isolated tasks with the default limits. Each adds a file, and has a check of its own that needs it. */
async function fanOut(name: "ours" | "release"): Promise<Sample> {
  await using side = await openSide(HOST, name)
  const tally = join(side.env.TMPDIR, "checks")
  side.write({ "check.sh": `echo >> '${tally}'\ngrep -qs '^1$' "$1"\n`, [tally]: "" })
  side.git("add", "check.sh")
  side.git("commit", "--message=Add the check")
  const each = Array.from({ length: TASKS }, (_, index) => `parts/${index}.txt`)
  const task = { agent: "hephaestus", each, prompt: "${item}", check: "sh check.sh ${item}", isolate: true }

  let report: string | undefined
  let begun = 0
  side.model.script((request) => {
    if (!request.parentID) {
      report = request.results.at(-1)?.text
      return report ? "Finished." : call("spawn_agent", { agents: [task] })
    }
    if (hasUsedTool(request)) return "Written."
    if (++begun % TASKS_A_LINE === 0) console.error(`${begun} tasks have begun after ${seconds().toFixed()} s`)
    return write(request.firstUser.trim().split(/\s/)[0] as string, "1")
  })

  const server = await side.serve()
  const session = await server.session()
  const since = performance.now()
  const seconds = (): number => (performance.now() - since) / 1000
  const memory = [await residentMegabytes(server.pid)]
  await session.send("Go")
  while (report === undefined) {
    await Bun.sleep(SAMPLE_MS)
    memory.push(await residentMegabytes(server.pid))
  }
  const wallTime = seconds()
  if (!report.includes(`: ${TASKS} verified.`)) throw new Error(`Not all were verified:\n${report.slice(0, 4000)}`)

  return { seconds: wallTime, megabytes: Math.max(...memory), checks: side.read(tally).length }
}

async function residentMegabytes(pid: number): Promise<number> {
  return Number(await Bun.$`ps -o rss= -p ${pid}`.text()) / 1024
}
