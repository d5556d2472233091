import { describe, expect, test } from "bun:test"
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { homedir } from "node:os"
import { join } from "node:path"
import fc from "fast-check"
import { packagePath } from "../../../src/base/paths.ts"
import { explainConfig } from "../../../src/config/explain.ts"
import { configFile } from "../../../src/config/host-config.ts"
import { applyLayer, noFindings } from "../../../src/config/layer.ts"
import { configSchema } from "../../../src/config/schema.ts"
import { switchProfile } from "../../../src/config/settings.ts"
import { features } from "../../../src/features/all.ts"
import { configWarnings } from "../../../src/features/config-warnings.ts"
import { useHome } from "./home.ts"

const home = useHome()

describe("layers", () => {
  test("with no file, the defaults apply and nothing is written", () => {
    expect(home.settings()).toMatchObject({ config: configSchema.parse({}), warnings: [], files: [] })
    expect(existsSync(home.path("config"))).toBe(false)
  })

  test("a second block adds to the first, and a value that is given twice is named", () => {
    home.user('{ "safety": { "budgetUsd": 2, "maxDepth": 3 }, "safety": { "maxDepth": 1 } }')
    expect(home.settings()).toMatchObject({
      config: { safety: { budgetUsd: 2, maxDepth: 1 } },
      warnings: [expect.stringContaining("safety.maxDepth is given twice")],
    })
  })

  test("a file in OPENCODE_CONFIG_DIR is the user's own, and wins over the usual one", () => {
    home.user({ safety: { budgetUsd: 2, maxDepth: 1 } })
    home.write("elsewhere/opencode-ultra.json", { safety: { budgetUsd: 50 } })
    process.env.OPENCODE_CONFIG_DIR = home.path("elsewhere")
    expect(home.settings().config.safety).toMatchObject({ budgetUsd: 50, maxDepth: 1 })
    expect(configFile("opencode-ultra")).toBe(home.path("elsewhere/opencode-ultra.json"))
  })

  test("the project merges over the user and the profile over both, and each value knows its origin", () => {
    const user = home.user({
      agents: { oracle: { model: "a/user", temperature: 0.2, variant: "high" } },
      safety: { budgetUsd: 5 },
      activeProfile: "local",
      profiles: { local: { agents: { oracle: { model: "a/local", variant: null } }, safety: { budgetUsd: null } } },
    })
    const repository = home.repository({ agents: { oracle: { model: "a/project", prompt_append: "Be brief." } } })
    const settings = home.settings()
    expect(settings.warnings).toEqual([])
    expect(settings.config.agents.oracle).toEqual({ model: "a/local", temperature: 0.2, prompt_append: "Be brief." })
    expect(explainConfig(settings)).toEqual(
      expect.arrayContaining([
        { key: "agents.oracle.model", value: "a/local", file: user, profile: "local" },
        { key: "agents.oracle.temperature", value: 0.2, file: user },
        { key: "agents.oracle.prompt_append", value: "Be brief.", file: repository },
        { key: "safety.budgetUsd", value: 25 },
      ]),
    )
  })

  test("a switch beats the environment, which beats activeProfile", () => {
    const profiles = Object.fromEntries([1, 2, 3].map((n) => [`p${n}`, { safety: { budgetUsd: n } }]))
    home.user({ activeProfile: "p1", profiles })
    const budget = () => home.settings().config.safety.budgetUsd
    expect(budget()).toBe(1)
    process.env.OPENCODE_ULTRA_PROFILE = " Ｐ2"
    expect(budget()).toBe(2)
    switchProfile(home.project(), "p3")
    expect(budget()).toBe(3)
    switchProfile(home.project(), "none")
    expect(budget()).toBe(25)
  })

  test("reads again only after a change", () => {
    const file = home.user({ demote_builtin: true })
    expect(home.settings()).toBe(home.settings())
    home.user({ demote_builtin: false })
    expect(home.settings().config.demote_builtin).toBe(false)
    rmSync(file)
    expect(home.settings().files).toEqual([])
  })

  test("fragment paths start from the config folder, the home folder or the project", () => {
    home.user({ fragments: { oracle: ["notes/a.md", "~/b.md"] } })
    home.repository({ fragments: { momus: "docs\\review.md" } })
    expect(home.settings().config.fragments).toEqual({
      oracle: [home.path("config/opencode/notes/a.md"), join(homedir(), "b.md")],
      momus: [home.path("project/docs/review.md")],
    })
  })

  test("a key can come from the environment, and is never explained", () => {
    process.env.SOME_KEY = "sk-very-secret"
    home.user({ mcp_api_keys: { context7: "{env:SOME_KEY}" } })
    expect(home.settings().config.mcp_api_keys.context7).toBe("sk-very-secret")
    expect(JSON.stringify(explainConfig(home.settings()))).not.toContain("sk-very-secret")
  })

  test.each(["cloud", "local"])("the example's %s profile has no mistake", async (profile) => {
    home.user(readFileSync(packagePath("examples", "opencode-ultra.jsonc"), "utf8"))
    switchProfile(home.project(), profile)
    expect(home.settings().config.routing.tiers.quick).not.toBeEmpty()
    expect(await configWarnings(home.settings(), features, async () => [])).toEqual([])
  })
})

