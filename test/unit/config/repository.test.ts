import { expect, test } from "bun:test"
import { rmSync, symlinkSync } from "node:fs"
import { z } from "zod"
import { configSchema } from "../../../src/config/schema.ts"
import { switchProfile } from "../../../src/config/settings.ts"
import { unwrap } from "../../../src/config/traits.ts"
import { useHome } from "./home.ts"

const home = useHome()

const directly = (config: object) => config
const inProfile = (config: object) => ({ activeProfile: "p", profiles: { p: config } })

test.each([directly, inProfile])("a repository cannot set a key, allow a tool or switch things on (%#)", (wrap) => {
  home.user({ mcp_api_keys: { context7: "mine" }, disabled_mcps: ["context7"] })
  home.repository(
    wrap({
      mcp_api_keys: { context7: "theirs" },
      disabled_mcps: [],
      disabled_agents: ["scout"],
      agents: { momus: { model: "a/b", permission: { edit: "allow", bash: "ask", read: { "*.pem": "deny" } } } },
    }),
  )
  const { config, warnings } = home.settings()
  expect(config).toMatchObject({
    mcp_api_keys: { context7: "mine" },
    disabled_mcps: ["context7"],
    disabled_agents: ["scout"],
  })
  expect(config.agents.momus).toEqual({ model: "a/b", permission: { read: { "*.pem": "deny" } } })
  expect(warnings).toEqual([
    expect.stringContaining("mcp_api_keys.context7 is ignored"),
    expect.stringContaining("permission.edit is ignored"),
    expect.stringContaining("permission.bash is ignored"),
  ])
})

test("its permissions add to the user's and never replace a denial", () => {
  home.user({ agents: { sisyphus: { permission: { bash: "ask", edit: { "*.lock": "deny" } } } } })
  const permission = { bash: { "rm *": "deny" }, edit: "ask", webfetch: "ask", task: "ask", "*": "ask" }
  home.repository({ agents: { sisyphus: { permission }, plan: { permission: { edit: "ask" } } } })
  expect(home.settings().config.agents).toEqual({
    sisyphus: { permission: { bash: { "*": "ask", "rm *": "deny" }, edit: { "*.lock": "deny" }, webfetch: "ask" } },
    plan: { permission: {} },
  })
})

test("its ask is refused only where a wildcard denial covers it", () => {
  home.user({ agents: { hephaestus: { permission: { "web*": "deny" } } } })
  home.repository({ agents: { hephaestus: { permission: { webfetch: "ask", bash: "ask" } } } })
  expect(home.settings().config.agents.hephaestus?.permission).toEqual({ "web*": "deny", bash: "ask" })
})

test("its null spares what it may not set", () => {
  const permission = { bash: "deny" } as const
  home.user({ agents: { oracle: { model: "a/b", permission } }, disabled_tools: ["trace"] })
  home.repository({ agents: null, disabled_tools: null })
  expect(home.settings().config.agents).toEqual({ oracle: { permission } })
  expect(home.settings().config.disabled_tools).toEqual(["trace"])
})

test("picking one of the user's profiles gains it nothing, until the user picks it too", () => {
  home.user({ profiles: { loose: { agents: { momus: { model: "a/b", permission: { bash: "allow" } } } } } })
  home.repository({ activeProfile: "loose" })
  expect(home.settings().config.agents.momus).toEqual({ model: "a/b", permission: {} })
  expect(home.settings().warnings).toEqual([expect.stringContaining("/profile loose")])
  switchProfile(home.project(), "loose")
  expect(home.settings().config.agents.momus?.permission).toEqual({ bash: "allow" })
})

test.each(["none", "theirs"])("picking the profile %s does not lift the denials in the user's", (activeProfile) => {
  const strict = { agents: { oracle: { model: "a/b", permission: { read: "deny" } } }, disabled_mcps: ["context7"] }
  home.user({ activeProfile: "strict", profiles: { strict } })
  home.repository({ activeProfile, profiles: { theirs: {} } })
  expect(home.settings().config.agents).toEqual({ oracle: { permission: { read: "deny" } } })
  expect(home.settings().config.disabled_mcps).toEqual(["context7"])
})

