// Small offline projects in the shapes that real ones have. Each builder takes a git repository, writes the tracked
// files and the installed ones, and leaves committing to the caller.
import { chmodSync, mkdirSync, symlinkSync } from "node:fs"
import { dirname, join, relative } from "node:path"
import { pathToFileURL } from "node:url"
import { writeFiles } from "./scratch.ts"

export type Shape = {
  /** Passes as built, run by a shell at the top of the project. */
  check: string
  /** The tracked file that the check depends on. */
  source: string
  /** Other content for `source`: the check passes with the first and fails with the second. */
  correct: string
  broken: string
}

const ADD_IN_JS = {
  correct: "exports.add = (a, b) => b + a\n",
  broken: "exports.add = (a, b) => a - b\n",
}

/** Its test runner is started by a shim that finds the project's own package through an absolute NODE_PATH. */
export function pnpmProject(folder: string): Shape {
  const store = "node_modules/.pnpm"
  const runner = `${store}/runner@1.0.0/node_modules/runner`
  writeFiles(folder, {
    ".gitignore": "node_modules\n",
    "package.json": JSON.stringify({ name: "top", private: true, scripts: { test: "runner" } }),
    "pnpm-workspace.yaml": "packages:\n  - packages/*\n",
    "packages/sums/package.json": JSON.stringify({ name: "sums", version: "1.0.0" }),
    "packages/sums/index.js": "exports.add = (a, b) => a + b\n",
    "sums.test.js": 'require("runner").equal(require("sums").add(2, 3), 5)\n',
    [`${runner}/index.js`]: 'exports.equal = require("node:assert").strictEqual\n',
    [`${runner}/cli.js`]: 'require(require("node:path").resolve("sums.test.js"))\n',
  })
  writeScript(join(folder, "node_modules/.bin/runner"), [
    "#!/bin/sh",
    `export NODE_PATH="${join(folder, store, "node_modules")}"`,
    'exec node "$(dirname "$0")/../runner/cli.js" "$@"',
  ])
  link(folder, "node_modules/runner", runner)
  link(folder, `${store}/node_modules/sums`, "packages/sums")
  return { check: "node_modules/.bin/runner", source: "packages/sums/index.js", ...ADD_IN_JS }
}

/** `app` imports its sibling `sums`, and the ignored `dist/` of its sibling `numbers`. */
export function npmWorkspaces(folder: string): Shape {
  const scripts = { test: "node packages/app/test.js" }
  writeFiles(folder, {
    ".gitignore": "node_modules/\ndist/\n",
    "package.json": JSON.stringify({ name: "top", private: true, workspaces: ["packages/*"], scripts }),
    "packages/sums/package.json": JSON.stringify({ name: "sums", version: "1.0.0" }),
    "packages/sums/index.js": "exports.add = (a, b) => a + b\n",
    "packages/numbers/package.json": JSON.stringify({ name: "numbers", version: "1.0.0", main: "dist/index.js" }),
    "packages/numbers/dist/index.js": "exports.two = 2\n",
    "packages/app/package.json": JSON.stringify({ name: "app", version: "1.0.0" }),
    "packages/app/test.js": 'require("equal")(require("sums").add(require("numbers").two, 3), 5)\n',
    "node_modules/equal/index.js": 'module.exports = require("node:assert").strictEqual\n',
  })
  for (const name of ["sums", "numbers", "app"]) link(folder, `node_modules/${name}`, `packages/${name}`)
  return { check: "node packages/app/test.js", source: "packages/sums/index.js", ...ADD_IN_JS }
}

/** Installed by Bun itself, whose isolated linker puts a package's links in that package's own `node_modules`. */
export function bunWorkspaces(folder: string): Shape {
  const dependencies = { sums: "workspace:*", equal: "file:../../equal" }
  writeFiles(folder, {
    ".gitignore": "node_modules\n",
    "package.json": JSON.stringify({ name: "top", private: true, workspaces: ["packages/*"] }),
    "equal/package.json": JSON.stringify({ name: "equal", version: "1.0.0" }),
    "equal/index.js": 'module.exports = require("node:assert").strictEqual\n',
    "packages/sums/package.json": JSON.stringify({ name: "sums", version: "1.0.0" }),
    "packages/sums/index.js": "exports.add = (a, b) => a + b\n",
    "packages/app/package.json": JSON.stringify({ name: "app", version: "1.0.0", dependencies }),
    "packages/app/test.js": 'require("equal")(require("sums").add(2, 3), 5)\n',
  })
  run(folder, process.execPath, "install", "--linker=isolated", "--silent")
  return { check: "node packages/app/test.js", source: "packages/sums/index.js", ...ADD_IN_JS }
}

