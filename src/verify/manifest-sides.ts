import { diffLines } from "diff"

/** A manifest with only the changes to the build, and with only those to the testing. */
export type Split = { codeOnly: string; testingOnly: string; onlyAdds: boolean }

type Table = Record<string, unknown>

const ABOUT_TESTING = /test|spec\b|check|verify|lint|jest|mocha|surefire|coverage|mypy|ruff|NDEBUG/i
const RUNNER_KEYS = ["jest", "mocha", "ava", "tap", "vitest", "c8", "nyc", "eslintConfig"]

/** Undefined when nothing about the testing changed. */
export function splitManifest(name: string, before: string, after: string, commands: string[]): Split | undefined {
  return (name.endsWith(".json") ? splitPackage : splitLines)(before, after, commands)
}

function splitPackage(beforeText: string, afterText: string, commands: string[]): Split | undefined {
  const [before, after] = [beforeText, afterText].map(tableIn)
  if (!before || !after) return splitLines(beforeText, afterText, commands)
  const [old, current] = [before, after].map(({ scripts }) => ({ ...(scripts as Table) })) as [Table, Table]
  const callers = [
    ...commands,
    ...Object.entries(old).flatMap(([name, text]) => (ABOUT_TESTING.test(name) ? [String(text)] : [])),
  ]
  const isTesting = (script: string): boolean =>
    ABOUT_TESTING.test(script) || callers.some((caller) => wordsOf(caller).includes(script))
  const scripts = Object.keys({ ...old, ...current }).filter((name) => old[name] !== current[name] && isTesting(name))
  const keys = RUNNER_KEYS.filter((key) => !Bun.deepEquals(before[key], after[key]))
  if (scripts.length + keys.length === 0) return undefined

  const taking = (into: Table, from: Table, names: string[]): Table => ({
    ...into,
    ...Object.fromEntries(names.map((name) => [name, from[name]])),
  })
  // A new `pretest` runs with the old `test`.
  const isNew = (script: string): boolean => !(script in old) && !(script.replace(/^(pre|post)/, "") in old)
  return {
    codeOnly: JSON.stringify({ ...taking(after, before, keys), scripts: taking(current, old, scripts) }, null, 2),
    testingOnly: JSON.stringify({ ...taking(before, after, keys), scripts: taking(old, current, scripts) }, null, 2),
    onlyAdds: keys.length === 0 && scripts.every(isNew),
  }
}

/** Changed lines are about the testing when they say so, or the section or rule that they are in does. */
function splitLines(before: string, after: string, commands: string[]): Split | undefined {
  const split = { codeOnly: "", testingOnly: "", onlyAdds: false }
  const words = commands.flatMap(wordsOf)
  const parts = diffLines(before, after)
  let [seen, found] = ["", false]
  for (const [index, { value, added, removed }] of parts.entries()) {
    if (added || removed) {
      const partner = parts[removed ? index + 1 : index - 1]
      const hunk = partner && (partner.added || partner.removed) ? value + partner.value : value
      const heading = headingOf(seen, value)
      const isTesting =
        !/dependenc/i.test(heading) &&
        (ABOUT_TESTING.test(heading + hunk) || words.includes(heading.split(":")[0] ?? ""))
      found ||= isTesting
      split[isTesting === added ? "testingOnly" : "codeOnly"] += value
    } else {
      seen += value
      split.codeOnly += value
      split.testingOnly += value
    }
  }
  return found ? split : undefined
}

/** The section that `lines` are in and, when they are indented, the line that they hang from. */
function headingOf(above: string, lines: string): string {
  const earlier = above.split("\n")
  const depth = lines.search(/\S/)
  const parent = earlier.findLast((line) => line.trim() && line.search(/\S/) < depth)
  const section = lines.trimStart().startsWith("[") ? undefined : earlier.findLast((line) => line.startsWith("["))
  return [parent, section].filter(Boolean).join("\n")
}

function wordsOf(command: string): string[] {
  return command.match(/[\w:.-]+/g) ?? []
}

function tableIn(text: string): Table | undefined {
  try {
    return { ...JSON.parse(text.trim()) }
  } catch {
    return undefined
  }
}
