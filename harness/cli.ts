import { existsSync, mkdirSync, symlinkSync } from "node:fs"
import { delimiter, join } from "node:path"
import { root } from "./paths.ts"
import { collect } from "./process.ts"
import type { Sandbox } from "./sandbox.ts"

const source = join(root, "src", "cli", "main.ts")

export type CliProcess = {
  process: Bun.Subprocess
  stdout(): string
  stderr(): string
  ended: Promise<{ code: number; stdout: string; stderr: string }>
}

/** Starts `opencode-ultra` in the sandbox, with the sandbox's host as the `opencode` on PATH. */
export function startCli(
  app: Sandbox,
  args: string[],
  { cwd = app.project, env = {}, entry = source } = {},
): CliProcess {
  const bin = join(app.home, "bin")
  mkdirSync(bin, { recursive: true })
  if (!existsSync(join(bin, "opencode"))) symlinkSync(app.binary, join(bin, "opencode"))
  const child = Bun.spawn([process.execPath, entry, ...args], {
    cwd,
    env: { ...app.env, PATH: bin + delimiter + app.env.PATH, ...env },
    stderr: "pipe",
  })
  const [stdout, stderr] = [collect(child.stdout), collect(child.stderr)]
  const ended = Promise.all([child.exited, stdout.closed, stderr.closed]).then(([code]) => ({
    code,
    stdout: stdout(),
    stderr: stderr(),
  }))
  return { process: child, stdout, stderr, ended }
}
