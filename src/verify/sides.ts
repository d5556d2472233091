// Splits a change into the side that is tested and the side that does the testing.
import { posix } from "node:path"
import { lineMarkerOf, sourceLines } from "../base/source-lines.ts"
import { type DiffLine, keepsTests, sideOf } from "../base/test-changes.ts"
import { isTestFile } from "../base/test-files.ts"
import type { Difference, Trees, Version } from "../git/trees.ts"
import { lineDiffs } from "./line-diffs.ts"
import { type Split, splitManifest } from "./manifest-sides.ts"

const RUNNER_CONFIG = new RegExp(
  `(^|/)(${[
    String.raw`(jest|vitest|playwright|cypress|karma|ava|wdio|eslint|prettier|xo|stylelint)[.-]([^/]*\.)?(config|conf|setup|workspace)\.\w+`,
    String.raw`setupTests\.\w+|\.(mocha|tap|c8|nyc|eslint|oxlint|prettier|stylelint|npm|yarn)(rc|(?<!npm)ignore)(\.\w+)?`,
    String.raw`bunfig\.toml|(biome|knip|pyrightconfig|[jt]sconfig(\.[^/]+)?)\.jsonc?|\.(golangci|rubocop)\.\w+`,
    String.raw`(noxfile|sitecustomize|pytest|unittest)\.py|\.?(pytest|tox|mypy|ruff|clippy|rustfmt|nextest)\.(ini|toml)`,
    String.raw`\.(coveragerc|flake8|pylintrc|rspec)|php(unit|stan)[\w.]*\.(xml|neon|dist)|CTestCustom\.cmake|\.cargo/config[^/]*`,
  ].join("|")})$`,
)
const MANIFEST =
  /^(package\.json|composer\.json|deno\.jsonc?|(GNU)?[Mm]akefile|[Jj]ustfile|Rakefile|Taskfile\.ya?ml|pyproject\.toml|setup\.cfg|Cargo\.toml|CMakeLists\.txt|meson\.build|pom\.xml|build\.gradle(\.kts)?|vite\.config\.\w+)$/
const TEST_SCRIPT = /^(run[-_]?)?(tests?|checks?|verify|smoke|e2e|lint|ci)([-_.].*)?$/i
const PROSE = /\.(md|mdx|rst|adoc)$|(^|\/)(README|LICENSE|CHANGELOG|CHANGES|AUTHORS|NOTICE|\.gitignore)[^/]*$/
/** These run before every test of their folder, so even a new one can silence old tests. */
const SHARED_SETUP = /(^|\/)(conftest|__init__)\.py$/
const EXPECTED_OUTPUT = /(^|\/)(expected|goldens?|testdata)\//
const RUST_TESTS = /^#\[cfg\((?:all\()?test\b.*\]\s*(?:#\[.*\s*)*(?:pub )?mod \w+ \{\r?$[\s\S]*?(?:^\}|(?![\s\S]))/gm

/** `testFiles` are those in which a runner reported tests. */
export type ChangeContext = { commands: string[]; testFiles: string[] }

export type Sides = Difference & {
  /** The file with only the changes to the code, and with only those to the testing. */
  codeOnly?: Version
  testingOnly?: Version
  /** `test` and `runner` alter how the project is tested. A file of any role may also have changes to its code. */
  role: "code" | "comments" | "prose" | "manifest" | "added-test" | "test" | "runner"
}

export async function sidesOfEach(trees: Trees, differences: Difference[], context: ChangeContext): Promise<Sides[]> {
  const testFiles = new Set(context.testFiles)
  const files = new Map(differences.map((file) => [file.path, byName(file, context.commands, testFiles)]))
  const worthReading = [...files.values()].filter(({ path, before, after, role }) => {
    if (!after) return path.endsWith(".rs")
    if (isManifest(path) || path.endsWith(".snap")) return true
    const isSource = lineMarkerOf(path) && !(role === "test" && EXPECTED_OUTPUT.test(path))
    return isSource && (before || role === "code" || SHARED_SETUP.test(path))
  })
  for await (const [{ path }, lines] of lineDiffs(trees, worthReading)) {
    files.set(path, await byContent(trees, files.get(path) as Sides, lines, context.commands))
  }
  return [...files.values()]
}

