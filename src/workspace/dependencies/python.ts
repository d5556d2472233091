import { existsSync } from "node:fs"
import { join, posix } from "node:path"
import { asShellText } from "../../base/shell-syntax.ts"
import { folderOf, foldersUp } from "../paths.ts"
import { firstWith, isSample } from "./files.ts"
import { readManifest, type Table, tableAt } from "./manifests.ts"
import { copiedEnvironment, type Environment, environmentMarkers, PROJECT_FILES } from "./python-environments.ts"
import type { Change, Install, Source } from "./types.ts"

type Recipe = { advice: string; command(environment: Environment): string }

const PYTHON = process.platform === "win32" ? "Scripts/python.exe" : "bin/python"

export async function pythonInstalls(source: Source, change: Change): Promise<Install[]> {
  const projects = new Map<string, string[]>()
  for (const path of change.paths.filter((each) => !isSample(each))) {
    if ((await change.after(path)) === undefined) continue
    const above = foldersUp(folderOf(path))
    const folder =
      (await firstWith(change.after, above, ["uv.lock", "poetry.lock"])) ??
      (await firstWith(change.after, above, PROJECT_FILES)) ??
      folderOf(path).replace(/(^|\/)requirements$/, "")
    projects.set(folder, [...(projects.get(folder) ?? []), path])
  }
  const installs: Install[] = []
  for (const [folder, paths] of projects) {
    const recipe = await recipeFor(source.checkout, { ...change, paths }, folder)
    if (!recipe) continue
    const environment = await copiedEnvironment(source, change.after, folder)
    installs.push({
      id: `python ${folder}`,
      folder,
      markers: await environmentMarkers(source.checkout, folder),
      advice: recipe.advice,
      command: environment && recipe.command(environment),
    })
  }
  return installs
}

async function recipeFor(checkout: string, change: Change, folder: string): Promise<Recipe | undefined> {
  const names = change.paths.map((path) => posix.relative(`/${folder}`, `/${path}`))
  const uses = async (lock: string): Promise<boolean> =>
    names.some((name) => !name.endsWith(".txt")) &&
    ((await change.after(posix.join(folder, lock))) !== undefined || existsSync(join(checkout, folder, lock)))
  const [before, after] = [
    await readManifest(change.before, folder, "pyproject.toml"),
    await readManifest(change.after, folder, "pyproject.toml"),
  ]
  const extras = additions(before, after, "project", "optional-dependencies")
  const groups = additions(before, after, "dependency-groups")
  if (await uses("uv.lock")) return uv(await uvOptions(change, tableAt(after, "tool", "uv")))
  if (await uses("poetry.lock")) return poetry(flags("--extras", [...extras.keys()]), names.includes("poetry.lock"))
  const required = additions(before, after, "project").get("dependencies") ?? []
  const added = [required, ...extras.values(), ...groups.values()].flat()
  const lists = names.filter((name) => name.endsWith(".txt"))
  const words = [
    ...flags("-r", lists),
    ...(names.some((name) => /^setup\.(py|cfg)$/.test(name)) ? ["-e ."] : []),
    // Naming them spares a build of the project itself, which many applications do not allow for.
    ...added.filter((requirement) => /^\w/.test(requirement)).map((requirement) => asShellText(requirement, "")),
  ]
  return words.length > 0 ? pip(words.join(" ")) : undefined
}

/** Without `--all-packages`, uv installs only what the top of a workspace needs. */
async function uvOptions({ paths, before, after }: Change, settings: Table): Promise<string[]> {
  const options = settings.workspace ? ["--all-packages"] : []
  for (const folder of paths.filter((path) => posix.basename(path) === "pyproject.toml").map(folderOf)) {
    const [old, now] = [
      await readManifest(before, folder, "pyproject.toml"),
      await readManifest(after, folder, "pyproject.toml"),
    ]
    options.push(...flags("--extra", [...additions(old, now, "project", "optional-dependencies").keys()]))
    options.push(...flags("--group", [...additions(old, now, "dependency-groups").keys()]))
  }
  return [...new Set(options)]
}

/** Without `--inexact`, uv would remove the extras and tools that the user added. */
function uv(options: string[]): Recipe {
  const advice = ["uv sync", ...options].join(" ")
  return { advice, command: ({ inShell }) => `UV_PROJECT_ENVIRONMENT=${inShell} ${advice} --inexact` }
}

/** Poetry refuses a lock file that is behind, and overlooks VIRTUAL_ENV while conda's base environment is active. */
function poetry(options: string[], isLocked: boolean): Recipe {
  const commands = [...(isLocked ? [] : ["poetry lock"]), ["poetry install", ...options].join(" ")]
  return {
    advice: commands.join(" && "),
    command: ({ inShell }) =>
      commands.map((each) => `CONDA_DEFAULT_ENV= VIRTUAL_ENV=${inShell} ${each} --no-interaction`).join(" && "),
  }
}

/** An environment that uv made has no pip. */
function pip(words: string): Recipe {
  return {
    advice: `pip install ${words}`,
    command: ({ inShell, madeByUv }) =>
      madeByUv
        ? `uv pip install --python ${inShell}/${PYTHON} ${words}`
        : `${inShell}/${PYTHON} -m pip install --no-input --disable-pip-version-check ${words}`,
  }
}

/** For each list in the table under these keys that has new requirements, those requirements. */
function additions(before: Table, after: Table, ...keys: string[]): Map<string, string[]> {
  const added = new Map<string, string[]>()
  for (const [name, list] of Object.entries(tableAt(after, ...keys))) {
    const old = [tableAt(before, ...keys)[name]].flat()
    const fresh = [list].flat().filter((each): each is string => typeof each === "string" && !old.includes(each))
    if (fresh.length > 0) added.set(name, fresh)
  }
  return added
}

function flags(flag: string, values: string[]): string[] {
  return values.map((value) => `${flag} ${asShellText(value, "")}`)
}
