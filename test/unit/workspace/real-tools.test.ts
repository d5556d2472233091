// Slow: it runs real package managers and compilers in the sandbox, offline, each in a new home folder.
import { describe, expect, test } from "bun:test"
import { existsSync, mkdtempSync, readdirSync } from "node:fs"
import { homedir } from "node:os"
import { delimiter, dirname, join } from "node:path"
import { packagePath } from "../../../src/base/paths.ts"
import { runShell } from "../../../src/base/shell.ts"
import { sandboxProblem } from "../../../src/workspace/sandbox/launcher.ts"
import { scratchFolder } from "../../scratch.ts"
import { project } from "../engine/careless.ts"
import { temporaryVariables } from "./environment-place.ts"

type Files = Record<string, string>

const hasNone = process.platform !== "linux" || (await sandboxProblem()) !== undefined
const setVariables = temporaryVariables()
const PATH = [process.env.PATH, packagePath("toolchain", "runners", "node_modules", ".bin")].join(delimiter)
const withTool = (tool: string, isUsable = () => true) => test.if(Boolean(Bun.which(tool, { PATH })) && isUsable())

const OFFLINE = {
  npm_config_offline: "true",
  UV_OFFLINE: "1",
  GOPROXY: "off",
  GOTOOLCHAIN: "local",
  CARGO_NET_OFFLINE: "true",
  POETRY_KEYRING_ENABLED: "false",
}

/** A project in which one child writes `work` and runs `command`, for a user whose home folder is empty. */
function newUser(files: Files, work: Files, command = "true") {
  const home = mkdtempSync(join(dirname(scratchFolder()), "home-"))
  setVariables({
    ...OFFLINE,
    PATH,
    HOME: home,
    XDG_DATA_HOME: join(home, ".local", "share"),
    XDG_CACHE_HOME: join(home, ".cache"),
    npm_config_cache: join(home, ".npm"),
    CARGO_HOME: join(home, ".cargo"),
    RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), ".rustup"),
    GOPATH: join(home, "go"),
    VIRTUAL_ENV: "",
    JAVA_TOOL_OPTIONS: `-Duser.home=${home} -XX:TieredStopAtLevel=1`,
  })
  const said: string[] = []
  const made = project(
    files,
    async ({ write, sh }) => {
      await write(work)
      said.push(await sh(`(${command}) && echo worked`))
    },
    { verify: { gate: false } },
  )
  const attempt = (line: string) => runShell(line, { directory: made.folder })
  return {
    ...made,
    home,
    said,
    attempt,
    /** As the user, who then commits. */
    async prepare(line: string) {
      expect(await attempt(line)).toMatchObject({ passed: true })
      made.git("add", "--all")
      made.git("commit", "--allow-empty", "--message=Install")
    },
    async task(check: string) {
      const report = await made.isolate({ id: "x", check, maxIterations: 1 })
      expect(said).toEqual([expect.stringMatching(/worked$/)])
      return report
    },
  }
}

const PASSED = /## x: (verified|done)/

/** Makes `extra-1-py3-none-any.whl`, which takes no build backend. */
const WHEEL = {
  "wheel/extra.py": "",
  "wheel/extra-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: extra\nVersion: 1\n",
  "wheel/extra-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
  "wheel/extra-1.dist-info/RECORD": "",
}
const PACK_WHEEL = "(cd wheel && python3 -m zipfile -c ../extra-1-py3-none-any.whl *)"
const pythonPackage = (name: string, needs = "") =>
  `[project]\nname = "${name}"\nversion = "1"\nrequires-python = ">=3.9"\ndependencies = [${needs}]\n`

