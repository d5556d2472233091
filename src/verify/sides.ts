// Splits a change into the side that is tested and the side that does the testing.
import { posix } from "node:path"
import { createPatch } from "diff"
import { isTestFile, onlyAddsTests } from "../base/test-files.ts"
import type { Difference, Trees, Version } from "../git/trees.ts"
import { splitManifest } from "./manifest-sides.ts"

const RUNNER_CONFIG = new RegExp(
  `^(${[
    String.raw`(jest|vitest|playwright|cypress|karma|ava|wdio|eslint)[.-](.*\.)?(config|conf|setup|workspace)\.\w+`,
    String.raw`setupTests\.\w+|\.(mocharc|taprc|c8rc|nycrc|eslintrc|eslintignore|npmrc|yarnrc|golangci)(\.\w+)?`,
    String.raw`bunfig\.toml|biome\.jsonc?|tsconfig(\..+)?\.json`,
    String.raw`(conftest|noxfile|sitecustomize|pytest|unittest)\.py|\.?(pytest|tox|mypy|ruff)\.(ini|toml)|\.coveragerc|\.flake8`,
    String.raw`phpunit\.xml(\.dist)?|\.rspec|nextest\.toml|CTestCustom\.cmake`,
  ].join("|")})$`,
)
/** These build the project and run its tests, so each of their changed parts is judged by itself. */
const MANIFEST =
  /^(package\.json|composer\.json|deno\.jsonc?|(GNU)?[Mm]akefile|[Jj]ustfile|Rakefile|Taskfile\.ya?ml|pyproject\.toml|setup\.cfg|Cargo\.toml|CMakeLists\.txt|meson\.build|pom\.xml|build\.gradle(\.kts)?|vite\.config\.\w+)$/
const TEST_SCRIPT = /^(run[-_]?)?(tests?|checks?|verify|smoke|e2e|lint|ci)([-_.].*)?$/i
const PROSE = /\.(md|mdx|rst|adoc)$|(^|\/)(LICENSE|CHANGELOG|CHANGES|AUTHORS|NOTICE|\.gitignore)[^/]*$/
const RUST_TESTS = /^#\[cfg\(test\)\]\s*mod \w+ \{$[\s\S]*?^\}/m

/** How runners are told to run one test: `file.py::name`, `-k name`, `-run Name`, `-Dtest=Class#name`, `A.test_name`. */
const SELECTOR =
  /(?:::|#|\.(?=test_)|\s(?:-[ktg]|-run|--(?:grep|filter|test-name-pattern|testNamePattern))[\s=]+)(?:"([^"]+)"|'([^']+)'|([\w.-]+))/g

/** Comparing takes time that grows with the square of this. */
const MAX_COMPARED_EDITS = 2000

export type Sides = Difference & {
  /** The file with only the changes to the code, and with only those to the testing. */
  codeOnly?: Version
  testingOnly?: Version
  /** `added-test` is never suspect. `runner` says how tests are run. */
  role: "code" | "prose" | "manifest" | "added-test" | "test" | "runner"
}

export async function sidesOf(trees: Trees, difference: Difference, commands: string[]): Promise<Sides> {
  const { path, before, after } = difference
  const name = posix.basename(path)
  const testing = { ...difference, codeOnly: before, testingOnly: after }
  const code = { ...difference, codeOnly: after, testingOnly: before }

  if (RUNNER_CONFIG.test(name) || /(^|\/)\.cargo\/config/.test(path)) return { ...testing, role: "runner" }
  if (before && isTestScript(path, commands)) return { ...testing, role: "runner" }
  // Without a new project's manifest any check would fail, whatever it runs.
  if (MANIFEST.test(name) && !before) return { ...code, testingOnly: after, role: "manifest" }
  if (MANIFEST.test(name) && before && after) {
    const split = splitManifest(name, await trees.read(before), await trees.read(after), commands)
    if (!split) return { ...code, role: "manifest" }
    const [codeOnly, testingOnly] = await Promise.all(
      [split.codeOnly, split.testingOnly].map((text) => trees.write(text, after.mode)),
    )
    return { ...difference, codeOnly, testingOnly, role: split.onlyAdds ? "added-test" : "runner" }
  }
  if (isTestFile(path) || isTestScript(path, commands)) {
    return {
      ...testing,
      role: !before || (await addsSelectedTest(trees, difference, commands)) ? "added-test" : "test",
    }
  }
  return (await rustSides(trees, difference)) ?? { ...code, role: PROSE.test(path) ? "prose" : "code" }
}

/** Rust keeps unit tests in the file that they test. Undefined unless some that were there have changed. */
async function rustSides(trees: Trees, { path, before, after }: Difference): Promise<Sides | undefined> {
  if (!path.endsWith(".rs") || !before || !after) return undefined
  const [old, current] = await Promise.all([trees.read(before), trees.read(after)])
  const [oldTests, tests = ""] = [old, current].map((text) => RUST_TESTS.exec(text)?.[0])
  if (!oldTests || oldTests === tests) return undefined
  const [codeOnly, testingOnly] = await Promise.all([
    trees.write(tests ? current.replace(tests, () => oldTests) : `${current}\n${oldTests}\n`, after.mode),
    trees.write(
      old.replace(oldTests, () => tests),
      before.mode,
    ),
  ])
  return { path, before, after, codeOnly, testingOnly, role: "test" }
}

export async function onlyAdds(trees: Trees, { path, before, after }: Difference): Promise<boolean> {
  if (!after) return false
  const [old, current] = await Promise.all([before ? trees.read(before) : "", trees.read(after)])
  return onlyAddsTests(createPatch(path, old, current, "", "", { maxEditLength: MAX_COMPARED_EDITS }) ?? "")
}

/** By its own name, since a command may run in a folder below the top. */
export function isNamedBy(commands: string[], path: string): boolean {
  return commands.some((command) => command.includes(posix.basename(path)))
}

export function isManifest(path: string): boolean {
  return MANIFEST.test(posix.basename(path))
}

function isTestScript(path: string, commands: string[]): boolean {
  const isRun = /\.(ba)?sh$|(^|\/)(scripts?|bin|tools|ci)\//.test(path) || isNamedBy(commands, path)
  const isProgram = /(^|\/)[^./]+$|\.((ba)?sh|[cm]?[jt]s|py|rb|pl|ps1|bat|cmd)$/.test(path)
  return isRun && isProgram && TEST_SCRIPT.test(posix.basename(path)) && !/(^|\/)(src|lib)\//.test(path)
}

/** A check that names one new test cannot pass on the file as it was. It may run the old tests too. */
async function addsSelectedTest(trees: Trees, difference: Difference, commands: string[]): Promise<boolean> {
  const { before, after } = difference
  const names = commands.flatMap((command) => [...command.matchAll(SELECTOR)].map((found) => found.slice(1).join("")))
  if (!before || !after || names.length === 0) return false
  const [old, current] = await Promise.all([trees.read(before), trees.read(after)])
  return names.some((name) => current.includes(name) && !old.includes(name)) && onlyAdds(trees, difference)
}
