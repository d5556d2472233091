import { afterAll, beforeAll } from "bun:test"
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { dirname, join } from "node:path"
import type { App } from "../../../src/app.ts"
import { findProject } from "../../../src/base/project.ts"
import { configSchema } from "../../../src/config/schema.ts"
import type { Host } from "../../../src/host/port.ts"
import { loadAgents } from "../../../src/prompt/agents.ts"

/** Makes apps on throwaway projects, with a host that only records what it is told to show. */
export function promptApps() {
  const base = realpathSync(mkdtempSync(join(tmpdir(), "ultra-prompts-")))
  const dataHome = process.env.XDG_DATA_HOME
  beforeAll(() => {
    process.env.XDG_DATA_HOME = base
  })
  afterAll(() => {
    if (dataHome === undefined) delete process.env.XDG_DATA_HOME
    else process.env.XDG_DATA_HOME = dataHome
    rmSync(base, { recursive: true, force: true })
  })
  return (files: Record<string, string> = {}, config: (root: string) => object = () => ({})) => {
    const root = join(mkdtempSync(join(base, "case-")), "project")
    for (const [path, content] of Object.entries({ ".git/config": "", ...files })) {
      mkdirSync(dirname(join(root, path)), { recursive: true })
      writeFileSync(join(root, path), content)
    }
    const shown: string[] = []
    // Hidden, so that no roster joins the system text.
    const registered = loadAgents(configSchema.parse(config(root))).map((agent) => ({ ...agent, hidden: true }))
    const host = {
      agents: async () => registered,
      session: async (id: string) => ({ id, agent: id, directory: root, rules: [] }),
      show: async (_: string, text: string) => void shown.push(text),
      log: (_: string, message: string) => void shown.push(message),
    } as unknown as Host
    const app: App = { host, project: findProject(root), config: () => configSchema.parse(config(root)) }
    return { app, root, shown }
  }
}
