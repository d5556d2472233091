import { git, tryGit } from "../git/git.ts"
import type { Fleet } from "./settings.ts"

const NETWORK = { timeoutMs: 300_000 }

/** `refs` maps each ref on the remote to the commit it gets. */
export async function pushRefs({ checkout, remote }: Fleet, refs: Record<string, string>): Promise<void> {
  for (const commit of Object.values(refs)) if (commit) await moveLargeFiles("push", checkout, remote, commit)
  const specs = Object.entries(refs).map(([ref, commit]) => `${commit ? "+" : ""}${commit}:${ref}`)
  await git(checkout, ["push", "-q", "--no-follow-tags", "--recurse-submodules=no", "--", remote, ...specs], NETWORK)
}

/** `refs` maps each local ref to the remote one that it gets. */
export async function fetchRefs({ checkout, remote }: Fleet, refs: Record<string, string>): Promise<void> {
  const specs = Object.entries(refs).map(([local, theirs]) => `+${theirs}:${local}`)
  const quiet = ["-q", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--recurse-submodules=no"]
  await git(checkout, ["fetch", ...quiet, "--", remote, ...specs], NETWORK)
  for (const ref of Object.keys(refs)) await moveLargeFiles("fetch", checkout, remote, ref)
}

/** Git LFS uploads in a hook, and hooks are off. Left to itself, it would download from the default remote. */
async function moveLargeFiles(way: "push" | "fetch", checkout: string, remote: string, commit: string): Promise<void> {
  const signs = await Promise.all([
    tryGit(checkout, ["config", "filter.lfs.clean"]),
    tryGit(checkout, ["grep", "-q", "filter=lfs", commit, "--", ":(glob)**/.gitattributes"]),
  ])
  if (signs.every(({ ok }) => ok)) await git(checkout, ["lfs", way, remote, commit], NETWORK)
}

/** Removes a ref of ours from the remote, or all that a pattern matches. */
export async function removeRefs(fleet: Fleet, pattern: string): Promise<void> {
  const listed = await git(fleet.checkout, ["ls-remote", "--refs", "--", fleet.remote, pattern], NETWORK)
  const refs = listed.match(/(?<=\t)refs\/ultra\/\S+/g) ?? []
  if (refs.length > 0) await pushRefs(fleet, Object.fromEntries(refs.map((ref) => [ref, ""])))
}
