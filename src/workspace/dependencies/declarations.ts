import { posix } from "node:path"
import { parseManifest, type Table, tableAt } from "./manifests.ts"
import type { Files } from "./types.ts"

export type Ecosystem = "node" | "python" | "composer" | "bundler" | "go"

const DECLARING_FILES: [Ecosystem, RegExp][] = [
  ["node", /(^|\/)(package(-lock)?\.json|npm-shrinkwrap\.json|pnpm-(lock|workspace)\.yaml|yarn\.lock|bun\.lockb?)$/],
  ["node", /(^|\/)(\.npmrc|\.yarnrc(\.yml)?|\.pnpmfile\.cjs|patches\/[^/]+\.(patch|diff))$/],
  [
    "python",
    /(^|\/)(pyproject\.toml|setup\.(py|cfg)|(uv|poetry)\.lock|([\w-]*requirements[^/]*|requirements\/[^/]+)\.txt)$/,
  ],
  ["composer", /(^|\/)composer\.(json|lock)$/],
  ["bundler", /(^|\/)Gemfile(\.lock)?$/],
  ["go", /(^|\/)go\.(mod|sum|work|work\.sum)$/],
]

/** For files that also hold what no install depends on, such as scripts and the project's own version. */
const WHAT_COUNTS: Record<string, (manifest: Table) => unknown> = {
  "package.json": (manifest) =>
    fields(manifest, /dependencies|^(name|bin|workspaces|overrides|resolutions|pnpm|catalogs?)$/i),
  "package-lock.json": npmLock,
  "npm-shrinkwrap.json": npmLock,
  "pnpm-workspace.yaml": (manifest) => manifest,
  "composer.json": (manifest) => fields(manifest, /^(require|autoload|repositories|replace)/),
  "pyproject.toml": (manifest) => [
    fields(manifest, /^dependency-groups$/),
    fields(tableAt(manifest, "project"), /dependencies$/),
    fields(tableAt(manifest, "tool", "poetry"), /dependencies$|^(group|extras|source)$/),
    fields(tableAt(manifest, "tool", "uv"), /dependencies$|^(sources|workspace|default-groups)$/),
  ],
  "uv.lock": (lock) =>
    [lock.package].flat().map((each) => {
      const { editable, virtual } = tableAt(each, "source")
      return editable || virtual ? withoutVersion(each) : each
    }),
}

export function ecosystemOf(path: string): Ecosystem | undefined {
  return DECLARING_FILES.find(([, pattern]) => pattern.test(path))?.[0]
}

/** What an install takes from this file, as data to compare. */
export async function declaredIn(files: Files, path: string): Promise<unknown> {
  const text = await files(path)
  if (text === undefined) return undefined
  const whatCounts = WHAT_COUNTS[posix.basename(path)]
  const manifest = whatCounts && parseManifest(path, text)
  if (manifest) return whatCounts(manifest)
  const ignored = /(^|\/)setup\.(py|cfg)$/.test(path) ? /^\s*(#|$|version\s*=)/ : /^\s*(#|$)/
  return text.split(/\r?\n/).filter((line) => !ignored.test(line))
}

function fields(manifest: Table, names: RegExp): Table {
  const isEmpty = (value: unknown): boolean => Bun.deepEquals(value, {}) || Bun.deepEquals(value, [])
  return Object.fromEntries(Object.entries(manifest).filter(([name, value]) => names.test(name) && !isEmpty(value)))
}

function npmLock(lock: Table): unknown {
  const packages = Object.entries(tableAt(lock, "packages"))
  if (packages.length === 0) return lock.dependencies
  return packages.map(([path, entry]) => [path, path.includes("node_modules/") ? entry : withoutVersion(entry)])
}

function withoutVersion(entry: unknown): Table {
  return { ...tableAt(entry), version: undefined }
}
