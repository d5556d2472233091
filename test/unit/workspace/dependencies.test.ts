// Slow: it runs package managers.
import { describe, expect, test } from "bun:test"
import { cpSync, existsSync, rmSync, utimesSync } from "node:fs"
import { join } from "node:path"
import { runShell } from "../../../src/base/shell.ts"
import { treesOf } from "../../../src/git/trees.ts"
import { installSteps } from "../../../src/workspace/dependencies/install.ts"
import { noteLanding } from "../../../src/workspace/dependencies/landing.ts"
import { type Rebuild, rebuildSteps } from "../../../src/workspace/dependencies/rebuild.ts"
import type { Copy } from "../../../src/workspace/dependencies/types.ts"
import { scratchFolder, scratchRepository, writeFiles } from "../../scratch.ts"

type Tree = Record<string, string | object>

const NPM = "npm install --no-save --no-audit --no-fund"
const IGNORED = "node_modules\ndist/\nvendor/\nmy env/\n.next/\n"
const INSTALLED = { "node_modules/.package-lock.json": "{}" }
const APP = { name: "app", version: "1.0.0", dependencies: { a: "1" } }
const WITH_B = { ...APP, dependencies: { a: "1", b: "1" } }

const asText = (tree: Tree) =>
  Object.fromEntries(
    Object.entries(tree).map(([path, each]) => [path, typeof each === "string" ? each : JSON.stringify(each)]),
  )

async function sh(directory: string, command: string, env: Record<string, string> = {}) {
  const offline = { npm_config_offline: "true", npm_config_update_notifier: "false", PIP_NO_INDEX: "1" }
  const cache = { npm_config_cache: join(process.env.XDG_DATA_HOME as string, "npm") }
  const { passed, output } = await runShell(command, { directory, env: { ...offline, ...cache, ...env } })
  if (!passed) throw new Error(`${command}: ${output}`)
  return output
}

async function commit(folder: string, tree: Tree) {
  writeFiles(folder, asText(tree))
  await sh(folder, "git add -A && git -c user.name=Test -c user.email=test@example.com commit -q --allow-empty -m Work")
}

function project(tree: Tree, parts: Record<string, Copy["parts"][number]["kind"]> = { node_modules: "packages" }) {
  const { folder: checkout, git } = scratchRepository({ ".gitignore": IGNORED, ...asText(tree) })
  return {
    checkout,
    git,
    /** A workspace at the checkout's HEAD, in which a task has committed these files. */
    async task(work: Tree = {}): Promise<Copy> {
      const directory = scratchFolder()
      git("clone", "--quiet", "--shared", ".", directory)
      for (const path of Object.keys(parts).filter((each) => existsSync(join(checkout, each)))) {
        cpSync(join(checkout, path), join(directory, path), { recursive: true, verbatimSymlinks: true })
      }
      await commit(directory, work)
      return { checkout, directory, parts: Object.entries(parts).map(([path, kind]) => ({ path, kind })) }
    },
    async land(work: Tree) {
      const from = git("rev-parse", "HEAD")
      await commit(checkout, work)
      return noteLanding(await treesOf(checkout, scratchFolder()), from, git("rev-parse", "HEAD"))
    },
  }
}

const planned = async (copy: Copy) => (await installSteps(copy)).map(({ command, folder }) => [command, folder])

async function runAll({ directory }: Copy, steps: Omit<Rebuild, "outputs">[], env?: Record<string, string>) {
  for (const { command, folder } of steps) await sh(join(directory, folder), command, env)
}

const touch = (path: string) => utimesSync(path, new Date(2001, 1), new Date(2001, 1))

