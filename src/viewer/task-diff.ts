import { mkdtemp, rm } from "node:fs/promises"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { isSecretFile } from "../base/secrets.ts"
import { awayLabel } from "../engine/actions/diff.ts"
import { chosenTasks } from "../engine/actions/pieces.ts"
import { storeOf } from "../engine/landing/moves.ts"
import { filePatches, patchOf } from "../git/changes.ts"
import { type Difference, isSame, pathsOf, type Trees } from "../git/trees.ts"
import type { Run, TaskState } from "../run/state.ts"
import type { Range } from "../run/task.ts"
import { type FilePatch, readFilePatch, unshown, withinLimit } from "./file-patch.ts"
import { type Part, type Source, workOf } from "./work.ts"

const KEYS = "Not shown, since it may hold keys."

type Origin = {
  tasks: string[]
  source: Source
  away?: string
  /** It changed in the checkout while these tasks worked there, and none wrote it by name. */
  isUnsure?: boolean
}

export type FileDiff = FilePatch & Origin

/** `places` says, by task, where work that is still under way is. */
export type Work = { files: FileDiff[]; places: Record<string, string> }

/** `cut` says that some file's patch is only its start. */
export type TaskDiff = { patch: string; cut: boolean; source: Exclude<Source, "checkout"> }

type Change = Difference & { parts: Part[] }

/** What a run or one task changed: from git while git still has it, otherwise what the journal kept. */
export async function readWork(run: Run, task?: string): Promise<Work> {
  if (run.subject && !task) return { files: withinLimit(await subjectOf(run, run.subject)), places: {} }
  const store = await mkdtemp(join(tmpdir(), "opencode-ultra-"))
  try {
    const states = chosenTasks(run, task).filter((state) => !state.task.isReview)
    const parts = await workOf(run, states, store)
    const partsOf = Map.groupBy(parts, ({ state }) => state)
    const files = states.flatMap((state) => fromJournal(run, state, partsOf.get(state) ?? []))
    for (const layer of layersOf(parts)) files.push(...(await fromGit(layer)))
    const places = Object.fromEntries(parts.flatMap(({ state, place }) => (place ? [[state.task.id, place]] : [])))
    return { files: withinLimit(files.sort((a, b) => a.path.localeCompare(b.path))), places }
  } finally {
    await rm(store, { recursive: true, force: true })
  }
}

export async function taskDiff(run: Run, { task }: TaskState): Promise<TaskDiff> {
  const { files } = await readWork(run, task.id)
  const source = files[0]?.source ?? "journal"
  return {
    patch: files.map(({ patch }) => patch && `${patch}\n`).join(""),
    cut: files.some(({ cutLines }) => cutLines > 0),
    source: source === "checkout" ? "journal" : source,
  }
}

/**
 * Changes of one file become one where each starts from the last. Otherwise someone else's came between, and the file
 * is listed again. A layer has each file once, so that one git command can show it.
 */
function layersOf(parts: Part[]): Change[][] {
  const layers = new Map<string, Map<string, Change>>()
  for (const part of parts) {
    for (const difference of part.differences) {
      for (let depth = 0; ; depth++) {
        const key = JSON.stringify([part.trees.checkout, part.away, depth])
        const layer = layers.get(key) ?? new Map<string, Change>()
        layers.set(key, layer)
        const { before, after, parts: earlier = [] } = layer.get(difference.path) ?? { ...difference, parts: [] }
        const isRepeat = isSame(before, difference.before) && isSame(after, difference.after)
        if (!isRepeat && !isSame(after, difference.before)) continue
        layer.set(difference.path, { ...difference, before, parts: [...earlier, part] })
        break
      }
    }
  }
  return [...layers.values()].map((layer) => [...layer.values()])
}

/** The change that a run verified, which is no task's. */
async function subjectOf(run: Run, { from, to }: Range): Promise<FileDiff[]> {
  const files = await storeOf(run)
    .then(async (store) => patchesOf(store, await store.differences(from, to)))
    .catch(() => [])
  return files.map((file) => ({ ...file, tasks: [], source: "checkout" }))
}

export function patchesOf(trees: Trees, differences: Difference[]): Promise<FilePatch[]> {
  const paths = pathsOf(differences)
  return patchOf(trees, differences).then(
    (patch) => [
      ...filePatches(patch).map(readFilePatch),
      ...paths.filter(isSecretFile).map((path) => unshown(path, KEYS)),
    ],
    () => paths.map((path) => unshown(path, "Git no longer has this change.")),
  )
}

async function fromGit(layer: Change[]): Promise<FileDiff[]> {
  const byPath = new Map(layer.map(({ path, parts }) => [path, parts]))
  const { trees } = (layer[0] as Change).parts[0] as Part
  const files = await patchesOf(trees, layer)
  return files.map((file) => {
    const parts = byPath.get(file.path) ?? []
    const { source = "journal", away } = parts[0] ?? {}
    const isUnsure = parts.every(({ unsure }) => unsure?.includes(file.path))
    const tasks = [...new Set(parts.map(({ state }) => state.task.id))]
    return { ...file, tasks, source, away, isUnsure }
  })
}

/** The files that git could not supply. */
function fromJournal(run: Run, state: TaskState, parts: Part[]): FileDiff[] {
  const { outcome, firstBaseline, written, task } = state
  // With no baseline, as outside git, the names are all that is known of work under way.
  const { files = (!firstBaseline && written) || [], diff = "", edits } = outcome?.changes ?? {}
  const supplied = new Set(parts.flatMap(({ differences }) => differences.map(({ path }) => path)))
  const missing = files.filter((path) => !supplied.has(path))
  if (missing.length === 0) return []
  const noted = Map.groupBy(filePatches(diff).map(readFilePatch), ({ path }) => path)
  const origin: Origin = { tasks: [task.id], source: "journal", away: awayLabel(run, state), isUnsure: Boolean(edits) }
  const note = "As noted when the task ended, which may be only the start."
  return missing
    .flatMap((path) => noted.get(path) ?? unshown(path, isSecretFile(path) ? KEYS : "There is no diff of it."))
    .map((file) => ({ ...file, ...origin, note: file.note ?? note }))
}
