import { commitOf, tryGit } from "../git/git.ts"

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
