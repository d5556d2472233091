// Tools that keep a project's state outside it, or find it through a file that git ignores.
import { createHash } from "node:crypto"
import { existsSync, mkdirSync, readFileSync, statSync } from "node:fs"
import { homedir } from "node:os"
import { isAbsolute, join, resolve } from "node:path"
import { isInside } from "../../base/paths.ts"
import { folderOf, foldersUp } from "../paths.ts"
import { namesIn } from "./files.ts"
import type { Place } from "./place.ts"

/** Where Bundler's gems are and which it wants. Its other settings may be passwords. */
const BUNDLER_SETTING = /^(BUNDLE_(?:PATH|WITH|WITHOUT|ONLY|DEPLOYMENT)): *["']?(.*?)["']?\r?$/gm

/** The variables that give a workspace its own of each, for the kinds of project that it tracks. */
export function toolVariables(place: Place, tracked: Set<string>): Record<string, string> {
  const named = (pattern: RegExp): string[] => [...tracked.values().filter((path) => pattern.test(path))]
  const variables: Record<string, string> = {}
  // A daemon that the user's build shared with a task would run that task's commands unconfined, and end with it.
  if (named(/\.gradle(\.kts)?$/).length > 0)
    variables.GRADLE_OPTS = `${process.env.GRADLE_OPTS ?? ""} -Dorg.gradle.daemon=false`.trim()
  for (const gemfile of named(/(^|\/)Gemfile$/).sort((a, b) => b.length - a.length)) {
    const settings = textOf(join(place.checkout, folderOf(gemfile), ".bundle", "config"))
    for (const [, name = "", value = ""] of settings.matchAll(BUNDLER_SETTING)) variables[name] = value
  }
  return { ...variables, ...(named(/(^|\/)Cargo\.toml$/).length > 0 && cargoVariables(place)) }
}

/** Cargo takes two copies of a project for one, so in a shared folder the user would run what a task built. */
function cargoVariables({ checkout, state }: Place): Record<string, string> {
  const { CARGO_HOME, CARGO_TARGET_DIR, CARGO_BUILD_TARGET_DIR, CARGO_BUILD_BUILD_DIR } = process.env
  const folders = [CARGO_HOME || join(homedir(), ".cargo"), ...foldersUp(checkout).map((each) => join(each, ".cargo"))]
  const configs = folders.flatMap((folder) => ["config", "config.toml"].map((name) => join(folder, name)))
  const isSet = (key: string): boolean =>
    configs.some((path) => {
      const value = new RegExp(`^\\s*(?:build\\.)?${key}\\s*=\\s*["'](.*)["']`, "m").exec(textOf(path))?.[1]
      return value !== undefined && (!isInside(checkout, path) || isAbsolute(value) || isShared(value))
    })
  const own = join(state, "cargo")
  const variables = {
    ...(([CARGO_TARGET_DIR, CARGO_BUILD_TARGET_DIR].some(isShared) || isSet("target-dir")) && {
      CARGO_TARGET_DIR: own,
    }),
    ...((isShared(CARGO_BUILD_BUILD_DIR) || isSet("build-dir")) && { CARGO_BUILD_BUILD_DIR: own }),
  }
  // The sandbox opens only the folders that exist.
  if (Object.keys(variables).length > 0) mkdirSync(own, { recursive: true })
  return variables

  /** One in the checkout has its counterpart in the workspace. */
  function isShared(folder: string | undefined): boolean {
    return Boolean(folder && !isInside(checkout, resolve(checkout, folder)))
  }
}

/** The environment that Poetry keeps for a project by default. Its name holds a hash of the project's path. */
export function poetryEnvironment(project: string): string | undefined {
  const { POETRY_VIRTUALENVS_PATH, POETRY_CACHE_DIR, XDG_CACHE_HOME, LOCALAPPDATA = "" } = process.env
  const caches: Record<string, string> = {
    darwin: join(homedir(), "Library", "Caches", "pypoetry"),
    win32: join(LOCALAPPDATA, "pypoetry", "Cache"),
  }
  const cache =
    POETRY_CACHE_DIR || caches[process.platform] || join(XDG_CACHE_HOME || join(homedir(), ".cache"), "pypoetry")
  const folder = POETRY_VIRTUALENVS_PATH || join(cache, "virtualenvs")
  const path = process.platform === "win32" ? project.toLowerCase() : project
  const hash = createHash("sha256").update(path).digest("base64url").slice(0, 8)
  const found = namesIn(folder).filter((name) => name.includes(`-${hash}-py`))
  // `poetry env use` notes which of several is meant.
  const minor = new RegExp(`-${hash}"?\\]\\s*minor = "(.*)"`).exec(textOf(join(folder, "envs.toml")))?.[1]
  const name =
    found.find((each) => each.endsWith(`-py${minor}`)) ??
    found.sort(new Intl.Collator("en", { numeric: true }).compare).at(-1)
  return name && join(folder, name)
}

function textOf(path: string): string {
  return existsSync(path) && statSync(path).isFile() ? readFileSync(path, "utf8") : ""
}
