// Tools keep caches and temporary files outside the workspace, and must go on doing so in the sandbox.
import { lstatSync, mkdirSync } from "node:fs"
import { homedir, tmpdir } from "node:os"
import { join } from "node:path"
import { realPathOf } from "../../base/paths.ts"

/** By the program whose presence shows that they may be needed. `$` is the folder for users' data. */
const CACHES: Record<string, string[]> = {
  sh: [".cache", ".local/state", ...(process.platform === "darwin" ? ["Library/Caches"] : [])],
  node: [".npm"],
  pnpm: ["$/pnpm"],
  yarn: [".yarn"],
  corepack: ["$/pnpm", ".yarn"],
  bun: [".bun"],
  uv: ["$/uv"],
  pipenv: ["$/virtualenvs"],
  go: ["go/pkg", "go/bin"],
  cargo: [".cargo"],
  rustup: [".rustup"],
  java: [".m2", ".gradle"],
  sbt: [".sbt", ".ivy2"],
  dotnet: [".dotnet", ".nuget", "$/NuGet"],
  bundle: [".bundle", "$/gem"],
  mix: [".mix", ".hex"],
  dart: [".pub-cache"],
}

/** The cache folders of the tools on this machine, whether they exist yet or not. */
export function cacheFolders(): Promise<string[]> {
  const { HOME = homedir(), XDG_DATA_HOME, PATH } = process.env
  const data = XDG_DATA_HOME || join(HOME, ".local", "share")
  const names = new Set(Object.entries(CACHES).flatMap(([tool, names]) => (Bun.which(tool, { PATH }) ? names : [])))
  return Promise.all([...names].map((name) => realPathOf(name[0] === "$" ? data + name.slice(1) : join(HOME, name))))
}

/** A folder of this user's within the usual one, for when nothing can be made directly in that. */
export function innerTemporaryFolder(): string {
  const folder = join(tmpdir(), `opencode-ultra-${process.getuid?.()}`)
  mkdirSync(folder, { recursive: true, mode: 0o700 })
  const found = lstatSync(folder)
  if (!found.isDirectory() || found.uid !== process.getuid?.()) throw new Error(`${folder} belongs to someone else.`)
  return folder
}
