import { describe, expect, test } from "bun:test"
import { readFileSync, symlinkSync } from "node:fs"
import fc from "fast-check"
import { planMigration } from "../../../src/cli/migration/migration.ts"
import { theirFiles } from "../../../src/cli/migration/sources.ts"
import { editConfigFile } from "../../../src/config/host-config.ts"
import { configSchema } from "../../../src/config/schema.ts"
import { features } from "../../../src/features/all.ts"
import { configWarnings } from "../../../src/features/config-warnings.ts"
import { actionFor, toRules } from "../../../src/host/rules.ts"
import { loadAgents } from "../../../src/prompt/agents.ts"
import { useHome } from "../config/home.ts"

const home = useHome()

function plan(theirs: unknown, { name = "oh-my-opencode.json", inProject = false } = {}) {
  const { added, leftOut, ...rest } = planMigration(home.write(name, theirs), inProject ? home.project() : undefined)
  return { ...rest, added: added as any, leftOut: leftOut.join("\n") }
}

async function saved({ file, edits }: ReturnType<typeof plan>) {
  await editConfigFile(file, edits)
  return configWarnings(home.settings(), features, async () => ["tester"])
}

test("oh-my-opencode's settings arrive under our keys, and load without a warning", async () => {
  home.write("config/opencode/agent/tester.md", "You test.")
  const migration = plan({
    $schema: "https://example.com/oh-my-opencode.schema.json",
    sisyphus_agent: { disabled: true, tdd: true },
    agents: {
      "Sisyphus-Junior": { model: "a/worker" },
      Oracle: { model: "a/big", reasoningEffort: "high", maxTokens: 900, tools: { grep: false }, color: "#fff" },
      "Momus (Plan Critic)": { fallback_models: "b/spare", prompt: "Judge plans.", prompt_append: "Be kind." },
      explore: { category: "quick", mode: "primary" },
      librarian: { disable: true },
      prometheus: { model: "a/planner" },
      "document-writer": { model: "a/prose" },
      tester: { model: "a/small" },
      stranger: { model: "a/small" },
    },
    categories: {
      quick: { model: "a/small", fallback_models: ["b/small(low)", { model: "c/small", reasoningEffort: "high" }] },
      deep: { model: "a/big", reasoningEffort: "xhigh", description: "Hard problems", temperature: 0 },
      gone: { model: "a/big", disable: true },
    },
    disabled_agents: ["hephaestus", "multimodal-looker"],
    disabled_hooks: ["todo-continuation-enforcer", "session-notification"],
    disabled_mcps: ["context7", "grep_app"],
    background_task: { defaultConcurrency: 3, staleTimeoutMs: 60_000 },
  })
  const spares = [
    { model: "b/small", variant: "low" },
    { model: "c/small", variant: "high" },
  ]
  expect(migration.added).toEqual({
    agents: {
      hephaestus: { model: "a/worker" },
      oracle: { model: "a/big", maxTokens: 900, permission: { grep: "deny" } },
      momus: { fallback_models: ["b/spare"], prompt_append: "Be kind." },
      explore: { model: "a/small", fallback_models: spares, mode: "all" },
      plan: { model: "a/planner" },
      tester: { model: "a/small" },
    },
    categories: {
      "document-writer": { description: "Documentation", model: "a/prose" },
      quick: { model: "a/small", models: spares },
      deep: { description: "Hard problems", model: "a/big", variant: "xhigh" },
    },
    routing: { roles: { oracle: { reasoning: "high" } } },
    disabled_agents: ["multimodal-looker", "librarian", "sisyphus"],
    disabled_hooks: ["todo-enforcer"],
    disabled_mcps: ["context7"],
    background_task: { defaultConcurrency: 3 },
    safety: { agentTimeoutMs: 60_000 },
  })
  expect(migration.leftOut.split("\n")).toEqual([
    expect.stringContaining("another job: momus.prompt, disabling hephaestus."),
    "Agents with no counterpart: stranger.",
    expect.stringMatching(
      /sisyphus_agent.tdd, an agent's color, a category's temperature, 1 disabled hook, .*grep_app/,
    ),
  ])
  expect(await saved(migration)).toEqual([])
})