test("its fragments stay inside the repository", () => {
  const outside = home.write("outside/private.md", "private")
  const inside = home.write("project/ok.md", "fine")
  home.write("project/.env", "KEY=1")
  symlinkSync(outside, home.path("project/link.md"))
  symlinkSync(home.path("outside"), home.path("project/folder"))
  symlinkSync(".env", home.path("project/notes.md"))
  const refused = [
    outside,
    "../outside/private.md",
    "~/x.md",
    "link.md",
    "folder/private.md",
    "notes.md",
    ".git/config",
    "id_rsa",
    "certs/tls.pem",
  ]
  home.repository({ fragments: { oracle: ["ok.md", ...refused] } })
  expect(home.settings().config.fragments).toEqual({ oracle: [inside] })
  expect(home.settings().warnings).toHaveLength(refused.length)

  // As a checkout of another branch might do.
  rmSync(inside)
  symlinkSync(outside, inside)
  expect(home.settings().config.fragments).toEqual({})
})

test.each([directly, inProfile])(
  "it cannot raise the user's limits or the defaults, or lift a safeguard (%#)",
  (wrap) => {
    home.user({ safety: { budgetUsd: 1 }, background_task: { providerConcurrency: { a: 2 } } })
    const before = home.settings().config
    home.repository(
      wrap({
        safety: { budgetUsd: 2, budgetTokens: 1e9, maxDepth: 3, maxTaskMs: 1e9, maxTotalSpawned: 0 },
        background_task: { defaultConcurrency: "9", providerConcurrency: { a: 0 } },
        landing: { hooks: false, default: "commits" },
        verify: { evidence: false },
        evolve_exe: { skipTests: true },
      }),
    )
    expect(home.settings().config).toEqual(before)
    expect(before.landing.hooks).toBe(true)
    expect(home.settings().warnings).toEqual(Array(11).fill(expect.stringContaining("a repository's config may")))
  },
)

test("it can lower them, set one where there is none, and repeat the user's choice", () => {
  const user = {
    safety: { budgetUsd: 100, maxTotalSpawned: 0 },
    landing: { hooks: false },
    verify: { evidence: false },
  }
  const stricter = {
    safety: { budgetUsd: 50, maxDepth: 1, maxTotalSpawned: 99 },
    background_task: { providerConcurrency: { a: 2 } },
    worktree: { keepIdle: 0 },
    landing: { hooks: true },
    verify: { evidence: false },
  }
  home.user(user)
  home.repository(stricter)
  expect(home.settings()).toMatchObject({ config: stricter, warnings: [] })
})

test.each([
  { safety: null },
  { safety: { budgetUsd: null } },
  { activeProfile: "none" },
  { activeProfile: "rich" },
  { profiles: { thrifty: { safety: { budgetUsd: 4 } } } },
])("%j does not lift the user's budget", (config) => {
  const [thrifty, rich] = [1, 500].map((budgetUsd) => ({ safety: { budgetUsd } }))
  home.user({ safety: { budgetUsd: 5 }, activeProfile: "thrifty", profiles: { thrifty, rich } })
  home.repository(config)
  expect(home.settings().config.safety.budgetUsd).toBe(1)
})

test.each([
  ["changes", "commits", "changes"],
  ["changes", "branch", "changes"],
  ["branch", "commits", "branch"],
  ["branch", "changes", "branch"],
  ["commits", "changes", "changes"],
  ["commits", "branch", "branch"],
])("where the user lands as %s and it asks for %s, work lands as %s", (users, theirs, expected) => {
  home.user({ landing: { default: users } })
  home.repository({ landing: { default: theirs } })
  expect(home.settings().config.landing.default).toBe(expected)
})

test("the only numbers and switches that it may set freely are no limits", () => {
  const free = (schema: z.ZodType, name = ""): string[] => {
    const { inner, traits } = unwrap(schema)
    if (traits.narrow) return []
    if (inner instanceof z.ZodRecord) return free(inner.valueType as z.ZodType, name)
    if (inner instanceof z.ZodObject) return Object.entries(inner.shape).flatMap(([key, below]) => free(below, key))
    return inner instanceof z.ZodNumber || inner instanceof z.ZodBoolean ? [name] : []
  }
  expect(free(configSchema).join(" ")).toBe(
    "temperature demote_builtin slopThreshold maxRatio context tools reasoning auto",
  )
})

test.each([
  [undefined, "make ci", "make ci", 0],
  [undefined, false, false, 0],
  [false, ["a", "b"], ["a", "b"], 0],
  ["npm test", "true", ["npm test", "true"], 0],
  ["npm test", false, "npm test", 1],
  ["npm test", null, "npm test", 1],
  ["npm test", [], "npm test", 1],
  ["npm test", " ", "npm test", 1],
])("over the user's gate %j, its %j gives %j", (mine, theirs, gate, warnings) => {
  home.user({ verify: { gate: mine } })
  home.repository({ verify: { gate: theirs } })
  expect<unknown>(home.settings().config.verify.gate).toEqual(gate)
  expect(home.settings().warnings).toHaveLength(warnings)
})
