import { readFileSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { root } from "./paths.ts"
import type { Sandbox } from "./sandbox.ts"

/**
 * Packs this package and adds it to the sandbox's config folder with `bun add`, using the developer's registry and
 * cache. The host stays offline, so it is told that nothing is missing.
 */
export async function addTarball({ home, configDir }: Sandbox): Promise<void> {
  const tarball = join(home, "package.tgz")
  await bun(["pm", "pack", "--filename", tarball], root)
  const manifest = join(configDir, "package.json")
  const forHost = readFileSync(manifest)
  rmSync(join(configDir, "package-lock.json"))
  writeFileSync(manifest, "{}")
  await bun(["add", tarball], configDir)
  writeFileSync(manifest, forHost)
  writeFileSync(join(configDir, "package-lock.json"), `{ "packages": { "": ${forHost} } }`)
}

async function bun(args: string[], cwd: string): Promise<void> {
  const child = Bun.spawn([process.execPath, ...args], { cwd, stdin: "ignore", stdout: "ignore", stderr: "pipe" })
  const [code, stderr] = await Promise.all([child.exited, child.stderr.text()])
  if (code !== 0) throw new Error(`bun ${args.join(" ")}: ${stderr}`)
}
