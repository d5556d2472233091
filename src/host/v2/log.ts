import { appendFile } from "node:fs"
import { join } from "node:path"
import { messageOf } from "../../base/errors.ts"
import { dataFolder } from "../../base/paths.ts"

/** OpenCode 2 gives plugins no logger, so this appends to its log file, in its format. */
export function log(level: "info" | "warn" | "error", message: string): void {
  const fields = `timestamp=${new Date().toISOString()} level=${level.toUpperCase()} service=opencode-ultra`
  const file = join(dataFolder(), "..", "opencode", "log", "opencode.log")
  // A log that cannot be written has nowhere to say so.
  appendFile(file, `${fields} message=${JSON.stringify(message)}\n`, () => undefined)
}

/** For `catch`, where a fault of ours must not end the user's turn. */
export function logFailure(what: string): (error: unknown) => undefined {
  return (error) => void log("error", `${what} failed: ${messageOf(error)}`)
}
