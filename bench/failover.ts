import { type Figure, median } from "./figure.ts"
import { HOSTS, openSide } from "./sides.ts"

const ROUNDS = 5
const [LIMITED, SPARE] = ["a/main", "b/main"]
/** The shortest wait that a rate limit sets. Each round has to begin on the limited model again. */
const RESET_MS = 1000

export async function run(): Promise<Figure[]> {
  const figures: Figure[] = []
  const models = [LIMITED, SPARE]
  const routing = { mode: "active", tiers: { standard: models, advanced: models } }
  for (const host of HOSTS) {
    await using side = await openSide(host, "ours", { ultra: { routing } })
    const server = await side.serve()

    const gap = async (inChild: boolean): Promise<number> => {
      side.model.script(({ parentID, model, results }) => {
        if (inChild && !parentID) return results.length > 0 ? "Finished." : side.delegate(["Look."])
        return model === LIMITED ? { error: { status: 429, headers: { "retry-after": "1" } } } : "Finished."
      })
      await (await server.session()).prompt("Go")
      const [refused, next] = side.model.requests.filter(({ parentID }) => Boolean(parentID) === inChild)
      if (refused?.model !== LIMITED || next?.model !== SPARE) throw new Error(`OpenCode ${host} did not fail over`)
      await Bun.sleep(RESET_MS)
      return next.at - refused.at
    }

    for (const inChild of [false, true]) {
      const times: number[] = []
      while (times.length < ROUNDS) times.push(await gap(inChild))
      const figure = `Failover of ${inChild ? "a child" : "the user's session"}, against the wait that the provider asks for, OpenCode ${host}`
      figures.push({ figure, ours: median(times), reference: RESET_MS, unit: "ms", target: 1 })
    }
  }
  return figures
}
