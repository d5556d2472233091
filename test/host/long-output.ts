import { join } from "node:path"
import {
  type ModelRequest,
  type Sandbox,
  type Server,
  shell,
  type TestHost,
  type ToolCall,
  until,
} from "../../harness/index.ts"

/** OpenCode 1 drops what it has not yet read of a long output when the command exits. So there it waits for that. */
export function longOutput(host: TestHost, app: Sandbox & Server, command: string, ending: string) {
  return ({ sessionID }: ModelRequest): ToolCall => {
    if (!host.isReal || host.version !== 1) return shell(command)
    const mark = join(app.env.TMPDIR, crypto.randomUUID())
    const isRead = async () =>
      (await (await app.session(sessionID)).messages())
        .flatMap(({ tools }) => tools)
        .some(({ metadata }) => String(metadata?.output).endsWith(ending))
    void until(isRead).then(() => app.write({ [mark]: "" }))
    return shell(`${command}; until test -e '${mark}'; do sleep 0.1; done`)
  }
}