test("a file as people write it is read as meant", () => {
  const text = `\uFEFF// mine
  { "$schema": "x", /* why not */
    "agents": { "Sisyphus": { "model": "openrouter/vendor/model" }, "oracle": {}, "MyOwn": { "model": " 302ai/m " }, },
    "disabled_agents": "Scout",
    "disabled_hooks": ["Todo-Enforcer", "token-truncation", "session-compaction",],
    "background_task": { "defaultConcurrency": 0, "providerConcurrency": { "302ai": "2" } },
    "prompt_renderer": { "default": "XML" }, "demote_builtin": "true",
  }`
  home.user(text.replaceAll("\n", "\r\n"))
  expect(home.settings().warnings).toEqual([])
  expect(home.settings().config).toMatchObject({
    agents: { sisyphus: { model: "openrouter/vendor/model" }, oracle: {}, MyOwn: { model: "302ai/m" } },
    disabled_agents: ["scout"],
    disabled_hooks: ["todo-enforcer", "token-truncation", "session-compaction"],
    background_task: { defaultConcurrency: 0, providerConcurrency: { "302ai": 2 } },
    prompt_renderer: { default: "xml" },
    demote_builtin: true,
  })
})

describe("mistakes", () => {
  test("each names its file and key, and the rest holds", () => {
    const file = home.user({
      safety: { maxDeph: 3, maxTaskMs: -1, budgetUsd: 7 },
      agents: { oracle: { mode: "primry", fallback_models: ["a/one", "two", { model: "a/three", varient: "x" }, {}] } },
      mcp_api_keys: "sk-very-secret",
      profiles: { later: { categories: { deep: { model: 4 } } } },
    })
    const { config, warnings } = home.settings()
    expect(config.safety).toMatchObject({ maxDepth: 2, maxTaskMs: 3_600_000, budgetUsd: 7 })
    expect(config.agents.oracle).toEqual({ fallback_models: ["a/one", { model: "a/three" }] })
    expect(warnings.map((warning) => warning.replace(`${file}: `, ""))).toEqual([
      'safety.maxDeph is ignored: unknown key. Did you mean "maxDepth"?',
      "safety.maxTaskMs is ignored: expected number to be >0.",
      'agents.oracle.mode is ignored: expected one of "primary"|"subagent"|"all". Did you mean "primary"?',
      'agents.oracle.fallback_models.1 is ignored: expected "provider/model".',
      'agents.oracle.fallback_models.2.varient is ignored: unknown key. Did you mean "variant"?',
      "agents.oracle.fallback_models.3 is ignored: model: expected string, received undefined.",
      "mcp_api_keys is ignored: expected object, received string.",
      "profiles.later.categories.deep.model is ignored: expected string, received number.",
    ])
  })

  test("a bad value leaves the earlier layer's in force", () => {
    home.user({ safety: { budgetUsd: 5 } })
    home.repository({ safety: { budgetUsd: "lots" } })
    expect(home.settings().config.safety.budgetUsd).toBe(5)
  })

  test("an unknown profile lists the known ones", () => {
    home.user({ activeProfile: "clod", profiles: { cloud: {}, local: {} } })
    expect(home.settings().warnings).toEqual([expect.stringContaining('"clod". Known profiles: cloud, local.')])
  })

  test("unknown agents, hooks, tools and servers get the nearest name", async () => {
    home.user({
      agents: { orcale: { model: "a/b" }, mine: { model: "a/b" }, later: { model: "a/b" } },
      disabled_hooks: ["config-warning"],
      disabled_tools: ["spawn_agents"],
      disabled_mcps: ["context"],
      profiles: { other: { agents: { later: { prompt: "You help." } } } },
    })
    const tools = [{ name: "spawn_agent" }] as any
    expect(await configWarnings(home.settings(), [...features, { tools }], async () => ["mine"])).toEqual([
      expect.stringContaining('agents.orcale: there is no agent "orcale". Did you mean "oracle"?'),
      expect.stringContaining('Did you mean "config-warnings"?'),
      expect.stringContaining('Did you mean "spawn_agent"?'),
      expect.stringContaining('Did you mean "context7"?'),
    ])
  })

  test("a permission for an agent that the plugin does not define is not dropped in silence", async () => {
    const permission = { bash: "deny" }
    const file = home.user({ agents: { Build: { permission, temperature: 1 }, oracle: { permission } } })
    expect(await configWarnings(home.settings(), features, async () => [])).toEqual([
      expect.stringContaining(`${file}: agents.Build.permission is ignored`),
    ])
  })

  test("`*` stands for every agent in fragments alone", async () => {
    home.write("config/opencode/all.md", "For all.")
    home.user({ fragments: { "*": "all.md" }, agents: { "*": { model: "a/b" } } })
    expect(await configWarnings(home.settings(), features, async () => [])).toEqual([
      expect.stringContaining('agents.*: there is no agent "*"'),
    ])
  })

  test("a reserved name costs only its own entry", () => {
    home.user({ agents: { constructor: { prompt: "You build." }, oracle: { model: "a/b" } } })
    expect(home.settings().config.agents).toEqual({ oracle: { model: "a/b" } })
    expect(home.settings().warnings).toEqual([expect.stringContaining("agents.constructor is ignored")])
  })

  test("a syntax error gives its place and keeps what can be read", () => {
    home.user('{\n  "demote_builtin": true\n  "disabled_agents": ["scout"]\n}')
    expect(home.settings().warnings).toEqual([expect.stringContaining("comma expected at line 3, column 3")])
    expect(home.settings().config).toMatchObject({ demote_builtin: true, disabled_agents: ["scout"] })
  })

  test.each([
    ["[]", "one { … } object"],
    [" ".repeat(1_000_001), "limit of 1 MB"],
    ["[".repeat(500_000), "opencode-ultra.json"],
    ["{\0}\0", "not UTF-8"],
  ])("an unusable file costs only itself (%#)", (text, cause) => {
    home.user(text)
    home.repository({ demote_builtin: true })
    expect(home.settings()).toMatchObject({
      warnings: [expect.stringContaining(cause)],
      config: { demote_builtin: true },
    })
  })

  test.each(["latin1", "utf16le"] as const)("a file saved as %s is refused, with the cause", (encoding) => {
    writeFileSync(home.user(""), Buffer.from('{ "agents": { "oracle": { "prompt_append": "Café" } } }', encoding))
    expect(home.settings().warnings).toEqual([expect.stringContaining("not UTF-8")])
  })

  test("a folder in the file's place is named", () => {
    mkdirSync(home.path("project/.opencode/opencode-ultra.json"), { recursive: true })
    expect(home.settings().warnings).toEqual([expect.stringContaining("not a regular file")])
  })

  test("whatever two layers hold, the result satisfies the schema", () => {
    const words = [
      "oracle",
      "model",
      "permission",
      "bash",
      "deny",
      "ask",
      "a/b",
      "tiers",
      "pin",
      "quick",
      "constructor",
    ]
    const word = fc.constantFrom(...words, "__proto__", "context7", "fallback_models", "maxDepth", "")
    const value = fc.anything({ key: word, values: [word, fc.integer(), fc.boolean(), fc.constant(null)], maxDepth: 4 })
    const layer = fc.dictionary(fc.constantFrom(...Object.keys(configSchema.shape)), value)
    const user = { file: "user", base: home.path("project") }
    fc.assert(
      fc.property(layer, layer, (first, second) => {
        const earlier = applyLayer(configSchema, {}, first, user, noFindings())
        const merged = applyLayer(configSchema, earlier, second, { ...user, checkout: user.base }, noFindings())
        expect(configSchema.safeParse(merged).success).toBe(true)
        expect(configSchema.parse(merged).mcp_api_keys).toEqual(configSchema.parse(earlier).mcp_api_keys)
      }),
      { seed: 1, numRuns: 300 },
    )
  })
})
