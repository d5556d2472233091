import { mkdir, readFile, rm } from "node:fs/promises"
import { join } from "node:path"
import writeFileAtomic from "write-file-atomic"
import { workspacesFolder } from "../../base/paths.ts"
import { isLoadedIn, waitForPlugin } from "../instances.ts"
import type { Context } from "./context.ts"
import { logFailure } from "./log.ts"

const FIRST_LOAD_MS = 15_000

const opened = new Set<string>()

/**
 * Has the host's instance for a workspace running, with the plugin. Where only the project's config lists the plugin,
 * the host unloads it when the folder is emptied, and loads it a moment after the folder is filled.
 */
export async function openInstance(ctx: Context, directory: string): Promise<void> {
  if (isLoadedIn(directory)) return
  await switchOffWatching()
  await ctx.agent.list({ location: { directory } })
  // Every workspace's instance rereads, which is slow, and a new one has no need to.
  const rereading = setTimeout(
    () => haveConfigReread().catch(logFailure("Rereading the config")),
    opened.has(directory) ? 0 : FIRST_LOAD_MS,
  )
  opened.add(directory)
  await waitForPlugin(directory, () => isLoadedIn(directory)).finally(() => clearTimeout(rereading))
}

/**
 * Snapshots and following the branch would cost many git processes a step, and to undo a child's step in a folder that
 * others use by then would do harm. The host reads the config of every folder above a workspace.
 */
async function switchOffWatching(): Promise<void> {
  const path = join(workspacesFolder(), "opencode.json")
  const text = `${JSON.stringify({ snapshot: false, watcher: { ignore: [".git"] } })}\n`
  if ((await readFile(path, "utf8").catch(() => "")) === text) return
  await mkdir(workspacesFolder(), { recursive: true, mode: 0o700 })
  await writeFileAtomic(path, text, { fsync: false })
}

/**
 * The host stops watching a folder that was removed, and a plugin can neither close nor reload its instance. But it
 * also watches for this name in every folder above, and rereads its config when that comes or goes.
 */
async function haveConfigReread(): Promise<void> {
  const watched = join(workspacesFolder(), ".agents")
  await Bun.write(watched, "")
  await rm(watched, { force: true })
}
