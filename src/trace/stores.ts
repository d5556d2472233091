import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { dataFolder } from "../base/paths.ts"
import type { Project } from "../base/project.ts"
import { records } from "../journal/records.ts"
import { PRIVATE_FILE, PRIVATE_FOLDER, readMetadata, sessionId } from "./files.ts"
import { storeFolder } from "./switches.ts"

/** A session has one in each store that it was saved in, and one for each import that added to it. */
export type SessionFolder = { id: string; store: string; folder: string }

const IMPORTED = /\.imported-\d+$/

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
  return readdirSync(store, { withFileTypes: true })
    .filter((item) => item.isDirectory())
    .map(({ name }) => ({ id: name.replace(IMPORTED, ""), store, folder: join(store, name) }))
    .filter(({ id, folder }) => sessionId.safeParse(id).success && (id.startsWith("ses_") || readMetadata(folder)))
}

/** An import never writes into a folder that exists, where a host may be recording. */
export function unusedFolder(store: string, id: string, copy = 0): string {
  const folder = join(store, copy === 0 ? id : `${id}.imported-${copy}`)
  return existsSync(folder) ? unusedFolder(store, id, copy + 1) : folder
}
