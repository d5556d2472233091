import { dirname } from "node:path"
import { type Figure, interleave, median } from "./figure.ts"
import { HOSTS, openSide } from "./sides.ts"
import { timeWriters } from "./writers.ts"

const WRITERS = 8
const MODEL_MS = 10_000
const ROUNDS = 1

/** Each fails until a writer's file is there. A check of its own must also run again on the final tree. */
const CHECKS: [string, (name: string) => string][] = [
  ["one 2 s check", (name) => `sleep 2; test -d ${dirname(name)}`],
  ["a 2 s check each", (name) => `sleep 2; test -e ${name}`],
]

export async function run(): Promise<Figure[]> {
  const figures: Figure[] = []
  for (const host of HOSTS) {
    await using off = await openSide(host, "ours", { ultra: { verify: { evidence: false } } })
    await using on = await openSide(host, "ours")
    const subjects = [
      { side: off, server: await off.serve(), expected: `${WRITERS} done` },
      { side: on, server: await on.serve(), expected: `${WRITERS} verified` },
    ]
    for (const [index, [name, checkOf]] of CHECKS.entries()) {
      const samples = await interleave(
        subjects,
        ROUNDS,
        ({ side, server, expected }) =>
          timeWriters(side, server, { writers: WRITERS, modelMs: MODEL_MS, checkOf, expected }),
        { warm: index > 0 },
      )
      const [reference, ours] = samples.map(median) as [number, number]
      const figure = `${WRITERS} writers with ${name}, against no evidence, OpenCode ${host}`
      figures.push({ figure, reference, ours, unit: "ms", target: 1.15 })
    }
  }
  return figures
}
