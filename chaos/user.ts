import { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import type { Sandbox } from "../harness/index.ts"
import { codeOf } from "../src/base/errors.ts"

export const COMMITTED_FILE = "log.txt"
export const EDITED_FILE = "notes.txt"
export const USERS_FILES = [COMMITTED_FILE, EDITED_FILE]

/** `status` is the file's two columns in `git status --porcelain`. */
type Edit = { file: string; line: string; status: string }

/** All that the user did, and so expects to find. */
export type User = {
  branch: string
  sideBranches: string[]
  commits: { id: string; branch: string; edits: Edit[] }[]
  uncommitted: Edit[]
  /** Locks that were gone, or another's, when the user came to release them. */
  brokenLocks: string[]
  lines: number
}

export function newUser(): User {
  return { branch: "main", sideBranches: [], commits: [], uncommitted: [], brokenLocks: [], lines: 0 }
}

export function edit(app: Sandbox, user: User, file: string): void {
  addLine(app, user, file, " M")
}

export function addFile(app: Sandbox, user: User, { staged }: { staged: boolean }): void {
  const added = addLine(app, user, `draft-${user.lines}.txt`, "??")
  if (staged && tryGit(app, "add", added.file) !== undefined) added.status = "A "
}

/** False when git refuses, which leaves the edits uncommitted. */
export function commit(app: Sandbox, user: User, file: string): boolean {
  const id = tryGit(app, "commit", "--message=The user's own", "--", file)?.match(/^\[\S+ (\w+)\]/)?.[1]
  if (!id) return false
  user.commits.push({ id, branch: user.branch, edits: user.uncommitted.filter((each) => each.file === file) })
  user.uncommitted = user.uncommitted.filter((each) => each.file !== file)
  return true
}

/** From main to a new branch, or back. */
export function switchBranch(app: Sandbox, user: User): boolean {
  const leaving = user.branch === "main"
  const branch = leaving ? `side-${user.sideBranches.length}` : "main"
  if (leaving && tryGit(app, "branch", branch) === undefined) return false
  if (leaving) user.sideBranches.push(branch)
  if (tryGit(app, "switch", branch) === undefined) return false
  user.branch = branch
  return true
}

/** Takes one of git's locks as a slow git command would. Undefined when somebody has it. */
export function takeLock(app: Sandbox, user: User, name: string): Disposable | undefined {
  const [path, holder] = [join(app.project, ".git", name), crypto.randomUUID()]
  try {
    writeFileSync(path, holder, { flag: "wx" })
  } catch (error) {
    if (codeOf(error) === "EEXIST") return undefined
    throw error
  }
  return {
    [Symbol.dispose]() {
      if (existsSync(path) && readFileSync(path, "utf8") === holder) rmSync(path)
      else user.brokenLocks.push(name)
    },
  }
}

/** What git printed, or undefined when it failed. */
export function tryGit({ project, env }: Sandbox, ...args: string[]): string | undefined {
  const { success, stdout } = Bun.spawnSync(["git", ...args], { cwd: project, env })
  return success ? stdout.toString() : undefined
}

function addLine(app: Sandbox, user: User, file: string, status: string): Edit {
  const added = { file, line: `the user's line ${user.lines++}`, status }
  appendFileSync(join(app.project, file), `${added.line}\n`)
  user.uncommitted.push(added)
  return added
}
