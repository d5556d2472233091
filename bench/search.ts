import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { packagePath } from "../src/base/paths.ts"
import { listMatches } from "../src/context/search-report.ts"
import type { Figure } from "./figure.ts"

const FILES = 5000
const ROUNDS = 3
const CLI = packagePath("toolchain", "node_modules", ".bin", "ast-grep")

/**
 * Each pattern matches in 1% of the files, because the tool stops early when there are many and the CLI does not.
 * The tool parses only files that hold a pattern's names, so the last two cases are those that make it parse them all.
 */
const CASES = [
  { name: "a rare name", pattern: "legacyFetch($URL, $$$REST)" },
  { name: "names in every file", pattern: "console.log($A, $B)" },
  { name: "no name", pattern: "$A ? $B : $C" },
]

export async function run(): Promise<Figure[]> {
  const directory = generateProject()
  try {
    const figures: Figure[] = []
    let longest = { stall: 0, search: 0 }
    for (const { name, pattern } of CASES) {
      const rounds = []
      for (let round = 0; round < ROUNDS; round++) {
        const ours = await measure(() => searchInProcess(directory, pattern))
        const cli = await measure(() => searchWithCli(directory, pattern))
        if (ours.matches !== cli.matches) throw new Error(`${pattern}: ${ours.matches} matches, CLI ${cli.matches}`)
        if (ours.stall > longest.stall) longest = { stall: ours.stall, search: ours.ms }
        rounds.push({ ours: ours.ms, cli: cli.ms })
      }
      // Other work on the machine only ever adds time, so each side's fastest round counts.
      const ours = Math.min(...rounds.map((round) => round.ours))
      const reference = Math.min(...rounds.map((round) => round.cli))
      figures.push({
        figure: `ast_search, 5,000 files, ${name}, against the CLI`,
        ours,
        reference,
        unit: "ms",
        target: 1.5,
      })
    }
    const figure = "ast_search, longest event-loop stall, against the whole search"
    return [...figures, { figure, ours: longest.stall, reference: longest.search, unit: "ms" }]
  } finally {
    rmSync(directory, { recursive: true, force: true })
  }
}

async function searchInProcess(directory: string, pattern: string): Promise<number> {
  const { signal } = new AbortController()
  const call = { sessionID: "bench", agent: "build", directory, signal, progress() {}, async permit() {} }
  return Number.parseInt(await listMatches({ pattern, lang: "ts" }, call, 30_000), 10)
}

/** Every generated match is on one line, so the CLI's plainest output has a line for each. */
async function searchWithCli(directory: string, pattern: string): Promise<number> {
  const child = Bun.spawn([CLI, "run", "--pattern", pattern, "--lang", "ts", "."], { cwd: directory })
  return (await new Response(child.stdout).text()).trimEnd().split("\n").length
}

async function measure(search: () => Promise<number>): Promise<{ matches: number; ms: number; stall: number }> {
  const start = performance.now()
  let [lastTick, stall] = [start, 0]
  const tick = (): void => {
    stall = Math.max(stall, performance.now() - lastTick)
    lastTick = performance.now()
  }
  const timer = setInterval(tick, 4)
  const matches = await search().finally(() => clearInterval(timer))
  tick()
  return { matches, ms: performance.now() - start, stall }
}

function generateProject(): string {
  const directory = realpathSync(mkdtempSync(join(tmpdir(), "ultra-bench-")))
  for (let file = 0; file < FILES; file++) {
    const folder = join(directory, "src", `part${file % 100}`)
    const functions = Array.from({ length: 8 }, (_, index) => generateFunction(`${file}_${index}`))
    const rare = file % 100 === 0 ? `legacyFetch("/items/${file}", ok ? 1 : 2)\nconsole.log("item", 1)\n` : ""
    mkdirSync(folder, { recursive: true })
    writeFileSync(join(folder, `file${file}.ts`), `${functions.join("")}${rare}console.log(${file})\n`)
  }
  Bun.spawnSync(["git", "init"], { cwd: directory })
  return directory
}

function generateFunction(id: string): string {
  return `export function total${id}(items: { price: number; count: number }[]): number {
  const priced = items.filter((item) => item.price > 0)
  if (priced.length === 0) throw new Error("Nothing to add up in ${id}")
  return priced.reduce((sum, item) => sum + item.price * item.count, 0)
}

`
}