test("the slim fork's presets become profiles, with its `agents` on top", async () => {
  home.write("config/opencode/opencode.json", { mcp: { jira: {}, docs: {} } })
  const migration = plan(
    {
      preset: "cheap",
      presets: {
        cheap: {
          orchestrator: {
            model: [{ id: "a/main", variant: "low" }, "b/main"],
            skills: ["*"],
            mcps: ["*", "!context7"],
          },
          fixer: { model: "a/small", skills: ["lint"], mcps: ["docs"] },
          explorer: { model: "a/small", options: { reasoningEffort: "low", apiKey: "hush" } },
        },
        empty: {},
      },
      agents: { explorer: { model: "b/small" } },
      fallback: { chains: { fixer: ["b/big"] } },
    },
    { name: "oh-my-opencode-slim.json" },
  )
  expect(await saved(migration)).toEqual([])
  const { config, profiles, profile } = home.settings()
  expect([profile, profiles]).toEqual(["cheap", ["cheap", "empty"]])
  expect(config.routing.roles).toEqual({ explore: { reasoning: "low" } })
  expect(config.agents).toEqual({
    sisyphus: { model: "a/main", variant: "low", fallback_models: ["b/main"] },
    explore: { model: "b/small" },
    hephaestus: {
      model: "a/small",
      fallback_models: ["b/big"],
      permission: { skill: { "*": "deny", lint: "allow" }, "jira_*": "deny" },
    },
  })
})

test("a prompt in a file becomes a fragment", async () => {
  home.write("project/notes/style.md", "Be brief.")
  const migration = plan({ agents: { oracle: { prompt_append: "file://./notes/style.md" } } })
  expect(migration.added).toEqual({ fragments: { oracle: ["./notes/style.md"] } })
  expect(await saved(migration)).toEqual([])
})

describe("permissions", () => {
  const permissionOf = (agent: string, settings: object, inProject = false) =>
    plan({ agents: { [agent]: settings } }, { inProject }).added.agents?.[agent]?.permission

  test.each([
    ["oracle", { permission: { edit: "allow", bash: "allow" }, tools: { write: true } }, undefined],
    ["explore", { permission: { bash: "ask" } }, undefined],
    ["hephaestus", { tools: { write: false, edit: false } }, { edit: "deny" }],
    ["hephaestus", { tools: { "*": false, spawn_agent: true } }, { "*": "deny" }],
    [
      "hephaestus",
      { permission: { bash: { "*": "ask", "git *": "allow" } } },
      { bash: { "*": "ask", "git *": "allow" } },
    ],
    ["sisyphus", { tools: { task: false } }, { spawn_agent: "deny", ralph_loop: "deny" }],
    ["mine", { prompt: "You help.", permission: { edit: "ask", bash: "never" } }, { edit: "ask", bash: "deny" }],
  ])("%s with %j gets %j", (agent, settings, permission) => expect(permissionOf(agent, settings)).toEqual(permission))

  test("the limits of their worker hold for Hephaestus, beside its own", () => {
    const worker = { "sisyphus-junior": { permission: { bash: "ask", edit: "ask" } } }
    expect(plan({ agents: worker }).added.agents.hephaestus.permission).toEqual({ bash: "ask", edit: "ask" })
    const both = plan({ agents: { ...worker, hephaestus: { tools: { bash: false } } } })
    expect(both.added.agents.hephaestus.permission).toEqual({ bash: "deny", edit: "ask" })
  })

  test("a disabled tool that is not ours is named as a limit", () => {
    const { added, leftOut } = plan({ disabled_tools: ["ast_grep_search", "webfetch"] })
    expect(added).toEqual({ disabled_tools: ["ast_search"] })
    expect(leftOut).toMatch(/no longer hold.*disabling the tool webfetch/)
  })

  test("what could not be kept is named", () => {
    const agents = { oracle: { permission: { edit: "allow" } }, build: { tools: { bash: false } } }
    expect(plan({ agents, disabled_providers: ["a"] }).leftOut).toMatch(
      /no longer hold.*disabled_providers, the permissions of build\.\n.*do more.*oracle: edit\./,
    )
  })

  test("in a project's config, an ask that would be ignored becomes a denial", () => {
    expect(permissionOf("mine", { prompt: "You help.", permission: { edit: "ask" } }, true)).toEqual({ edit: "deny" })
  })

  test("no decision is looser than theirs, or than our agent's own", () => {
    const tools = ["edit", "bash", "read", "webfetch", "skill", "todowrite", "evolve_apply", "jira_create"]
    const patterns = ["*", "git *", "git log *", "*.env"]
    const action = fc.constantFrom("allow", "ask", "deny")
    const rules = fc.oneof(action, fc.dictionary(fc.constantFrom(...patterns), action))
    const permissions = fc.dictionary(fc.constantFrom(...tools, "*", "jira_*"), rules)
    const rulesOf = (name: string, config: object) => [
      ...toRules("allow"),
      ...(loadAgents(configSchema.parse(config)).find((agent) => agent.name === name)?.rules ?? []),
    ]
    const level = (list: any, tool: string, text: string) =>
      ["allow", "ask", "deny"].indexOf(actionFor(list, tool, text))
    const names = fc.constantFrom("sisyphus", "hephaestus", "oracle", "librarian", "mine")
    const holds = (name: string, permission: any, inProject: boolean) => {
      const { added } = plan({ agents: { [name]: { prompt: "Work.", permission } } }, { inProject })
      const [ours, own, theirs] = [
        rulesOf(name, added),
        rulesOf(name, {}),
        [...toRules("allow"), ...toRules(permission)],
      ]
      for (const tool of tools) {
        for (const text of ["git log -1", "git push", "rm x", "a.env"]) {
          const least = Math.max(level(own, tool, text), level(theirs, tool, text))
          if (level(ours, tool, text) < least) throw new Error(`${tool} ${text} is looser in ${JSON.stringify(added)}`)
        }
      }
    }
    fc.assert(fc.property(names, permissions, fc.boolean(), holds), { seed: 3, numRuns: 300 })
  })
})

