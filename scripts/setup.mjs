// Runs on Node, because Bun is one of the things it installs.
import { spawnSync } from "node:child_process"
import { createHash } from "node:crypto"
import { existsSync, readFileSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { fileURLToPath } from "node:url"

export const root = join(dirname(fileURLToPath(import.meta.url)), "..")

for (const folder of [root, join(root, "toolchain")]) {
  const wanted = createHash("sha256")
    .update(readFileSync(join(folder, "package-lock.json")))
    .digest("hex")
  const stamp = join(folder, "node_modules", ".installed")
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === wanted) continue

  console.error(`Installing ${folder === root ? "dependencies" : "Bun and both OpenCode hosts"}…`)
  // This keeps to the lock file too. `npm ci` refuses one that lacks an optional package for some other platform.
  const command = "npm install --no-save --include=dev --loglevel=error"
  // Windows has npm only as a .cmd file, which needs a shell.
  const install = spawnSync(command, { cwd: folder, shell: true, stdio: [0, 2, 2] })
  if (install.status !== 0) process.exit(install.status ?? 1)
  writeFileSync(stamp, wanted)
}
