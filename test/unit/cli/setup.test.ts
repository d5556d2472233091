import { expect, setDefaultTimeout, test } from "bun:test"
import { chmodSync, existsSync, readFileSync, symlinkSync } from "node:fs"
import { packagePath } from "../../../src/base/paths.ts"
import type { Finding } from "../../../src/cli/checkup.ts"
import { readConfigFile } from "../../../src/config/host-config.ts"
import { pluginEntries } from "../../../src/config/plugin-lists.ts"
import { useHome } from "../config/home.ts"

setDefaultTimeout(60_000)

const home = useHome()

/** With no OpenCode on PATH. */
function cli(args: string[], env: Record<string, string> = {}) {
  const { exitCode, stdout, stderr } = Bun.spawnSync([process.execPath, packagePath("src/cli/main.ts"), ...args], {
    cwd: home.path("project"),
    env: { PATH: home.path("bin"), HOME: home.path("home"), XDG_CONFIG_HOME: home.path("config"), ...env },
  })
  return { code: exitCode, output: `${stdout}${stderr}` }
}

test("install is idempotent, and uninstall restores the file", () => {
  const text = '{\n  // Mine.\n  "plugin": [\n    ["other", { "a": 1 }] // keep\n  ]\n}\n'
  const file = home.write("config/opencode/opencode.jsonc", text)
  expect(cli(["install", "--yes"]).code).toBe(0)
  expect(cli(["install", "--yes"]).output).toContain("already registered")
  expect(readConfigFile(file).plugin).toEqual([["other", { a: 1 }], packagePath()])
  expect(cli(["uninstall"]).code).toBe(0)
  expect(readFileSync(file, "utf8")).toBe(text)
})

test("install replaces other copies, and an entry that OpenCode 1 would not read", () => {
  const plugin = ["opencode-ultra@0.0.1", "opencode-ultra-themes", "./gone/opencode-ultra"]
  const file = home.write("config/opencode/opencode.json", { plugin, plugins: [packagePath()] })
  cli(["install", "-y"])
  expect(readConfigFile(file)).toEqual({ plugin: ["opencode-ultra-themes", packagePath()], plugins: [] })
})

test("a symlink to this copy counts as registered, and uninstall also clears the terminal UIs' lists", () => {
  const plugin = ["./linked"]
  const files = ["opencode", "tui"].map((name) => home.write(`config/opencode/${name}.json`, { plugin }))
  files.push(home.write("config/opencode/cli.json", { plugins: plugin }))
  symlinkSync(packagePath(), home.path("config/opencode/linked"))
  expect(cli(["install", "--yes"]).output).toContain("already registered")
  cli(["uninstall"])
  expect(files.map(readConfigFile)).toEqual([{ plugin: [] }, { plugin: [] }, { plugins: [] }])
})

test("install says when the checkout that was added lacks its dependencies", () => {
  home.write("checkout/package.json", { name: "opencode-ultra" })
  home.write("config/opencode/package.json", { dependencies: { "opencode-ultra": "../../checkout" } })
  expect(cli(["install", "--yes"]).output).toContain(`"npm ci --omit=dev" in ${home.path("checkout")}`)
})

test("--project edits the project's config only", () => {
  cli(["install", "--yes", "--project"])
  expect(readConfigFile(home.path("project/opencode.json")).plugin).toEqual([packagePath()])
  expect(existsSync(home.path("config"))).toBe(false)
  expect(cli(["uninstall"]).output).toContain("with --project")
  cli(["uninstall", "--project"])
  expect(readConfigFile(home.path("project/opencode.json")).plugin).toEqual([])
})

test("without XDG_CONFIG_HOME it is ~/.config/opencode, whatever APPDATA says", () => {
  cli(["install", "--yes"], { XDG_CONFIG_HOME: "", USERPROFILE: home.path("home"), APPDATA: home.path("appdata") })
  expect(existsSync(home.path("home/.config/opencode/opencode.json"))).toBe(true)
})

test.each([
  [["install"], "{}", "Pass --yes"],
  [["install", "--yes", "--projcet"], "{}", '"--projcet" is not an option'],
  [["install", "--yes"], '{ "model": ', "value expected at line 1"],
])("%j on %j changes nothing", (args, text, cause) => {
  const file = home.write("config/opencode/opencode.json", text)
  expect(cli(args)).toEqual({ code: 1, output: expect.stringContaining(cause) })
  expect(readFileSync(file, "utf8")).toBe(text)
})

test.each([
  ["@scope/tool@1.2.3", "@scope/tool"],
  ["tool@file:../x.tgz", "tool"],
  ["file:/downloads/tool-0.1.0.tgz", "tool"],
  ["git+https://example.com/me/tool.git#v1", "tool"],
  ["git@example.com:me/tool.git", "tool"],
  ["github:me/tool", "tool"],
])("the entry %s is the package %s", (spec, name) => {
  home.write("config/opencode.json", { plugin: [spec] })
  expect(pluginEntries("opencode", [home.path("config")])[0]?.name).toBe(name)
})

