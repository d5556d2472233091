import { committingAs, git, identityOf, tryGit } from "../git/git.ts"
import type { Store } from "../git/store.ts"
import type { Merge } from "../run/events.ts"
import { type Change, changesOf, mergerOn } from "./merge.ts"
import { InTheWay } from "./obstacles.ts"

/** Long enough to type a passphrase or touch a key. */
const SIGNING_TIMEOUT_MS = 120_000

/** With `isMerge`, the work is a commit of its own beside `parent`, and this one merges it. */
export type Commit = { tree: string; parent: string; message: string; isMerge?: boolean; signs?: boolean }

/** Makes a commit as the user, in the store. */
export async function makeCommit({ checkout, env }: Store, commit: Commit): Promise<string> {
  const { tree, parent, message, isMerge, signs } = commit
  const author = committingAs(await identityOf(checkout)).env
  const options = { env: { ...env, ...author }, input: `${message.trim()}\n`, timeoutMs: SIGNING_TIMEOUT_MS }
  async function on(...parents: string[]): Promise<string> {
    const args = ["commit-tree", ...(signs ? ["-S"] : []), ...parents.flatMap((each) => ["-p", each]), tree]
    const { ok, stdout, stderr } = await tryGit(checkout, args, options)
    if (!ok) throw new Error(`The commit could not be ${signs ? "signed" : "made"}: ${stderr.trim()}`)
    return stdout.trim()
  }
  const own = await on(parent)
  return isMerge ? on(parent, own) : own
}

/** Rebases these commits, and leaves out those that conflict. One that need not change keeps its hash. */
export async function restack(
  store: Store,
  onto: string,
  old: Merge[],
  signs = false,
): Promise<{ merges: Merge[]; conflicts: Map<string, string[]> }> {
  const { checkout, env } = store
  const [merger, changes] = await Promise.all([mergerOn(store, onto), changesOf(store, old)])
  const merges: Merge[] = []
  const conflicts = new Map<string, string[]>()
  for (const [index, { task, ...range }] of old.entries()) {
    const from = merges.at(-1)?.to ?? onto
    const merged = await merger.add(changes[index] as Change)
    if (merged.conflicts.length > 0) conflicts.set(task, merged.conflicts)
    else if (merged.differences.length === 0) merges.push({ task, from, to: from })
    else if (from === range.from && !signs) merges.push({ task, ...range })
    else {
      const [parents = "", message = ""] = (
        await git(checkout, ["log", "-1", "--format=%P%x00%B", range.to], { env })
      ).split("\0")
      const commit = { tree: await merger.tree(), parent: from, message, isMerge: parents.includes(" "), signs }
      merges.push({ task, from, to: await makeCommit(store, commit) })
    }
  }
  return { merges, conflicts }
}

/** The same, but it throws at a conflict. */
export async function restackAll(store: Store, onto: string, old: Merge[], signs: boolean): Promise<Merge[]> {
  const { merges, conflicts } = await restack(store, onto, old, signs)
  for (const [task, files] of conflicts) throw new InTheWay(files, [task])
  return merges
}
