// Follows a command through scripts and Makefile targets to the programs that it starts.
import { resolve } from "node:path"
import { simpleCommands } from "../../base/shell-syntax.ts"
import { membersOf, rulesOf, scriptsOf, wordsOf } from "./declarations.ts"

/** One start of a program: a simple command that is no script, and its folder. With `maybe`, a wrapper may leave it out. */
export type Call = { folder: string; text: string; maybe?: true }

const LAUNCHER =
  /^(?:(?:npx|bunx|(?:npm|pnpm|yarn) exec|(?:uv|poetry) run)(?: --\S*)*|\S*python[\d.]*(?:\.exe)? -m) +|^(?:\.\/)?node_modules\/\.bin\//
/** `bun test` is Bun's own runner, whatever the scripts say. */
const SCRIPT_CALL =
  /^(?:npm|pnpm|yarn|bun(?! test\b)|node --run)(?: +(?:run|run-script|-s|--silent))* +(\S+)(?: +--)?(.*)$/s
const SEVERAL_SCRIPTS = /^(?:run-[sp]|npm-run-all2?) /
const CALLS_SCRIPTS = /\b(?:npm|pnpm|yarn|bun run|run-[sp]|concurrently|turbo|lerna|nx)\b/
const IN_MEMBERS = /\b(?:turbo|lerna|nx|workspaces?|recursive|filter)\b| -(?:r|F|w|ws)\b/

export function callsOf(line: string, folder: string, trail: string[] = []): Call[] {
  const key = keyOf({ folder, text: line })
  if (trail.includes(key)) return []
  let here = folder
  return simpleCommands(line).flatMap((command) => {
    const [, target] = /^cd +['"]?([^'"$]+)['"]?$/.exec(command) ?? []
    if (target) {
      here = resolve(here, target)
      return []
    }
    const text = bare(command)
    const follow = (lines: string[], at = here): Call[] => lines.flatMap((each) => callsOf(each, at, [...trail, key]))
    const known = scriptLines(text, here) ?? makeLines(text, here)
    if (known) return follow(known)
    // Wrappers and task runners are too many to parse, so any script that one names may run.
    const places = !CALLS_SCRIPTS.test(text) ? [] : IN_MEMBERS.test(text) ? membersOf(here) : [here]
    const names = wordsOf(text).map((word) => word.replace(/^(npm|pnpm|yarn|bun):/, ""))
    const named = places.flatMap((at) => follow(scriptsNamed(names, at), at))
    return [{ folder: here, text }, ...named.map((call): Call => ({ ...call, maybe: true }))]
  })
}

/** What a command that only calls scripts runs, in order, with their `pre` and `post` scripts. */
export function scriptLines(command: string, folder: string): string[] | undefined {
  if (SEVERAL_SCRIPTS.test(command)) return scriptsNamed(wordsOf(command).slice(1), folder)
  const [, word = "", rest = ""] = SCRIPT_CALL.exec(command) ?? []
  if (!word || IN_MEMBERS.test(rest)) return undefined
  if (/^["']?\//.test(word)) return scriptsNamed(wordsOf(word), folder)
  const scripts = scriptsOf(folder)
  const name = /^(t|tst)$/.test(word) && !scripts.has(word) ? "test" : word
  if (!scripts.has(name)) return undefined
  const hook = (prefix: string): string[] => (scripts.has(prefix + name) ? [`npm run ${prefix}${name}`] : [])
  return [...hook("pre"), scripts.get(name) + rest, ...hook("post")]
}

/** A name may be a glob or, as pnpm takes it, a regular expression between slashes. */
function scriptsNamed(names: string[], folder: string): string[] {
  const scripts = [...scriptsOf(folder).keys()]
  const matches = (name: string, script: string): boolean => {
    if (!/^\/.+\/$/.test(name)) return new Bun.Glob(name.replaceAll(":", "/")).match(script.replaceAll(":", "/"))
    try {
      return new RegExp(name.slice(1, -1)).test(script)
    } catch {
      return false
    }
  }
  return names.flatMap((name) => scripts.filter((script) => matches(name, script))).map((name) => `npm run ${name}`)
}

function makeLines(command: string, folder: string): string[] | undefined {
  if (!/^make( -o \S+| --no-print-directory| -s)*( \w[^\s=]*)+$/.test(command)) return undefined
  const rules = rulesOf(folder)
  const skipped = command.match(/ -o \S+/g)?.join("") ?? ""
  const targets = wordsOf(command.replace(/ -o \S+| -\S+/g, "")).slice(1)
  if (!targets.every((target) => rules.has(target))) return undefined
  return targets.flatMap((target) => {
    const { needs = [], recipe = [] } = rules.get(target) ?? {}
    const made = needs.filter((need) => rules.has(need) && !wordsOf(skipped).includes(need))
    return [...made.map((need) => `make${skipped} ${need}`), ...recipe]
  })
}

/** The commands of `a && b && c`. Undefined for a line that has any other structure. */
export function chainOf(line: string): string[] | undefined {
  const parts = line.split("&&").map((part) => part.trim())
  const commands = simpleCommands(line)
  return parts.every((part) => commands.includes(part)) ? parts : undefined
}

/** Without what only finds the program, so that `npx vitest` is `vitest`. */
export function bare(command: string): string {
  return LAUNCHER.test(command) ? bare(command.replace(LAUNCHER, "")) : command
}

/** The same for two calls that check the same. */
export function keyOf({ folder, text }: Call): string {
  return `${folder}\0${text.replace(/ --(no-fail-fast|fail-at-end|continue|no-fix)\b/g, "").replace(/ +/g, " ")}`
}