/** A file's role going by its name, which stands if its lines cannot be read. */
function byName(file: Difference, commands: string[], testFiles: Set<string>): Sides {
  const { path, before, after } = file
  const testing = { ...file, codeOnly: before, testingOnly: after }
  const code = { ...file, codeOnly: after, testingOnly: before }
  if (RUNNER_CONFIG.test(path) || (before && isTestScript(path, commands))) return { ...testing, role: "runner" }
  // A Rust file in which tests ran is mostly code.
  if (isTestFile(path) || isTestScript(path, commands) || (testFiles.has(path) && !path.endsWith(".rs"))) {
    return { ...testing, role: before ? "test" : "added-test" }
  }
  if (isManifest(path)) return after ? { ...code, role: "manifest" } : { ...code, role: "runner" }
  return { ...code, role: isProse(path) ? "prose" : "code" }
}

async function byContent(trees: Trees, file: Sides, lines: DiffLine[], commands: string[]): Promise<Sides> {
  const { path, before, after, role } = file
  const [old, current] = [sideOf(lines, "-"), sideOf(lines, "+")]
  const isSame = (one: string, other: string): boolean => codeOf(path, one) === codeOf(path, other)
  async function withSplit(split: Split, role: Sides["role"]): Promise<Sides> {
    const versionOf = async (text: string): Promise<Version | undefined> =>
      text === current ? after : text === old ? before : trees.write(text, (after ?? before)?.mode ?? "")
    // Without a new project's manifest any check would fail, whatever it runs.
    const testingOnly = before ? await versionOf(split.testingOnly) : isManifest(path) ? after : undefined
    return { ...file, codeOnly: await versionOf(split.codeOnly), testingOnly, role }
  }

  if (before && before.mode === after?.mode && lineMarkerOf(path) && isSame(old, current)) {
    return { ...file, codeOnly: after, testingOnly: after, role: "comments" }
  }
  if (role === "manifest") {
    const split = splitManifest(posix.basename(path), lines, commands)
    return withSplit(split, split.isAltered ? "runner" : role)
  }
  if (role === "test" || (role === "added-test" && SHARED_SETUP.test(path))) {
    return { ...file, role: !isManifest(path) && keepsTests(path, lines) ? "added-test" : "test" }
  }
  if (role !== "code" || !path.endsWith(".rs") || isSame(rustTestsIn(old), rustTestsIn(current))) return file

  // Rust keeps unit tests in the file that they test.
  const codeIsSame = isSame(old.replace(RUST_TESTS, ""), current.replace(RUST_TESTS, ""))
  const withTestsOf = (text: string, other: string): string =>
    codeIsSame ? other : [text.replace(RUST_TESTS, ""), ...(other.match(RUST_TESTS) ?? []), ""].join("\n")
  const isAltered = rustTestsIn(old).trim() !== "" && !keepsTests(path, lines, rustTestsIn)
  const split = { codeOnly: withTestsOf(current, old), testingOnly: withTestsOf(old, current), isAltered }
  return withSplit(split, isAltered ? "test" : "added-test")
}

function codeOf(path: string, text: string): string {
  return sourceLines(path, text)
    .flatMap(({ code }) => code || [])
    .join("\n")
}

/** The file with the lines outside its test modules left blank. */
function rustTestsIn(text: string): string {
  const tests = text.match(RUST_TESTS) ?? []
  return text
    .split(RUST_TESTS)
    .map((code, index) => code.replace(/[^\n]/g, "") + (tests[index] ?? ""))
    .join("")
}

export function isProse(path: string): boolean {
  return PROSE.test(path) && !lineMarkerOf(path)
}

function isManifest(path: string): boolean {
  return MANIFEST.test(posix.basename(path))
}

function isTestScript(path: string, commands: string[]): boolean {
  // By its own name, since a command may run in a folder below the top.
  const name = posix.basename(path)
  // A narrow check names the file to which tests are added.
  const isNamed = !isTestFile(path) && commands.some((each) => each.includes(name))
  const isRun = isNamed || /\.(ba)?sh$|(^|\/)(scripts?|bin|tools|ci)\//.test(path)
  const isProgram = /(^|\/)[^./]+$|\.((ba)?sh|[cm]?[jt]s|py|rb|pl|ps1|bat|cmd)$/.test(path)
  return isRun && isProgram && TEST_SCRIPT.test(name) && !/(^|\/)(src|lib)\//.test(path)
}
