// OpenCode 2's service has no console on Windows, so each process would open a window of its own.
import type { SpawnOptions, Subprocess } from "bun"
import { environment } from "./environment.ts"

/** The one way in which the plugin starts a process. `env` is added to ours. */
export function startProcess<
  const In extends SpawnOptions.Writable = "ignore",
  const Out extends SpawnOptions.Readable = "pipe",
  const Err extends SpawnOptions.Readable = "inherit",
>(command: string[], options: SpawnOptions.SpawnOptions<In, Out, Err>): Subprocess<In, Out, Err> {
  return Bun.spawn(command, { ...options, env: environment(options.env), windowsHide: true })
}

/** Blocks the host's thread, so it is for programs that answer at once. */
export function runBriefly(...command: string[]): { ok: boolean; stdout: string } {
  const { success, stdout } = Bun.spawnSync(command, { env: environment(), windowsHide: true })
  return { ok: success, stdout: stdout.toString().trim() }
}
