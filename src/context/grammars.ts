import { existsSync, readdirSync } from "node:fs"
import { createRequire } from "node:module"
import { extname, join } from "node:path"
import type { DynamicLangRegistrations } from "@ast-grep/napi"
import { messageOf } from "../base/errors.ts"
import { configFolder, packagePath } from "../base/paths.ts"

export type Grammar = {
  name: string
  extensions: string[]
  /** What stands for `$` in a pattern, where the language allows no `$` in a name. */
  sigil: string
}

export type Parsers = {
  napi: typeof import("@ast-grep/napi")
  grammars: Grammar[]
  /** Why a pack did not load, by language. */
  broken: Map<string, string>
}

type Pack = DynamicLangRegistrations[string]

const BUILT_IN: Grammar[] = [
  { name: "javascript", extensions: ["js", "jsx", "mjs", "cjs"], sigil: "$" },
  { name: "typescript", extensions: ["ts", "mts", "cts"], sigil: "$" },
  { name: "tsx", extensions: ["tsx"], sigil: "$" },
  { name: "html", extensions: ["html", "htm", "xhtml"], sigil: "z" },
  { name: "css", extensions: ["css"], sigil: "_" },
]
const BUNDLED_PACKS = ["python", "go", "rust", "java"]

/** Other names for a language, and the extensions of packs that may not be installed. */
const ALIASES: Record<string, string> = {
  golang: "go",
  "c++": "cpp",
  "c#": "csharp",
  cs: "csharp",
  rb: "ruby",
  kt: "kotlin",
  sh: "bash",
  shell: "bash",
  yml: "yaml",
  ex: "elixir",
  hs: "haskell",
  md: "markdown",
}

let loading: Promise<Parsers> | undefined

export function loadParsers(): Promise<Parsers> {
  loading ??= registerGrammars()
  return loading
}

/** The native module takes one registration in a process and ignores later ones, so every pack goes in at once. */
async function registerGrammars(): Promise<Parsers> {
  const napi = await import("@ast-grep/napi").catch((error) => {
    throw new Error(`The native module @ast-grep/napi did not load: ${messageOf(error)}`)
  })
  const packs: DynamicLangRegistrations = {}
  const broken = new Map<string, string>()
  for (const [name, specifier] of installedPacks()) {
    try {
      packs[name] = await loadPack(name, specifier)
    } catch (error) {
      broken.set(name, `@ast-grep/lang-${name} did not load: ${messageOf(error)}`)
    }
  }
  napi.registerDynamicLanguage(packs)
  const added = Object.entries(packs).map(([name, pack]) => ({
    name,
    extensions: pack.extensions,
    sigil: pack.expandoChar ?? "$",
  }))
  return { napi, grammars: [...BUILT_IN, ...added], broken }
}

/** Why syntax trees are unavailable, for all languages or for some. Undefined when everything loads. */
export function syntaxTreeProblem(): Promise<string | undefined> {
  return loadParsers().then(({ broken }) => [...broken.values()].join("\n") || undefined, messageOf)
}

export function grammarOfFile(grammars: Grammar[], path: string): Grammar | undefined {
  const extension = extname(path).slice(1).toLowerCase()
  return grammars.find((grammar) => grammar.extensions.includes(extension))
}

/** Takes a language's name or extension. The error names the pack to install. */
export function grammarNamed({ grammars, broken }: Parsers, language: string): Grammar {
  const given = language.trim().toLowerCase().replace(/^\./, "")
  const name = Object.hasOwn(ALIASES, given) ? (ALIASES[given] as string) : given
  const grammar = grammars.find((one) => one.name === name) ?? grammars.find((one) => one.extensions.includes(name))
  if (grammar) return grammar
  throw new Error(
    broken.get(name) ??
      `There is no grammar for "${language}". Available: ${grammars.map((one) => one.name).join(", ")}. ` +
        `The user can add the pack @ast-grep/lang-${name}, if there is one, by installing it in ${configFolder()} ` +
        "and restarting OpenCode. Until then, use grep.",
  )
}

/** A pack is native code, so it comes from beside the plugin or from the user's config folder, never from a project. */
function installedPacks(): Map<string, string> {
  const packs = new Map(BUNDLED_PACKS.map((name) => [name, `@ast-grep/lang-${name}`]))
  const plugin = packagePath()
  const homes = [join(configFolder(), "node_modules"), join(plugin, "node_modules")]
  if (/[\\/]node_modules$/.test(join(plugin, ".."))) homes.push(join(plugin, ".."))
  for (const scope of homes.map((home) => join(home, "@ast-grep")).filter((folder) => existsSync(folder))) {
    for (const folder of readdirSync(scope).filter((entry) => entry.startsWith("lang-"))) {
      const name = folder.slice("lang-".length)
      if (!packs.has(name) && !BUILT_IN.some((grammar) => grammar.name === name)) packs.set(name, join(scope, folder))
    }
  }
  return packs
}

async function loadPack(name: string, specifier: string): Promise<Pack> {
  const pack: Pack = { ...createRequire(import.meta.url)(specifier) }
  // One library that cannot be opened would fail the registration of them all, so each is tried first.
  const { dlopen } = await import("bun:ffi")
  dlopen(pack.libraryPath, { [pack.languageSymbol ?? `tree_sitter_${name}`]: { returns: "ptr" } }).close()
  return pack
}
