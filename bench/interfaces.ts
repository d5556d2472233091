import { readFileSync } from "node:fs"
import { join } from "node:path"
import { root } from "../harness/paths.ts"
import { messageOf } from "../src/base/errors.ts"
import type { Figure } from "./figure.ts"
import { CASES } from "./interfaces/cases.ts"
import { bestOf, type Cost } from "./interfaces/meter.ts"
import { openScene } from "./interfaces/scene.ts"

const SCALE = 10
/** Below this, a ratio says more about the clock than about the code. */
const NOISE_MS = 10
const STALL_MS = 100
const KINDS = { tool: "tool", command: "slash command", cli: "CLI command", hook: "hook" }

type Result = { name: string; ordinary: Cost; large: Cost }

export async function run(): Promise<Figure[]> {
  const filter = process.env.ULTRA_BENCH_CASES
  const failures: string[] = []
  const [ordinary, large] = [await costsAt(1, failures, filter), await costsAt(SCALE, failures, filter)]
  const results = [...ordinary].flatMap(([name, cost]): Result[] =>
    large.has(name) ? [{ name, ordinary: cost, large: large.get(name) }] : [],
  )
  console.error(logOf(results))
  if (failures.length > 0) throw new Error(failures.join("\n"))
  const missing = listedInterfaces().filter((listed) => !results.some(({ name }) => name.split(", ")[0] === listed))
  if (!filter && missing.length > 0) throw new Error(`There is no case for: ${missing.join("; ")}`)
  return Object.entries(KINDS).flatMap(([kind, noun]) => {
    const own = results.filter(({ name }) => name.startsWith(`${kind} `))
    return own.length > 0 ? worstOf(noun, own, kind !== "cli") : []
  })
}

async function costsAt(scale: number, failures: string[], filter = ""): Promise<Map<string, Cost>> {
  await using scene = await openScene(scale)
  const costs = new Map<string, Cost>()
  for (const each of CASES.filter(({ name }) => new RegExp(filter).test(name))) {
    const measured = await bestOf((meter) => each.run(scene, meter), each.minRounds).catch((error) => {
      failures.push(`${each.name} failed at ${scale} times the ordinary size: ${messageOf(error)}`)
      return []
    })
    for (const [name, cost] of measured) costs.set(name, cost)
  }
  return costs
}

function listedInterfaces(): string[] {
  const page = readFileSync(join(root, "docs", "reference.md"), "utf8")
  const named = (kind: string, heading: string, pattern: RegExp): string[] => {
    const section = page.split(/^## /m).find((text) => text.startsWith(heading)) ?? ""
    const names = [...section.matchAll(pattern)].map(([, name]) => `${kind} ${name}`)
    if (names.length === 0) throw new Error(`The reference lists nothing under "${heading}".`)
    return names
  }
  return [
    ...named("command", "Slash commands", /^\| `(\/[\w-]+)`/gm),
    ...named("cli", "Command line", /^\| `([a-z]+(?: [a-z]+)?)[ `]/gm),
    ...named("hook", "Hooks", /`([a-z-]+)`/g),
    ...named("tool", "Tools", /^### `(\w+)`/gm),
  ]
}

function worstOf(noun: string, results: Result[], isInHost: boolean): Figure[] {
  const top = (score: (result: Result) => number): Result => results.toSorted((a, b) => score(b) - score(a))[0]
  const label = ({ name }: Result): string => name.replace(/^\w+ ([^,]+)/, "`$1`")
  const grown = top(({ ordinary, large }) => (large.cpu < NOISE_MS ? 0 : large.cpu / ordinary.cpu))
  const slowest = top(({ large }) => large.ms)
  const stalled = top(({ large }) => large.stall)
  const figures = [
    {
      figure: `The ${noun} whose processor time grows most with ten times the input: ${label(grown)}`,
      ours: grown.large.cpu,
      reference: grown.ordinary.cpu,
      target: SCALE,
    },
    {
      figure: `The slowest ${noun}, large input against ordinary: ${label(slowest)}`,
      ours: slowest.large.ms,
      reference: slowest.ordinary.ms,
    },
    isInHost && {
      figure: `The longest that a ${noun} holds the host's thread, against its whole time: ${label(stalled)}`,
      ours: stalled.large.stall,
      reference: stalled.large.ms,
      target: STALL_MS / stalled.large.ms,
    },
  ]
  return figures.filter(Boolean).map((figure) => ({ ...figure, unit: "ms" }))
}

function logOf(results: Result[]): string {
  const columns = { ms: "clock", cpu: "processor", stall: "stall", processes: "processes" }
  const line = (name: string, cells: string[]): string => name.padEnd(48) + cells.map((c) => c.padStart(16)).join("")
  const pairs = ({ ordinary, large }: Result): string[] =>
    Object.keys(columns).map((key) => `${Math.round(ordinary[key])} → ${Math.round(large[key])}`)
  return [
    line("In ms, ordinary → ten times the size", Object.values(columns)),
    ...results.map((result) => line(result.name, pairs(result))),
  ].join("\n")
}
