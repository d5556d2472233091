import { afterEach, beforeEach } from "bun:test"
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { dirname, join } from "node:path"
import { findProject } from "../../../src/base/project.ts"
import { currentSettings } from "../../../src/config/settings.ts"

/** A fresh config folder and git project for each test of the calling file. */
export function useHome() {
  const saved = {
    XDG_CONFIG_HOME: process.env.XDG_CONFIG_HOME,
    OPENCODE_CONFIG_DIR: undefined,
    OPENCODE_ULTRA_PROFILE: undefined,
    SOME_KEY: undefined,
  }
  let base = ""
  beforeEach(() => {
    base = realpathSync(mkdtempSync(join(tmpdir(), "ultra config 設定-")))
    mkdirSync(join(base, "project", ".git"), { recursive: true })
    process.env.XDG_CONFIG_HOME = join(base, "config")
  })
  afterEach(() => {
    for (const [name, value] of Object.entries(saved)) {
      if (value === undefined) delete process.env[name]
      else process.env[name] = value
    }
    rmSync(base, { recursive: true })
  })

  const path = (name: string) => join(base, name)
  const write = (name: string, content: unknown) => {
    mkdirSync(dirname(path(name)), { recursive: true })
    writeFileSync(path(name), typeof content === "string" ? content : JSON.stringify(content))
    return path(name)
  }
  const project = () => findProject(path("project"))
  return {
    path,
    write,
    project,
    user: (content: unknown) => write("config/opencode/opencode-ultra.json", content),
    repository: (content: unknown) => write("project/.opencode/opencode-ultra.jsonc", content),
    settings: () => currentSettings(project()),
  }
}
