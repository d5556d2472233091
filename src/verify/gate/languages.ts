// The usual commands of projects that have no scripts of their own.
import { join, relative, sep } from "node:path"
import { asShellText } from "../../base/shell-syntax.ts"
import { foldersUp, hasAny, textOf } from "./declarations.ts"
import type { Commands } from "./kinds.ts"

const PYTHON_FILES = ["pyproject.toml", "setup.cfg", "setup.py", "tox.ini", "requirements.txt", "requirements-dev.txt"]
const [PYTHON, IN_VENV] = process.platform === "win32" ? ["python", "Scripts/python.exe"] : ["python3", "bin/python"]

export function languageCommands(folder: string, top: string): Commands {
  const all = [python, go, cargo, java].map((language) => language(folder, top))
  return { tests: all.flatMap(({ tests }) => tests), checks: all.flatMap(({ checks }) => checks) }
}

function when(isDeclared: unknown, command: string): string[] {
  return isDeclared ? [command] : []
}

/** The nearest of these files, as a command in `folder` names it. */
function nearestProgram(folder: string, top: string, names: string[]): string | undefined {
  const paths = foldersUp(folder, top).flatMap((each) => names.map((name) => relative(folder, join(each, name))))
  const path = paths.find((each) => hasAny(folder, each))?.replaceAll(sep, "/")
  return path && asShellText(path.includes("/") ? path : `./${path}`, "")
}

function python(folder: string, top: string): Commands {
  if (!hasAny(folder, ...PYTHON_FILES, "pytest.ini") && relative(top, folder)) return { tests: [], checks: [] }
  const settings = PYTHON_FILES.map((name) => textOf(folder, name)).join("\n")
  const has = (section: string, ...files: string[]): boolean =>
    new RegExp(`^\\[(tool[.:])?${section}[.\\]]`, "m").test(settings) || hasAny(folder, ...files)
  const isLocked = (lock: string): boolean => foldersUp(folder, top).some((each) => hasAny(each, lock))
  const usesPoetry = isLocked("poetry.lock") || has("poetry")
  const runner = isLocked("uv.lock") ? "uv run --frozen python" : usesPoetry ? "poetry run python" : undefined
  const program = runner ?? nearestProgram(folder, top, [`.venv/${IN_VENV}`, `venv/${IN_VENV}`]) ?? PYTHON

  const firstTest = (pattern: string, at: string): string | undefined =>
    hasAny(folder, at) ? [...new Bun.Glob(pattern).scanSync(join(folder, at))].sort()[0] : undefined
  function tests(): string | undefined {
    if (has("pytest", "pytest.ini", "conftest.py") || /\bpytest\b/.test(settings)) return "-m pytest"
    if (hasAny(folder, "manage.py")) return "manage.py test"
    for (const at of ["tests/", "test/", "./"]) {
      const file = firstTest(at === "./" ? "test*.py" : "**/test*.py", at)
      if (!file) continue
      if (!textOf(folder, at + file).includes("unittest")) return "-m pytest"
      // By itself, unittest looks only into packages.
      return at === "./" || hasAny(folder, `${at}__init__.py`) ? "-m unittest" : `-m unittest discover -s ${at}`
    }
    return undefined
  }

  const ruffFiles = textOf(folder, "ruff.toml") + textOf(folder, ".ruff.toml")
  const ruffFormats =
    /^\[format\]/m.test(ruffFiles) || textOf(folder, ".pre-commit-config.yaml").includes("ruff-format")
  const mypyFiles = [settings, textOf(folder, "mypy.ini"), textOf(folder, ".mypy.ini")].join("\n")
  const mypyKnowsFiles = /^\[(tool\.)?mypy\]\n(?:(?!\[).*\n)*?(files|packages|modules) *=/m.test(mypyFiles)
  const checks = [
    // Ruff's config can switch fixing on.
    ...when(has("ruff", "ruff.toml", ".ruff.toml"), "ruff check --no-fix ."),
    ...when(has("ruff\\.format") || ruffFormats, "ruff format --check ."),
    ...when(has("black"), "black --check ."),
    ...when(has("mypy", "mypy.ini", ".mypy.ini"), mypyKnowsFiles ? "mypy" : "mypy ."),
  ]
  const test = tests()
  return { tests: when(test, `${program} ${test}`), checks: checks.map((check) => `${program} -m ${check}`) }
}

function go(folder: string): Commands {
  // `./...` stops at the edge of a module.
  const used = textOf(folder, "go.work").match(/(?<=^(?:use)?[ \t]*)\.[\w./-]*/gm)
  const packages = (used ?? when(hasAny(folder, "go.mod"), ".")).map((module) => `${module}/...`).join(" ")
  const isLinted = hasAny(folder, ".golangci.yml", ".golangci.yaml", ".golangci.toml", ".golangci.json")
  return {
    tests: when(packages, `go test ${packages}`),
    checks: when(packages && isLinted, `golangci-lint run --fix=false ${packages}`),
  }
}

function cargo(folder: string): Commands {
  const manifest = textOf(folder, "Cargo.toml")
  const scope = /^\[workspace\]/m.test(manifest) ? " --workspace" : ""
  const usesClippy = hasAny(folder, "clippy.toml", ".clippy.toml") || manifest.includes("lints.clippy]")
  return {
    tests: when(manifest, `cargo test${scope} --no-fail-fast`),
    checks: [
      ...when(manifest && usesClippy, `cargo clippy${scope}`),
      ...when(manifest && hasAny(folder, "rustfmt.toml", ".rustfmt.toml"), "cargo fmt --all --check"),
    ],
  }
}

function java(folder: string, top: string): Commands {
  const maven = `${nearestProgram(folder, top, ["mvnw"]) ?? "mvn"} test --fail-at-end`
  const gradle = `${nearestProgram(folder, top, ["gradlew"]) ?? "gradle"} test --continue`
  const usesGradle = hasAny(folder, "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts")
  return { tests: hasAny(folder, "pom.xml") ? [maven] : when(usesGradle, gradle), checks: [] }
}
