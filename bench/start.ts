import { type Figure, interleave } from "./figure.ts"
import { againstRelease, HOSTS, openSide, paired, type Side, withSides } from "./sides.ts"

const ROUNDS = 5
const TARGET = 1.05

type Sample = { ms: number; megabytes: number }

const time = ({ ms }: Sample): number => ms

export async function run(): Promise<Figure[]> {
  const figures: Figure[] = []
  for (const host of HOSTS) {
    await using release = await openSide(host, "release")
    const samples = await withSides(host, {}, async (others) => {
      const sides = [...others, release]
      // A first start makes the host's database and fills its caches.
      await Promise.all(sides.map(start))
      return interleave(sides, ROUNDS, start, { warm: true })
    })
    const memory = paired(samples, ({ megabytes }) => megabytes)
    figures.push(
      { figure: `Start to first request, OpenCode ${host}`, ...paired(samples, time), unit: "ms", target: TARGET },
      { figure: `The same against the release, OpenCode ${host}`, ...againstRelease(samples, time), unit: "ms" },
      { figure: `Resident memory at the first request, OpenCode ${host}`, ...memory, unit: "MB", target: TARGET },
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
