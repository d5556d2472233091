import { mkdirSync, symlinkSync } from "node:fs"
import { delimiter, join } from "node:path"
import { root } from "../../../../harness/paths.ts"
import { type CommandOptions, runCheckCommand } from "../../../../src/verify/command.ts"
import type { Observed } from "../../../../src/verify/results/observed.ts"
import { scratchFolder } from "../../../scratch.ts"

const modules = join(root, "toolchain/runners/node_modules")

Object.assign(process.env, {
  PATH: join(modules, ".bin") + delimiter + process.env.PATH,
  // No telemetry, downloads or looking for updates.
  DO_NOT_TRACK: "1",
  TURBO_TELEMETRY_DISABLED: "1",
  TURBO_NO_UPDATE_NOTIFIER: "1",
  npm_config_update_notifier: "false",
  npm_config_offline: "true",
  npm_config_manage_package_manager_versions: "false",
  GOTOOLCHAIN: "local",
  GOPROXY: "off",
  CARGO_NET_OFFLINE: "true",
  PYTEST_DISABLE_PLUGIN_AUTOLOAD: "1",
})

export function project(files: Record<string, string>): string {
  const folder = scratchFolder(files)
  mkdirSync(join(folder, "node_modules"), { recursive: true })
  symlinkSync(join(modules, "vitest"), join(folder, "node_modules/vitest"))
  return folder
}

export function check(command: string, directory: string, options: Partial<CommandOptions> = {}) {
  const { signal } = new AbortController()
  const common = { runID: "run", directory, timeoutMs: 120_000, signal, observe: { top: directory } }
  return runCheckCommand(command, { ...common, ...options })
}

export function listed({ tests }: Observed): string[] | undefined {
  return tests?.map(({ outcome, file, name }) => `${outcome} ${file}: ${name}`).sort()
}

export function messageOf({ tests }: Observed, name: string): string | undefined {
  return tests?.find((test) => test.name.endsWith(name))?.message
}

export function under(folder: string, files: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]))
}

export function manifest(name: string, test: string, more: object = {}): string {
  return JSON.stringify({ name, version: "1.0.0", scripts: { test }, ...more })
}

export async function withVariables<T>(variables: Record<string, string>, run: () => Promise<T>): Promise<T> {
  const before = { ...process.env }
  Object.assign(process.env, variables)
  try {
    return await run()
  } finally {
    for (const name of Object.keys(variables)) {
      if (before[name] === undefined) delete process.env[name]
      else process.env[name] = before[name]
    }
  }
}
