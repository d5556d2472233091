import { existsSync } from "node:fs"
import { readdir, rmdir, stat } from "node:fs/promises"
import { dirname, join } from "node:path"
import { removeTree, sizeOf } from "../base/folders.ts"
import { formatSize, listed } from "../base/format.ts"
import { dataFolder, storeFolder } from "../base/paths.ts"
import type { Project } from "../base/project.ts"
import { isOnlyOurs } from "../engine/landing/older-runs.ts"
import { keptTasks, removeRun } from "../engine/retention.ts"
import { commitOf, git } from "../git/git.ts"
import { listRuns } from "../journal/runs.ts"
import type { Run } from "../run/state.ts"
import { freeWorkspace, idleWorkspaces } from "../workspace/idle.ts"
import { readKept } from "../workspace/kept.ts"
import { allPools, checkoutServedBy, trySlot } from "../workspace/pool.ts"

const TASK_BRANCHES = ["refs/heads/ultra/run_*/*", "refs/heads/ultra-run_*/*", "refs/heads/ultra-run_*"]

const keptFolder = (...parts: string[]): string => dataFolder("kept", ...parts)

/** Something on the user's disk that `clean` can free. */
export type Leftover = { description: string; usedAt: number; free(): Promise<void> }

/** Those of every project. They hold no work, so any may go. */
export async function idleLeftovers(): Promise<Leftover[]> {
  const found: Leftover[] = []
  for (const pool of await allPools()) {
    for await (const { directory, usedAt } of idleWorkspaces(pool)) {
      const size = formatSize(await sizeOf(directory))
      const description = `${directory} (${size}), for ${await checkoutServedBy(directory)}`
      found.push({ description, usedAt, free: () => freeIfIdle(directory) })
    }
  }
  return found
}

/** What holds this project's work that did not land, but for runs that have not ended. Earlier releases kept it on branches. */
export async function keptLeftovers({ checkout, repository }: Project): Promise<Leftover[]> {
  if (!checkout) return []
  const { open = [], ended = [] } = Object.groupBy(listRuns(repository), ({ endedAt }) => (endedAt ? "ended" : "open"))
  const inUse = open.flatMap((run) => [...run.tasks.values()].flatMap(({ workspace }) => workspace ?? []))
  const [branches, folders] = await Promise.all([keptBranches(checkout), keptFolders(checkout)])
  const names = new Set(inUse.flatMap(({ branch, keptFolder }) => [branch, keptFolder]))
  const runs = await Promise.all(ended.map(keptInStore))
  return [...runs.flat(), ...[...branches, ...folders].filter(({ name }) => !names.has(name))]
}

/** A run's work shares its objects, so the run goes whole. */
async function keptInStore(run: Run): Promise<Leftover[]> {
  const [tasks, folder] = [keptTasks(run), storeFolder(run.id)]
  if (tasks.length === 0 || !existsSync(storeFolder(run.id, "tasks"))) return []
  const description = `the work of ${listed(tasks, 5)}, with all of ${run.id} and its undo (${formatSize(await sizeOf(folder))})`
  async function free(): Promise<void> {
    if (!(await removeRun(run.id))) throw new Error("it is running again")
  }
  return [{ description, usedAt: run.updatedAt, free }]
}

async function freeIfIdle(directory: string): Promise<void> {
  using slot = trySlot(directory)
  if (!slot) throw new Error("a task has taken it meanwhile")
  await freeWorkspace(slot)
}

async function keptBranches(checkout: string): Promise<(Leftover & { name: string })[]> {
  const format = "--format=%(refname:lstrip=2) %(objectname:short) %(committerdate:unix)"
  const lines = (await git(checkout, ["for-each-ref", format, ...TASK_BRANCHES])).split("\n").filter(Boolean)
  const found: (Leftover & { name: string })[] = []
  for (const [name = "", commit, seconds] of lines.map((line) => line.split(" "))) {
    const free = (): Promise<void> => removeBranch(checkout, name)
    if (await isOnlyOurs({ checkout, branch: name }))
      found.push({ name, description: `branch ${name} at ${commit}`, usedAt: Number(seconds) * 1000, free })
  }
  return found
}

async function keptFolders(checkout: string): Promise<(Leftover & { name: string })[]> {
  const found: (Leftover & { name: string })[] = []
  for (const run of await readdir(keptFolder()).catch(() => [])) {
    for (const folder of (await readdir(keptFolder(run)).catch(() => [])).map((task) => keptFolder(run, task))) {
      const kept = await readKept(folder)
      if (kept?.checkout !== checkout) continue
      const inSubmodules = kept.branches.filter(({ path }) => path)
      const branches = inSubmodules.map(({ name, path }) => `, and branch ${name} in ${path}`).join("")
      found.push({
        name: folder,
        description: `${folder} (${formatSize(await sizeOf(folder))})${branches}`,
        usedAt: (await stat(folder)).mtimeMs,
        async free() {
          for (const { name, path } of inSubmodules) await removeBranch(join(checkout, path), name)
          await removeTree(folder)
          // It fails while other tasks of the run have theirs there.
          await Promise.allSettled([rmdir(dirname(folder))])
        },
      })
    }
  }
  return found
}

/** `git branch` refuses one that the user has checked out. */
async function removeBranch(repository: string, name: string): Promise<void> {
  if (await commitOf(repository, `refs/heads/${name}`)) await git(repository, ["branch", "-D", "--", name])
}
