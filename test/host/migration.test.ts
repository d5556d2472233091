import { expect, test } from "bun:test"
import { join } from "node:path"
import { startCli } from "../../harness/cli.ts"
import { call, defaultModels, eachHost, type Session, until } from "../../harness/index.ts"

const transcript = async (session: Session) => (await session.messages()).map(({ text }) => text).join("\n")

const thinking = { type: "enabled", budgetTokens: 4000 }

eachHost("moving in", (host) => {
  test("a migrated config holds in the host, and later mistakes are explained once", async () => {
    const app = await host.sandbox({
      models: { ...defaultModels, "claude/m": { extra: { reasoning: true, variants: { high: { thinking } } } } },
      files: {
        ".opencode/fragments/strict.md": "Be strict.",
        ".opencode/plans/pasted.yaml": "```yaml\nagents:\n\u00a0\u00a0- { agent: explore, prompt: Look around }\n```\n",
      },
    })
    const theirs = {
      google_auth: false,
      sisyphus_agent: { disabled: true },
      agents: {
        momus: { model: "claude/m", variant: "high", maxTokens: 777 },
        explore: { maxTokens: 999_999 },
        oracle: {
          model: "a/big",
          reasoningEffort: "high",
          maxTokens: 777,
          tools: { grep: false },
          permission: { edit: "allow" },
          prompt_append: "file://.opencode/fragments/strict.md",
        },
      },
      categories: { deep: { model: "b/main", fallback_models: ["b/small"] } },
    }
    app.write({ [join(app.configDir, "oh-my-opencode.json")]: JSON.stringify(theirs) })
    expect((await startCli(app, ["migrate", "--yes"]).ended).code).toBe(0)

    const agents = [
      { agent: "momus", prompt: "Judge" },
      { agent: "oracle", prompt: "Advise" },
      { agent: "explore", prompt: "Dig", category: "deep" },
    ]
    app.model.script(({ parentID, results, model }) => {
      if (model === "b/main") return { error: { status: 429, headers: { "retry-after": "3600" } } }
      return parentID || results.length > 0 ? "Done." : call("spawn_agent", { agents })
    })
    const server = await app.serve()
    const session = await server.session()
    expect((await session.prompt("Ask them")).agent).toBe("build")
    const asked = (prompt: string) =>
      app.model.requests.filter((each) => each.parentID && each.firstUser.includes(prompt))
    const [oracle] = asked("Advise")
    expect(oracle).toMatchObject({ model: "a/big", effort: "high", system: expect.stringContaining("Be strict.") })
    const limits = [oracle, asked("Dig")[0]].map(({ body }) => body.max_tokens ?? body.max_completion_tokens)
    expect(limits).toEqual([777, 8000])
    expect([asked("Judge")[0].body.thinking.budget_tokens, app.model.refusals]).toEqual([4000, []])
    expect(["read", "grep", "edit", "write"].filter((tool) => oracle.tools.includes(tool))).toEqual(["read"])
    expect(asked("Dig").map(({ model }) => model)).toEqual(["b/main", "b/small"])
    expect(await transcript(session)).not.toContain("in its config")

    const mistaken = {
      tiers: {},
      tmux: {},
      disabled_hooks: ["session-notification"],
      fragments: { "*": ".opencode/fragments/gone.md" },
      agents: { hephaestus: { permission: { edit: "deny" } } },
    }
    app.write({ [join(app.configDir, "opencode-ultra.jsonc")]: JSON.stringify(mistaken) })
    app.model.script(({ parentID, results }) =>
      parentID || results.length > 0 ? "Done." : call("spawn_agent", { plan: "pasted" }),
    )
    await session.prompt("Run the plan")
    expect(asked("Look around")).toHaveLength(1)
    await until(async () => (await transcript(session)).includes("4 problems"))
    const text = await transcript(session)
    for (const warning of ['inside "routing"', "opencode-ultra migrate", "gone.md is left out", "hephaestus cannot"]) {
      expect(text.split(warning)).toHaveLength(2)
    }
    expect(text).not.toContain("Did you mean")
  })
})
