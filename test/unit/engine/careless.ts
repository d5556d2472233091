import { readFileSync } from "node:fs"
import { join } from "node:path"
import { type ChildTurn, memoryApp } from "../../../harness/memory-host.ts"
import { noteRead } from "../../../src/engine/task/file-versions.ts"
import { taskLimits } from "../../../src/hooks/task-limits.ts"
import { workspaceBounds } from "../../../src/hooks/workspace-bounds.ts"
import { scratchRepository, writeFiles } from "../../scratch.ts"
import { drive } from "./drive.ts"

export type Hands = ChildTurn & {
  directory: string
  /** The first word of the task's brief. */
  name: string
  /** 0 for the session's first turn. */
  turn: number
  /** Runs a command as the host's shell tool would, past our hooks. Gives its output, or the refusal. */
  sh(command: string): Promise<string>
  /** Gives the refusal, if there is one. */
  write(files: Record<string, string>): Promise<string | undefined>
}

/** A repository whose isolated children have a shell and a write tool. `child` may answer; by default it says done. */
export function project(
  files: Record<string, string>,
  child: (hands: Hands) => unknown,
  settings = {},
  subfolder = "",
) {
  const { folder, git } = scratchRepository(files)
  git("config", "user.name", "Owner")
  git("config", "user.email", "owner@example.com")
  const prompts: string[] = []
  const sessions = new Map<string, { name: string; turn: number }>()
  const host = memoryApp(join(folder, subfolder), settings, async (asked) => {
    const { id: sessionID, directory } = asked.session
    const seen = sessions.get(sessionID) ?? { name: asked.text.split(/\s/)[0], turn: 0 }
    sessions.set(sessionID, { ...seen, turn: seen.turn + 1 })
    prompts.push(asked.text)
    const refusal = async (tool: string, input: Record<string, unknown>, writes: string[]) => {
      const use = { sessionID, callID: "", directory, tool, input, reads: [], writes }
      return ((await workspaceBounds.beforeTool(use, host.app)) ?? (await taskLimits.beforeTool(use, host.app)))
        ?.refusal
    }
    const answer = await child({
      ...asked,
      ...seen,
      directory,
      async sh(command) {
        const refused = await refusal("bash", { command }, [])
        const { env, launcher } = (await workspaceBounds.shell({ sessionID, directory, env: {} }, host.app)) ?? {}
        return refused ?? shell(command, directory, env, launcher)
      },
      async write(written) {
        const paths = Object.keys(written).map((path) => join(directory, path))
        noteRead(sessionID, paths)
        const refused = await refusal("write", {}, paths)
        if (refused) return refused
        writeFiles(directory, written)
        await taskLimits.afterTool({ sessionID, reads: [], writes: paths } as any, host.app)
      },
    })
    return (answer as any)?.outcome ? (answer as any) : "Done."
  })
  const tools = drive(host)
  return {
    ...tools,
    ...host,
    folder,
    git,
    prompts,
    read: (path: string) => readFileSync(join(folder, path), "utf8"),
    sh: (command: string) => shell(command, folder),
    /** Runs these tasks isolated, and gives the report. */
    isolate: (...tasks: object[]) => tools.spawn(tasks.map((task) => ({ isolate: true, ...task }))),
    commit(message = "More") {
      git("add", "--all")
      git("commit", "--message", message)
    },
  }
}

export const FAILED_TURN = { outcome: "failed", text: "", error: { message: "The provider is down" } }

/** Resolves once `count` children have arrived, so that all of them start from the same commit. */
export function meeting(count: number) {
  const everyone = Promise.withResolvers<void>()
  return () => {
    if (--count === 0) everyone.resolve()
    return everyone.promise
  }
}

async function shell(command: string, cwd: string, env = {}, launcher = 'exec "$@"'): Promise<string> {
  const child = Bun.spawn(["sh", "-c", launcher, "sh", "sh", "-c", `exec 2>&1; ${command}`], {
    cwd,
    env: { ...process.env, PWD: cwd, ...env },
  })
  return (await child.stdout.text()).trim()
}
