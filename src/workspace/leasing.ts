import { readFile } from "node:fs/promises"
import { join } from "node:path"
import { endProcessesWith } from "../base/processes.ts"
import type { Project } from "../base/project.ts"
import { tryGit } from "../git/git.ts"
import { type Lease, leases, MARK } from "./leases.ts"
import { allPools, markUsed, removeStrays, type Slot, slotsIn, stateOf, takeSlot, trySlot } from "./pool.ts"
import { freePort, releasePort } from "./ports.ts"
import { leaveWorkspace, unsavedWorkAt } from "./unsaved-work.ts"

const HANDOVER_TIMEOUT_MS = 60_000

/** Gives a folder that nothing else uses. What a dead process left in it is saved first. */
export async function leaseWorkspace(project: Project, preferred?: string): Promise<Lease> {
  await using undo = new AsyncDisposableStack()
  const slot = undo.use(await takeVacantSlot(project, preferred))
  const { directory, state } = slot
  const touch = (): Promise<void> => markUsed(slot, project.checkout ?? project.root)
  await Promise.all([touch(), removeStrays(slot)])
  const port = undo.adopt(await freePort(), releasePort)
  undo.defer(async () => {
    leases.delete(lease)
    await Promise.all([endAllProcessesIn(directory), forgetOrigin(directory), touch()])
  })

  const held = undo.move()
  const variables = { [MARK]: markOf(directory), OPENCODE_ULTRA_PORT: String(port) }
  const setupVariables = { [MARK]: setupMarkOf(directory) }
  const lease: Lease = { directory, state, variables, setupVariables, [Symbol.asyncDispose]: () => held.disposeAsync() }
  leases.add(lease)
  return lease
}

async function takeVacantSlot(project: Project, preferred?: string): Promise<Slot> {
  using skipped = new DisposableStack()
  for (;;) {
    const slot = await takeSlot(project, preferred)
    if (await tryEvict(slot)) return slot
    skipped.use(slot)
  }
}

/** Ends the servers and watchers that were started in a workspace and left running, but for those of `worktree.setup`. */
export function endProcessesIn(directory: string): Promise<void> {
  return endProcessesWith(MARK, markOf(directory))
}

function endAllProcessesIn(directory: string): Promise<void> {
  return endProcessesWith(MARK, markOf(directory), setupMarkOf(directory))
}

/** Saves the work that a task left in this folder when its process died. */
export async function evict({ directory, state }: Slot): Promise<void> {
  const tenancy = await unsavedWorkAt(state)
  if (!tenancy) return
  await endAllProcessesIn(directory)
  await leaveWorkspace(tenancy)
}

/** False when the work cannot be saved. It then stays where it is, and `opencode-ultra clean` tells why. */
export function tryEvict(slot: Slot): Promise<boolean> {
  return evict(slot).then(
    () => true,
    () => false,
  )
}

/** Resolves once no folder holds unsaved work of this branch. Whoever has taken such a folder since is saving it. */
export async function recoverWork(checkout: string, branch: string): Promise<void> {
  const deadline = Date.now() + HANDOVER_TIMEOUT_MS
  const holdsIt = async (directory: string): Promise<boolean> => {
    // A damaged record, perhaps of another project, must not stop this task. Its folder is left as it is.
    const work = await unsavedWorkAt(stateOf(directory)).catch(() => undefined)
    return work?.checkout === checkout && work.branch === branch
  }
  for (const { directory } of (await Promise.all((await allPools()).map(slotsIn))).flat()) {
    while (await holdsIt(directory)) {
      using slot = trySlot(directory)
      if (slot) return await evict(slot)
      if (Date.now() > deadline) throw new Error(`Another process still works on ${branch} in ${directory}.`)
      await Bun.sleep(100)
    }
  }
}

function markOf(directory: string): string {
  return Bun.hash(directory).toString(36)
}

function setupMarkOf(directory: string): string {
  return `${markOf(directory)}-setup`
}

/** Should OpenCode 1 start in a folder whose `origin` a child changed, it would move the user's sessions to that project. */
async function forgetOrigin(directory: string): Promise<void> {
  const config = join(directory, ".git", "config")
  if (!/^\s*url\s*=/im.test(await readFile(config, "utf8").catch(() => ""))) return
  await tryGit(join(directory, ".."), ["config", "--file", config, "--remove-section", "remote.origin"])
}
