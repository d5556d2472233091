// Slow: it starts real test runners.
import { describe, expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { check, listed, manifest, messageOf, project, under, withVariables } from "./observing.ts"

const RUNNERS = [
  {
    name: "node:test",
    command: "node --test",
    header: 'const { describe, it } = require("node:test")',
    ownReporter: "--test-reporter=junit --test-reporter-destination=own.txt",
  },
  { name: "Jest", command: "jest --no-watchman", header: "", ownReporter: "--json --outputFile=own.txt" },
  {
    name: "Vitest",
    command: "vitest",
    header: 'import { describe, it } from "vitest"',
    ownReporter: "--reporter=junit --outputFile=own.txt",
  },
  { name: "Mocha", command: "mocha", header: "", ownReporter: "-R xunit -O output=own.txt" },
  {
    name: "bun test",
    command: "bun test",
    header: 'const { describe, it } = require("bun:test")',
    ownReporter: "--reporter=junit --reporter-outfile=own.txt",
  },
]

describe.each(RUNNERS)("$name", ({ name, command, header, ownReporter }) => {
  const load = (path: string) => (name === "Vitest" ? `import "${path}"` : `require("${path}")`)
  const green = {
    "package.json": manifest("app", command),
    "src/足す.js": "exports.add = (a, b) => a + b",
    "src/unused.js": "",
    "test/a b.test.js": `${header}\n${load("../src/足す.js")}
      describe("sums", () => { describe("small", () => { it("足す", () => {}) }); it.skip("later", () => {}) })`,
  }
  const greenIn = (folder = "") => [
    `passed ${folder}test/a b.test.js: sums > small > 足す`,
    `skipped ${folder}test/a b.test.js: sums > later`,
  ]

  test("names each test and what it loaded, and leads with the failure", async () => {
    const folder = project({
      ...green,
      "src/red.js": "",
      "test/red.test.js": `${header}\n${load("../src/red.js")}
        it("breaks", () => { throw new Error("wrong in " + process.cwd() + "/src") })`,
    })
    const result = await check(command, folder)
    expect(listed(result)).toEqual(["failed test/red.test.js: breaks", ...greenIn()])
    expect(messageOf(result, "breaks")).toContain("wrong in src")
    expect(messageOf(result, "breaks")).not.toContain(folder)
    expect(result.output).toStartWith("1 failed:\n- breaks (test/red.test.js)")
    expect(result.loaded).toContain("src/足す.js")
    expect(result.loaded).not.toContain("src/unused.js")
    // Mocha and Bun load all files into one process.
    expect(result.loaded?.includes("src/red.js")).toBe(["Mocha", "bun test"].includes(name))
  })

  test.skipIf(name === "bun test")("a rerun leaves out the files that it has no use for", async () => {
    const folder = project({ ...green, "test/red.test.js": `${header}\nit("breaks", () => { throw new Error() })` })
    const result = await check("npm test", folder, { observe: { top: folder, skip: ["test/a b.test.js"] } })
    expect([listed(result), result.canSkip]).toEqual([["failed test/red.test.js: breaks"], true])
  })

  test("a file that fails to load is a failure, through make", async () => {
    const files = { Makefile: `test:\n\t${command}\n.PHONY: test`, "test/bad.test.js": load("./missing.js") }
    const result = await check("make test", project({ ...green, ...files }))
    expect(listed(result)).toEqual([
      "failed test/bad.test.js: test/bad.test.js",
      ...(name === "Mocha" ? [] : greenIn()),
    ])
    expect(result.output).toContain("missing.js")
  })

  test("npm test may name its own reporter, and replace NODE_OPTIONS", async () => {
    const script = `NODE_OPTIONS=--no-deprecation ${command} ${ownReporter}`
    const folder = project({ ...green, "package.json": manifest("app", script) })
    const result = await check("npm test", folder)
    expect([result.passed, listed(result)]).toEqual([true, greenIn()])
    expect(readFileSync(join(folder, "own.txt"), "utf8")).toContain("later")
  })

  test("the packages of a monorepo are told apart", async () => {
    const folder = project({
      "package.json": "{}",
      "pnpm-workspace.yaml": "packages: [packages/*]",
      ...under("packages/a", { ...green, "package.json": manifest("a", command) }),
      ...under("packages/b", { ...green, "package.json": manifest("b", command) }),
    })
    const result = await check("pnpm -r test", folder)
    expect(listed(result)).toEqual([...greenIn("packages/a/"), ...greenIn("packages/b/")].sort())
    expect(result.loaded).toContainValues(["packages/a/src/足す.js", "packages/b/src/足す.js"])
  })

  test("a runner that a test starts is not counted, but what its script loads is", async () => {
    const spawning =
      name === "Vitest" ? 'import { execSync } from "child_process"' : 'const { execSync } = require("child_process")'
    const result = await check(
      command,
      project({
        "package.json": "{}",
        "cli.js": "",
        "fixtures/inner.js": 'require("node:test").it("inner", () => {})',
        "test/outer.test.js": `${header}\n${spawning}
        it("outer", () => { execSync("node --test fixtures/inner.js && node cli.js", { env: process.env }) })`,
      }),
    )
    expect(listed(result)).toEqual(["passed test/outer.test.js: outer"])
    expect(result.loaded).toContain("cli.js")
  })
})

const passing = 'import "./code.mjs"; import { test } from "node:test"; test("works", () => console.log("said"))'
const small = { "code.mjs": "", "a.test.mjs": passing }

test("Turbo replays no cached pass, and its strict mode hides no result", async () => {
  const folder = project({
    "package.json": JSON.stringify({ name: "top", packageManager: "npm@10.0.0", workspaces: ["packages/*"] }),
    "package-lock.json": '{ "lockfileVersion": 3, "packages": {} }',
    "turbo.json": '{ "tasks": { "test": { "inputs": ["code.mjs"] } } }',
    ...under("packages/a", { ...small, "package.json": manifest("a", "node --test") }),
  })
  expect((await check("turbo run test", folder, { observe: undefined })).passed).toBe(true)
  for (const command of ["turbo run test", "turbo run test --cache=local:rw", "npm test --workspaces"]) {
    const result = await check(command, folder)
    expect([command, result.passed, listed(result)]).toEqual([command, true, ["passed packages/a/a.test.mjs: works"]])
  }
})

test("the user's NODE_OPTIONS and the console's output stay", async () => {
  const folder = project({ ...small, "own.cjs": 'console.log("own preload")' })
  const result = await withVariables({ NODE_OPTIONS: "--require ./own.cjs" }, () => check("node a.test.mjs", folder))
  expect(listed(result)).toEqual(["passed a.test.mjs: works"])
  expect(result.output).toMatch(/own preload.*said.*# pass 1/s)
})

test("a runner that ran nothing gives no tests, and a plain script leaves them unknown", async () => {
  const folder = project({ "package.json": "{}", "code.mjs": "", "script.mjs": 'import "./code.mjs"', "x.test.js": "" })
  expect((await check("node --test", folder)).tests).toEqual([])
  const script = await check("node script.mjs", folder)
  expect([script.tests, script.loaded]).toEqual([undefined, ["code.mjs", "script.mjs"]])
})

test("a tool that reads a file, or a build beside the tests, has not loaded it for them", async () => {
  const tool = { "node_modules/lint/cli.js": 'require("../../config.js")', "config.js": "", "build.js": "" }
  const folder = project({ ...small, ...tool })
  expect((await check("node node_modules/lint/cli.js", folder)).loaded).toBeUndefined()
  expect((await check("node build.js && node --test", folder)).loaded).toEqual(["a.test.mjs", "code.mjs"])
})

test("a test file whose process is killed is a failure", async () => {
  const result = await check("node --test", project({ "a.test.js": 'process.kill(process.pid, "SIGKILL")' }))
  expect(listed(result)).toEqual(["failed a.test.js: a.test.js"])
})

test("tests that share a name stay apart, and a passing command has no failures", async () => {
  const twice = 'const { test } = require("node:test"); test("same", () => {}); test("same", () => { throw 1 })'
  const folder = project({ "a.test.js": twice })
  expect(listed(await check("node --test", folder))).toEqual(["failed a.test.js: same (2)", "passed a.test.js: same"])
  expect(listed(await check("node --test || true", folder))).toEqual(["passed a.test.js: same"])
})

test("bun test is seen through bun run", async () => {
  const folder = project({ "package.json": manifest("app", "bun test"), "a.test.ts": 'test("works", () => {})' })
  expect(listed(await check("bun run test", folder))).toEqual(["passed a.test.ts: works"])
})
