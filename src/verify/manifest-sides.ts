// A manifest builds the project and runs its tests, so each of its changed parts is judged by itself.
import { type DiffLine, sideOf } from "../base/test-changes.ts"
import { parseManifest, type Table, tableAt } from "../workspace/dependencies/manifests.ts"

/** A file with only the changes to its code, and with only those to its testing. */
export type Split = { codeOnly: string; testingOnly: string; isAltered: boolean }

const ABOUT_TESTING =
  /(?<!la)test|spec\b|check|verify|lint|jest|mocha|surefire|coverage|mypy|pyright|ruff|flake8|clippy|tool\.black|NDEBUG/i
const RUNNER_KEYS = [
  "jest",
  "mocha",
  "ava",
  "tap",
  "vitest",
  "c8",
  "nyc",
  "eslintConfig",
  "eslintIgnore",
  "xo",
  "prettier",
]
const NOT_TESTING = /dependenc|version>|requires?\b|^\.PHONY|^\[(project|package)[.\]]/im
/** A new target or test of the build tool's. A new section of settings would override the defaults. */
const NEW_TARGET = /^(add_test|\[\[test\]\]|[\w-]+:(?!=))/

export function splitManifest(name: string, lines: DiffLine[], commands: string[]): Split {
  const [before, after] = [sideOf(lines, "-"), sideOf(lines, "+")]
  const [old, current] = name.endsWith(".json") ? [before || "{}", after].map((text) => parseManifest(name, text)) : []
  if (!old || !current) return splitLines(lines, commands)
  const { codeOnly, testingOnly, isAltered } = splitPackage(old, current, commands)
  const spelled = (table: Table): string =>
    Bun.deepEquals(table, current) ? after : Bun.deepEquals(table, old) ? before : JSON.stringify(table, null, 2)
  return { codeOnly: spelled(codeOnly), testingOnly: spelled(testingOnly), isAltered }
}

function splitPackage(before: Table, after: Table, commands: string[]) {
  const [old, current] = [tableAt(before, "scripts"), tableAt(after, "scripts")]
  const names = Object.keys({ ...old, ...current })
  const called = new Set(commands.flatMap(wordsOf))
  const testing = new Set(names.filter((name) => called.has(name) || ABOUT_TESTING.test(name) || name.includes("type")))
  // A set's loop also visits what is added during it.
  for (const name of testing) {
    for (const word of [`pre${name}`, `post${name}`, ...wordsOf(String(old[name] ?? ""))]) {
      if (names.includes(word)) testing.add(word)
    }
  }
  const scripts = [...testing].filter((name) => old[name] !== current[name])
  const keys = RUNNER_KEYS.filter((key) => !Bun.deepEquals(before[key], after[key]))
  const taking = (into: Table, from: Table, taken: string[]): Table => ({
    ...into,
    ...Object.fromEntries(taken.map((name) => [name, from[name]])),
  })
  // New tests may need new tools, which alter no old test.
  const withTestingOf = (into: Table, from: Table): Table => ({
    ...taking(into, from, [...keys, "devDependencies", "require-dev"]),
    ...(scripts.length > 0 && { scripts: taking(tableAt(into, "scripts"), tableAt(from, "scripts"), scripts) }),
  })
  // A new `pretest` runs with the old `test`.
  const isOld = (script: string): boolean => script in old || script.replace(/^(pre|post)/, "") in old
  const isAltered = keys.length > 0 || scripts.some(isOld)
  return { codeOnly: withTestingOf(after, before), testingOnly: withTestingOf(before, after), isAltered }
}

/** A changed line is about the testing when it says so, or the section or the lines that it hangs from do. */
function splitLines(lines: DiffLine[], commands: string[]): Split {
  const split = { codeOnly: "", testingOnly: "", isAltered: false }
  const called = new Set(commands.flatMap(wordsOf))
  const oldTargets = new Set(lines.map(({ sign, text }) => sign !== "+" && /^[\w-]+:/.exec(text)?.[0]))
  let section: DiffLine[] = []
  let parents: DiffLine[] = []
  let replaced = ""
  for (const [index, line] of lines.entries()) {
    const { sign, text } = line
    const depth = text.search(/\S/)
    if (text.startsWith("[")) section = [line]
    if (depth >= 0) parents = [...parents.filter((parent) => parent.text.search(/\S/) < depth), line]
    const heading = [...section, ...parents].map((parent) => parent.text).join("\n")
    // A line and its replacement go to the same side.
    const next = lines[index + 1]
    const partner = sign === "+" ? replaced : next?.sign === "+" ? next.text : ""
    replaced = sign === "-" ? text : ""
    const isTesting =
      sign !== " " &&
      !NOT_TESTING.test(heading) &&
      (ABOUT_TESTING.test(heading + partner) || called.has(/^([\w-]+):/.exec(heading)?.[1] ?? ""))
    if (sign === " " || isTesting === (sign === "+")) split.testingOnly += `${text}\n`
    if (sign === " " || isTesting !== (sign === "+")) split.codeOnly += `${text}\n`
    const target = NEW_TARGET.exec(heading)?.[0]
    const isNew = sign === "+" && (section[0] ?? parents[0])?.sign === "+" && target && !oldTargets.has(target)
    split.isAltered ||= isTesting && !isNew && !/^\s*(#|\/\/|$)/.test(text)
  }
  return split
}

function wordsOf(command: string): string[] {
  return command.match(/[\w:.-]+/g) ?? []
}
