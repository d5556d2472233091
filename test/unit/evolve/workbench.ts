import { afterEach } from "bun:test"
import { readFileSync } from "node:fs"
import { join, resolve } from "node:path"
import type { App } from "../../../src/app.ts"
import { findProject } from "../../../src/base/project.ts"
import { configSchema } from "../../../src/config/schema.ts"
import { meaning } from "../../../src/host/errors.ts"
import type { Host, ToolCall } from "../../../src/host/port.ts"
import { scratchFolder, writeFiles } from "../../scratch.ts"

export const FILE = ".opencode/evolve-proposals.jsonl"

export function line(title: string, fields: object = {}) {
  const how = { file: `${title}.js`, function: "main", change: "do it" }
  return JSON.stringify({
    title,
    priority: "P1",
    effort: "Low",
    inspiration: "i",
    current_state: "c",
    why: "w",
    how,
    ...fields,
  })
}

type Options = { files?: Record<string, string>; config?: object; npmrc?: string; headless?: boolean; refuse?: string }

/** Gives a function that makes a home and a git project, which the environment points at until the test ends. */
export function workbenches() {
  const saved = { ...process.env }
  afterEach(() => {
    for (const name of Object.keys(process.env)) delete process.env[name]
    Object.assign(process.env, saved)
  })

  return ({ files = {}, config = {}, npmrc = "offline=true", headless = false, refuse }: Options = {}) => {
    const home = scratchFolder()
    const root = join(home, "project")
    for (const name of Object.keys(process.env)) if (/^(npm_|git_)/i.test(name)) delete process.env[name]
    Object.assign(process.env, {
      HOME: home,
      XDG_CONFIG_HOME: join(home, "config"),
      XDG_DATA_HOME: join(home, "data"),
      npm_config_globalconfig: join(home, "no-global-npmrc"),
    })
    const write = (entries: Record<string, string>) => writeFiles(root, entries)
    const git = (...args: string[]) => {
      const { success, stdout, stderr } = Bun.spawnSync(["git", ...args], { cwd: root, env: process.env })
      if (!success) throw new Error(`git ${args.join(" ")}: ${stderr}`)
      return stdout.toString().trimEnd()
    }
    write({
      "../.gitconfig": "[user]\nname = Test\nemail = test@example.com\n",
      "../.npmrc": `update-notifier=false\n${npmrc}`,
      "../config/opencode/opencode.json": "{}\n",
      "README.md": "# Sample\n",
      ...files,
    })
    git("init", "--initial-branch=main")
    git("add", "--all")
    git("commit", "--message=Start")

    const asked: { permission: string; patterns: string[] }[] = []
    const call: ToolCall = {
      sessionID: "session",
      agent: "sisyphus",
      directory: root,
      signal: new AbortController().signal,
      progress() {},
      async permit({ permission, patterns }) {
        asked.push({ permission, patterns })
        if (permission === refuse) throw meaning("REFUSED", new Error("The user said no."))
      },
    }
    const app: App = {
      host: { headless } as Host,
      project: findProject(root),
      config: () => configSchema.parse(config),
    }
    return { root, app, call, asked, git, write, read: (path: string) => readFileSync(resolve(root, path), "utf8") }
  }
}
