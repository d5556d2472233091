// The gate that package.json or a Makefile declares.
import { relative, sep } from "node:path"
import { asShellText } from "../../base/shell-syntax.ts"
import { bare, callsOf, chainOf, keyOf, scriptLines } from "./calls.ts"
import { managerOf, membersOf, rulesOf, scriptsOf } from "./declarations.ts"
import { type Commands, isCheckName, kindOf, onlyChecks, TEST_NAMES } from "./kinds.ts"

/** How each package manager starts an installed program, and never downloads one. */
const EXEC: Record<string, string> = { npm: "npx --no-install", pnpm: "pnpm exec", yarn: "yarn run", bun: "bun run" }
const ON_PATH = /^(node|bun|bunx|deno|npm|npx|pnpm|yarn|make|(ba)?sh|python3?|cargo|go|rm|mkdir|cp|echo|\S*\/\S*)( |$)/
/** Such a command means something else outside its script. */
const NEEDS_ITS_SCRIPT = /^(cd|export|set|source|\.) |\$\{?npm_/
const MAX_DEPTH = 8

export function packageCommands(folder: string, top: string): Commands {
  const own = ownCommands(folder, top)
  if (own.tests.length > 0) return own
  // One command each, since a package manager stops at the first member that fails.
  const members = membersOf(folder).map((member) => movedTo(folder, member, ownCommands(member, top)))
  return {
    tests: members.flatMap(({ tests }) => tests),
    checks: own.checks.length > 0 ? own.checks : members.flatMap(({ checks }) => checks),
  }
}

function ownCommands(folder: string, top: string): Commands {
  const names = [...scriptsOf(folder).keys()]
  const manager = managerOf(folder, top).name
  const run = (name: string): string => `${manager} run ${name}`
  const taken = new Set<string>()
  const isFit = (command: string): boolean => {
    const calls = callsOf(command, folder)
    return calls.length > 0 && onlyChecks(calls) && !calls.some((call) => taken.has(keyOf(call)))
  }

  /** The command whole, or split at its `&&` where one part does more than check, or its failure would hide tests. */
  function linksOf(command: string, depth = 0): string[] {
    const chains = depth < MAX_DEPTH ? scriptLines(bare(command), folder)?.map(chainOf) : undefined
    const links = chains?.flatMap((chain) => chain ?? []) ?? []
    const whole = isFit(command) ? [command] : []
    if (!chains?.every(Boolean) || links.some((link) => NEEDS_ITS_SCRIPT.test(link))) return whole
    const parts = links.flatMap((link) => linksOf(link, depth + 1))
    const kinds = parts.map((part) => kindOf(part, folder))
    const hidesTests = kinds.filter(Boolean).length > 1 || (kinds.includes("check") && kinds.includes(undefined))
    return whole.length > 0 && (!hidesTests || kindOf(command, folder) === "check") ? whole : parts
  }

  function standalone(link: string): string {
    const [, variables = "", command = ""] = /^((?:\w+=(?:'[^']*'|"[^"]*"|[^\s'"])* +)*)(.*)/s.exec(link) ?? []
    return variables + (ON_PATH.test(command) ? command.replace(/^npm run /, run("")) : `${EXEC[manager]} ${command}`)
  }

  const found: Commands = { tests: [], checks: [] }
  function take(list: string[], links: string[]): void {
    if (links.length > 0) list.push(links.map(standalone).join(" && "))
    for (const call of links.flatMap((link) => callsOf(link, folder))) taken.add(keyOf(call))
  }

  const isCheck = (link: string): boolean => kindOf(link, folder) === "check"
  for (const name of TEST_NAMES.filter((each) => names.includes(each))) {
    const links = linksOf(run(name))
    const built = links.findIndex((link) => !kindOf(link, folder))
    const [alone, chained] = built < 0 ? [links, []] : [links.slice(0, built), links.slice(built)]
    for (const link of alone) take(isCheck(link) ? found.checks : found.tests, [link])
    // What follows a build may need it, so it stays in the chain, with the checks last. A build alone tests nothing.
    const lostTests = !onlyChecks(callsOf(run(name), folder)) && !chained.some((link) => kindOf(link, folder))
    if (!lostTests) take(found.tests, [...chained.filter((link) => !isCheck(link)), ...chained.filter(isCheck)])
    if (found.tests.length > 0) break
  }
  for (const name of names.filter((each) => isCheckName(each, run(each), folder))) {
    for (const link of linksOf(run(name)).filter(isCheck)) take(found.checks, [link])
  }
  return found
}

export function makeCommands(folder: string): Commands {
  const rules = rulesOf(folder)
  const isFit = (command: string): boolean => {
    const calls = callsOf(command, folder)
    return calls.length > 0 && onlyChecks(calls)
  }
  // `-o` leaves a prerequisite out.
  const isSeparate = (need: string): boolean =>
    kindOf(`make ${need}`, folder) === "check" || !onlyChecks(callsOf(`make ${need}`, folder))
  const separateFrom = (name: string): string[] => rules.get(name)?.needs.filter(isSeparate) ?? []
  const alone = (name: string): string => ["make", ...separateFrom(name).map((need) => `-o ${need}`), name].join(" ")
  const test = [...TEST_NAMES, "check"].find((name) => rules.has(name) && isFit(alone(name)))
  const named = [...rules.keys()].filter((name) => name !== "check" && isCheckName(name, `make ${name}`, folder))
  const checks = [...new Set([...named, ...separateFrom(test ?? "check")])].map((name) => `make ${name}`)
  return { tests: test ? [alone(test)] : [], checks: checks.filter(isFit) }
}

/** The commands of `folder`, spelled to run in `from`. */
export function movedTo(from: string, folder: string, { tests, checks }: Commands): Commands {
  const path = relative(from, folder).replaceAll(sep, "/")
  const moved = (command: string): string => (path ? `cd ${asShellText(path, "")} && ${command}` : command)
  return { tests: tests.map(moved), checks: checks.map(moved) }
}
