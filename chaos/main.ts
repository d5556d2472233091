// Throws faults at graphs of writers and at their undo. See README.md in this folder.
import { mkdtempSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { parseArgs } from "node:util"
import { z } from "zod"
import type { HostName } from "../harness/driver.ts"
import { messageOf } from "../src/base/errors.ts"
import type { Thrown } from "./aim.ts"
import { play } from "./play.ts"
import { choose, KINDS, scenarioOf } from "./scenario.ts"
import { openStage, type Stage } from "./stage.ts"
import { timelineOf } from "./timeline.ts"

/** When this many scenarios running cannot be played to their end, the rest will not be either. */
const MAX_BREAKDOWNS = 5

type Result = { host: HostName; seed: number; thrown: Thrown[]; saves: number; violations: string[] }

const count = z.coerce.number().int().positive()
const flags = z.object({
  faults: count.default(1000),
  seed: count.default(1),
  host: z.enum(["1", "2", "memory"]).optional(),
  jobs: count.optional(),
})
const options = Object.fromEntries(Object.keys(flags.shape).map((name) => [name, { type: "string" } as const]))
const parsed = flags.safeParse(parseArgs({ options }).values)
if (!parsed.success) {
  console.error(z.prettifyError(parsed.error))
  process.exit(2)
}

const { faults, host } = parsed.data
const hosts: HostName[] = host ? [({ 1: 1, 2: 2, memory: "memory" } as const)[host]] : [1, 2]
// A scenario waits about half of its time. A short run keeps to one a host, so that a replay is one scenario.
const jobs = parsed.data.jobs ?? (faults >= 200 ? 4 : hosts.length)
const results: Result[] = []
let nextSeed = parsed.data.seed
let timelines: string | undefined
let disksSkipped = false

function thrownIn(some: Result[]): Thrown[] {
  return some.flatMap(({ thrown }) => thrown)
}

async function judge(stage: Stage, seed: number): Promise<Result> {
  const { host } = stage
  try {
    const story = await play(stage, scenarioOf(seed))
    const { violations, thrown, user } = story
    if (violations.length > 0) {
      timelines ??= mkdtempSync(join(tmpdir(), "ultra-timelines-"))
      writeFileSync(join(timelines, `${seed}.txt`), [...violations, timelineOf(story), ""].join("\n"))
    }
    return { host, seed, violations, thrown, saves: user.saves }
  } catch (error) {
    return { host, seed, violations: [`breakdown: ${messageOf(error)}`], thrown: [], saves: 0 }
  }
}

function announce({ host, seed, thrown, violations }: Result): void {
  const progress = `${thrownIn(results).length}/${faults} faults, ${Math.round(performance.now() / 1000)} s`
  console.log(
    `${progress}: seed ${seed}, ${scenarioOf(seed).land}, on host ${host} ${violations.length > 0 ? "FAILED" : "held"} (${thrown.map(({ kind }) => kind).join(", ")})`,
  )
  for (const violation of violations) console.log(`    ${violation}`)
  if (violations.length === 0) return
  console.log(`    Replay: npm run chaos -- --seed ${seed} --host ${host} --faults 1`)
  if (timelines && thrown.length > 0) console.log(`    Timeline: ${join(timelines, `${seed}.txt`)}`)
}

function isWanted(): boolean {
  const brokenDown = results.length >= MAX_BREAKDOWNS && thrownIn(results.slice(-MAX_BREAKDOWNS)).length === 0
  return !brokenDown && thrownIn(results).length < faults
}

/** A stage is given up after a violation, so that what one scenario left is not blamed on the next. */
async function playUntilViolation(host: HostName): Promise<void> {
  await using stage = await openStage(host)
  disksSkipped ||= !stage.disks
  while (isWanted()) {
    const result = await judge(stage, nextSeed++)
    results.push(result)
    announce(result)
    if (result.violations.length > 0) return
  }
}

function summarise(): void {
  const all = thrownIn(results)
  const rows = [...Object.keys(KINDS), "all"].map((kind) => {
    const own = all.filter((each) => kind === "all" || each.kind === kind)
    const cells = ["run", "undo", "apply"].map((act) => [act, own.filter((each) => each.act === act).length])
    return [
      kind,
      { ...Object.fromEntries(cells), "of these, in a move": own.filter(({ isInMove }) => isInMove).length },
    ]
  })
  console.table(Object.fromEntries(rows))
  for (const [name, own] of Map.groupBy(results, ({ host, seed }) => `Host ${host}, ${scenarioOf(seed).land}`))
    console.log(`${name}: ${thrownIn(own).length} faults in ${own.length} scenarios`)
  console.log(`The user saved ${results.reduce((sum, { saves }) => sum + saves, 0)} times.`)
  if (disksSkipped) console.log("Full disks were skipped: a tmpfs cannot be mounted here.")
  const failed = results.filter(({ violations }) => violations.length > 0)
  const violations = failed.flatMap((result) => result.violations).length
  console.log(`${all.length} faults in ${results.length} scenarios, ${violations} violations.`)
  if (failed.length > 0) console.log(`Seeds: ${failed.map(({ seed, host }) => `${seed} (on ${host})`).join(", ")}`)
}

// The harness turns Ctrl-C and SIGTERM into an exit.
process.on("exit", summarise)
await Promise.all(
  Array.from({ length: jobs }, async (_, lane) => {
    while (isWanted()) await playUntilViolation(choose(hosts, lane))
  }),
)
process.exit(results.some(({ violations }) => violations.length > 0) ? 1 : 0)
