import { afterAll } from "bun:test"
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { dirname, join } from "node:path"
import { findProject } from "../../../src/base/project.ts"
import { configSchema } from "../../../src/config/schema.ts"
import { meaning } from "../../../src/host/errors.ts"
import { offerTool } from "../../../src/tools/tool.ts"

/** Gives a maker of throwaway projects, in which tools run with a permission check that the test controls. */
export function workspaces() {
  const base = realpathSync(mkdtempSync(join(tmpdir(), "ultra-context-")))
  afterAll(() => rmSync(base, { recursive: true, force: true }))

  return (files: Record<string, string | Uint8Array> = {}, options: { git?: boolean; config?: object } = {}) => {
    const directory = join(mkdtempSync(join(base, "case-")), "project")
    const path = (name: string) => join(directory, name)
    const git = (...args: string[]) =>
      Bun.spawnSync(["git", "-c", "user.name=T", "-c", "user.email=t@example.com", ...args], { cwd: directory })
    mkdirSync(directory)
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(path(name)), { recursive: true })
      writeFileSync(path(name), content)
    }
    if (options.git !== false) git("init")

    const config = configSchema.parse(options.config ?? {})
    const app: any = { project: findProject(directory), config: () => config, host: { agents: async () => [] } }
    const asked: string[] = []
    const space = {
      app,
      directory,
      asked,
      path,
      git,
      refuse: (_permission: string, _pattern: string): unknown => false,
      read: (name: string) => readFileSync(path(name), "utf8"),
      run: (tool: any, args: object, signal = new AbortController().signal) =>
        offerTool(tool, app).execute(args, {
          sessionID: directory,
          agent: "build",
          directory,
          signal,
          progress() {},
          async permit({ permission, patterns }) {
            asked.push(...patterns.map((pattern) => `${permission} ${pattern}`))
            if (patterns.some((pattern) => space.refuse(permission, pattern)))
              throw meaning("REFUSED", new Error(`${permission} refused`))
          },
        }),
    }
    return space
  }
}
