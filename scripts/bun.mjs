// Runs the pinned Bun with the given arguments, installing whatever is missing first.
import { spawnSync } from "node:child_process"
import { delimiter, join } from "node:path"
import { root } from "./setup.mjs"

const modules = join(root, "toolchain", "node_modules")
const bun = spawnSync(join(modules, "bun", "bin", "bun.exe"), process.argv.slice(2), {
  stdio: "inherit",
  env: { ...process.env, PATH: join(modules, ".bin") + delimiter + process.env.PATH },
})
if (bun.error) throw bun.error
process.exit(bun.status ?? 1)
