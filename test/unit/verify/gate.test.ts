import { expect, test } from "bun:test"
import { chmodSync } from "node:fs"
import { join } from "node:path"
import { runShell } from "../../../src/base/shell.ts"
import { configSchema } from "../../../src/config/schema.ts"
import { declaredGate, gateOf, withoutRepeats } from "../../../src/verify/gate.ts"
import { scratchFolder } from "../../scratch.ts"

type Files = Record<string, string>

const manifest = (scripts: Files, more = {}) => JSON.stringify({ scripts, ...more })
const NPX = "npx --no-install"

function gateIn(files: Files, below = ""): string[] {
  const top = scratchFolder(files)
  return declaredGate(join(top, below), top)
}

test.each<[string, Files, string[]]>([
  [
    "tests come first, then the checks",
    { lint: "eslint .", test: "jest -w 2", typecheck: "tsc", "format:check": "prettier -c .", build: "tsc -p x" },
    ["npm run test", "npm run lint", "npm run typecheck", "npm run format:check"],
  ],
  ["npm's stub is no test", { test: 'echo "Error: no test specified" && exit 1' }, []],
  ["a formatter must say that it checks", { format: "node format.js", fmt: "prettier --check ." }, ["npm run fmt"]],
  [
    "a chain is taken apart",
    { test: "npm run lint && vitest run", lint: "eslint ." },
    [`${NPX} vitest run`, "npm run lint"],
  ],
  ["so is a pretest", { pretest: "eslint .", test: "TZ=UTC mocha" }, [`TZ=UTC ${NPX} mocha`, "npm run pretest"]],
  ["a build stays with its tests", { pretest: "tsc", test: "node --test dist" }, ["npm run test"]],
  [
    "a check that follows a build goes last",
    { test: "xo && npm run build && tsd && ava", build: "tsc" },
    [`npm run build && ${NPX} ava && ${NPX} tsd`, `${NPX} xo`],
  ],
  [
    "scripts are followed by pattern",
    { test: "run-s test:*", "test:a": "jest", "test:e2e": "playwright test", "test:types": "tsc" },
    ["npm run test:a", "npm run test:types"],
  ],
  ["what is no plain chain stays whole", { test: "npm run lint; cd a && jest", lint: "eslint ." }, ["npm run test"]],
  ["a link that fixes is left out", { test: "npm run lint && jest", lint: "eslint --fix ." }, [`${NPX} jest`]],
  [
    "a test script that watches gives way",
    { test: "jest --watch", "test:ci": "jest --watch=false" },
    ["npm run test:ci"],
  ],
  ["a build for a browser suite is no test", { test: "vite build && playwright test" }, []],
  [
    "a script that overlaps gives only what is new",
    { test: "jest", lint: "eslint .", check: "npm test && npm run lint && knip" },
    ["npm run test", "npm run lint", `${NPX} knip`],
  ],
  ["scripts that call each other end", { test: "npm run a", a: "npm test" }, []],
])("package.json: %s", (_what, scripts, gate) => {
  expect(gateIn({ "package.json": manifest(scripts) })).toEqual(gate)
})

test.each([
  "prettier --write .",
  "prettier -w .",
  "tsc -w",
  "vitest watch",
  "vitest run -u",
  "npx cypress run",
  "jest --config e2e/jest.json",
  "next dev",
  "npm publish",
  "black .",
])("`%s` never joins the gate, however it is reached", (bad) => {
  const scripts = { test: "cross-env A=1 npm run bad", lint: 'concurrently "npm:b*"', types: "make x", bad }
  const hooked = { typecheck: "true || tsc", posttypecheck: bad }
  expect(gateIn({ "package.json": manifest({ ...scripts, ...hooked }), Makefile: `x:\n\t${bad}\n` })).toEqual([])
})

const members = {
  "pnpm-lock.yaml": "",
  "pnpm-workspace.yaml": "packages: ['packages/*', '!packages/old']",
  "packages/a/package.json": manifest({ test: "jest", lint: "eslint --fix ." }),
  "packages/a/src/a.js": "",
  "packages/b c/package.json": manifest({ test: "bun test", lint: "eslint ." }),
  "packages/old/package.json": manifest({ test: "jest" }),
}

test("a workspace's members stand in for a root without tests, and their scripts are followed", () => {
  expect(gateIn({ ...members, "package.json": manifest({ lint: "turbo run lint" }) })).toEqual([
    "cd packages/a && pnpm run test",
    "cd 'packages/b c' && pnpm run test",
    "cd 'packages/b c' && pnpm run lint",
  ])
  expect(gateIn({ ...members, "package.json": manifest({ test: "pnpm -r test" }) })).toEqual(["pnpm run test"])
})

