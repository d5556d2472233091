import { existsSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { call, type Reply, type Sandbox, type Script, type ToolCall } from "../../../harness/index.ts"

export const probePlugin = import.meta.dir

/** Has the probe change the moments of any turn that starts with one of these texts. */
export function plan(app: Sandbox, changes: Record<string, object>): void {
  writeFileSync(join(app.home, "plan.json"), JSON.stringify(changes))
}

/** What the probe has recorded, for one session or for all. */
export function seen(app: Sandbox, name: string | string[], sessionID?: string): any[] {
  const file = join(app.home, "seen.jsonl")
  const lines = existsSync(file) ? readFileSync(file, "utf8").split("\n").slice(0, -1) : []
  return lines
    .map((line) => JSON.parse(line))
    .filter((entry) => [name].flat().includes(entry.name) && (!sessionID || entry.sessionID === sessionID))
}

export function probe(tool: "host" | "permit" | "child", args: object): ToolCall {
  return call(tool, { json: JSON.stringify(args) })
}

/** The root session makes this step and answers with its results, a line each. Children follow `child`. */
export function relay(step: Reply, child: Script = () => "ok"): Script {
  return (request) => {
    if (request.parentID) return child(request)
    return request.results.length > 0 ? request.results.map(({ text }) => text).join("\n") : step
  }
}
