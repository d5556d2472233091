// What the user has and does, for the tests of landing and undo.
import { chmodSync, existsSync, lstatSync, readdirSync, readFileSync, readlinkSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { until } from "../../../harness/until.ts"
import { scratchFolder, writeFiles } from "../../scratch.ts"

export const LINES = "1\n2\n3\n4\n5\n6\n7\n8\n9\n"

/** Each file's mode and bytes, but for git's own. */
export function onDisk(folder: string): Record<string, string> {
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((path) => !/^\.git(\/|$)/.test(path))
  const described = (path: string) => {
    const stats = lstatSync(path)
    if (stats.isSymbolicLink()) return `-> ${readlinkSync(path)}`
    return stats.isFile() ? `${(stats.mode & 0o777).toString(8)} ${readFileSync(path, "latin1")}` : "folder"
  }
  return Object.fromEntries(paths.map((path) => [path, described(join(folder, path))]))
}

export function writeScripts(folder: string, scripts: Record<string, string>): void {
  for (const [path, text] of Object.entries(scripts)) {
    writeFiles(folder, { [path]: `#!/bin/sh\n${text}\n` })
    chmodSync(join(folder, path), 0o755)
  }
}

/** A `command` that does not end before `open()`. */
export function barrier() {
  const file = join(scratchFolder(), "open")
  return {
    command: `{ touch '${file}.reached'; until test -e '${file}'; do sleep 0.05; done; }`,
    reached: () => until(() => existsSync(`${file}.reached`), 60_000),
    open: () => writeFileSync(file, ""),
  }
}

export async function gitCommandsIn(work: () => Promise<unknown>): Promise<number> {
  const trace = join(scratchFolder(), "trace")
  process.env.GIT_TRACE = trace
  await work().finally(() => delete process.env.GIT_TRACE)
  return readFileSync(trace, "utf8").match(/built-in: git/g).length
}
