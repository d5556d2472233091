import { call } from "../harness/calls.ts"
import { type Figure, median } from "./figure.ts"
import { HOSTS, openSide } from "./sides.ts"

const ROUNDS = 3

/** Its critical path takes 6 s. A scheduler that ran it wave by wave would take 12 s. */
const GRAPH: Record<string, { ms: number; needs: string[] }> = {
  a1: { ms: 4000, needs: [] },
  a2: { ms: 1000, needs: ["a1"] },
  a3: { ms: 1000, needs: ["a2", "b1"] },
  b1: { ms: 1000, needs: [] },
  b2: { ms: 4000, needs: ["b1"] },
  b3: { ms: 1000, needs: ["b2", "c2"] },
  c1: { ms: 1000, needs: [] },
  c2: { ms: 1000, needs: ["c1"] },
  c3: { ms: 4000, needs: ["c2", "b1"] },
}

export async function run(): Promise<Figure[]> {
  const figures: Figure[] = []
  const reference = Math.max(...Object.keys(GRAPH).map(earliestEnd))
  for (const host of HOSTS) {
    await using side = await openSide(host, "ours")
    const server = await side.serve()
    const agents = Object.entries(GRAPH).map(([id, { needs }]) => ({ id, needs, agent: "explore", prompt: id }))
    const round = async (pace: number): Promise<number> => {
      side.model.script(({ parentID, firstUser, results }) => {
        if (parentID) return { delayMs: GRAPH[firstUser.trim().slice(0, 2)].ms * pace, text: "Finished." }
        return results[0]?.text ?? call("spawn_agent", { agents })
      })
      const { text } = await (await server.session()).prompt("Go")
      if (!text.includes(`${agents.length} done`)) throw new Error(`The graph did not finish: ${text}`)
      const [asked, answered] = side.model.requests.filter(({ parentID }) => !parentID)
      return answered.at - asked.at
    }

    await round(0)
    const times: number[] = []
    while (times.length < ROUNDS) times.push(await round(1))
    const figure = `An uneven graph, against its critical path, OpenCode ${host}`
    figures.push({ figure, ours: median(times), reference, unit: "ms", target: 1.15 })
  }
  return figures
}

function earliestEnd(id: string): number {
  return GRAPH[id].ms + Math.max(0, ...GRAPH[id].needs.map(earliestEnd))
}
