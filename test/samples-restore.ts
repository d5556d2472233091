// Each `samples/runs-<release>-<name>` is what that release left on disk. Add new ones; never change these.
import { Database } from "bun:sqlite"
import { mkdirSync, readFileSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { deflateSync } from "node:zlib"
import { parse } from "yaml"

/** By absolute path. `folders` are the empty ones, and `objects` holds git's loose objects by store and `<type> <id>`. */
type Disk = {
  folders: string[]
  files: Record<string, string | Uint8Array>
  objects: Record<string, Record<string, string>>
}

const PROJECT = "/home/user/project"
const DATA_HOME = "/home/user/.local/share"
const TIME = /\b\d{13}\b/g

/** Puts a sample's repository in the empty folder `project`, and the plugin's data under `dataHome`. */
export function restoreRuns(name: string, project: string, dataHome: string): void {
  const read = (file: string) => readFileSync(join(import.meta.dir, "samples", `runs-${name}`, file), "utf8")
  const pool = (checkout: string) => `workspaces/${Bun.hash.crc32(checkout).toString(36)}`
  const places = { [PROJECT]: project, [DATA_HOME]: dataHome, [pool(PROJECT)]: pool(project) }
  const moved = (text: string) => text.replace(new RegExp(Object.keys(places).join("|"), "g"), (old) => places[old])
  const put = (path: string, content: string | Uint8Array) => {
    mkdirSync(dirname(moved(path)), { recursive: true })
    writeFileSync(moved(path), typeof content === "string" ? moved(content) : content)
  }

  const { folders, files, objects }: Disk = parse(read("disk.yaml"))
  for (const folder of folders) mkdirSync(moved(folder), { recursive: true })
  for (const [path, content] of Object.entries(files)) put(path, content)
  for (const [store, stored] of Object.entries(objects)) {
    for (const [key, text] of Object.entries(stored)) {
      const [type, id] = key.split(" ")
      put(`${store}/${id.slice(0, 2)}/${id.slice(2)}`, looseObject(type, text))
    }
  }
  // The index knows the files by the times and inodes that they had.
  Bun.spawnSync(["git", "update-index", "-q", "--refresh"], { cwd: project })

  using db = new Database(join(dataHome, "opencode-ultra", "journal.sqlite"))
  db.run(moved(anHourAgo(read("journal.sql"))))
}

/** Too recent to be pruned, and too long ago for a process that has the owner's id now to pass for it. */
function anHourAgo(sql: string): string {
  const shift = Date.now() - 3_600_000 - Math.max(...sql.match(TIME).map(Number))
  return sql.replace(TIME, (time) => String(Number(time) + shift))
}

/** A tree is written as lines of `<id> <mode> <name>`. */
function looseObject(type: string, text: string): Uint8Array {
  const entry = (line: string) => [Buffer.from(`${line.slice(41)}\0`), Buffer.from(line.slice(0, 40), "hex")]
  const body = type === "tree" ? Buffer.concat(text.trimEnd().split("\n").flatMap(entry)) : Buffer.from(text)
  return deflateSync(Buffer.concat([Buffer.from(`${type} ${body.length}\0`), body]))
}
