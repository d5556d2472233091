import { existsSync, readFileSync } from "node:fs"
import { mkdir } from "node:fs/promises"
import { join, relative } from "node:path"
import { checkoutOf, type Project } from "../../base/project.ts"
import { olderObjects } from "../../git/store.ts"
import type { CheckResult } from "../../run/events.ts"
import type { Run } from "../../run/state.ts"
import type { Head } from "../../workspace/git-folder.ts"
import type { Lease } from "../../workspace/leases.ts"
import { type Preparation, prepareWorkspace, type Workspace } from "../../workspace/workspace.ts"
import { runCommand } from "../commands.ts"
import type { Actor } from "../live.ts"
import { lackNotice } from "../report/notices.ts"

/** Readies a workspace for commands, or gives setup's failure. A sparse checkout gets the `visible` files too. */
export async function readyForCommands(
  actor: Actor,
  lease: Lease,
  head: Omit<Head, "objects">,
  visible: string[],
  later?: Preparation["later"],
): Promise<Workspace | { failed: CheckResult }> {
  const { run, app, store, findings } = actor.live
  const { checkout, objects } = await store()
  const directory = sameFolderIn(lease.directory, run)
  let result: CheckResult | undefined
  const setup = async (): Promise<boolean> => {
    await mkdir(directory, { recursive: true })
    result = await runCommand(actor, run.setup ?? "", directory, { setupFrom: run.directory })
    return result.passed
  }
  const workspace = await prepareWorkspace(lease, {
    checkout,
    head: { ...head, objects: [objects, ...olderObjects(run.id)] },
    visible,
    findings,
    later,
    project: app.project,
    maxBytes: app.config().worktree.maxCopyMb * 2 ** 20,
    signal: actor.stop.signal,
    setup: run.setup ? setup : undefined,
  })
  if (!workspace) return { failed: result as CheckResult }
  await mkdir(directory, { recursive: true })
  return workspace
}

/** Whether the host, when it starts in a workspace, may run a plugin, tool or MCP server that needs the packages there. */
export function startsProjectCode({ root }: Project): boolean {
  const present = (names: string[]): string[] =>
    names.map((name) => join(root, name)).filter((path) => existsSync(path))
  const configs = ["opencode.json", "opencode.jsonc"].flatMap((name) => [name, `.opencode/${name}`])
  return (
    present(["plugin", "plugins", "tool", "tools"].map((name) => `.opencode/${name}`)).length > 0 ||
    present(configs).some((path) => /"type"\s*:\s*"local"|"plugins?"\s*:[^\]]*"\./.test(readFileSync(path, "utf8")))
  )
}

export function lackNotices({ live }: Actor, { lacks }: Workspace): string[] {
  return lacks.map((lack) => lackNotice(lack, live.app.config().worktree.maxCopyMb))
}

/** The user may have opened a folder below the top of the checkout. */
export function sameFolderIn(workspace: string, run: Run): string {
  return join(workspace, relative(run.landing?.checkout ?? checkoutOf(run.directory) ?? "", run.directory))
}
