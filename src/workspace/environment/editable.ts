import { existsSync } from "node:fs"
import { readFile } from "node:fs/promises"
import { join, resolve } from "node:path"
import { isInside, realPathOf } from "../../base/paths.ts"
import { startProcess } from "../../base/spawn.ts"
import { namesIn, skipUnreachable } from "./files.ts"
import type { Place } from "./place.ts"

const PRINT_SITES = "import site; print(site.getusersitepackages(), *site.getsitepackages(), sep='\\n')"
const LOOKUP_TIMEOUT_MS = 10_000
const FINDER = /^__editable__.*_finder\.py$/

const lookups = new Map<string, Promise<string[] | undefined>>()

/** The real folders that the Python on `PATH` imports editable installs from, unless it is the workspace's own. */
export async function editablePaths(place: Place, env: NodeJS.ProcessEnv): Promise<string[]> {
  const python = Bun.which("python3", { PATH: env.PATH }) ?? Bun.which("python", { PATH: env.PATH })
  if (!python) return []
  const key = JSON.stringify([place.checkout, python, env.PYTHONUSERBASE])
  const lookup = lookups.get(key) ?? siteFolders(python, place.directory, env).catch(skipUnreachable)
  lookups.set(key, lookup)

  const paths: string[] = []
  for (const site of (await lookup) ?? []) {
    if (isInside(place.directory, site) || isInside(place.state, site)) continue
    for (const name of namesIn(site).filter((name) => name.endsWith(".pth") || FINDER.test(name))) {
      const text = (await readFile(join(site, name), "utf8").catch(skipUnreachable)) ?? ""
      const named = FINDER.test(name) ? mappedFolders(text) : text.split(/\r?\n/).filter(Boolean)
      paths.push(...named.map((path) => resolve(site, path)).filter(existsSync))
    }
  }
  return Promise.all(paths.map(realPathOf))
}

async function siteFolders(python: string, cwd: string, env: NodeJS.ProcessEnv): Promise<string[]> {
  const child = startProcess([python, "-B", "-c", PRINT_SITES], {
    cwd,
    env: { ...env, PYTHONIOENCODING: "utf-8" },
    stderr: "ignore",
    timeout: LOOKUP_TIMEOUT_MS,
  })
  return (await new Response(child.stdout).text()).split(/\r?\n/).filter(Boolean)
}

/** Setuptools writes `MAPPING = {'a.b': '/project/src/a/b'}`, which is imported from `/project/src`. */
function mappedFolders(finder: string): string[] {
  const mapping = /^MAPPING\b.*/m.exec(finder)?.[0] ?? ""
  return [...mapping.matchAll(/'([\w.]+)': (['"])(.*?)\2/g)].map(([, module = "", , path = ""]) =>
    join(path, ...module.split(".").map(() => "..")),
  )
}
