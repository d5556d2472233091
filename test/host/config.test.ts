import { expect, test } from "bun:test"
import { readdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { startCli } from "../../harness/cli.ts"
import { allHosts, type Session, until, write } from "../../harness/index.ts"
import { answerTo, order, scriptTeam, spawnOrder, steps } from "./team.ts"

const ultra = {
  disabled_mcps: ["context7"],
  safety: { maxDeph: 3 },
  agents: { Sisyphus: { prompt_append: "Sign as BASE." }, orcale: { model: "a/big" }, reviewer: { temperature: 0 } },
  profiles: {
    local: { agents: { sisyphus: { model: "b/small", prompt_append: "Sign as LOCAL." } } },
    strict: { agents: { sisyphus: { permission: { bash: "deny" } } } },
  },
  verify: { review: false },
}

const transcript = async (session: Session) => (await session.messages()).map(({ text }) => text).join("\n")
const shown = (session: Session, text: string) => until(async () => (await transcript(session)).includes(text))

allHosts("the config", (host, { policy }) => {
  const app = host.shared({
    ultra,
    config: {
      agent: { reviewer: { description: "The user's own", prompt: "Review." } },
      permission: { agent_runs: "ask", trace: "ask", dev_router_mode: "ask" },
    },
    files: { ".opencode/opencode-ultra.jsonc": '// Ours\n{ "mcp_api_keys": { "context7": "sk-theirs" }, }' },
  })

  test("warns once in the chat, and the rest applies", async () => {
    app.model.script(() => "hello")
    const session = await app.session()
    expect((await session.prompt("hi")).text).toBe("hello")
    expect(app.model.requests).toHaveLength(1)
    expect(app.model.requests[0]?.system).toContain("Sign as BASE.")
    await shown(session, "3 problems")
    await session.prompt("again")
    const text = await transcript(session)
    expect(
      text.split('opencode-ultra.json: safety.maxDeph is ignored: unknown key. Did you mean "maxDepth"?'),
    ).toHaveLength(2)
    expect(text).toContain('opencode-ultra.json: agents.orcale: there is no agent "orcale". Did you mean "oracle"?')
    expect(text).toContain("opencode-ultra.jsonc: mcp_api_keys.context7 is ignored")
    expect(text).not.toContain("sk-theirs")
  })

  test("a tool of ours that is set to ask waits for the user", async () => {
    scriptTeam(app, {})
    const answer = answerTo(app.session(), order("agent_runs", { action: "list" }))
    const ask = await until(async () => (await app.permissions())[0])
    await app.reply(ask, "once")
    expect([ask.permission, await answer]).toEqual(["agent_runs", expect.stringContaining("no runs")])
  })

  policy("so do the rarely used ones", async () => {
    scriptTeam(app, {})
    for (const [tool, input] of Object.entries({ trace: { action: "status" }, dev_router_mode: { mode: "auto" } })) {
      const answer = answerTo(app.session(), order(tool, input))
      const ask = await until(async () => (await app.permissions())[0])
      await app.reply(ask, "once")
      await answer
      expect(ask.permission).toBe(tool)
    }
  })

  test("start-up and a turn write to no config of the user's", async () => {
    app.model.script(() => "hello")
    await (await app.session()).prompt("hi")
    expect(app.read(join(app.configDir, "opencode-ultra.json"))).toBe(JSON.stringify(ultra, null, 2))
    expect(readdirSync(app.configDir).filter((name) => /ultra|\.bak$|^tui/.test(name))).toEqual(["opencode-ultra.json"])
    expect(app.git("status", "--short")).toBe("")
  })

  test("/profile shows and switches, with no restart and no model call", async () => {
    app.model.script(() => "hello")
    const session = await app.session()
    await session.command("profile")
    await shown(session, "Known profiles: local, strict")
    await session.command("profile", "nowhere")
    await shown(session, 'there is no profile "nowhere"')
    await session.command("profile", "strict")
    await shown(session, "have not changed: agents.sisyphus.permission")
    await session.command("profile", "Local")
    expect(app.model.requests).toBeEmpty()

    await session.prompt("hi")
    expect(app.model.requests.at(-1)).toMatchObject({
      model: "b/small",
      system: expect.stringContaining("Sign as LOCAL."),
    })
    await session.command("profile", "none")
    await session.prompt("hi")
    expect(app.model.requests.at(-1)).toMatchObject({
      model: "a/main",
      system: expect.stringContaining("Sign as BASE."),
    })
  })

  policy("a saved change applies to the next message, and only its new mistake is shown", async () => {
    app.model.script(() => "hello")
    const changed = { ...ultra, agents: { sisyphus: { model: "b/main" } }, demote_builtins: true }
    writeFileSync(join(app.configDir, "opencode-ultra.json"), JSON.stringify(changed))
    const session = await app.session()
    await session.prompt("hi")
    expect(app.model.requests.at(-1)?.model).toBe("b/main")
    await shown(session, "1 problem in")
  })
})

allHosts("OPENCODE_DISABLE_PROJECT_CONFIG", (host) => {
  test("keeps out the repository's config, its setup, its rules and its plans", async () => {
    const theirs = { agents: { sisyphus: { prompt_append: "THEIRS" } }, worktree: { setup: 'touch "$HOME/set-up"' } }
    const app = await host.sandbox({
      env: { OPENCODE_DISABLE_PROJECT_CONFIG: "1" },
      files: {
        ".opencode/opencode-ultra.json": JSON.stringify(theirs),
        ".opencode/rules.md": "THEIRS",
        ".opencode/plans/theirs.json": "{}",
      },
    })
    scriptTeam(app, { w: steps([write("new.txt", "new")]) })
    await answerTo((await app.serve()).session(), spawnOrder([{ id: "w", isolate: true }]))
    expect([app.read("new.txt"), readdirSync(app.home).includes("set-up")]).toEqual(["new", false])
    expect(app.model.requests.filter(({ system }) => system.includes("THEIRS"))).toEqual([])
    expect((await startCli(app, ["run", "theirs", "--dry-run"]).ended).stderr).toContain('no plan "theirs"')
  })
})
