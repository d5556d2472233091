import { constants } from "node:fs"
import { mkdir, writeFile } from "node:fs/promises"
import { join, resolve } from "node:path"
import { canAccess } from "../base/paths.ts"
import { asShellText } from "../base/shell-syntax.ts"
import { gitList, tryGit } from "../git/git.ts"

/** Not `post-commit`: the commit is not checked yet and may never land, and such a hook may push it. */
const COMMIT_HOOKS = ["pre-commit", "prepare-commit-msg", "commit-msg"]

/** What a commit of the user's own goes through: the `files` in a `folder`, and the hooks that git's config has `named`. */
export type CommitRules = { folder: string; files: string[]; named: string[]; signs: boolean }

export async function commitRulesOf(checkout: string): Promise<CommitRules> {
  const [hooksPath, signs, common, settings] = await Promise.all([
    usersSetting(checkout, "path", "core.hooksPath"),
    usersSetting(checkout, "bool", "commit.gpgSign"),
    tryGit(checkout, ["rev-parse", "--git-common-dir"]),
    gitList(checkout, ["config", "-z", "--list"]),
  ])
  const folder = resolve(checkout, hooksPath ?? join(common.stdout.trim(), "hooks"))
  const files = COMMIT_HOOKS.filter((name) => canAccess(join(folder, name), constants.X_OK))
  const hooks = settings.flatMap((entry) => {
    const [, name, event = ""] = /^hook\.(.+)\.event\n(.*)/.exec(entry) ?? []
    return name && COMMIT_HOOKS.includes(event) ? [name] : []
  })
  const isOn = async (name: string): Promise<string[]> =>
    (await usersSetting(checkout, "bool", `hook.${name}.enabled`)) === "false" ? [] : [name]
  return { folder, files, named: (await Promise.all([...new Set(hooks)].map(isOn))).flat(), signs: signs === "true" }
}

export function hooksOf({ files, named }: CommitRules): string[] {
  return [...files, ...named]
}

/** Gives the settings with which a workspace's git runs the user's hooks. Those run where they are, for the files beside them. */
export async function forwardHooks({ folder, files, named }: CommitRules, to: string): Promise<string[]> {
  await mkdir(to, { recursive: true })
  for (const name of files) {
    await writeFile(join(to, name), `#!/bin/sh\nexec ${asShellText(join(folder, name), "")} "$@"\n`, { mode: 0o755 })
  }
  return [`core.hooksPath=${to}`, ...named.map((name) => `hook.${name}.enabled=true`)]
}

/** Undefined when a commit skips nothing. */
export function skippedNotice(rules: CommitRules): string | undefined {
  const hooks = hooksOf(rules)
  const skipped = [
    hooks.length > 0 && `skipped the repository's hooks (${hooks.join(", ")})`,
    rules.signs && "are not signed",
  ]
  const said = skipped.filter(Boolean).join(" and ")
  return said ? `The commits ${said}. The config key landing.hooks changes that.` : undefined
}

/** Reads a setting as the user has it, without what our own git commands set on the command line. */
async function usersSetting(checkout: string, type: string, key: string): Promise<string | undefined> {
  const { stdout } = await tryGit(checkout, ["config", "--show-scope", `--type=${type}`, "--get-all", key])
  return stdout.match(/(?<=^(?!command\t)\w+\t).*/gm)?.at(-1)
}
