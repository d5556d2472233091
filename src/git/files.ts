import { existsSync } from "node:fs"
import { mkdtemp, rm } from "node:fs/promises"
import { tmpdir } from "node:os"
import { join, posix, resolve } from "node:path"
import { isInside } from "../base/paths.ts"
import { checkoutOf } from "../base/project.ts"
import { git, gitList, tryGit } from "./git.ts"

/** With `--stage`, git puts a mode, a hash and a stage before each tracked path. */
const STAGED = /^(\d{6}) [0-9a-f]+ \d\t/
const SUBMODULE = "160000"

/**
 * The files under a real folder that git does not ignore, sorted, relative to it and with `/`. A folder that is
 * itself ignored was asked for by name, so it is listed. Outside a repository, `.gitignore` files count from `top` down.
 */
export async function listFiles(folder: string, top = folder): Promise<string[]> {
  if (!Bun.which("git")) throw new Error("Listing a folder's files needs git, which is not on PATH.")
  const checkout = checkoutOf(folder)
  const inRepository = checkout && (checkout === folder || !(await isIgnored(folder)))
  const listing = inRepository ? await askGit(folder) : await askScratchGit(folder, top)
  const files: string[] = []
  const repositories: string[] = []
  for (const entry of listing) {
    const [prefix = "", mode] = STAGED.exec(entry) ?? []
    const list = mode === SUBMODULE || entry.endsWith("/") ? repositories : files
    list.push(entry.slice(prefix.length))
  }
  for (const nested of repositories.filter((path) => existsSync(join(folder, path, ".git")))) {
    for (const file of await listFiles(resolve(folder, nested))) files.push(posix.join(nested, file))
  }
  return [...new Set(files)].sort()
}

function askGit(folder: string): Promise<string[]> {
  return gitList(folder, ["ls-files", "-z", "--stage", "--cached", "--others", "--exclude-standard"])
}

/** An empty repository elsewhere lets git apply the `.gitignore` files of a folder that belongs to none. */
async function askScratchGit(folder: string, top: string): Promise<string[]> {
  const scratch = await mkdtemp(join(tmpdir(), "opencode-ultra-"))
  try {
    await git(scratch, ["init", "--bare", "--template="])
    const list = ["ls-files", "-z", "--others", "--exclude-standard", "--exclude=node_modules/"]
    const within = (tree: string): string[] => ["--git-dir", scratch, "--work-tree", tree]
    const tree = isInside(top, folder) && !(await isIgnored(folder, within(top))) ? top : folder
    return await gitList(folder, [...within(tree), ...list])
  } finally {
    await rm(scratch, { recursive: true, force: true })
  }
}

async function isIgnored(folder: string, gitOptions: string[] = []): Promise<boolean> {
  return (await tryGit(folder, [...gitOptions, "check-ignore", "."])).ok
}
