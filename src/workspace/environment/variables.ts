import { delimiter, isAbsolute } from "node:path"
import { environment } from "../../base/environment.ts"
import type { Choice } from "./choice.ts"
import { editablePaths } from "./editable.ts"
import { movePath, movesFor, outsideEnvironment } from "./moves.ts"
import type { Place } from "./place.ts"
import { rewriter } from "./rewrite.ts"
import { toolVariables } from "./tools.ts"

const USER_FOLDERS = /^(HOME|USERPROFILE|(LOCAL)?APPDATA|XDG_.*|TMPDIR|TE?MP)$/i
const PYTHON_PROJECT = /(^|\/)(pyproject\.toml|setup\.py|setup\.cfg)$/

/** The variables that would lead back to the user's files, with their values for the workspace. */
export async function variablesFor(
  place: Place,
  parts: Choice[],
  tracked: Set<string>,
): Promise<Record<string, string>> {
  const rewrite = rewriter(await movesFor(place, parts))
  const variables = toolVariables(place, tracked)
  for (const [name, value] of Object.entries(environment(variables))) {
    const rewritten = value && !USER_FOLDERS.test(name) && rewrite(Buffer.from(value))
    if (rewritten) variables[name] = rewritten.toString()
  }
  // Poetry takes an activated environment in place of its own, unless conda's base environment is active too.
  if (parts.some(({ path }) => isAbsolute(path))) {
    variables.VIRTUAL_ENV ??= outsideEnvironment(place)
    if (process.env.CONDA_DEFAULT_ENV === "base") variables.CONDA_DEFAULT_ENV = ""
  }
  if (!tracked.values().some((path) => PYTHON_PROJECT.test(path))) return variables

  // A Python that was not copied still imports the checkout, unless the workspace comes earlier on its path.
  const env = environment(variables)
  const moves = await movesFor(place, parts, tracked)
  const counterparts = (await editablePaths(place, env)).flatMap((path) => movePath(moves, path) ?? [])
  if (counterparts.length > 0) {
    variables.PYTHONPATH = [...new Set([env.PYTHONPATH, ...counterparts])].filter(Boolean).join(delimiter)
  }
  return variables
}