test("config shows values, origins and warnings, and no key", () => {
  const profiles = { local: { safety: { budgetUsd: 2 }, mcp_api_keys: { context7: "sk-second" } } }
  const file = home.user({ mcp_api_keys: { context7: "sk-first" }, disabled_agent: [], profiles })
  const { output } = cli(["config", "--profile", "local"])
  expect(output).toContain(
    `From profile local in ${file}\n  mcp_api_keys.context7 = "(hidden)"\n  safety.budgetUsd = 2`,
  )
  expect(output).toContain('Did you mean "disabled_agents"?')
  const json = cli(["config", "--json"]).output
  expect(JSON.parse(json)).toMatchObject({ profile: null, origins: { "mcp_api_keys.context7": { file } } })
  expect(output + json).not.toContain("sk-")
  expect(cli(["config", "--profile", "x"])).toEqual({
    code: 1,
    output: expect.stringContaining("Known profiles: local"),
  })
})

test("config does not call an agent unknown when OpenCode cannot be asked", () => {
  home.user({ agents: { mine: { model: "a/b" } } })
  expect(JSON.parse(cli(["config", "--json"]).output).warnings).toEqual([
    expect.stringContaining("were not checked: There is no opencode on PATH"),
  ])
})

test("install and doctor offer to migrate, until there is a config of ours", () => {
  const theirs = home.write("config/opencode/oh-my-opencode.json", { agents: { oracle: { model: "a/b" } } })
  home.write("project/.opencode/oh-my-opencode-slim.jsonc", {})
  const { output } = cli(["install", "--yes"])
  expect(output).toContain(`${theirs} is not read by this plugin. "opencode-ultra migrate" carries it over.`)
  expect(output).toContain('"opencode-ultra migrate --project"')
  cli(["migrate", "--yes"])
  const { findings } = JSON.parse(cli(["doctor", "--json"]).output)
  expect(findings.filter(({ check }: any) => check === "migration")).toEqual([
    { check: "migration", status: "warning", text: expect.stringContaining("migrate --project") },
  ])
})

test("migrate shows the result, writes only when told to, and leaves their file alone", () => {
  expect(cli(["migrate"])).toEqual({ code: 1, output: expect.stringContaining("has no config of oh-my-opencode's") })
  const text = '\uFEFF// Mine\r\n{ "agents": { "Sisyphus": { "model": "a/b" }, }, "tmux": { "token": "hush" } }'
  const theirs = home.write("config/opencode/oh-my-opencode.jsonc", text)
  const ours = home.path("config/opencode/opencode-ultra.json")
  const { code, output } = cli(["migrate"])
  expect([code, existsSync(ours)]).toEqual([1, false])
  expect(output).toMatch(/"model": "a\/b".*no counterpart: tmux\..*Pass --yes/s)
  expect(output).not.toContain("hush")
  expect(cli(["migrate", "--yes"]).code).toBe(0)
  expect(readConfigFile(ours)).toEqual({ agents: { sisyphus: { model: "a/b" } } })
  expect(cli(["migrate"])).toEqual({ code: 0, output: expect.stringContaining("nothing to add") })
  expect(readFileSync(theirs, "utf8")).toBe(text)
})

test("doctor goes on past each problem", () => {
  home.write("config/opencode/opencode.json", { plugin: ["oh-my-opencode-slim@latest"] })
  home.write("home/.local/share/opencode-ultra/journal.sqlite", "not a database, and long enough to be noticed")
  const { code, output } = cli(["doctor", "--json"])
  expect(code).toBe(1)
  expect(JSON.parse(output).findings.map(({ check, status }: any) => `${check} ${status}`)).toEqual([
    "host problem",
    "registration problem",
    "rivals warning",
    "config ok",
    "journal problem",
    "workspace warning",
    "gate ok",
    "ast-grep ok",
  ])
})

test("doctor shows the gate, and where it comes from", () => {
  const gate = () =>
    (JSON.parse(cli(["doctor", "--json"]).output).findings as Finding[]).flatMap(({ check, text }) =>
      check === "gate" ? [text] : [],
    )
  home.write("project/package.json", { scripts: { test: "jest" } })
  expect(gate()).toEqual(["npm run test (declared by the project)"])
  home.repository({ verify: { gate: "make ci" } })
  expect(gate()).toEqual(["make ci (from verify.gate)"])
})

test.each([
  ["1.2.0", "warning", "older than 1.18.3"],
  ["2.99.0", "ok", "OpenCode 2.99.0"],
])("doctor judges OpenCode %s by trying it", (version, status, text) => {
  chmodSync(home.write("bin/opencode", `#!/bin/sh\n[ "$1" = --version ] && echo ${version}\n`), 0o755)
  const { findings } = JSON.parse(cli(["doctor", "--json"]).output)
  expect(findings[0]).toEqual({ check: "host", status, text: expect.stringContaining(text) })
  expect(findings.filter(({ check }: any) => check === "requests")).toMatchObject([
    { status: "problem", text: expect.stringContaining(`Failover does not work on OpenCode ${version}`) },
    { status: "problem", text: expect.stringContaining("Tracing does not work") },
  ])
})
