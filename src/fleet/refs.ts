import { type GitOptions, git, tryGit } from "../git/git.ts"
import type { Fleet } from "./settings.ts"

const NETWORK = { timeoutMs: 300_000 }

/** With a store's `env`, commits are read from there and fetched into it. */
type Ends = Pick<Fleet, "checkout" | "remote"> & Pick<GitOptions, "env">

/** `refs` maps each ref on the remote to the commit it gets. */
export async function pushRefs(ends: Ends, refs: Record<string, string>): Promise<void> {
  const { checkout, remote, env } = ends
  for (const commit of Object.values(refs)) if (commit) await moveLargeFiles("push", ends, commit)
  const specs = Object.entries(refs).map(([ref, commit]) => `${commit ? "+" : ""}${commit}:${ref}`)
  await git(checkout, ["push", "-q", "--no-follow-tags", "--recurse-submodules=no", "--", remote, ...specs], {
    ...NETWORK,
    env,
  })
}

/** `refs` maps each ref on the remote to the commit that it has. No ref is made here. */
export async function fetchCommits(ends: Ends, refs: Record<string, string>): Promise<void> {
  const { checkout, remote, env } = ends
  const quiet = ["-q", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--recurse-submodules=no", "--refmap="]
  await git(checkout, ["fetch", ...quiet, "--", remote, ...Object.keys(refs)], { ...NETWORK, env })
  for (const commit of Object.values(refs)) await moveLargeFiles("fetch", ends, commit)
}

/** Git LFS uploads in a hook, and hooks are off. Left to itself, it would download from the default remote. */
async function moveLargeFiles(way: "push" | "fetch", { checkout, remote, env }: Ends, commit: string): Promise<void> {
  const signs = await Promise.all([
    tryGit(checkout, ["config", "filter.lfs.clean"]),
    tryGit(checkout, ["grep", "-q", "filter=lfs", commit, "--", ":(glob)**/.gitattributes"], { env }),
  ])
  if (signs.every(({ ok }) => ok)) await git(checkout, ["lfs", way, remote, commit], { ...NETWORK, env })
}

/** Removes a ref of ours from the remote, or all that a pattern matches. */
export async function removeRefs({ checkout, remote }: Fleet, pattern: string): Promise<void> {
  const listed = await git(checkout, ["ls-remote", "--refs", "--", remote, pattern], NETWORK)
  const refs = listed.match(/(?<=\t)refs\/ultra\/\S+/g) ?? []
  if (refs.length > 0) await pushRefs({ checkout, remote }, Object.fromEntries(refs.map((ref) => [ref, ""])))
}
