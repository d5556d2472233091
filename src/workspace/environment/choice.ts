// Which of a checkout's untracked paths a workspace gets. It is an allowlist, because a secret can have any name.
import { existsSync } from "node:fs"
import { readdir } from "node:fs/promises"
import { basename, dirname, join, posix, resolve } from "node:path"
import { isInside, ownFolders, realPathOf } from "../../base/paths.ts"
import { isSecretFile } from "../../base/secrets.ts"
import { isCovered, overlap, topmost } from "../paths.ts"
import { relativePath, skipUnreachable, statsOf } from "./files.ts"
import { listIgnored, listIncluded } from "./listing.ts"
import * as names from "./names.ts"
import { holdsHome } from "./place.ts"
import { poetryEnvironment } from "./tools.ts"

export type Kind = "packages" | "python" | "build" | "included" | "skill"
export type Lack = { path: string; reason: "too large" | "secret" | "other" }

/** `source` is the real path, which differs where `path` is a link. `isGuess` marks a folder of unknown name. */
export type Choice = { path: string; kind: Kind; source: string; isGuess?: true }

type Verdict = Omit<Choice, "source"> | Lack

/** Wanted even where the project forgot to ignore them. A link matches no rule that ends in a slash. */
const ALWAYS_LISTED = ["node_modules", ".pnp.*", ".yarn", ".venv", ...names.PYTHON_MARKERS]
const NEAR_TOP = { levels: 3, folders: 200 }

export async function chooseParts(
  checkout: string,
  repositories: string[],
): Promise<{ choices: Choice[]; lacks: Lack[] }> {
  const [listed, matched] = await Promise.all([
    listIgnored(checkout, repositories, ALWAYS_LISTED),
    listIncluded(checkout, repositories),
  ])
  const ignored = topmost(listed.map((path) => environmentMarkedBy(path) ?? path))
  const isHome = await holdsHome(checkout)
  const verdicts: Verdict[] = []
  for (const path of ignored) verdicts.push(...(await judge(checkout, path, isHome)))

  const found = verdicts.filter((verdict) => "kind" in verdict)
  const whole = new Set(found.filter(({ kind }) => kind !== "build").map(({ path }) => path))
  // What git does not ignore comes with the run's snapshot, but for secrets.
  const asked = [...overlap(ignored, matched), ...matched.filter(isSecretFile)]
  const included = new Set(asked.filter((path) => !isCovered(path, whole)))
  const wanted = [...found, ...[...included].map((path) => ({ path, kind: "included" as const }))]
  // A nested run's checkout is a workspace, and so lies in one of them itself.
  const own = ownFolders().filter((folder) => !isInside(folder, checkout))
  const isOwnData = (path: string): boolean => own.some((folder) => isInside(folder, path))
  const choices: Choice[] = []
  for (const part of wanted) {
    const source = await realPathOf(join(checkout, part.path))
    if (existsSync(source) && !isInside(source, checkout) && !isOwnData(source)) choices.push({ ...part, source })
  }
  return {
    choices: [...choices, ...(await activatedEnvironment(checkout, choices))],
    lacks: verdicts.filter((verdict) => "reason" in verdict).filter(({ path }) => !isCovered(path, included)),
  }
}

function environmentMarkedBy(path: string): string | undefined {
  return path.includes("/") && names.PYTHON_MARKERS.includes(posix.basename(path)) ? posix.dirname(path) : undefined
}

/** No verdict means litter, which nobody would miss. */
async function judge(checkout: string, path: string, isHome: boolean): Promise<Verdict[]> {
  const above = path.split("/")
  const name = above.pop() as string
  const absolute = join(checkout, path)
  if (above.some((folder) => names.DEPENDENCIES.test(folder))) {
    return [names.isPrivate(name) ? { path, reason: "secret" } : { path, kind: "packages" }]
  }
  if ([...above, name].some((each) => names.CACHE.test(each) || names.TOOL_FOLDERS.test(each))) return []
  if (isHome && above.some((folder) => folder.startsWith("."))) return []
  if (names.INSTRUCTIONS.includes(name)) return [{ path, kind: "skill" }]
  if (names.DEPENDENCIES.test(name)) return [{ path, kind: "packages" }]
  if (names.isPythonEnvironment(absolute)) return [{ path, kind: "python" }]
  if (names.isPrivate(name)) return [{ path, reason: "secret" }]
  if (names.isCheckout(absolute)) return [{ path, reason: "other" }]
  if ([...above, name].some((each) => names.OUTPUT.test(each))) return [{ path, kind: "build" }]
  if (names.BUILD.test(name)) return [{ path, kind: "build" }]
  if (names.COVERAGE.test(name) || names.isTaggedCache(absolute)) return []
  if (statsOf(absolute)?.isDirectory()) return isHome ? [{ path, reason: "other" }] : lookInto(checkout, path)
  return [
    names.CODE.test(name) || names.BUILD_SETTINGS.test(name) ? { path, kind: "build" } : { path, reason: "other" },
  ]
}

/** A folder with an unknown name is build output if it has code near its top. Otherwise it may hold environments. */
async function lookInto(checkout: string, top: string): Promise<Verdict[]> {
  const nested: Verdict[] = []
  const queue = [{ folder: top, level: 1 }]
  for (const { folder, level } of queue) {
    const entries = await readdir(join(checkout, folder), { withFileTypes: true }).catch(skipUnreachable)
    for (const entry of entries ?? []) {
      const { name } = entry
      const path = `${folder}/${name}`
      if (names.CACHE.test(name) || names.TOOL_FOLDERS.test(name)) continue
      if (entry.isFile()) {
        const isCode = names.CODE.test(name) && !names.isPrivate(name)
        if (isCode && !names.DATA.test(basename(top))) return [{ path: top, kind: "build", isGuess: true }]
      } else if (queue.length < NEAR_TOP.folders) {
        if (names.DEPENDENCIES.test(name)) nested.push({ path, kind: "packages" })
        else if (names.isPythonEnvironment(join(checkout, path))) nested.push({ path, kind: "python" })
        else if (entry.isDirectory() && level < NEAR_TOP.levels && !names.isCheckout(join(checkout, path))) {
          queue.push({ folder: path, level: level + 1 })
        }
      }
    }
  }
  return nested.length > 0 ? nested : [{ path: top, reason: "other" }]
}

async function activatedEnvironment(checkout: string, choices: Choice[]): Promise<Choice[]> {
  const hasOwn = choices.some(({ kind, path }) => kind === "python" && path === ".venv")
  const named = process.env.VIRTUAL_ENV ? resolve(process.env.VIRTUAL_ENV) : !hasOwn && poetryEnvironment(checkout)
  const source = named && (await realPathOf(named))
  if (!source || source === checkout || !names.isPythonEnvironment(source)) return []
  if (choices.some((choice) => isInside(choice.source, source))) return []
  const spelled = join(await realPathOf(dirname(named)), basename(named))
  const inside = [spelled, source].find((path) => isInside(checkout, path))
  return [{ path: inside ? relativePath(checkout, inside) : source, kind: "python", source }]
}
