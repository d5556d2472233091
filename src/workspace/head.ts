// Reads the state of a workspace's repository from its files, which spares a git process in all the usual cases.
import { existsSync } from "node:fs"
import { readFile } from "node:fs/promises"
import { join } from "node:path"
import { commitOf } from "../git/git.ts"

export async function headOf(directory: string): Promise<string | undefined> {
  const read = (name: string): Promise<string> => readFile(join(directory, ".git", name), "utf8").catch(() => "")
  const head = (await read("HEAD")).trim()
  const commit = head.startsWith("ref: ") ? (await read(head.slice(5))).trim() : head
  return /^[0-9a-f]{40,}$/.test(commit) ? commit : commitOf(directory, "HEAD")
}

/** The commit that is being merged in, if any is. */
export async function mergeHeadOf(directory: string): Promise<string | undefined> {
  const has = (name: string): boolean => existsSync(join(directory, ".git", name))
  return has("HEAD") && !has("MERGE_HEAD") ? undefined : commitOf(directory, "MERGE_HEAD")
}
