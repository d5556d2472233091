// Reads the state of a workspace's repository from its files, which spares a git process in all the usual cases.
import { existsSync } from "node:fs"
import { readFile } from "node:fs/promises"
import { join } from "node:path"
import { commitOf } from "../git/git.ts"
import { isHash } from "../git/recent.ts"

export async function headOf(directory: string): Promise<string | undefined> {
  const head = await read(directory, "HEAD")
  const commit = head.startsWith("ref: ") ? await read(directory, head.slice(5)) : head
  return isHash(commit) ? commit : commitOf(directory, "HEAD")
}

/** `branch` is a full ref. */
export async function isOn(directory: string, branch: string): Promise<boolean> {
  return (await read(directory, "HEAD")) === `ref: ${branch}`
}

/** The commit that is being merged in, if any is. */
export async function mergeHeadOf(directory: string): Promise<string | undefined> {
  const has = (name: string): boolean => existsSync(join(directory, ".git", name))
  return has("HEAD") && !has("MERGE_HEAD") ? undefined : commitOf(directory, "MERGE_HEAD")
}

async function read(directory: string, name: string): Promise<string> {
  return (await readFile(join(directory, ".git", name), "utf8").catch(() => "")).trim()
}
