import { accessSync, constants } from "node:fs"
import { mkdir, writeFile } from "node:fs/promises"
import { join, resolve } from "node:path"
import { asShellText } from "../base/shell-syntax.ts"
import { tryGit } from "../git/git.ts"

/** Not `post-commit`: the commit is not checked yet and may never land, and such a hook may push it. */
const COMMIT_HOOKS = ["pre-commit", "prepare-commit-msg", "commit-msg"]

/** What a commit of the user's own goes through. */
export type Ceremony = { folder: string; hooks: string[]; signs: boolean }

export async function ceremonyOf(checkout: string): Promise<Ceremony> {
  const [hooksPath, signs, common] = await Promise.all([
    usersSetting(checkout, "path", "core.hooksPath"),
    usersSetting(checkout, "bool", "commit.gpgSign"),
    tryGit(checkout, ["rev-parse", "--git-common-dir"]),
  ])
  const folder = resolve(checkout, hooksPath ?? join(common.stdout.trim(), "hooks"))
  return { folder, hooks: COMMIT_HOOKS.filter((name) => isExecutable(join(folder, name))), signs: signs === "true" }
}

/** Fills a folder with hooks that run the user's where they are, since those may look for files beside them. */
export async function forwardHooks({ folder, hooks }: Ceremony, to: string): Promise<void> {
  await mkdir(to, { recursive: true })
  for (const name of hooks) {
    await writeFile(join(to, name), `#!/bin/sh\nexec ${asShellText(join(folder, name), "")} "$@"\n`, { mode: 0o755 })
  }
}

/** Undefined when a commit skips nothing. */
export function skippedNotice({ hooks, signs }: Ceremony): string | undefined {
  const skipped = [
    hooks.length > 0 && `skipped the repository's hooks (${hooks.join(", ")})`,
    signs && "are not signed",
  ]
  const said = skipped.filter(Boolean).join(" and ")
  return said ? `The commits ${said}. The config key landing.hooks changes that.` : undefined
}

/** Our own git commands override these, from the command line. */
async function usersSetting(checkout: string, type: string, key: string): Promise<string | undefined> {
  const { stdout } = await tryGit(checkout, ["config", "--show-scope", `--type=${type}`, "--get-all", key])
  return stdout.match(/(?<=^(?!command\t)\w+\t).*/gm)?.at(-1)
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK)
    return true
  } catch {
    return false
  }
}
