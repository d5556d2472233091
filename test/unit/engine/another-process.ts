import { packagePath } from "../../../src/base/paths.ts"

/**
 * Runs `script` in a process of its own in `folder`, and gives what it printed. There, `team(child)` gives the tools of
 * a host whose children call `child` with their folder, and `die()` kills the process. `wrapper` starts that process.
 */
export async function inAnotherProcess(folder: string, script: string, wrapper: string[] = []): Promise<string> {
  const source = (path: string) => JSON.stringify(packagePath(path))
  const whole = `
    import * as fs from "node:fs"
    import { memoryApp } from ${source("harness/memory-host.ts")}
    import { journal } from ${source("src/journal/database.ts")}
    import { drive } from ${source("test/unit/engine/drive.ts")}
    import { midMove } from ${source("test/unit/engine/mid-move.ts")}
    const die = () => process.kill(process.pid, "SIGKILL")
    const team = (child) => drive(memoryApp(".", {}, async ({ session }) => (await child(session.directory), "Done.")))
    ${script}
    process.exit()`
  const child = Bun.spawn([...wrapper, process.execPath, "-e", whole], { cwd: folder, env: process.env })
  const [output] = await Promise.all([child.stdout.text(), child.exited])
  return output
}
