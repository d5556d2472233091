import { commitOf, tryGit } from "./git.ts"

const FETCH_IT = "In CI, fetch the whole history and name the branch with its remote, as in origin/main."

/** The commit where HEAD parted from `base`. A range says itself what to compare, and stays as it is. */
export async function mergeBaseWith(directory: string, base: string): Promise<string> {
  const ends = base.split(/\.{2,3}/)
  for (const end of ends.length > 1 ? ends.filter(Boolean) : ends) {
    if (!(await commitOf(directory, end))) throw new Error(`Git knows no commit "${end}" here. ${FETCH_IT}`)
  }
  if (ends.length > 1) return base
  const { ok, stdout } = await tryGit(directory, ["merge-base", "--end-of-options", base, "HEAD"])
  if (!ok) throw new Error(`HEAD and "${base}" share no history here. ${FETCH_IT}`)
  return stdout.trim()
}

/** The commits to compare. Without `to`, that side is the working tree. */
export async function sidesAgainst(directory: string, base: string): Promise<{ from: string; to?: string }> {
  const [left, dots, right] = (await mergeBaseWith(directory, base)).split(/(\.{2,3})/)
  const [from = "", to = ""] = await Promise.all([left, right].map((end) => commitOf(directory, end || "HEAD")))
  if (dots !== "...") return { from, to: dots && to }
  const { ok, stdout } = await tryGit(directory, ["merge-base", from, to])
  if (!ok) throw new Error(`The ends of "${base}" share no history here. ${FETCH_IT}`)
  return { from: stdout.trim(), to }
}

/** The remote's, where git knows that. */
export async function defaultBranch(directory: string): Promise<string> {
  const remote = await tryGit(directory, ["symbolic-ref", "-q", "--short", "refs/remotes/origin/HEAD"])
  const configured = await tryGit(directory, ["config", "init.defaultBranch"])
  const names = [configured.stdout.trim(), "main", "master", "trunk"].filter(Boolean)
  for (const name of [remote.stdout.trim(), ...names.map((each) => `origin/${each}`), ...names])
    if (name && (await commitOf(directory, name))) return name
  throw new Error(`Cannot tell which branch is the default one, so name the base. ${FETCH_IT}`)
}
