// Reads what a folder declares: its scripts, its package manager, its workspaces and its Makefile.
import { existsSync, readFileSync } from "node:fs"
import { dirname, join, relative } from "node:path"
import { findManager, type Manager, NPM } from "../../workspace/dependencies/managers.ts"
import { parseManifest, stringsIn, type Table, tableAt } from "../../workspace/dependencies/manifests.ts"

export type Rule = { needs: string[]; recipe: string[] }

const MAX_VARIABLE_DEPTH = 4

/** `directory`, then each folder above it as far as `top`. */
export function foldersUp(directory: string, top: string): string[] {
  const parent = dirname(directory)
  return relative(top, directory) === "" || parent === directory ? [directory] : [directory, ...foldersUp(parent, top)]
}

export function hasAny(folder: string, ...names: string[]): boolean {
  return names.some((name) => existsSync(join(folder, name)))
}

/** Empty where there is no such file. */
export function textOf(folder: string, name: string): string {
  try {
    return readFileSync(join(folder, name), "utf8").replace(/^\uFEFF|\r/g, "")
  } catch {
    return ""
  }
}

function manifestOf(folder: string, name = "package.json"): Table {
  return parseManifest(name, textOf(folder, name)) ?? {}
}

/** A package's scripts, without the test script of `npm init`, which only says that there is none. */
export function scriptsOf(folder: string): Map<string, string> {
  const all = Object.entries(tableAt(manifestOf(folder), "scripts"))
  return new Map(
    all.flatMap(([name, text]) =>
      typeof text === "string" && text.trim() && !text.includes("no test specified") ? [[name, text]] : [],
    ),
  )
}

/** The package manager of the nearest folder that names one or has a lock file. A monorepo's members have neither. */
export function managerOf(folder: string, top: string): Manager {
  const at = (each: string): Manager | undefined =>
    findManager(manifestOf(each).packageManager, (lock) => hasAny(each, lock))
  return foldersUp(folder, top).map(at).find(Boolean) ?? NPM
}

/** The folders of a workspace's members. */
export function membersOf(folder: string): string[] {
  const { workspaces } = manifestOf(folder)
  const patterns = stringsIn(
    manifestOf(folder, "pnpm-workspace.yaml").packages ?? tableAt(workspaces).packages ?? workspaces,
  )
  const matching = (pattern: string): string[] =>
    [...new Bun.Glob(`${pattern.replace(/^!?(\.\/)?|\/$/g, "")}/package.json`).scanSync(folder)]
      .filter((path) => !path.includes("node_modules"))
      .map((path) => join(folder, dirname(path)))
  const excluded = new Set([folder, ...patterns.filter((pattern) => pattern.startsWith("!")).flatMap(matching)])
  const included = patterns.filter((pattern) => !pattern.startsWith("!")).flatMap(matching)
  return [...new Set(included)].filter((member) => !excluded.has(member)).sort()
}

/** A Makefile's rules. It is read and never run: even `make -n` executes `$(shell …)`, and no permission has been asked yet. */
export function rulesOf(folder: string): Map<string, Rule> {
  const file = ["GNUmakefile", "makefile", "Makefile"].map((name) => textOf(folder, name)).find(Boolean) ?? ""
  const text = file.replace(/\\\n\s*/g, " ")
  const assignments = text.matchAll(/^(?:export +)?(\w+) *[:?]*= *(.*)/gm)
  const variables = new Map([["MAKE", "make"], ...assignments.map(([, name, value]) => [name, value] as const)])
  const expanded = (line: string, depth = MAX_VARIABLE_DEPTH): string =>
    line.replace(/\$[({](\w+)[)}]/g, (whole, name) => {
      const value = variables.get(name)
      return value === undefined || depth === 0 ? whole : expanded(value, depth - 1)
    })

  const rules = new Map<string, Rule>()
  let current: Rule[] = []
  for (const line of text.split("\n")) {
    const [, targets, needs = "", inline] = /^([^\s#:=][^#:=]*)::?(?![:=])([^#;]*)(?:;(.*))?/.exec(line) ?? []
    if (targets && !needs.includes("=")) {
      current = wordsOf(expanded(targets)).map((name) => {
        const rule = rules.get(name) ?? { needs: [], recipe: [] }
        rule.needs.push(...wordsOf(expanded(needs)))
        rules.set(name, rule)
        return rule
      })
    }
    const command = line.startsWith("\t") ? line : inline
    if (command) for (const { recipe } of current) recipe.push(expanded(command).replace(/^[\s@+-]+/, ""))
  }
  return rules
}

export function wordsOf(text: string): string[] {
  return text.match(/[^\s"']+/g) ?? []
}
