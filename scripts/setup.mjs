// Runs on Node, because Bun is one of the things it installs.
import { spawn } from "node:child_process"
import { createHash } from "node:crypto"
import { once } from "node:events"
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { fileURLToPath } from "node:url"

export const root = join(dirname(fileURLToPath(import.meta.url)), "..")

const STAMP = `.installed-${process.platform}-${process.arch}`

const codes = await Promise.all([
  install(root, "dependencies"),
  install(join(root, "toolchain"), "Bun and both OpenCode hosts"),
])
if (codes.some((code) => code !== 0)) process.exit(1)

/** Gives npm's exit code. */
export async function install(folder, what) {
  const wanted = createHash("sha256")
    .update(readFileSync(join(folder, "package-lock.json")))
    .digest("hex")
  const modules = join(folder, "node_modules")
  const stamp = join(modules, STAMP)
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === wanted) return 0

  // npm would keep the programs that another platform put here, as in a folder that a Mac shares with a container.
  const isForeign = (name) => name.startsWith(".installed-") && name !== STAMP
  if (existsSync(modules) && readdirSync(modules).some(isForeign)) rmSync(modules, { recursive: true })

  console.error(`Installing ${what}…`)
  // This keeps to the lock file too, and unlike `npm ci` it leaves in place what is already right.
  const command = "npm install --no-save --include=dev --loglevel=error"
  // Windows has npm only as a .cmd file, which needs a shell.
  const [code] = await once(spawn(command, { cwd: folder, shell: true, stdio: [0, 2, 2] }), "exit")
  if (code === 0) writeFileSync(stamp, wanted)
  return code
}
