import { git, gitList, isAncestor } from "../../git/git.ts"
import { ABSENT, isSameVersion, type Version } from "./copies.ts"
import type { Observer, Sight } from "./sight.ts"

/** `earlier` is the file that holds the user's earlier version, or the commit that a ref was at. */
export type Escape = { what: string; earlier?: string }

export type FileChange = { file: string; how: "changed" | "created" | "deleted" }

type Span = { checkout: string; before: Sight; after: Sight }

/** A file that matches the checked-out commit in both sights is left out, so a landing's files are. */
export async function fileChanges(span: Span, versionOf: Observer["versionOf"]): Promise<FileChange[]> {
  const { checkout, before, after } = span
  const changes: FileChange[] = []
  const add = (file: string, existed: boolean, now: Version): void => {
    if (now.stamp !== ABSENT) changes.push({ file, how: existed ? "changed" : "created" })
    else if (existed) changes.push({ file, how: "deleted" })
  }

  for (const [file, was] of before.files) {
    if (!was && after.files.has(file)) continue
    const now = after.files.get(file) ?? (await versionOf(file))
    const same = was ? isSameVersion(was, now) : now.stamp !== ABSENT
    if (same || (!after.files.has(file) && (await wasCommitted(span, was)))) continue
    add(file, was?.stamp !== ABSENT, now)
  }

  const fresh = [...after.files].filter(([file]) => !before.files.has(file))
  const listing = fresh.length > 0 && before.head && ["ls-tree", "-r", "-z", "--name-only", before.head]
  const committed = new Set(listing ? await gitList(checkout, listing) : [])
  for (const [file, now] of fresh) add(file, committed.has(file), now ?? (await versionOf(file)))
  return changes
}

/** The user may commit an edit, and a landing then change the same file. */
async function wasCommitted({ checkout, before, after }: Span, version?: Version): Promise<boolean> {
  if (!version?.copy || !before.head || !after.head || before.head === after.head) return false
  const blob = await git(checkout, ["hash-object", "--no-filters", "--", version.copy])
  const search = ["log", "-1", "--format=%H", `--find-object=${blob}`, `${before.head}..${after.head}`, "--"]
  return (await git(checkout, search)) !== ""
}

export async function repositoryChanges(span: Span, isOurBranch: (name: string) => boolean): Promise<Escape[]> {
  const { before, after } = span
  const escapes = await branchChanges(span, isOurBranch)
  if (before.branch !== after.branch) {
    escapes.push({ what: `the checkout was switched from ${before.branch} to ${after.branch}`, earlier: before.head })
  } else if (!before.branches.has(before.branch) && !(await onlyAdvanced(span.checkout, before.head, after.head))) {
    escapes.push({ what: "HEAD was moved", earlier: before.head })
  }
  for (const commit of before.stash) {
    if (!after.stash.includes(commit)) escapes.push({ what: "a stash entry was dropped", earlier: commit })
  }
  if (after.stash.some((commit) => !before.stash.includes(commit))) escapes.push({ what: "a stash entry was added" })
  if (before.configHash !== after.configHash) escapes.push({ what: ".git/config was changed" })
  for (const path of before.editedSubmodules.symmetricDifference(after.editedSubmodules)) {
    escapes.push({ what: `files in the submodule ${path} were changed` })
  }
  return escapes
}

async function branchChanges(span: Span, isOurBranch: (name: string) => boolean): Promise<Escape[]> {
  const { checkout, before, after } = span
  const escapes: Escape[] = []
  for (const name of new Set([...before.branches.keys(), ...after.branches.keys()])) {
    const [was, now] = [before.branches.get(name), after.branches.get(name)]
    if (was?.commit === now?.commit || isOurBranch(name)) continue
    // A landing and the user's own commit both advance a branch that is checked out.
    if (now?.checkedOut && (await onlyAdvanced(checkout, was?.commit, now.commit))) continue
    if (!was) escapes.push({ what: `the branch ${name} was created` })
    else escapes.push({ what: `the branch ${name} was ${now ? "moved" : "deleted"}`, earlier: was.commit })
  }
  return escapes
}

async function onlyAdvanced(checkout: string, from?: string, to?: string): Promise<boolean> {
  return !from || from === to || (to !== undefined && isAncestor(checkout, from, to))
}
