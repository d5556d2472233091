import { expect } from "bun:test"
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { type Reply, type Session, until } from "../../../harness/index.ts"
import { root } from "../../../harness/paths.ts"
import type { Sandbox, Server } from "../../../harness/sandbox.ts"

export type Shared = Sandbox & Server

export const limited = (seconds: number): Reply => ({
  error: { status: 429, headers: { "retry-after": String(seconds) } },
})
export const transcript = async (session: Session) => (await session.messages()).map(({ text }) => text).join("\n")
export const shows = (session: Session, text: string) => until(async () => (await transcript(session)).includes(text))

/** Replaces the plugin's config, which applies from the next message. */
export function configure(app: Sandbox, settings: object) {
  const config = JSON.stringify({ disabled_mcps: ["context7"], verify: { review: false }, ...settings })
  writeFileSync(join(app.configDir, "opencode-ultra.json"), config)
}

/** Runs code on a module of `src/routing/`, under that name, as another of the user's processes would. */
export function inAnotherProcess(app: Sandbox, module: "health" | "parking", code: string) {
  const script = `import * as ${module} from ${JSON.stringify(join(root, "src/routing", `${module}.ts`))}; ${code}`
  const { stdout, stderr } = Bun.spawnSync([process.execPath, "-e", script], { env: app.env })
  expect(stderr.toString()).toBe("")
  return stdout.toString()
}
