import { readFile, stat } from "node:fs/promises"
import { join, resolve } from "node:path"
import pLimit from "p-limit"
import { dataFolder, isInside } from "../../base/paths.ts"
import { git, gitList } from "../../git/git.ts"
import { isSecretFile } from "../environment/names.ts"
import { type Version, versionKeeper } from "./copies.ts"

/** Of the uncommitted files beyond these, only the coming and going is noticed. */
const MAX_WATCHED_FILES = 2000
const FILES_AT_ONCE = 16
const STATUS_TIMEOUT_MS = 20_000

/** A lock older than this was left by a crash, or waits for the user's editor. */
const LIVE_LOCK_MS = 10_000
const LOCK_POLL_MS = 50
const MAX_RETAKES = 3

const STATUS = ["status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames"]
const EXTENT = ["--untracked-files=all", "--ignored=matching", "--ignore-submodules=none"]
const ENTRY = /^(?:1 \S+ (\S+)(?: \S+){5}|u(?: \S+){9}|[?!]) (.*)$/s

/** The user's checkout at one moment. */
export type Sight = {
  /** The commit and the branch that are checked out. A new repository has no commit. */
  head?: string
  branch: string
  /** The files that differ from `head`, and the ignored ones that hold keys. */
  files: Map<string, Version | undefined>
  editedSubmodules: Set<string>
  branches: Map<string, { commit: string; checkedOut: boolean }>
  stash: string[]
  configHash: string
}

export type Observer = { take(): Promise<Sight>; versionOf(file: string): Promise<Version> }

export function observerOf(checkout: string, store: string): Observer {
  const versionOf = versionKeeper(checkout, store)
  const ourFolders = [store, dataFolder()].filter((folder) => isInside(checkout, folder))
  let gitFiles: string[] | undefined

  async function glance(config: string): Promise<Sight> {
    const [status, refs, settings] = await Promise.all([
      gitList(checkout, [...STATUS, ...EXTENT], { timeoutMs: STATUS_TIMEOUT_MS }),
      readRefs(checkout),
      readFile(config),
    ])
    const { listed, ...rest } = parseStatus(status)
    const theirs = listed.filter((file) => !ourFolders.some((folder) => isInside(folder, join(checkout, file))))
    const versions = await pLimit(FILES_AT_ONCE).map(theirs.slice(0, MAX_WATCHED_FILES), versionOf)
    const files = new Map(theirs.map((file, index) => [file, versions[index]]))
    return { ...rest, ...refs, files, configHash: Bun.SHA256.hash(settings, "hex") }
  }

  /** Git holds the index's lock while a landing writes files, and what is seen meanwhile is half of each commit. */
  async function take(): Promise<Sight> {
    gitFiles ??= (await git(checkout, ["rev-parse", "--git-path", "index", "--git-path", "config"])).split("\n")
    const [index, config] = gitFiles.map((path) => resolve(checkout, path)) as [string, string]
    for (let retakes = 0; ; retakes++) {
      while (await isBeingWritten(index)) await Bun.sleep(LOCK_POLL_MS)
      const written = await writtenAt(index)
      const sight = await glance(config)
      const steady = !(await isBeingWritten(index)) && written === (await writtenAt(index))
      if (steady || retakes === MAX_RETAKES) return sight
    }
  }

  return { take, versionOf }
}

function parseStatus(lines: string[]): Pick<Sight, "head" | "branch" | "editedSubmodules"> & { listed: string[] } {
  const header = (name: string): string => lines.find((line) => line.startsWith(`# ${name} `))?.split(" ")[2] ?? ""
  const [tracked, untracked, keys]: [string[], string[], string[]] = [[], [], []]
  const editedSubmodules = new Set<string>()
  for (const line of lines) {
    const [, submodule = "", file] = ENTRY.exec(line) ?? []
    if (!file) continue
    if (submodule.startsWith("S")) {
      if (/[MU]/.test(submodule)) editedSubmodules.add(file)
    } else if (isSecretFile(file)) keys.push(file)
    else if (line.startsWith("?")) untracked.push(file)
    else if (!line.startsWith("!")) tracked.push(file)
  }
  const head = header("branch.oid")
  return {
    head: head === "(initial)" ? undefined : head,
    branch: header("branch.head"),
    listed: [...tracked, ...keys, ...untracked],
    editedSubmodules,
  }
}

async function readRefs(checkout: string): Promise<Pick<Sight, "branches" | "stash">> {
  const format = "--format=%(refname) %(objectname) %(worktreepath)"
  const refs = await git(checkout, ["for-each-ref", format, "refs/heads", "refs/stash"])
  const branches: Sight["branches"] = new Map()
  for (const [, name = "", commit = "", worktree] of refs.matchAll(/^refs\/heads\/(\S+) (\S+) (.*)$/gm)) {
    branches.set(name, { commit, checkedOut: worktree !== "" })
  }
  const hasStash = /^refs\/stash /m.test(refs)
  const stash = hasStash ? (await git(checkout, ["rev-list", "--walk-reflogs", "refs/stash", "--"])).split("\n") : []
  return { branches, stash: stash.filter(Boolean) }
}

async function isBeingWritten(file: string): Promise<boolean> {
  return Math.abs(Date.now() - (await writtenAt(`${file}.lock`))) < LIVE_LOCK_MS
}

async function writtenAt(file: string): Promise<number> {
  return (await stat(file).catch(() => undefined))?.mtimeMs ?? 0
}