test("a subfolder gets the nearest tests, with the package manager of the top", () => {
  expect(gateIn(members, "packages/a")).toEqual(["pnpm run test"])
  expect(gateIn(members, "packages/a/src")).toEqual(["cd .. && pnpm run test"])
  const named = { "package.json": manifest({ test: "jest" }, { packageManager: "yarn@4.1.0" }), "a/package.json": "{" }
  expect(gateIn(named, "a")).toEqual(["cd .. && yarn run test"])
})

test.each<[Files, string[]]>([
  [{ "go.mod": "", Makefile: "F = gofmt -w\ntest:\n\tgo test -race ./...\nfmt:\n\t$(F) .\n" }, ["make test"]],
  [{ "package.json": manifest({ test: "jest" }), Makefile: "test:\n\t@npm t\n" }, ["npm run test"]],
  [{ Makefile: "check: all\n\t./suite\nall:\n\tcc a.c\ntest := 1\n" }, ["make check"]],
  [{ "go.mod": "", ".golangci.yml": "" }, ["go test ./...", "golangci-lint run --fix=false ./..."]],
  [{ "go.work": "go 1.22\nuse (\n\t./a\n\t./b\n)\n" }, ["go test ./a/... ./b/..."]],
  [
    { "Cargo.toml": "[workspace]", "rustfmt.toml": "" },
    ["cargo test --workspace --no-fail-fast", "cargo fmt --all --check"],
  ],
  [{ "pom.xml": "", mvnw: "", "build.gradle": "" }, ["./mvnw test --fail-at-end"]],
  [{ "build.gradle.kts": "" }, ["gradle test --continue"]],
  [{ "tests/test_a.py": "import unittest" }, ["python3 -m unittest discover -s tests/"]],
  [{ "test_a.py": "def test_a(): pass", ".venv/bin/python": "" }, [".venv/bin/python -m pytest"]],
  [
    { "pyproject.toml": "[tool.pytest]\n[tool.ruff.lint]\n[tool.mypy]\nfiles = ['a']\n", "uv.lock": "" },
    ["pytest", "ruff check --no-fix .", "mypy"].map((tool) => `uv run --frozen python -m ${tool}`),
  ],
  [{ "pyproject.toml": "[tool.poetry]\n[tool.black]\n" }, ["poetry run python -m black --check ."]],
  [{ "README.md": "", test: "" }, []],
])("%j declares %j", (files, gate) => {
  expect(gateIn(files)).toEqual(gate)
})

test.each<Files>([
  { "package.json": manifest({ test: "npm run lint && runner", lint: "exit 1" }) },
  { Makefile: ".PHONY: test lint fmt\ntest: fmt lint\n\t@echo tests ran\nlint:\n\tfalse\nfmt:\n\tfalse --write\n" },
])("a lint that fails hides no test: %j", async (files) => {
  const directory = scratchFolder({ ...files, "node_modules/.bin/runner": "#!/bin/sh\necho tests ran\n" })
  chmodSync(join(directory, "node_modules/.bin/runner"), 0o755)
  const env = { npm_config_offline: "true", npm_config_update_notifier: "false" }
  const gate = declaredGate(directory, directory)
  expect(await Promise.all(gate.map((command) => runShell(command, { directory, env })))).toMatchObject([
    { passed: true, output: expect.stringContaining("tests ran") },
    { passed: false },
  ])
})

test("a command that runs nothing new is left out", () => {
  const folder = scratchFolder({ "package.json": manifest({ test: "npm run lint && jest", lint: "eslint ." }) })
  const others = ["npm test -- a.js", "TZ=UTC npm test", "bun test", "cd a && jest"]
  const same = ["npm run test", "npm t", "yarn test", "npm run lint", "npx jest"]
  expect(withoutRepeats(["npm test", ...same, ...others], folder)).toEqual(["npm test", ...others])
  expect(withoutRepeats(["npx jest", "npm run lint", "npm test"], folder)).toEqual(["npx jest", "npm run lint"])
  expect(withoutRepeats(["npm test || true", "npm test"], folder)).toHaveLength(2)
  const workspace = scratchFolder(members)
  expect(withoutRepeats(["pnpm --filter b test", "cd packages/a && pnpm test"], workspace)).toHaveLength(2)
})

test.each([
  [undefined, ["go test ./..."]],
  [false, []],
  ["make ci", ["make ci"]],
  [
    ["a", "b", "a"],
    ["a", "b"],
  ],
])("verify.gate as %j gives %j", (gate, commands) => {
  const folder = scratchFolder({ "go.mod": "" })
  expect(gateOf(configSchema.parse({ verify: { gate } }), folder, folder)).toEqual(commands)
})
