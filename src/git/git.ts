import { devNull, tmpdir } from "node:os"
import { delimiter, resolve } from "node:path"
import { allWorkspacesFolders } from "../base/paths.ts"
import { startProcess } from "../base/spawn.ts"
import { restoreTrustedConfig } from "./trusted-config.ts"

export type GitOptions = {
  env?: Record<string, string>
  settings?: string[]
  input?: string | Blob
  timeoutMs?: number
  /** Git is stopped once it has printed about this much. */
  maxBytes?: number
}

/** `merge-tree --write-tree` came with 2.38, and `add --sparse` with 2.34, which is what Ubuntu 22.04 has. */
export const GIT_VERSIONS = { oldest: "2.34.0", mergeTree: "2.38.0" }

export type GitResult = { ok: boolean; stdout: string; stderr: string }

/** Nothing may prompt inside the host's terminal, and a task's checks are its gate, not the repository's hooks. */
const UNATTENDED = [`core.hooksPath=${devNull}`, "commit.gpgSign=false", "merge.verifySignatures=false"]

/** Whatever the user's config says, a command stays in its own repository, prints paths as they are and takes any file. */
const PLAIN = [
  "submodule.recurse=false",
  "core.quotePath=false",
  "log.showSignature=false",
  "core.safecrlf=false",
  "safe.bareRepository=all",
]

/** A workspace's folder makes each path longer, and git on Windows stops at 260 characters. */
const LONG_PATHS = "core.longpaths=true"

/** Editors and prompts take git's locks for moments. One that is held longer is named. */
export const LOCK_WAIT_MS = 10_000

/** The one place that starts git. Its input stays open when `stdin` is "pipe". */
export function startGit<In extends "pipe" | "ignore" | Blob>(
  directory: string,
  args: string[],
  options: GitOptions,
  stdin: In,
): Bun.Subprocess<In, "pipe", "pipe"> {
  const settings = [...UNATTENDED, ...PLAIN, LONG_PATHS, ...(options.settings ?? [])].flatMap((setting) => [
    "-c",
    setting,
  ])
  restoreTrustedConfig(directory)
  return startProcess(["git", ...settings, ...args], {
    cwd: directory,
    env: {
      GIT_TERMINAL_PROMPT: "0",
      GIT_OPTIONAL_LOCKS: "0",
      LC_ALL: "C",
      ...gitCeiling(),
      ...options.env,
    },
    stdin,
    stderr: "pipe",
    timeout: options.timeoutMs,
    maxBuffer: options.maxBytes,
    // In a group of its own, git finishes moving the user's branch even when the host's group is killed.
    detached: process.platform !== "win32",
  })
}

export async function tryGit(directory: string, args: string[], options: GitOptions = {}): Promise<GitResult> {
  const { input } = options
  const child = startGit(directory, args, options, typeof input === "string" ? new Blob([input]) : (input ?? "ignore"))
  const [stdout, stderr, code] = await Promise.all([
    new Response(child.stdout).text(),
    new Response(child.stderr).text(),
    child.exited,
  ])
  return { ok: code === 0, stdout, stderr }
}

/** In a workspace that lost its `.git`, git would go on to a repository further up, such as one in the home folder. */
export function gitCeiling(): Record<string, string> {
  const ceilings = [...allWorkspacesFolders(), process.env.GIT_CEILING_DIRECTORIES]
  return { GIT_CEILING_DIRECTORIES: ceilings.filter(Boolean).join(delimiter) }
}

/** Gives the output without its last line break, or throws with git's own words. */
export async function git(directory: string, args: string[], options?: GitOptions): Promise<string> {
  const { ok, stdout, stderr } = await tryGit(directory, args, options)
  if (!ok) throw new Error(`git ${args[0]} failed: ${(stderr || stdout).trim()}`)
  return stdout.replace(/\n$/, "")
}

/** For commands given `-z`. */
export async function gitList(directory: string, args: string[], options?: GitOptions): Promise<string[]> {
  return (await git(directory, args, options)).split("\0").filter(Boolean)
}

/** Where git keeps these files of its own, for this worktree. */
export async function gitPaths(checkout: string, names: string[]): Promise<string[]> {
  const paths = await git(checkout, ["rev-parse", ...names.flatMap((name) => ["--git-path", name])])
  return paths.split("\n").map((path) => resolve(checkout, path))
}

export async function gitVersion(): Promise<string> {
  return (await git(tmpdir(), ["version"])).match(/\d+\.\d+\.\d+/)?.[0] ?? ""
}

export async function commitOf(directory: string, ref: string, options?: GitOptions): Promise<string | undefined> {
  const args = ["rev-parse", "--verify", "-q", "--end-of-options", `${ref}^{commit}`]
  const { ok, stdout } = await tryGit(directory, args, options)
  return ok ? stdout.trim() : undefined
}

export async function isAncestor(
  directory: string,
  ancestor: string,
  descendant: string,
  options?: GitOptions,
): Promise<boolean> {
  return (await tryGit(directory, ["merge-base", "--is-ancestor", ancestor, descendant], options)).ok
}

/** The checked-out branch as a full ref, or HEAD when it is detached. */
export async function currentRef(directory: string): Promise<string> {
  return (await tryGit(directory, ["symbolic-ref", "-q", "HEAD"])).stdout.trim() || "HEAD"
}

export type Identity = { name: string; email: string }

/** Who commits in this checkout: the user, or the plugin on a machine that knows no user. */
export async function identityOf(checkout: string): Promise<Identity> {
  const { stdout } = await tryGit(checkout, ["var", "GIT_COMMITTER_IDENT"])
  const [, name = "opencode-ultra", email = "opencode-ultra@localhost"] = stdout.match(/^(.*) <(.*)>/) ?? []
  return { name, email }
}

/** Options for a command that commits. */
export function committingAs({ name, email }: Identity): GitOptions {
  return {
    env: { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_COMMITTER_NAME: name, GIT_COMMITTER_EMAIL: email },
  }
}

/** For commands that read paths from their input, given `-z`. */
export function pathInput(paths: string[]): GitOptions {
  return { input: paths.map((path) => `${path}\0`).join("") }
}