describe.skipIf(hasNone)("in the sandbox", () => {
  for (const [tool, cache] of Object.entries({ npm: ".npm/_cacache", pnpm: ".local/share/pnpm/store" })) {
    withTool(tool)(`${tool} installs, and makes its cache`, async () => {
      const files = {
        ".gitignore": "node_modules",
        "package.json": '{ "name": "app" }',
        "package/package.json": '{ "name": "extra", "version": "1.0.0" }',
        "package/index.js": "",
      }
      const user = newUser(files, { "app.js": 'require("extra")' }, `${tool} add ./extra.tgz && node app.js`)
      await user.prepare("tar czf extra.tgz package && rm -r package")
      expect(await user.task("node app.js")).toMatch(PASSED)
      expect([join(user.home, cache), join(user.folder, "node_modules")].map(existsSync)).toEqual([true, false])
    })
  }

  withTool("uv")("uv installs what a workspace's member gains, and not for the user", async () => {
    const top = `${pythonPackage("top")}[tool.uv.workspace]\nmembers = ["sums"]\n[tool.uv.sources]\nextra = { path = "extra-1-py3-none-any.whl" }\n`
    const member = (needs = "") =>
      `${pythonPackage("sums", needs)}[build-system]\nrequires = ["uv_build"]\nbuild-backend = "uv_build"\n`
    const source = "sums/src/sums/__init__.py"
    const user = newUser(
      { ...WHEEL, ".gitignore": "__pycache__", "pyproject.toml": top, "sums/pyproject.toml": member(), [source]: "" },
      { "sums/pyproject.toml": member('"extra"'), [source]: "import extra\ntwo = 2\n" },
      "uv lock",
    )
    await user.prepare(`${PACK_WHEEL} && uv sync --all-packages && rm -r ~/.cache`)
    expect(await user.task(".venv/bin/python -c 'from sums import two'")).toMatch(PASSED)
    expect((await user.attempt(".venv/bin/python -c 'import sums'")).output).toContain("No module named 'extra'")
  })

  withTool("poetry")("Poetry runs and installs in a copy of the environment that it keeps elsewhere", async () => {
    const manifest = (needs = "") =>
      `${pythonPackage("sums").replace("dependencies = []\n", "")}[[tool.poetry.source]]\nname = "none"\nurl = "file:///none"\n[tool.poetry.dependencies]\n${needs}\n`
    const source = "src/sums/__init__.py"
    const user = newUser(
      { ...WHEEL, ".gitignore": "__pycache__", "pyproject.toml": manifest(), [source]: "" },
      {
        "pyproject.toml": manifest('extra = { path = "extra-1-py3-none-any.whl" }'),
        [source]: "import extra\ntwo = 2\n",
      },
    )
    await user.prepare(`${PACK_WHEEL} && poetry install`)
    expect(await user.task("poetry run python -c 'from sums import two'")).toMatch(PASSED)
    expect((await user.attempt("poetry run python -c 'import sums'")).output).toContain("No module named 'extra'")
  })

  withTool("bundle")("Bundler finds and adds to a copy of vendor/bundle", async () => {
    const gem = (name: string): Files => ({
      [`gems/${name}.gemspec`]: `Gem::Specification.new("${name}", "1") { |s| s.summary = s.author = "x"; s.files = ["lib/${name}.rb"] }`,
      [`gems/lib/${name}.rb`]: "",
    })
    const user = newUser(
      { ...gem("first"), ...gem("extra"), ".gitignore": ".bundle\n/vendor/bundle", Gemfile: 'gem "first"\n' },
      { Gemfile: 'gem "first"\ngem "extra"\n', "app.rb": 'require "first"\nrequire "extra"\n' },
    )
    const build =
      "mkdir -p vendor/cache && (cd gems && for each in first extra; do gem build $each.gemspec -o ../vendor/cache/$each-1.gem; done)"
    await user.prepare(`${build} && bundle config set --local path vendor/bundle && bundle install --local --no-cache`)
    expect(await user.task("bundle exec ruby app.rb")).toMatch(PASSED)
    expect((await user.attempt("ls vendor/bundle/*/*/gems")).output).toBe("first-1")
  })

  const GO = {
    "app/go.mod": "module example.com/app\ngo 1.18\n",
    "app/main.go": "package main\nfunc main() { panic(0) }\n",
    "extra/go.mod": "module example.com/extra\ngo 1.18\n",
    "extra/extra.go": "package extra\nconst Two = 2\n",
  }
  const GO_WORK = { "app/main.go": 'package main\nimport "example.com/extra"\nfunc main() { println(extra.Two) }\n' }

  withTool("go")("Go builds the modules of a go.work, and makes its cache", async () => {
    const user = newUser({ ...GO, "go.work": "go 1.18\nuse ./app\nuse ./extra\n" }, GO_WORK, "go install ./app")
    expect(await user.task("go run ./app")).toMatch(PASSED)
    expect([".cache/go-build", "go/bin/app"].map((path) => existsSync(join(user.home, path)))).toEqual([true, true])
  })

  const vendorsWorkspaces = () => Bun.spawnSync(["go", "help", "work", "vendor"]).success
  withTool("go", vendorsWorkspaces)("Go vendors what a module of a go.work gains", async () => {
    const needs = "require example.com/extra v0.0.0\nreplace example.com/extra => ../extra\n"
    const user = newUser(
      { ...GO, ".gitignore": "/vendor", "go.work": "go 1.22\nuse ./app\n" },
      { ...GO_WORK, "app/go.mod": GO["app/go.mod"] + needs },
    )
    await user.prepare("go work vendor")
    expect(await user.task("go run ./app")).toMatch(PASSED)
    expect(readdirSync(join(user.folder, "vendor"))).toEqual(["modules.txt"])
  })

  withTool("cargo")("Cargo leaves no rejected code in a target folder that the user shares", async () => {
    const main = (word: string) => ({ "src/main.rs": `fn main() { print!("${word}") }` })
    const manifest = '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n'
    const user = newUser({ "Cargo.toml": manifest, ...main("mine") }, main("wrong"), "cargo run -q | grep wrong")
    setVariables({ CARGO_TARGET_DIR: scratchFolder() })
    await user.prepare("cargo build && rm -r ~/.cargo")
    expect(await user.task("false")).toContain("## x: failed")
    expect((await user.attempt("cargo run -q")).output).toBe("mine")
  })

  const JAVA = { "src/main/java/App.java": "class App {}" }
  const repository = join(homedir(), ".m2", "repository")
  const hasPlugin = () => existsSync(join(repository, "org/apache/maven/plugins/maven-compiler-plugin/3.13.0"))

  withTool("mvn", hasPlugin)("Maven fills its repository and compiles", async () => {
    const files = {
      ".gitignore": "target",
      ".mvn/maven.config": "-B\n--settings=settings.xml\n",
      "settings.xml": `<settings><mirrors><mirror><id>disk</id><mirrorOf>*</mirrorOf><url>file://${repository}</url></mirror></mirrors></settings>`,
      "pom.xml":
        "<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>a</artifactId><version>1</version></project>",
    }
    const user = newUser(
      files,
      JAVA,
      "mvn -q org.apache.maven.plugins:maven-compiler-plugin:3.13.0:compile && ls target/classes/App.class",
    )
    expect(await user.task("test -e src")).toMatch(PASSED)
    expect(readdirSync(join(user.home, ".m2", "repository"))).toContain("org")
  })

  withTool("gradle")("Gradle compiles without the user's daemon, which lives on", async () => {
    const files = {
      ".gitignore": "build\n.gradle",
      "build.gradle": 'apply plugin: "java"\nprintln "in " + ProcessHandle.current().pid()',
      "gradle.properties": "org.gradle.daemon=true",
      "settings.gradle": "",
    }
    const user = newUser(files, JAVA, "gradle --offline -q compileJava")
    const gradle = (...args: string[]) => Bun.spawnSync(["gradle", ...args], { cwd: user.folder, env: process.env })
    using cleanup = new DisposableStack()
    cleanup.defer(() => gradle("--stop"))
    const [, pid] = gradle("--offline", "-q", "compileJava")
      .stdout.toString()
      .match(/in (\d+)/)
    expect(await user.task("test -e src")).toMatch(PASSED)
    expect(user.said[0].match(/^in (\d+)$/m)[1]).not.toBe(pid)
    expect(
      gradle("--status")
        .stdout.toString()
        .match(/\d+(?= IDLE)/g),
    ).toEqual([pid])
  })
})