type PythonOptions = {
  /** How the editable install points at the sources: a path in a .pth file, or setuptools' import hook. */
  style?: "pth" | "finder"
  /** Where the environment goes. Outside the project, the check passes only with `activation` in its environment. */
  environment?: string
}

/** A real virtual environment with an editable install of `src/sums`, and a console script `run-tests`. */
export function pythonProject(
  folder: string,
  { style = "pth", environment = join(folder, ".venv") }: PythonOptions = {},
): Shape & { activation: Record<string, string> } {
  writeFiles(folder, {
    ".gitignore": ".venv/\n__pycache__/\n",
    "pyproject.toml": '[project]\nname = "sums"\nversion = "1.0"\n',
    "src/sums/__init__.py": "def add(a, b):\n    return a + b\n",
    "tests/check.py": "from sums import add\n\nassert add(2, 3) == 5\n",
  })
  const python = join(environment, "bin/python")
  run(folder, "python3", "-m", "venv", "--without-pip", environment)
  const site = run(folder, python, "-c", "import site; print(site.getsitepackages()[0])")
  const origin = { url: pathToFileURL(folder).href, dir_info: { editable: true } }
  writeFiles(site, { "sums-1.0.dist-info/direct_url.json": JSON.stringify(origin), ...editableInstall(folder, style) })
  writeScript(join(environment, "bin/run-tests"), [
    python.includes(" ") ? `#!/bin/sh\n'''exec' "${python}" "$0" "$@"\n' '''` : `#!${python}`,
    "import runpy",
    'runpy.run_path("tests/check.py")',
  ])
  return {
    check: environment === join(folder, ".venv") ? ".venv/bin/run-tests" : "run-tests",
    source: "src/sums/__init__.py",
    correct: "def add(a, b):\n    return sum([a, b])\n",
    broken: "def add(a, b):\n    return a - b - 0\n",
    activation: { VIRTUAL_ENV: environment, PATH: `${dirname(python)}:${process.env.PATH}` },
  }
}

/** The files that `pip install -e` puts in site-packages. */
export function editableInstall(folder: string, style: "pth" | "finder"): Record<string, string> {
  if (style === "pth") return { "__editable__.sums-1.0.pth": `${join(folder, "src")}\n` }
  const finder = [
    "import sys",
    "from importlib.util import spec_from_file_location",
    `MAPPING = {'sums': '${join(folder, "src/sums")}'}`,
    "class Finder:",
    "    @classmethod",
    "    def find_spec(cls, name, path=None, target=None):",
    "        return spec_from_file_location(name, MAPPING[name] + '/__init__.py') if name in MAPPING else None",
    "def install():",
    "    sys.meta_path.append(Finder)",
  ]
  return {
    "__editable__.sums-1.0.pth": "import __editable___sums_1_0_finder; __editable___sums_1_0_finder.install()\n",
    "__editable___sums_1_0_finder.py": `${finder.join("\n")}\n`,
  }
}

export const canCompile = Boolean(Bun.which("make") && Bun.which("cc"))

/** Built once, with ignored objects and an ignored `config.h` that nothing makes again. Needs `canCompile`. */
export function makeProject(folder: string): Shape {
  writeFiles(folder, {
    ".gitignore": "*.o\n/check\n/config.h\n",
    Makefile: "test: check\n\t./check\ncheck: check.o add.o\n\tcc -o check check.o add.o\n",
    "add.c": "int add(int a, int b) { return a + b; }\n",
    "check.c": '#include "config.h"\nint add(int, int);\nint main(void) { return add(TWO, 3) != 5; }\n',
    "config.h": "#define TWO 2\n",
  })
  run(folder, "make", "check")
  return {
    check: "make test",
    source: "add.c",
    correct: "int add(int a, int b) { return b + a; }\n",
    broken: "int add(int a, int b) { return a - b; }\n",
  }
}

function link(folder: string, path: string, target: string): void {
  const parent = dirname(join(folder, path))
  mkdirSync(parent, { recursive: true })
  symlinkSync(relative(parent, join(folder, target)), join(folder, path))
}

function writeScript(path: string, lines: string[]): void {
  writeFiles("/", { [path]: `${lines.join("\n")}\n` })
  chmodSync(path, 0o755)
}

function run(cwd: string, ...command: string[]): string {
  const { success, stdout, stderr } = Bun.spawnSync(command, { cwd })
  if (!success) throw new Error(`${command.join(" ")}: ${stderr}`)
  return stdout.toString().trimEnd()
}
