import { existsSync } from "node:fs"
import { mkdir, readdir, rename, rm } from "node:fs/promises"
import { join, relative, sep } from "node:path"
import writeFileAtomic from "write-file-atomic"
import { codeOf } from "../base/errors.ts"
import { isInside } from "../base/paths.ts"
import { startProcess } from "../base/spawn.ts"
import { ignoredState } from "./environment/made.ts"
import { headOf } from "./head.ts"
import { keptFiles, updateKept } from "./kept.ts"
import { saveUnfinished } from "./saving.ts"
import { bringBack } from "./set-aside.ts"
import type { Work } from "./work.ts"
import { placeOf, type Workspace } from "./workspace.ts"

type Terms = Pick<Work, "store" | "branch" | "base" | "message" | "keptFolder" | "asked">

/** Moves a task into a workspace that has its branch checked out, with what was kept for it before. */
export async function enterWorkspace(workspace: Workspace, terms: Terms): Promise<Work> {
  const { checkout, directory, state, repositories, leaveOut } = workspace
  const place = { checkout, directory, state, repositories, leaveOut, ...terms }
  const published = (await headOf(directory)) as string
  const named = await bringBack(place)
  return { version: 1, ...place, published, ignored: {}, named, unsaved: false }
}

/** From now on, nobody gets this folder before its files are saved. */
export async function beginTurn(work: Work): Promise<void> {
  if (work.unsaved) return
  Object.assign(work, { unsaved: true, ignored: await ignoredState(placeOf(work)) })
  await noteUnsaved(work)
}

/** Notes files that the child writes by name, which are work whatever they look like. */
export async function noteNamed(work: Work, paths: string[]): Promise<void> {
  const own = paths.filter((path) => isInside(work.directory, path)).map((path) => relative(work.directory, path))
  if (own.every((path) => work.named.includes(path))) return
  work.named = [...new Set([...work.named, ...own])]
  if (work.unsaved) await noteUnsaved(work)
}

function noteUnsaved(work: Work): Promise<void> {
  return writeFileAtomic(unsavedFile(work.state), JSON.stringify(work))
}

/** Call it once the turn's work is saved. */
export async function endTurn(work: Work): Promise<void> {
  work.unsaved = false
  await rm(unsavedFile(work.state), { force: true })
}

/** The unsaved work in a folder of the pool, if there is any. */
export async function unsavedWorkAt(state: string): Promise<Work | undefined> {
  const file = Bun.file(unsavedFile(state))
  return (await file.exists()) ? file.json() : undefined
}

/** Saves what is unsaved. Where git cannot, as in a repository that the child broke, the whole folder is kept. */
export async function leaveWorkspace(work: Work): Promise<void> {
  if (!work.unsaved) return
  if (!work.keptWholeAs) await saveUnfinished(work).catch(() => giveUpOnGit(work))
  if (work.keptWholeAs) await keepWhole(work, work.keptWholeAs)
  await endTurn(work)
}

/** Stored before any file moves: an emptied folder would pass for work that deletes them all. On a full disk, all stays. */
function giveUpOnGit(work: Work): Promise<void> {
  work.keptWholeAs = `whole-workspace-${Date.now()}`
  return noteUnsaved(work)
}

function keepWhole({ directory, keptFolder, checkout }: Work, name: string): Promise<void> {
  return updateKept(keptFolder, checkout, async (kept) => {
    if (!existsSync(directory)) return
    const whole = join(keptFiles(keptFolder), name)
    await mkdir(whole, { recursive: true, mode: 0o700 })
    await moveEntries(directory, whole)
    if (!kept.repositories.includes(name)) kept.repositories.push(name)
  })
}

/** Names stay bytes, since one that is not UTF-8 may be why git failed. The store may be on another disk. */
async function moveEntries(from: string, to: string): Promise<void> {
  try {
    for (const entry of await readdir(from, "buffer")) {
      const within = (folder: string): Buffer => Buffer.concat([Buffer.from(folder + sep), entry])
      await rename(within(from), within(to))
    }
  } catch (error) {
    if (codeOf(error) !== "EXDEV") throw error
    const script = 'cp -PRpf "$0/." "$1" && find "$0" -mindepth 1 -delete'
    if (await startProcess(["sh", "-c", script, from, to], { stdio: ["ignore", "ignore", "ignore"] }).exited)
      throw error
  }
}

function unsavedFile(state: string): string {
  return join(state, "tenancy.json")
}
