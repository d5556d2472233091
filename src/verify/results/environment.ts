import { chmod, cp, mkdir, symlink } from "node:fs/promises"
import { delimiter, join } from "node:path"
import { packagePath } from "../../base/paths.ts"

/** The programs that observers/shim.sh stands in for, by its folder. observers/scripts.cjs names the last two too. */
const SHIMS = {
  always: ["go", "cargo", "bun"],
  restoring: ["node", "python", "python3", "pytest", "uv", "poetry"],
  local: ["bun"],
}

/** Copies the observers into `folder`, and gives the variables that bring them into a command's processes. */
export async function installObservers(
  folder: string,
  { command, directory, env }: { command: string; directory: string; env: NodeJS.ProcessEnv },
): Promise<Record<string, string>> {
  await cp(packagePath("observers"), folder, { recursive: true })
  await mkdir(join(folder, "records"))
  const makefile = await Bun.file(join(directory, "Makefile"))
    .text()
    .catch(() => "")
  const variables: Record<string, string> = {}
  const prepend = (name: string, value: string, separator: string): void => {
    // Make would take ours for the user's choice, and drop its own default.
    if (!env[name] && new RegExp(`\\b${name}\\s*\\?=`).test(makefile)) return
    variables[name] = env[name] ? value + separator + env[name] : value
  }
  prepend("NODE_OPTIONS", `--require ${JSON.stringify(join(folder, "preload.cjs"))}`, " ")
  prepend("PYTHONPATH", join(folder, "python"), delimiter)
  if (process.platform === "win32") return variables

  await linkShims(folder, env.PATH)
  const replacesOurs = /\b(NODE_OPTIONS|PYTHONPATH)\s*[:?]?=/.test(`${command}\n${makefile}`)
  const kinds = replacesOurs ? ["always", "restoring"] : ["always"]
  prepend("PATH", kinds.map((kind) => join(folder, kind)).join(delimiter), delimiter)
  return variables
}

/** A shim for a missing program would mislead a script that looks for it. */
async function linkShims(folder: string, PATH: string | undefined): Promise<void> {
  await chmod(join(folder, "shim.sh"), 0o755)
  for (const [kind, names] of Object.entries(SHIMS)) {
    await mkdir(join(folder, kind))
    const present = names.filter((name) => kind === "local" || Bun.which(name, { PATH }))
    await Promise.all(present.map((name) => symlink("../shim.sh", join(folder, kind, name))))
  }
}