test("no key is written or shown", () => {
  const key = "sk-abcdef0123456789"
  const { added, leftOut } = plan({
    mcp_api_keys: { context7: key },
    openclaw: { replyListener: { discordBotToken: key } },
    agents: { oracle: { model: "a/b", providerOptions: { apiKey: key }, prompt_append: `Use the key ${key}.` } },
  })
  expect(added).toEqual({ agents: { oracle: { model: "a/b" } } })
  expect(leftOut).toContain("seem to hold a key: agents.oracle.prompt_append.")
  expect(leftOut).not.toContain(key)
})

test("an existing config keeps its values and its comments", async () => {
  const file = home.user(
    '{\n  // Mine\n  "agents": { "Oracle": { "model": "a/mine" } },\n  "disabled_agents": "scout"\n}\n',
  )
  const theirs = { agents: { oracle: { model: "a/old", variant: "max", temperature: 0 } }, disabled_agents: ["atlas"] }
  const migration = plan(theirs)
  expect(migration.leftOut).toContain("left as they are: agents.Oracle.model, agents.Oracle.variant.")
  expect(await saved(migration)).toEqual([])
  expect(home.settings().config).toMatchObject({ disabled_agents: ["scout", "atlas"] })
  expect(home.settings().config.agents).toEqual({ oracle: { model: "a/mine", temperature: 0 } })
  expect(readFileSync(file, "utf8")).toContain("// Mine")
  expect(plan(theirs).edits).toEqual([])
})

test("a bad value is named and the rest is carried", () => {
  const { added, leftOut } = plan({ agents: { oracle: { model: "opus", temperature: 1 }, explore: 4 }, categories: [] })
  expect(added).toEqual({ agents: { oracle: { temperature: 1 } } })
  expect(leftOut).toContain('agents.oracle.model is ignored: expected "provider/model".')
})

test("a broken file is refused, and so is one that our config links to", () => {
  expect(() => plan('{ "agents": ')).toThrow("value expected at line 1")
  const theirs = home.write("config/opencode/oh-my-opencode.json", {})
  symlinkSync(theirs, home.path("config/opencode/opencode-ultra.json"))
  expect(() => planMigration(theirs)).toThrow("this plugin's own config")
})

test("of two configs, that of the listed plugin comes first", () => {
  const files = ["oh-my-opencode", "oh-my-opencode-slim"].map((name) => home.write(`config/opencode/${name}.json`, {}))
  expect(theirFiles()).toEqual(files)
  home.write("config/opencode/opencode.json", { plugin: ["oh-my-opencode-slim@latest"] })
  expect(theirFiles()).toEqual(files.toReversed())
})
