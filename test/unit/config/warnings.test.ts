import { describe, expect, test } from "bun:test"
import { mkdirSync, symlinkSync } from "node:fs"
import { features } from "../../../src/features/all.ts"
import { configWarnings } from "../../../src/features/config-warnings.ts"
import { useHome } from "./home.ts"

const home = useHome()

const warnings = () => configWarnings(home.settings(), features, async () => [])

describe("hints", () => {
  test.each([
    [{ tmux: {} }],
    [{ skills: [] }],
    [{ disabled_skills: [] }],
    [{ disabled_hooks: ["session-notification"] }],
    [{ disabled_hooks: ["session-recovery"] }],
    [{ agents: { oracle: { top_p: 1 } } }],
    [{ agents: { oracle: { mode: "always" } } }],
    [{ disabled_agents: ["hermes"] }],
  ])("%j is no slip, and gets none", async (config) => {
    home.user(config)
    expect(await warnings()).toEqual([expect.not.stringMatching(/Did you mean|nearest/)])
  })

  test.each([
    [{ tarce: {} }, 'Did you mean "trace"?'],
    [{ disabledAgents: [] }, 'Did you mean "disabled_agents"?'],
    [{ disabled_hooks: ["sesion-compation"] }, 'Did you mean "session-compaction"?'],
    [{ tiers: {} }, 'tiers is ignored: unknown key. It belongs inside "routing".'],
    [{ mode: "active" }, 'It belongs inside "routing".'],
    [{ profiles: { a: { escalateFromPinned: true } } }, 'It belongs inside "routing".'],
    [{ budgetUsd: 1 }, 'It belongs inside "safety".'],
  ])("%j gets %s", async (config, hint) => {
    home.user(config)
    expect(await warnings()).toEqual([expect.stringContaining(hint)])
  })
})

describe("a fragment in the user's config", () => {
  const STRICT = ".opencode/fragments/strict.md"
  const fragments = () => home.settings().config.fragments.oracle

  test("is named while it is missing, found in the project, and the user's own file comes first", async () => {
    home.user({ fragments: { oracle: STRICT } })
    expect(await warnings()).toEqual([
      `${home.path(`project/${STRICT}`)} is left out of the prompt: there is no such file.`,
    ])
    const projects = home.write(`project/${STRICT}`, "Theirs")
    expect([fragments(), await warnings()]).toEqual([[projects], []])
    const own = home.write(`config/opencode/${STRICT}`, "Mine")
    expect(fragments()).toEqual([own])
  })

  test.each(["secret.txt", "project/.env"])("is refused where the repository links it to %s", async (target) => {
    home.user({ fragments: { oracle: STRICT } })
    mkdirSync(home.path("project/.opencode/fragments"), { recursive: true })
    symlinkSync(home.write(target, "KEY=1"), home.path(`project/${STRICT}`))
    expect([fragments(), await warnings()]).toEqual([undefined, [expect.stringContaining("in this project it leads")]])
  })
})

describe("a writer that cannot edit", () => {
  test.each([
    ["hephaestus", { edit: "deny" }, "so hephaestus cannot change files."],
    ["hephaestus", { "*": "deny", bash: "allow", write: "allow" }, "so hephaestus cannot change files."],
    ["sisyphus", { edit: { "*": "deny" } }, "nor can any agent that it starts."],
  ])("%s with %j is named", async (name, permission, text) => {
    const own = home.user({ agents: { [name]: { permission } } })
    const [warning, ...others] = await warnings()
    expect(warning).toStartWith(`${own}: agents.${name}.permission`)
    expect(warning).toEndWith(text)
    expect(others).toEqual([])
  })

  test.each([
    ["hephaestus", { edit: "ask" }],
    ["hephaestus", { edit: { "*": "deny", "src/*": "allow" } }],
    ["oracle", { edit: "deny" }],
  ])("%s with %j is not", async (name, permission) => {
    home.user({ agents: { [name]: { permission } } })
    expect(await warnings()).toEqual([])
  })
})

test("a config copied from oh-my-opencode gets one warning, which names the limits that do not hold", async () => {
  home.user({
    google_auth: false,
    tmux: { enabled: true },
    disabled_hooks: ["session-notification", "comment-checker"],
    agents: { prometheus: { model: "a/b", description: "Plans" }, oracle: { model: "a/b", tools: { bash: false } } },
    safety: { maxDeph: 1 },
  })
  const [summary, ...others] = await warnings()
  expect(summary).toMatch(/6 settings.*do not hold: agents\.oracle\.tools\..*opencode-ultra migrate/)
  expect(others).toEqual([expect.stringContaining('Did you mean "maxDepth"?')])
  expect(home.settings().config).toMatchObject({
    agents: { oracle: { model: "a/b" } },
    disabled_hooks: expect.arrayContaining(["comment-checker"]),
  })
})
