import { readFileSync } from "node:fs"
import { join } from "node:path"
import { scratchFolder } from "../../scratch.ts"

/** A command that notes where each of its runs was. */
export function logged(command: string) {
  const log = join(scratchFolder({ log: "" }), "log")
  return { check: `pwd >> '${log}'; ${command}`, places: () => readFileSync(log, "utf8").split("\n").filter(Boolean) }
}
