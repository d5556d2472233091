// Which of the files that git does not track belong to a snapshot of the working tree.
import { existsSync } from "node:fs"
import { readFile } from "node:fs/promises"
import { join } from "node:path"
import writeFileAtomic from "write-file-atomic"
import { commitOf, type GitOptions, gitList, pathInput, tryGit } from "./git.ts"

/** In git's folder, the list of the ignored files that arrived as work. A commit would have tracked them. */
export const FORCED_FILES = "opencode-ultra-forced"

const PYTHON_ENVIRONMENT = /^(.+\/)(pyvenv\.cfg|conda-meta\/history)$/

/** What is installed is never work, even in a project that forgot to ignore it. */
export async function untrackedWork(checkout: string, list: string, options: GitOptions): Promise<string[]> {
  const others = ["--literal-pathspecs", "ls-files", "-z", "--others"]
  const found = await gitList(checkout, [...others, "--exclude-standard", "--exclude=node_modules/"], options)
  const environments = found.flatMap((path) => PYTHON_ENVIRONMENT.exec(path)?.[1] ?? [])
  const work: string[] = []
  for (const path of found.filter((path) => !environments.some((folder) => path.startsWith(folder)))) {
    // A nested repository ends in a slash, and git can record only one that has a commit.
    if (!path.endsWith("/") || (await commitOf(join(checkout, path), "HEAD"))) work.push(path.replace(/\/$/, ""))
  }
  const forced = new Set(await forcedFiles(list))
  const present = forced.size > 0 ? await gitList(checkout, [...others, "--", ...forced], options) : []
  return [...work, ...present.filter((path) => forced.has(path))]
}

/** Adds those of the files just `written` that git ignores to the list, and drops those that are gone. */
export async function noteForced(checkout: string, list: string, written: string[]): Promise<void> {
  const added = await ignoredAmong(checkout, written)
  if (added.length === 0) return
  const kept = (await forcedFiles(list)).filter((path) => existsSync(join(checkout, path)))
  await writeFileAtomic(list, [...new Set([...kept, ...added])].join("\0"))
}

/** A tracked file is never among them. */
export async function ignoredAmong(checkout: string, paths: string[], env?: GitOptions["env"]): Promise<string[]> {
  // With the dot, a name that starts with a colon is not read as a pattern.
  const input = pathInput(paths.map((path) => `./${path}`))
  const { stdout } = await tryGit(checkout, ["check-ignore", "-z", "--stdin"], { ...input, env })
  return stdout.split("\0").flatMap((path) => path.slice(2) || [])
}

async function forcedFiles(list: string): Promise<string[]> {
  return existsSync(list) ? (await readFile(list, "utf8")).split("\0") : []
}
