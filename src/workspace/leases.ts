import { isInside } from "../base/paths.ts"
import { withMark } from "../base/processes.ts"

/** Marks every process that starts in a workspace, so that those left running can be found. */
export const MARK = "OPENCODE_ULTRA_WORKSPACE"

/** One use of a folder of the pool, by a task or a landing. */
export type Lease = AsyncDisposable & {
  directory: string
  state: string
  /** Laid over the environment of every command that runs there. Never stored, since it may hold keys. */
  variables: Record<string, string>
  /** Laid over those for `worktree.setup`, so that a server that it starts lives as long as the lease. */
  setupVariables: Record<string, string>
}

export const leases = new Set<Lease>()

/** The lease on the workspace that holds this folder, if this process has one. */
export function leaseHolding(folder: string): Lease | undefined {
  return leases.values().find(({ directory }) => isInside(directory, folder))
}

/** The launcher for a child's shell, so that a daemon which drops its environment is found too. Windows has no way. */
export function markingLauncher({ variables }: Lease, launcher: string | undefined): string | undefined {
  return process.platform !== "win32" ? withMark(launcher ?? 'exec "$@"', MARK, variables[MARK] as string) : launcher
}
