import {
  closeSync,
  constants,
  existsSync,
  fstatSync,
  openSync,
  readFileSync,
  rmSync,
  writeFileSync,
  writeSync,
} from "node:fs"
import { join } from "node:path"
import type { Sandbox } from "../harness/index.ts"
import { codeOf } from "../src/base/errors.ts"
import { COMMITTED_FILE, makePrivate, modeOf, NOTES_FILE, oldFileOf, tryGit, workingFiles } from "./project.ts"
import { choose, WRITERS_FILES } from "./scenario.ts"

/** The subject of the user's commits, and what is in each line that they type. */
export const USERS = "The user's"
export const UNTRACKED = "never added"

const DRAFT_FILE = "draft.txt"
const TYPING_MS = 100
/** One save in this many goes to a file that a writer changes. */
const CROSSING = 12

/** All that the user did, and so expects to find. */
export type User = {
  /** Each file's bytes and mode, but for the writers' lines. */
  files: Map<string, { text: string; mode: number }>
  branch: string
  sideBranches: string[]
  commits: { id: string; branch: string }[]
  staged: string[]
  /** Lines at the top of a writer's file. */
  clashes: { file: string; line: string; isCommitted: boolean }[]
  /** Locks that were gone, or another's, when the user came to release them. */
  brokenLocks: string[]
  saves: number
}

/** A user with what git does not hold: drafts, a key, line ends and modes. */
export function newUser(app: Sandbox): User {
  app.write({
    "a.txt": `${app.read("a.txt")}${USERS} draft\n`,
    "b.txt": `${app.read("b.txt")}${USERS} draft\n`.replaceAll("\n", "\r\n"),
    [DRAFT_FILE]: `${USERS} draft, ${UNTRACKED}\n`,
    ".env": `KEY=${USERS} key, ${UNTRACKED}\n`,
  })
  for (const file of ["a.txt", ".env", oldFileOf("w0")]) makePrivate(app, file)
  const files = new Map([...workingFiles(app)].map(([file, text]) => [file, { text, mode: modeOf(app, file) }]))
  // Each branch has its own.
  files.delete(COMMITTED_FILE)
  return { files, branch: "main", sideBranches: [], commits: [], staged: [], clashes: [], brokenLocks: [], saves: 0 }
}

/** Types until it is disposed of. While `crosses` says so, that is in the writers' files too. */
export function keepTyping(app: Sandbox, user: User, crosses: () => boolean): Disposable {
  const timer = setInterval(() => {
    const isCrossing = user.saves % CROSSING === 0 && crosses()
    type(
      app,
      user,
      isCrossing ? choose(WRITERS_FILES, user.saves / CROSSING) : choose([NOTES_FILE, DRAFT_FILE], user.saves),
    )
  }, TYPING_MS)
  return { [Symbol.dispose]: () => clearInterval(timer) }
}

/** Adds a line to the end of a file, as much of it as the disk takes. */
export function type(app: Sandbox, user: User, file: string): void {
  const known = user.files.get(file) as { text: string }
  const line = `${USERS} line ${user.saves++}${known.text.includes("\r") ? "\r" : ""}\n`
  const handle = openSync(join(app.project, file), constants.O_APPEND | constants.O_WRONLY | constants.O_CREAT)
  try {
    const written = writeSync(handle, line)
    // The file was replaced between the opening and the write, which no program can keep out of.
    if (fstatSync(handle).nlink > 0 || readFileSync(join(app.project, file), "latin1").endsWith(line))
      known.text += line.slice(0, written)
  } catch (error) {
    if (codeOf(error) !== "ENOSPC") throw error
  } finally {
    closeSync(handle)
  }
}

export function stageFile(app: Sandbox, user: User): boolean {
  const [file, text] = [`staged-${user.saves++}.md`, `${USERS} new file\n`]
  app.write({ [file]: text })
  user.files.set(file, { text, mode: modeOf(app, file) })
  return tryGit(app, "add", file) !== undefined && user.staged.push(file) > 0
}

export function commitLine(app: Sandbox, user: User): boolean {
  const before = app.read(COMMITTED_FILE)
  app.write({ [COMMITTED_FILE]: `${before}${USERS} line ${user.saves++}\n` })
  if (commit(app, user, COMMITTED_FILE)) return true
  app.write({ [COMMITTED_FILE]: before })
  return false
}

/** Edits the very place that a writer does, unless that writer's work has arrived. */
export function clash(app: Sandbox, user: User, file: string, commits: boolean): boolean {
  const known = user.files.get(file) as { text: string }
  if (app.read(file) !== known.text) return false
  const line = `${USERS} clash ${user.saves++}${known.text.includes("\r") ? "\r" : ""}\n`
  known.text = line + known.text
  app.write({ [file]: known.text })
  const isCommitted = commits && user.branch === "main" && commit(app, user, file)
  if (isCommitted) for (const earlier of user.clashes) earlier.isCommitted ||= earlier.file === file
  user.clashes.push({ file, line, isCommitted })
  return true
}

export function clearTheWay(app: Sandbox, user: User): void {
  for (const { file, line } of user.clashes.filter(({ isCommitted }) => !isCommitted)) {
    const known = user.files.get(file) as { text: string }
    known.text = known.text.replace(line, "")
    app.write({ [file]: app.read(file).replace(line, "") })
  }
  user.clashes = user.clashes.filter(({ isCommitted }) => isCommitted)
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

function commit(app: Sandbox, user: User, file: string): boolean {
  const id = tryGit(app, "commit", `--message=${USERS} own`, "--", file)?.match(/^\[\S+ (\w+)\]/)?.[1]
  if (id) user.commits.push({ id, branch: user.branch })
  return id !== undefined
}
