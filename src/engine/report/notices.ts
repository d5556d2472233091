import { listed, oneLine } from "../../base/format.ts"
import { type Kept, keptFiles, readKept } from "../../workspace/kept.ts"
import type { Workspace } from "../../workspace/workspace.ts"

/** Names all that was kept for a task outside its commit, and what changed in the user's checkout under it. */
export async function keptNotices(folder: string | undefined): Promise<string[]> {
  const kept = folder && (await readKept(folder))
  if (!kept) return []
  const { files, repositories, branches, escapes = [] } = kept
  const changes = escapes.map(({ what, earlier }) => (earlier ? `${what} (before: ${earlier})` : what))
  const notices = [
    changes.length > 0 &&
      `The checkout changed while this task's shell ran, by the user's hand or the task's: ${listed(changes)}.`,
    files.length > 0 && `Git ignores these files, so they are kept in ${keptFiles(folder)} instead: ${listed(files)}.`,
    repositories.length > 0 && `These repositories are kept in ${keptFiles(folder)}: ${listed(repositories)}.`,
    ...branches.map(branchNotice),
  ]
  return notices.filter((notice) => typeof notice === "string").map(oneLine)
}

export function lackNotice({ path, reason }: Workspace["lacks"][number], maxCopyMb: number): string {
  return reason === "too large"
    ? `Workspaces lack ${path}, which is larger than worktree.maxCopyMb (${maxCopyMb} MB).`
    : `Workspaces lack the submodule ${path}, whose commit the checkout does not have. Run: git submodule update`
}

function branchNotice({ kind, path, name, store }: Kept["branches"][number]): string {
  if (kind === "submodule") return `Its changes to the submodule ${path} are kept on branch ${name} there.`
  const repository = store ?? path
  return `Commits or stashes that it left behind are kept on branch ${name}${repository && ` in ${repository}`}.`
}
