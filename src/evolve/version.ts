import { existsSync } from "node:fs"
import { readFile } from "node:fs/promises"
import { join } from "node:path"
import { findNodeAtLocation, parseTree } from "jsonc-parser"

export type Bump = "patch" | "minor" | "major"
export type VersionEdit = { path: string; before: string; after: string }

/** As `npm version` counts: a prerelease that already stands before the wanted release becomes that release. */
export function nextVersion(version: string, bump: Bump): string {
  const match = version.match(/^v?(\d+)\.(\d+)\.(\d+)(-[\w.-]+)?(?:\+[\w.-]+)?$/)
  if (!match) throw new Error(`The version in package.json, ${JSON.stringify(version)}, is not of the form 1.2.3.`)
  const parts = match.slice(1, 4).map(Number)
  const at = ["major", "minor", "patch"].indexOf(bump)
  const step = match[4] && parts.slice(at + 1).every((part) => part === 0) ? 0 : 1
  return parts.map((part, index) => (index < at ? part : index === at ? part + step : 0)).join(".")
}

/** Changes only the version's own characters, so the files keep their layout. Nothing is written yet. */
export async function versionEdits(folder: string, version: string): Promise<VersionEdit[]> {
  const paths = ["package.json", "package-lock.json", "npm-shrinkwrap.json"].map((name) => join(folder, name))
  return Promise.all(
    paths.filter(existsSync).map(async (path) => {
      const before = await readFile(path, "utf8")
      const after = replaceAt(replaceAt(before, ["version"], version), ["packages", "", "version"], version)
      return { path, before, after }
    }),
  )
}

function replaceAt(json: string, location: string[], value: string): string {
  const tree = parseTree(json)
  const node = tree && findNodeAtLocation(tree, location)
  return node ? json.slice(0, node.offset) + JSON.stringify(value) + json.slice(node.offset + node.length) : json
}
