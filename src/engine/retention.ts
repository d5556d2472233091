// A run's part of the private store lasts as long as the run is listed.
import { existsSync } from "node:fs"
import { readdir, stat, writeFile } from "node:fs/promises"
import { join } from "node:path"
import { removeTree, sizeOf } from "../base/folders.ts"
import { dataFolder, resultsFolder, storeFolder } from "../base/paths.ts"
import { journal } from "../journal/database.ts"
import { forgetRun, KEEP_DAYS, readRun, runIDs } from "../journal/runs.ts"
import { resultOf } from "../run/result.ts"
import type { Run } from "../run/state.ts"

const MAX_STORE_BYTES = 5 * 2 ** 30
const DAY_MS = 86_400_000
const RESULTS_DAYS = 7

/** For a run that ends: makes its kept work safe from the user's `git gc`, and notes what its folder takes. */
export async function closeStore(run: Run): Promise<void> {
  if (!existsSync(storeFolder(run.id))) return
  // The hand-over has seen to what it landed.
  const kept = [...run.tasks.values()].flatMap(
    ({ changes, merged, landed }) => merged ?? (Bun.deepEquals(changes?.kept, landed) ? [] : (changes?.kept ?? [])),
  )
  if (kept.length > 0) {
    const [{ keepRanges }, { storeOf }] = await Promise.all([import("../git/store.ts"), import("./landing/moves.ts")])
    await keepRanges(await storeOf(run), kept)
  }
  await removeTree(storeFolder(run.id, "scratch"))
  await writeFile(storeFolder(run.id, "size"), String(await sizeOf(storeFolder(run.id))))
}

export async function runsMidMove(): Promise<string[]> {
  return (await namesIn(storeFolder())).filter((id) => existsSync(storeFolder(id, "moves", "pending.json")))
}

/** Past the size limit, the oldest runs that have ended go, and those with kept work last. The newest always stays. */
export async function trimStore(maxBytes = MAX_STORE_BYTES): Promise<void> {
  await Promise.all([removeOlder(dataFolder("snapshots"), KEEP_DAYS), removeOlder(resultsFolder(), RESULTS_DAYS)])
  // A journal in memory may lack runs that are on disk.
  if (journal().problem) return
  const [names, runs] = [new Set(await namesIn(storeFolder())), runIDs()]
  const sized = await Promise.all(
    runs
      .filter(({ id }) => names.has(id))
      .map(async (run) => ({
        ...run,
        size: Number(
          await Bun.file(storeFolder(run.id, "size"))
            .text()
            .catch(() => 0),
        ),
      })),
  )
  let total = sized.reduce((sum, { size }) => sum + size, 0)
  const spare = total > maxBytes ? sized.slice(0, -1).filter(({ ended }) => ended !== null) : []
  const { false: plain = [], true: holding = [] } = Object.groupBy(spare, ({ id }) => `${holdsKeptWork(id)}`)
  for (const { id, size } of [...plain, ...holding]) {
    if (total <= maxBytes) break
    if (await removeRun(id)) total -= size
  }
  // A run's folder is made before the journal has the run, which on a full disk may be much later.
  const listed = new Set(runs.map(({ id }) => id))
  await removeOlder(storeFolder(), 1, (id) => !listed.has(id))
}

/** Takes a run off the list, and frees its part of the store. False while a process has it. */
export async function removeRun(id: string): Promise<boolean> {
  forgetRun(id)
  if (readRun(id)) return false
  await removeTree(storeFolder(id))
  return true
}

/** The ids of the tasks whose work the user does not have. */
export function keptTasks(run: Run): string[] {
  return [...run.tasks].flatMap(([id, state]) => (!state.items && resultOf(run, state).isKept ? [id] : []))
}

function holdsKeptWork(id: string): boolean {
  const run = readRun(id)
  return run !== undefined && keptTasks(run).length > 0
}

async function removeOlder(folder: string, days: number, isSpare = (_name: string): boolean => true): Promise<void> {
  for (const path of (await namesIn(folder)).filter(isSpare).map((name) => join(folder, name))) {
    const { mtimeMs = Infinity } = (await stat(path).catch(() => undefined)) ?? {}
    if (Date.now() - mtimeMs > days * DAY_MS) await removeTree(path)
  }
}

function namesIn(folder: string): Promise<string[]> {
  return readdir(folder).catch(() => [])
}