describe("installing packages", () => {
  test("a first dependency is installed for its task, and for later ones until the user installs", async () => {
    const library = scratchFolder({ "package.json": '{"name":"six","version":"1.0.0"}', "index.js": "exports.n = 6" })
    await sh(library, "npm pack")
    const { checkout, task, land } = project({ "package.json": { name: "app" } })
    const work = { "package.json": { name: "app", dependencies: { six: `file:${join(library, "six-1.0.0.tgz")}` } } }
    const use = async (copy: Copy) => {
      await runAll(copy, await installSteps(copy))
      expect(await sh(copy.directory, "git status --porcelain")).toBe("")
      return sh(copy.directory, `node -p 'require("six").n'`)
    }

    expect(await use(await task(work))).toBe("6")
    expect(await land(work)).toEqual(["npm install"])
    expect(await land({ "a.js": "" })).toEqual([])
    expect(await use(await task({ "b.js": "" }))).toBe("6")
    expect(existsSync(join(checkout, "node_modules"))).toBe(false)

    await sh(checkout, NPM)
    const later = await task()
    expect(await installSteps(later)).toEqual([])
    expect(await use(later)).toBe("6")
  })

  test("code, scripts, key order, a byte order mark and a version bump need no install", async () => {
    const lock = (version: string) => ({ version, packages: { "": { version }, "node_modules/a": { version: "1" } } })
    const { task } = project({ "package.json": WITH_B, "package-lock.json": lock("1.0.0"), ...INSTALLED })
    const manifest = { dependencies: { b: "1", a: "1" }, devDependencies: {}, name: "app", version: "2.0.0" }
    const copy = await task({
      "package.json": `\uFEFF${JSON.stringify({ ...manifest, scripts: { test: "x" } })}`,
      "package-lock.json": lock("2.0.0"),
      "a.js": "",
    })
    expect(await planned(copy)).toEqual([])
  })

  test.each<[string, Tree]>([
    ["a member's dependency", { "packages/a/package.json": { name: "a", devDependencies: { x: "1" } } }],
    ["a member's bin", { "packages/a/package.json": { name: "a", bin: "cli.js" } }],
    ["a new member", { "packages/新 b/package.json": { name: "b" } }],
    ["an override", { "package.json": { workspaces: ["./packages/*/"], overrides: { x: "2" } } }],
    ["the lock file", { "package-lock.json": { packages: { "node_modules/x": { version: "2" } } } }],
    ["Yarn's settings", { ".yarnrc.yml": "nodeLinker: pnp" }],
    ["a patch", { "patches/x+1.0.0.patch": "+new" }],
    ["a patch of Yarn's", { ".yarn/patches/x.patch": "+new" }],
    ["a broken manifest", { "packages/a/package.json": "{ nope" }],
  ])("%s is installed at the top of the monorepo", async (_, work) => {
    const members = { "package.json": { workspaces: ["./packages/*/"] }, "packages/a/package.json": { name: "a" } }
    expect(await planned(await project({ ...members, ...INSTALLED }).task(work))).toEqual([[NPM, ""]])
  })

  test("a project in a folder is installed there, and a fixture is not", async () => {
    const { task, land } = project({ "package.json": APP, "web/package.json": APP, ...INSTALLED })
    const work = { "web/package.json": WITH_B, "test/fixtures/x/package.json": WITH_B }
    expect(await planned(await task(work))).toEqual([[NPM, "web"]])
    expect(await land(work)).toEqual(["npm install (in web)"])
  })

  test.each<[string, Tree]>([
    ["pnpm install --no-frozen-lockfile --config.confirmModulesPurge=false", { "pnpm-lock.yaml": "" }],
    ["yarn install --pure-lockfile --non-interactive", { "yarn.lock": "# yarn lockfile v1\n" }],
    ["yarn install --no-immutable", { "yarn.lock": "__metadata:\n  version: 8\n" }],
    ["bun install --no-save", { "bun.lock": "{}" }],
    ["bun install --no-save", { "yarn.lock": "", "package.json": { packageManager: "bun@1" } }],
    ["bun install --no-save", { "bun.lockb": "", ".gitignore": "bun.lockb" }],
    [NPM, { "yarn.lock": "", "package-lock.json": "{}", ...INSTALLED }],
  ])("the project's own manager is used: %s", async (command, tree) => {
    const named = tree["package.json"] as object | undefined
    const { task } = project({ "package.json": APP, ...tree })
    expect(await planned(await task({ "package.json": { ...WITH_B, ...named } }))).toEqual([[command, ""]])
  })

  test("pnpm's members are those that its workspace file lists", async () => {
    const { task } = project({
      "package.json": { packageManager: "pnpm@10.0.0" },
      "pnpm-workspace.yaml": "packages:\n  - apps/**\n  - '!apps/own'\n",
      ...INSTALLED,
    })
    expect(await planned(await task({ "apps/a/b/package.json": APP, "apps/own/package.json": APP }))).toEqual([
      [expect.stringMatching(/^pnpm install .* --no-lockfile$/), ""],
      [NPM, "apps/own"],
    ])
  })

  test("the user's install is for their uncommitted manifest", async () => {
    const { checkout, task } = project({ "package.json": WITH_B, ...INSTALLED })
    writeFiles(checkout, asText({ "package.json": APP }))
    expect(await planned(await task())).toEqual([[NPM, ""]])
    expect(await planned(await task({ "package.json": APP }))).toEqual([])
  })

  test("the key changes only with the declarations", async () => {
    const copy = await project({ "package.json": APP, ...INSTALLED }).task({ "package.json": WITH_B })
    const key = async () => (await installSteps(copy))[0]?.key
    const first = await key()
    await commit(copy.directory, { "package.json": { ...WITH_B, scripts: { a: "b" } }, "a.js": "" })
    expect(await key()).toBe(first)
    await commit(copy.directory, { "package.json": { ...APP, dependencies: { b: "2" } } })
    expect(await key()).not.toBe(first)
  })

  test("the install stays the one for the oldest landing, and each project's lapses by itself", async () => {
    const web = { "web/package.json": APP, "web/bun.lock": "{}", "web/node_modules/a/index.js": "" }
    const { checkout, task, land } = project({ "package.json": APP, ...web, ...INSTALLED })
    await land({ "package.json": WITH_B, "web/package.json": WITH_B })
    await land({ "package.json": { ...APP, dependencies: { c: "1" } } })
    expect(await planned(await task({ "package.json": WITH_B, "web/package.json": APP }))).toEqual([[NPM, ""]])
    expect(await planned(await task({ "package.json": APP, "web/package.json": APP }))).toEqual([])

    touch(join(checkout, "node_modules/.package-lock.json"))
    writeFiles(checkout, { "web/node_modules/.vite/cache": "" })
    expect(await planned(await task())).toEqual([["bun install --no-save", "web"]])
    writeFiles(checkout, { "web/node_modules/b/index.js": "" })
    expect(await planned(await task())).toEqual([])
  })

  test("Composer, Bundler and Go install only into a copied vendor folder", async () => {
    const tree = { "composer.json": {}, "api/Gemfile": "", "api/vendor/bundle/x": "", "go/go.mod": "", "vendor/x": "" }
    const work = { "composer.json": { require: { a: "1" } }, "api/Gemfile": "gem 'a'", "go/go.mod": "require a v1" }
    expect(await planned(await project(tree, {}).task(work))).toEqual([])
    expect(await planned(await project(tree, { vendor: "packages", "api/vendor": "packages" }).task(work))).toEqual([
      ["BUNDLE_PATH=vendor/bundle bundle install", "api"],
      ["composer install --no-interaction", ""],
    ])
  })

  test("a Go workspace is vendored as a whole", async () => {
    const { task } = project({ "go.work": "use ./a", "a/go.mod": "", "vendor/modules.txt": "" }, { vendor: "packages" })
    for (const work of [{ "a/go.mod": "require x v1" }, { "go.work": "use ./a\nuse ./b" }])
      expect(await planned(await task(work))).toEqual([["go work vendor", ""]])
  })
})

