import { devNull } from "node:os"

export type GitOptions = { env?: Record<string, string>; input?: string; timeoutMs?: number }

export type GitResult = { ok: boolean; stdout: string; stderr: string }

/** Nothing may prompt inside the host's terminal, and a task's checks are its gate, not the repository's hooks. */
const UNATTENDED = ["-c", `core.hooksPath=${devNull}`, "-c", "commit.gpgSign=false", "-c", "core.quotePath=false"]

export async function tryGit(directory: string, args: string[], options: GitOptions = {}): Promise<GitResult> {
  const child = Bun.spawn(["git", ...UNATTENDED, ...args], {
    cwd: directory,
    env: { ...process.env, GIT_TERMINAL_PROMPT: "0", GIT_OPTIONAL_LOCKS: "0", LC_ALL: "C", ...options.env },
    stdin: options.input === undefined ? "ignore" : new Blob([options.input]),
    stderr: "pipe",
    timeout: options.timeoutMs,
    // In a group of its own, git finishes moving the user's branch even when the host's group is killed.
    detached: process.platform !== "win32",
  })
  const [stdout, stderr, code] = await Promise.all([
    new Response(child.stdout).text(),
    new Response(child.stderr).text(),
    child.exited,
  ])
  return { ok: code === 0, stdout, stderr }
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

export async function commitOf(directory: string, ref: string): Promise<string | undefined> {
  const { ok, stdout } = await tryGit(directory, ["rev-parse", "--verify", "-q", "--end-of-options", `${ref}^{commit}`])
  return ok ? stdout.trim() : undefined
}

export async function isAncestor(directory: string, ancestor: string, descendant: string): Promise<boolean> {
  return (await tryGit(directory, ["merge-base", "--is-ancestor", ancestor, descendant])).ok
}

/** The checked-out branch as a full ref, or HEAD when it is detached. */
export async function currentRef(directory: string): Promise<string> {
  return (await tryGit(directory, ["symbolic-ref", "-q", "HEAD"])).stdout.trim() || "HEAD"
}

/** Options for a command that commits: the user's identity, or ours on a machine that has none. */
export async function asCommitter(directory: string): Promise<GitOptions> {
  if ((await tryGit(directory, ["var", "GIT_COMMITTER_IDENT"])).ok) return {}
  const [name, email] = ["opencode-ultra", "opencode-ultra@localhost"]
  return {
    env: { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_COMMITTER_NAME: name, GIT_COMMITTER_EMAIL: email },
  }
}
