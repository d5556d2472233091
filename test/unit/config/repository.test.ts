import { expect, test } from "bun:test"
import { rmSync, symlinkSync } from "node:fs"
import { switchProfile } from "../../../src/config/settings.ts"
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
  ]
  home.repository({ fragments: { oracle: ["ok.md", ...refused] } })
  expect(home.settings().config.fragments).toEqual({ oracle: [inside] })
  expect(home.settings().warnings).toHaveLength(refused.length)

  // As a checkout of another branch might do.
  rmSync(inside)
  symlinkSync(outside, inside)
  expect(home.settings().config.fragments).toEqual({})
})