describe("installing into Python environments", () => {
  const ENVIRONMENT = { "my env/pyvenv.cfg": "", "my env/lib/python3/site-packages/a-1.dist-info/RECORD": "" }
  const COPIED = { "my env": "python" } as const
  const pyproject = (version: string, rest = "") => `[project]\nversion = "${version}"\ndependencies = ["a"${rest}]\n`

  test("names and requirements reach the copy's pip as text", async () => {
    const { checkout, task } = project({ "pyproject.toml": pyproject("1") }, COPIED)
    await sh(checkout, "python3 -m venv --without-pip 'my env'")
    const copy = await task({
      "pyproject.toml": `${pyproject("1", `, "b>=2; os_name != 'nt'"`)}[dependency-groups]\ndev = ["c", "--user"]\n`,
      "requirements $(x).txt": "d\n",
      "pip.py": "import json, sys\njson.dump([sys.prefix, *sys.argv[4:]], open('asked.json', 'w'))\n",
    })
    await runAll(copy, await installSteps(copy))
    expect(await Bun.file(join(copy.directory, "asked.json")).json()).toEqual([
      join(copy.directory, "my env"),
      ...["-r", "requirements $(x).txt", "b>=2; os_name != 'nt'", "c"],
    ])
  })

  test("a shared Python is never installed into, though the user is told", async () => {
    const { task, land } = project({ "requirements/dev.txt": "a\n" }, {})
    expect(await planned(await task({ "requirements/dev.txt": "a\nb\n" }))).toEqual([])
    expect(await land({ "requirements/dev.txt": "a\nb\n" })).toEqual(["pip install -r requirements/dev.txt"])
  })

  test("an activated environment is reached only through the variable that names its copy", async () => {
    const outside = scratchFolder({ "pyvenv.cfg": "uv = 0.9\n" })
    const copy = await project({}, { [outside]: "python" }).task({ "setup.cfg": "[options]\ninstall_requires = a\n" })
    const steps = await installSteps(copy)
    expect(steps[0]?.command).toMatch(/^uv pip install --python "\$\{VIRTUAL_ENV:\?\}"\/bin\/python -e \.$/)
    await expect(runAll(copy, steps, { VIRTUAL_ENV: "" })).rejects.toThrow("VIRTUAL_ENV: parameter")
  })

  test("uv and Poetry are pointed at the copy, and a version bump needs neither", async () => {
    const lock = (version: string) => `[[package]]\nname = "p"\nversion = "${version}"\nsource = { editable = "." }\n`
    const withUv = project({ "pyproject.toml": pyproject("1"), "uv.lock": lock("1"), ...ENVIRONMENT }, COPIED)
    expect(await planned(await withUv.task({ "pyproject.toml": pyproject("2"), "uv.lock": lock("2") }))).toEqual([])
    const work = { "pyproject.toml": `${pyproject("1")}[project.optional-dependencies]\ntest = ["b"]\n` }
    expect(await planned(await withUv.task(work))).toEqual([
      [`UV_PROJECT_ENVIRONMENT="$PWD"/'my env' uv sync --extra test --inexact`, ""],
    ])
    const withPoetry = project({ "pyproject.toml": pyproject("1"), "poetry.lock": "", ...ENVIRONMENT }, COPIED)
    expect(await planned(await withPoetry.task({ "poetry.lock": "x = 1" }))).toEqual([
      [`CONDA_DEFAULT_ENV= VIRTUAL_ENV="$PWD"/'my env' poetry install --no-interaction`, ""],
    ])
  })

  test("what a member of a uv workspace gains is installed", async () => {
    const top = `${pyproject("1")}[tool.uv.workspace]\nmembers = ["lib"]\n`
    const tree = { "pyproject.toml": top, "lib/pyproject.toml": pyproject("1"), "uv.lock": "", ...ENVIRONMENT }
    const work = { "lib/pyproject.toml": `${pyproject("1", ', "b"')}[dependency-groups]\nlint = ["c"]\n` }
    expect(await planned(await project(tree, COPIED).task(work))).toEqual([
      [expect.stringMatching(/ uv sync --all-packages --group lint --inexact$/), ""],
    ])
  })

  test("a landed requirement is made up for until the user's environment changes", async () => {
    const { checkout, task, land } = project({ "pyproject.toml": pyproject("1"), ...ENVIRONMENT }, COPIED)
    expect(await land({ "pyproject.toml": pyproject("1", ', "b"') })).toEqual(["pip install b"])
    expect(await planned(await task({ "pyproject.toml": "[broken" }))).toEqual([])
    writeFiles(checkout, { "my env/lib/python3/site-packages/__pycache__/x.pyc": "" })
    expect(await planned(await task())).toEqual([[expect.stringMatching(/-m pip install .* b$/), ""]])
    writeFiles(checkout, { "my env/lib/python3/site-packages/b-1.dist-info/RECORD": "" })
    expect(await planned(await task())).toEqual([])
  })
})

