import { isAbsolute, join, posix, resolve } from "node:path"
import { asShellText } from "../../base/shell-syntax.ts"
import { poetryEnvironment } from "../environment/tools.ts"
import { folderOf, foldersUp, holds } from "../paths.ts"
import { firstWith, onDisk } from "./files.ts"
import { matches } from "./markers.ts"
import type { Files, Marker, Source } from "./types.ts"

export const PROJECT_FILES = ["pyproject.toml", "setup.py", "setup.cfg"]

/** `inShell` names the workspace's copy, for a command that runs in the project's folder. */
export type Environment = { inShell: string; madeByUv: boolean }

/** Of the copied environments, the one that the project in this folder uses: the nearest, then the activated one. */
export async function copiedEnvironment(
  source: Source,
  files: Files,
  folder: string,
): Promise<Environment | undefined> {
  const found: { path: string; home: string; activated: boolean }[] = []
  for (const { path } of source.parts.filter(({ kind }) => kind === "python")) {
    const above = isAbsolute(path) ? [] : foldersUp(folderOf(path))
    const home = (await firstWith(files, above, [...PROJECT_FILES, "requirements.txt"])) ?? ""
    const activated = isAbsolute(path) || join(source.checkout, path) === process.env.VIRTUAL_ENV
    if (holds(home, folder)) found.push({ path, home, activated })
  }
  const [best] = found.sort(
    (a, b) =>
      b.home.length - a.home.length || Number(b.activated) - Number(a.activated) || a.path.length - b.path.length,
  )
  if (!best) return undefined
  const settings = await onDisk(resolve(source.checkout, best.path))("pyvenv.cfg")
  // A workspace that lacks the variable must fail, not fall back on the machine's Python.
  const inShell = isAbsolute(best.path)
    ? `"\${VIRTUAL_ENV:?}"`
    : `"$PWD"/${asShellText(posix.relative(`/${folder}`, `/${best.path}`), "")}`
  return { inShell, madeByUv: /^uv *=/m.test(settings ?? "") }
}

/** What is installed in each of the user's environments that the project in this folder may use. */
export async function environmentMarkers(checkout: string, folder: string): Promise<Marker[]> {
  const environments = [process.env.VIRTUAL_ENV ?? poetryEnvironment(checkout) ?? []].flat()
  for (const above of foldersUp(folder)) {
    for (const pattern of ["*/pyvenv.cfg", ".*/*/pyvenv.cfg"]) {
      const found = await matches({ path: join(checkout, above), pattern })
      environments.push(...found.map((settings) => resolve(settings, "..")))
    }
  }
  const pattern = `${process.platform === "win32" ? "Lib" : "lib/*"}/site-packages/*-info`
  return environments.map((path) => ({ path, pattern }))
}
