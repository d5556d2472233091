import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { dataFolder } from "../base/paths.ts"
import type { Project } from "../base/project.ts"
import { records } from "../journal/records.ts"
import { PRIVATE_FILE, PRIVATE_FOLDER, readMetadata, sessionId } from "./files.ts"
import { storeFolder } from "./switches.ts"

/** A session's folder. One that changed its storage has two, so `ref` adds the store's tag to the id of a local one. */
export type SessionFolder = { ref: string; id: string; store: string; folder: string }

/** Projects' own trace folders, remembered so that one viewer shows them all. */
const localStores = records<true>("trace-store", 200)

export function prepareStore(store: string): void {
  mkdirSync(store, { recursive: true, mode: PRIVATE_FOLDER })
  if (store === dataFolder("traces")) return
  const ignore = join(store, ".gitignore")
  if (!existsSync(ignore)) writeFileSync(ignore, "*\n", { mode: PRIVATE_FILE, flag: "wx" })
  if (!localStores.get(store)) localStores.put(store, true)
}

/** The user's store first, then this project's, then other projects'. */
export function storesOf(project: Project): string[] {
  const others = localStores.list().map(({ key }) => key)
  return [...new Set([storeFolder("global", project), storeFolder("local", project), ...others])]
}

/** Links, and folders that hold no trace, are nobody's session: they are never listed and never deleted. */
export function sessionFolders(store: string): SessionFolder[] {
  if (!existsSync(store)) return []
  const tag = store === dataFolder("traces") ? "" : `@${Bun.hash(store).toString(36).slice(0, 6)}`
  return readdirSync(store, { withFileTypes: true })
    .filter((item) => item.isDirectory() && sessionId.safeParse(item.name).success)
    .map(({ name }) => ({ ref: name + tag, id: name, store, folder: join(store, name) }))
    .filter(({ id, folder }) => id.startsWith("ses_") || readMetadata(folder))
}
