// Runs the pinned Bun with the given arguments, installing whatever is missing first.
import { spawnSync } from "node:child_process"
import { delimiter, join } from "node:path"
import { install, root } from "./setup.mjs"

// The demo should not wait for what only the tests use.
if (process.argv[2] === "scripts/test.ts") {
  if ((await install(join(root, "toolchain", "runners"), "the test runners")) !== 0) process.exit(1)
}

const modules = join(root, "toolchain", "node_modules")
const bun = spawnSync(join(modules, "bun", "bin", "bun.exe"), process.argv.slice(2), {
  stdio: "inherit",
  env: { ...process.env, PATH: join(modules, ".bin") + delimiter + process.env.PATH },
})
if (bun.error) throw bun.error
process.exit(bun.status ?? 1)
