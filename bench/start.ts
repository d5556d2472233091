import { type Figure, interleave, median, paired } from "./figure.ts"
import { HOSTS, openSide, type Side, withSides } from "./sides.ts"

const ROUNDS = 5
const TARGET = 1.05

type Sample = { ms: number; megabytes: number }

const time = ({ ms }: Sample): number => ms
const memory = ({ megabytes }: Sample): number => megabytes

export async function run(): Promise<Figure[]> {
  const figures: Figure[] = []
  for (const host of HOSTS) {
    await using released = await openSide(host, "release")
    const [bare, slim, ours, release] = await withSides(host, {}, async (others) => {
      const sides = [...others, released]
      // A first start makes the host's database and fills its caches.
      await Promise.all(sides.map(start))
      return interleave(sides, ROUNDS, start, { warm: true })
    })
    const againstBare = (measure: (sample: Sample) => number) => ({
      ...paired(ours, bare, measure),
      slim: median(slim.map(measure)),
      target: TARGET,
    })
    figures.push(
      { figure: `Start to first request, OpenCode ${host}`, ...againstBare(time), unit: "ms" },
      {
        figure: `The same against the release, OpenCode ${host}`,
        ...paired(ours, release, time),
        unit: "ms",
        target: 1,
      },
      { figure: `Resident memory at the first request, OpenCode ${host}`, ...againstBare(memory), unit: "MB" },
    )
  }
  return figures
}

async function start(side: Side): Promise<Sample> {
  let sample: Sample | undefined
  const since = performance.now()
  side.model.script(async ({ at }) => {
    sample ??= { ms: at - since, megabytes: await residentMegabytes() }
    return "Finished."
  })
  const { stderr } = await side.run("Go")
  if (!sample) throw new Error(`${side.name} sent no request on OpenCode ${side.host}: ${stderr}`)
  return sample
}

/** Of every OpenCode process below this one: OpenCode 2 runs its server beside its client. */
async function residentMegabytes(): Promise<number> {
  const lines = (await Bun.$`ps -A -o pid= -o ppid= -o rss= -o comm=`.text()).trim().split("\n")
  const hosts = lines.filter((line) => line.includes("opencode")).map((line) => line.trim().split(/\s+/).map(Number))
  const below = (parent: number): number =>
    hosts.filter(([, ppid]) => ppid === parent).reduce((sum, [pid, , kilobytes]) => sum + kilobytes + below(pid), 0)
  return below(process.pid) / 1024
}
