import { existsSync } from "node:fs"
import { mkdir } from "node:fs/promises"
import { basename, dirname } from "node:path"
import { dataFolder } from "../base/paths.ts"
import { asShellText } from "../base/shell-syntax.ts"

/** The variable that gives a wrapper the `launcher` of a `shell` moment. */
export const LAUNCHER = "OPENCODE_ULTRA_LAUNCHER"

/**
 * Gives a program for a host to start in place of this shell. It has the same name, by which the hosts know its syntax.
 * The command stays as the model wrote it, so the user's permission rules still match.
 */
export async function wrapperFor(shell: string): Promise<string> {
  const script = `#!/bin/sh
set -- ${asShellText(shell, "")} "$@"
[ -z "$${LAUNCHER}" ] || set -- /bin/sh -c "$${LAUNCHER}" sh "$@"
unset ${LAUNCHER}
exec "$@"
`
  const path = dataFolder("shells", Bun.hash(script).toString(36), basename(shell))
  if (existsSync(path)) return path
  const { default: writeFileAtomic } = await import("write-file-atomic")
  await mkdir(dirname(path), { recursive: true })
  // At once: a process that started meanwhile would inherit the open file, which could then not be run.
  writeFileAtomic.sync(path, script, { mode: 0o755 })
  return path
}
