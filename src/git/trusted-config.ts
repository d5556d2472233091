// Commands in a workspace can write its `.git`. Our git is not confined, and a `core.worktree` there would have it reset
// the user's files, or a filter run anything. So it first puts back the config that we wrote.
import { existsSync, lstatSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { join, relative } from "node:path"
import { checkoutOf, workspaceHolding } from "../base/project.ts"

/** Writes the config of a workspace's repository, or of a submodule in it. */
export function writeTrustedConfig(repository: string, text: string): void {
  const copy = copyFor(repository)
  for (const file of [join(repository, ".git", "config"), ...(copy ? [copy] : [])]) writeFileSync(file, text)
}

/** Does nothing outside a workspace. */
export function restoreTrustedConfig(directory: string): void {
  const repository = checkoutOf(directory)
  const copy = repository && copyFor(repository)
  if (!repository || !copy || !existsSync(copy)) return
  const folder = join(repository, ".git")
  // A link or a pointer in its place may lead to the user's repository.
  if (!lstatSync(folder).isDirectory()) return void (workspaceHolding(directory) === repository && rmSync(folder))
  rmSync(join(folder, "commondir"), { force: true })
  const [config, trusted] = [join(folder, "config"), readFileSync(copy)]
  if (lstatSync(config, { throwIfNoEntry: false })?.isFile() && readFileSync(config).equals(trusted)) return
  rmSync(config, { force: true, recursive: true })
  writeFileSync(config, trusted)
}

/** A file of the workspace's state, which commands cannot write. */
function copyFor(repository: string): string | undefined {
  const workspace = workspaceHolding(repository)
  return workspace && join(`${workspace}.state`, `config-${Bun.hash.crc32(relative(workspace, repository))}`)
}