describe("rebuilding", () => {
  const build = "node ../../build.js"
  const MONOREPO = {
    "package.json": { name: "top", workspaces: ["packages/*"], scripts: { build: "echo all" } },
    "build.js": "require('fs').cpSync('src', 'dist', { recursive: true })",
    "packages/app/package.json": {
      name: "app",
      bin: { x: "dist/x.js" },
      scripts: { build },
      dependencies: { mid: "*" },
    },
    "packages/mid/package.json": { name: "mid", types: "./dist/index.d.ts", dependencies: { zoo: "*" } },
    "packages/site/package.json": { name: "site", scripts: { build } },
    "packages/zoo/package.json": { name: "zoo", exports: { "./*": { default: "./dist/*.js" } }, scripts: { build } },
    "packages/zoo/src/index.js": "old",
    "packages/zoo/dist/index.js": "old",
    "packages/app/src/x.js": "",
    "packages/app/dist/x.js": "",
    "packages/mid/dist/index.d.ts": "",
    "packages/site/.next/x": "",
  }
  const BUILT = Object.fromEntries(
    ["app/dist", "mid/dist", "zoo/dist", "site/.next"].map((path) => [`packages/${path}`, "build" as const]),
  )
  const ZOO = { "packages/zoo/src/index.js": "new" }
  const folders = async (copy: Copy) => (await rebuildSteps(copy)).map(({ folder }) => folder)

  test("a changed package is rebuilt in the workspace alone", async () => {
    const { checkout, task } = project(MONOREPO, BUILT)
    const copy = await task(ZOO)
    await runAll(copy, await rebuildSteps(copy))
    expect(await Bun.file(join(copy.directory, "packages/zoo/dist/index.js")).text()).toBe("new")
    expect(await Bun.file(join(checkout, "packages/zoo/dist/index.js")).text()).toBe("old")
  })

  test("builds come in dependency order, with the nearest script and the project's manager", async () => {
    const { task } = project({ ...MONOREPO, "yarn.lock": "" }, BUILT)
    const copy = await task({ ...ZOO, "packages/app/src/a.js": "", "packages/mid/src/a.js": "" })
    expect(await rebuildSteps(copy)).toMatchObject([
      { command: "yarn run build", folder: "packages/zoo", outputs: ["packages/zoo/dist"] },
      { command: "yarn run build", folder: "", outputs: ["packages/mid/dist"] },
      { command: "yarn run build", folder: "packages/app", outputs: ["packages/app/dist"] },
    ])
  })

  test("a package that may bundle the changed one is rebuilt after it, but no peer, and not all of a large monorepo", async () => {
    const dependents = (count: number, field: string) => {
      const names = Array.from({ length: count }, (_, index) => `packages/user${index}`)
      const manifests = names.map((name) => [
        `${name}/package.json`,
        { name, scripts: { build }, [field]: { zoo: "*" } },
      ])
      const built = names.map((name) => [`${name}/dist`, "build"])
      const tree = { ...MONOREPO, "packages/app/package.json": {}, ...Object.fromEntries(manifests) }
      return project(tree, { ...BUILT, ...Object.fromEntries(built) })
        .task(ZOO)
        .then(folders)
    }
    expect(await dependents(1, "devDependencies")).toEqual(["packages/zoo", "packages/user0"])
    expect(await dependents(1, "peerDependencies")).toEqual(["packages/zoo"])
    expect(await dependents(11, "dependencies")).toEqual(["packages/zoo"])
  })

  test("tests, docs, an app's output and what the user never built are left alone", async () => {
    const harmless = ["zoo/test/a.js", "zoo/src/a.test.js", "zoo/README.md", "zoo/docs/a.png", "site/page.js"]
    const work = Object.fromEntries(harmless.map((path) => [`packages/${path}`, "x"]))
    expect(await folders(await project(MONOREPO, BUILT).task(work))).toEqual([])
    expect(await folders(await project(MONOREPO, {}).task(ZOO))).toEqual([])
  })

  test("a new package is built, for its task and after it has landed", async () => {
    const { task, land } = project(MONOREPO, BUILT)
    const work = { "packages/new/package.json": { name: "new", main: "dist/index.js", scripts: { build } } }
    expect(await folders(await task(work))).toEqual(["packages/new"])
    await land(work)
    expect(await folders(await task())).toEqual(["packages/new"])
  })

  test("output may hold the user's uncommitted edits", async () => {
    const { checkout, task } = project(MONOREPO, BUILT)
    rmSync(join(checkout, "packages/zoo/src/index.js"))
    expect(await folders(await task())).toEqual(["packages/zoo", "packages/app"])
  })

  test("a landed change is rebuilt until the user rebuilds", async () => {
    const { checkout, task, land } = project(MONOREPO, BUILT)
    expect(await land(ZOO)).toEqual([])
    expect(await folders(await task())).toEqual(["packages/zoo", "packages/app"])
    touch(join(checkout, "packages/zoo/dist/index.js"))
    expect(await folders(await task())).toEqual(["packages/app"])
    touch(join(checkout, "packages/app/dist/x.js"))
    expect(await folders(await task())).toEqual([])
  })

  test("the key follows the sources of the package and of those it depends on", async () => {
    const copy = await project(MONOREPO, BUILT).task({ "packages/app/src/a.js": "" })
    const key = async () => (await rebuildSteps(copy)).at(-1)?.key
    const first = await key()
    await commit(copy.directory, { "packages/app/test/a.js": "", "packages/site/page.js": "" })
    expect(await key()).toBe(first)
    await commit(copy.directory, ZOO)
    expect(await key()).not.toBe(first)
  })
})
