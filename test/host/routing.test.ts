import { beforeEach, describe, expect, test } from "bun:test"
import { join } from "node:path"
import {
  allHosts,
  call,
  defaultModels,
  type ModelRequest,
  type Reply,
  type Session,
  shell,
  task,
  until,
  write,
} from "../../harness/index.ts"
import { configure, inAnotherProcess, limited, shows, transcript } from "./routing/helpers.ts"
import { acrossProcesses } from "./routing/processes.ts"
import { amongProviders } from "./routing/providers.ts"

const tiers = { quick: ["a/small", "b/small"], standard: ["b/main"], advanced: ["a/big", "b/main"] }
const active = { routing: { mode: "active", tiers } }

/** Long enough ago that the model is due for a probe. */
const OPEN_BREAKER =
  'for (const ago of [90, 80, 70]) health.recordSetback("a/small", "outage", undefined, Date.now() - ago * 1000)'

const IDLE_PLUGIN = 'export default { id: "idle", server: async () => ({}), setup() {} }'

const label = ({ model, effort }: ModelRequest) => (effort ? `${model} ${effort}` : model)

allHosts("routing", (host, { policy, real }) => {
  const app = host.shared({
    ultra: { routing: { tiers } },
    config: {
      agent: { librarian: { model: "a/big" } },
      enabled_providers: ["a", "b", "adaptive"],
      ...(host.version === 2 && { experimental: { todo: true } }),
    },
    models: { ...defaultModels, "b/thinker": { variants: [] }, "b/picky": { variants: ["high"] } },
  })
  const used = () => app.model.requests.map(label)
  const children = () => app.model.requests.filter(({ parentID }) => parentID)
  const usedByChildren = () =>
    Object.fromEntries(children().map((r) => [r.firstUser.match(/job-(\w+)/)?.[1], label(r)]))

  /** The parent spawns these tasks at each "go", and repeats their report. */
  function delegate(agents: object[], child: (request: ModelRequest) => Reply = () => "done") {
    app.model.script((request) => {
      if (request.parentID) return child(request)
      if (!request.lastUser.startsWith("go")) return "noted"
      return request.results[0]?.text ?? call("spawn_agent", { agents })
    })
  }

  const onHealth = (code: string) => inAnotherProcess(app, "health", code)

  let session: Session
  beforeEach(async () => {
    onHealth("for (const { model } of health.allHealth()) health.markHealthy(model)")
    session = await app.session()
    app.model.script(() => "ok")
  })

  if (host.isReal) amongProviders(app)

  describe("choosing", () => {
    test("with no config, children take the parent's model and variant, or the one OpenCode's config gives", async () => {
      configure(app, {})
      delegate(["explore", "momus", "librarian"].map((agent) => ({ agent, prompt: `job-${agent}` })))
      await session.prompt("go", { model: "b/main", variant: "low" })
      expect(usedByChildren()).toEqual({ explore: "b/main low", momus: "b/main low", librarian: "a/big low" })
    })

    policy("an agent's fallback_models take over from its own model", async () => {
      configure(app, { agents: { oracle: { model: "a/big", fallback_models: ["b/small"] } } })
      delegate([{ agent: "oracle", prompt: "job" }], ({ model }) => (model === "a/big" ? limited(3600) : "done"))
      expect((await session.prompt("go")).text).toContain("1 done")
      expect(children().map(label)).toEqual(["a/big", "b/small"])
    })

    policy("tiers, agents and categories choose for children, and a missing model fails by name", async () => {
      const agents = { oracle: { model: "a/main", variant: "medium" }, metis: { model: "x/gone" } }
      configure(app, { routing: { tiers }, agents, categories: { deep: { model: "a/big" } } })
      delegate([
        { agent: "explore", prompt: "job-tier" },
        { agent: "oracle", prompt: "job-agent" },
        { agent: "oracle", prompt: "job-category", category: "deep" },
        { agent: "metis", prompt: "job-missing" },
      ])
      const answer = await session.prompt("go")
      expect(usedByChildren()).toEqual({ tier: "a/small", agent: "a/main medium", category: "a/big" })
      expect(answer).toMatchObject({ model: "a/main", text: expect.stringContaining("x/gone is not available") })

      app.model.script(() => "no request is expected")
      await session.command("adaptive", "why")
      await shows(session, "sisyphus would use a/big")
      expect(used()).toEqual([])
    })

    test("a model may be named as OpenCode's API names it, in a tier and in capabilities", async () => {
      const [small, main] = ["small", "main"].map((id) => ({ providerID: "a", id }))
      const capabilities = { models: [{ ...small, tools: false }] }
      configure(app, { routing: { tiers: { quick: [small, { ...main, variant: "high" }] }, pin: null, capabilities } })
      delegate([{ agent: "explore", prompt: "job" }])
      await session.prompt("go")
      expect(children().map(label)).toEqual(["a/main high"])
      expect(await transcript(session)).not.toContain("is ignored")
    })

    test("the orchestrator alone hears of the user's categories, in a system text that an edit leaves alone", async () => {
      const visual = { model: "a/big", description: "Layout and\nstyling" }
      configure(app, { categories: { visual, docs: { model: "b/small" } } })
      delegate([{ agent: "explore", prompt: "job", category: "visual" }])
      await session.prompt("go")
      configure(app, {})
      await session.prompt("thanks")
      await (await app.session()).prompt("hello")

      const [first, child, , later, other] = app.model.requests
      expect(first?.system).toContain("chooses the model.\n- docs\n- visual: Layout and styling")
      expect([child?.model, later?.system]).toEqual(["a/big", first?.system])
      for (const request of [child, other]) expect(request?.system).not.toContain("these categories")
    })

    policy("a primary agent has its model until the user picks one, and survives a missing one", async () => {
      configure(app, { agents: { sisyphus: { model: "a/big", variant: "high" } } })
      await session.prompt("one")
      await session.prompt("two")
      await session.prompt("three", { model: "b/small" })
      configure(app, { agents: { sisyphus: { model: "x/gone" } } })
      const other = await app.session()
      await other.prompt("four")
      expect(used()).toEqual(["a/big high", "a/big high", "b/small", "a/main"])
      await shows(other, "x/gone is not available")
    })

    test("the picker's entries route the session, and a normal model hands control back", async () => {
      configure(app, { routing: { tiers } })
      await session.prompt("one", { model: "adaptive/auto" })
      await session.prompt("two")
      await session.compact()
      expect(label(await until(() => app.model.compactions[0]))).toBe("a/big")
      await session.idle()
      await session.prompt("three", { model: "adaptive/quick" })
      await session.prompt("four", { model: "a/main" })
      expect(used()).toEqual(["a/big", "a/big", "a/small", "a/main"])
    })

    test("a picked model is left alone, and observe off ends the routing of a session that has none", async () => {
      configure(app, { routing: { tiers, mode: "active" } })
      for (const [own, picked] of [
        [session, { model: "b/small" }],
        [await app.session(), {}],
      ] as const) {
        await own.prompt("one", picked)
        await own.command("adaptive", "observe off")
        await own.prompt("two", picked)
      }
      expect(used()).toEqual(["b/small", "b/small", "a/big", "a/main"])
    })

    test("a model whose provider reports nothing left is passed over, and status shows what is left", async () => {
      configure(app, { routing: { tiers } })
      const left = (count: number) => ({ "x-ratelimit-remaining-tokens": `${count}`, "x-ratelimit-reset-tokens": "9m" })
      const jobs = ["one", "two", "three"].map((id, index, ids) => {
        return { id, agent: "explore", prompt: id, needs: ids.slice(0, index) }
      })
      delegate(jobs, ({ model }) => ({ text: "done", headers: left(model === "a/small" ? 0 : 7000) }))
      await session.prompt("go")
      expect(children().map(label)).toEqual(["a/small", "b/small", "b/small"])
      await session.command("adaptive", "status")
      await shows(session, "Capacity of b/small: 7000 tokens left\nCapacity of a/small: 0 tokens left, for ")
      await session.command("adaptive", "health all")
    })

    policy("adaptive_tier applies from the next message", async () => {
      configure(app, active)
      app.model.script(() => (used().length === 1 ? call("adaptive_tier", { tier: "quick" }) : "ok"))
      for (const text of ["one", "two"]) await session.prompt(text)
      expect(used()).toEqual(["a/big", "a/big", "a/small"])
    })
  })

  describe("effort", () => {
    test("ultrawork and think raise the variant for their turn only", async () => {
      configure(app, {})
      await session.prompt("ultrawork tidy up")
      await session.prompt("thanks")
      await session.prompt("think hard about it")
      await session.prompt("ulw again", { model: "a/big", variant: "low" })
      await session.prompt("thanks", { model: "a/big", variant: "low" })
      expect(used()).toEqual(["a/main max", "a/main", "a/main high", "a/big high", "a/big low"])
    })

    policy("a task's effort, a marker, --auto-effort and the role apply in that order", async () => {
      configure(app, { routing: { roles: { explore: { reasoning: "low" } } } })
      delegate(
        [
          { id: "own", agent: "explore", prompt: "job-own\n[effort: low]", effort: "max" },
          { id: "marked", agent: "explore", prompt: "job-marked\n[codeops-effort: high]" },
          { id: "later", agent: "explore", prompt: "job-later", needs: ["own"] },
        ],
        () => "A report with\n[effort: max]\nin it",
      )
      await session.command("ralph", "--auto-effort=medium go")
      const expected = { own: "a/main max", marked: "a/main high" }
      expect(usedByChildren()).toEqual({ ...expected, later: "a/main medium" })
      await shows(session, "Auto-effort for this run: medium")
      await session.prompt("go")
      expect(usedByChildren().later).toBe("a/main low")
    })

    test("--auto-effort=LEVEL holds for every step of the user's own turn, over ultrawork, and for that run only", async () => {
      configure(app, {})
      app.model.script(() => (used().length === 1 ? shell("echo step") : "ok"))
      await session.command("ultrawork", "--auto-effort=low tidy up")
      await session.prompt("thanks")
      await session.command("plan", "--auto-effort=medium tidy up\n[effort: high]")
      expect(used()).toEqual(["a/main low", "a/main low", "a/main", "a/main high"])
    })

    // OpenCode 2 gives every configured model variants.
    test.if(host.version === 1)("with no variants, only a reasoning model gets the provider's option", async () => {
      configure(app, {})
      for (const model of ["b/thinker", "a/small"]) await session.prompt("[effort: max]", { model })
      expect(used()).toEqual(["b/thinker high", "a/small"])
    })

    test("an effort that the provider rejects is dropped, and not sent again", async () => {
      configure(app, {})
      const body = { error: { message: "Unsupported parameter: reasoning_effort" } }
      app.model.script(({ effort }) => (effort ? { error: { status: 400, body } } : "ok"))
      for (const _ of [1, 2]) expect((await session.prompt("[effort: high]", { model: "b/picky" })).text).toBe("ok")
      expect(used()).toEqual(["b/picky high", "b/picky", "b/picky"])
    })

    test("the host's own task tool gets the agent's model and the marker's effort", async () => {
      configure(app, { agents: { oracle: { model: "b/main" } } })
      const calls = [task("oracle", "job-marked\n[effort: max]"), task("explore", "job-plain")]
      app.model.script(({ parentID, results }) => (parentID || results.length ? "ok" : calls))
      await session.prompt("go", { agent: "build", model: "a/big", variant: "low" })
      expect(usedByChildren()).toEqual({ marked: "b/main max", plain: "a/big low" })
    })
  })

  describe("failover", () => {
    test.each<[string, Reply]>([
      ["a quota that resets in 19 hours", limited(19 * 3600)],
      ["an outage", { error: { status: 503 } }],
      ["a broken stream", { text: "half an", broken: true }],
    ])("%s moves the user's turn sideways once, replaying no tool", async (name, failure) => {
      configure(app, active)
      const file = `${name.replaceAll(" ", "-")}.txt`
      const steps = [shell(`echo ran >> ${file}`), shell("echo again")]
      app.model.script(({ model, messages }) => {
        const done = messages.filter(({ role }) => role === "tool").length
        return model === "a/big" && done > 0 ? failure : (steps[done] ?? "finished, no ratelimit")
      })
      expect((await session.prompt("go")).text).toBe("finished, no ratelimit")
      expect([used(), app.read(file)]).toEqual([["a/big", "a/big", "b/main", "b/main"], "ran\n"])

      await session.command("adaptive", "health a/big")
      app.model.script(() => "ok")
      await session.prompt("next")
      expect(used()).toEqual(["a/big"])
      expect(JSON.stringify(app.model.requests[0]?.messages)).not.toMatch(/sisyphus (uses|moved to)/)
    })

    policy("a child moves within its tier in the same session, and a 401 moves nobody", async () => {
      configure(app, { routing: { tiers } })
      const replies: Record<string, Reply> = { "a/small": limited(600), "a/big": { error: { status: 401 } } }
      delegate(
        ["explore", "momus"].map((agent) => ({ agent, prompt: "look" })),
        ({ model }) => replies[model] ?? "found it",
      )
      const { text } = await session.prompt("go")
      const bySession = Map.groupBy(children(), ({ sessionID }) => sessionID).values()
      expect([...bySession].map((requests) => requests.map(label).join()).sort()).toEqual(["a/big", "a/small,b/small"])
      expect(text).toMatch(/found it[\s\S]*401/)
    })

    policy("a task that was queued does not try a model that went out meanwhile", async () => {
      configure(app, { routing: { tiers }, background_task: { defaultConcurrency: 1 } })
      const jobs = ["one", "two"].map((prompt) => ({ agent: "explore", prompt }))
      delegate(jobs, ({ model }) => (model === "a/small" ? limited(600) : "found it"))
      await session.prompt("go")
      expect(children().map(label)).toEqual(["a/small", "b/small", "b/small"])
    })

    policy("a task that was queued does not try a model that another process began to probe meanwhile", async () => {
      configure(app, { routing: { tiers }, background_task: { defaultConcurrency: 1 } })
      const jobs = ["one", "two"].map((prompt) => ({ agent: "explore", prompt }))
      delegate(jobs, () => {
        if (children().length > 1) return "found it"
        onHealth(`${OPEN_BREAKER}; health.claimRequest("a/small")`)
        // The one kind of answer that leaves the model's health as it is.
        return { error: { status: 401 } }
      })
      await session.prompt("go")
      expect(children().map(label)).toEqual(["a/small", "b/small"])
      await shows(session, "moved to b/small: tier quick (explore's tier); a/small is being probed")
    })

    policy("behind a breaker that another process opened, one of three tasks probes the model", async () => {
      configure(app, { routing: { tiers } })
      onHealth(OPEN_BREAKER)
      const jobs = ["one", "two", "three"].map((prompt) => ({ agent: "explore", prompt }))
      delegate(jobs, ({ model }) => (model === "a/small" ? { error: { status: 503 } } : "found it"))
      await session.prompt("go")
      expect(children().map(label).sort()).toEqual(["a/small", "b/small", "b/small", "b/small"])
    })

    real("an answer that the provider's filter ends is not taken for an outage", async () => {
      configure(app, active)
      app.model.script(() => ({ text: "half an", finish: "content_filter" }))
      await session.prompt("go")
      expect(used()).toEqual(["a/big"])
    })

    real("a pinned model is waited for and never left", async () => {
      configure(app, { routing: { ...active.routing, pin: "a/big" } })
      app.model.script(() => (app.model.requests.length === 1 ? limited(1) : "ok"))
      expect((await session.prompt("go")).text).toBe("ok")
      expect(used()).toEqual(["a/big", "a/big"])
    })

    test("a tier that is back in a moment is waited for in place, and an abort ends such a wait", async () => {
      configure(app, active)
      app.model.script(({ model }) => (model === "a/big" ? limited(600) : used().length === 2 ? limited(1) : "ok"))
      expect((await session.prompt("go")).text).toBe("ok")
      expect(used()).toEqual(["a/big", "b/main", "b/main"])

      app.model.script(() => limited(100))
      await session.send("again")
      const other = await app.session()
      await until(async () => {
        await other.command("adaptive", "health")
        return (await transcript(other)).includes("b/main is rate limited")
      })
      await session.abort()
      await session.idle()
      expect(used()).toEqual(["b/main"])
    })
  })

  describe("parking", () => {
    test("with no tiers, a distant reset parks the turn, which wakes with a continuation, three times at most", async () => {
      configure(app, { routing: { maxWaitMs: 0 } })
      app.model.script(() => (used().length <= 4 ? limited(1) : "carried on"))
      await session.send("the original prompt")
      await until(() => used().length >= 4)
      await until(async () => (await session.messages()).some(({ error }) => error?.includes("Woken 3 times")))
      await session.idle()
      expect(used()).toHaveLength(4)

      await session.command("adaptive", "resume")
      await shows(session, "carried on")
      const woken = app.model.requests.at(-1)
      expect([used().length, woken?.lastUser]).toEqual([5, expect.stringContaining("Carry on from where you stopped")])
      expect(woken?.messages.filter(({ text }) => text.includes("the original prompt"))).toHaveLength(1)
    })

    policy("a task whose tier is out borrows none, holds reminders back, and resumes in its session", async () => {
      configure(app, { routing: { tiers }, todo_enforcer: { maxEnforcements: 1 } })
      const steps = [
        call("todowrite", { todos: [{ content: "Paint the shed", status: "pending", priority: "high" }] }),
        call("spawn_agent", { agents: [{ agent: "explore", prompt: "look" }] }),
      ]
      app.model.script(({ parentID, lastUser, results }) => {
        if (parentID) return children().length <= 2 ? limited(19 * 3600) : "found it"
        return lastUser.startsWith("go") ? (steps[results.length] ?? results[1]?.text ?? "") : "noted"
      })
      const reminders = () => app.model.requests.filter(({ lastUser }) => lastUser.includes("todos open"))
      expect((await session.prompt("go")).text).toContain("parked")
      expect(children().map(label)).toEqual(["a/small", "b/small"])
      expect(reminders()).toEqual([])

      await session.command("adaptive", "resume")
      await until(() => app.model.requests.some(({ parentID, lastUser }) => !parentID && lastUser.includes("found it")))
      expect(new Set(children().map(({ sessionID }) => sessionID)).size).toBe(1)
      expect(children()[2]?.lastUser).not.toContain("look")
      await until(() => reminders().length > 0)
      await session.idle()
    })
  })

  test("/adaptive doctor tells of health, parked work and other routers", async () => {
    configure(app, {})
    app.model.script(() => limited(19 * 3600))
    await session.prompt("go")
    app.write({ [join(app.configDir, "plugin", "model-fallback.js")]: IDLE_PLUGIN })
    await session.command("adaptive", "doctor")
    await shows(session, "connected models")
    await session.command("adaptive", "cancel")
    expect(await transcript(session)).toMatch(
      /a\/main is rate limited: out until.*\nParked: the turn, until.*\nmodel-fallback/,
    )
  })

  policy("a task that gave evidence and keeps failing its check continues one tier up", async () => {
    configure(app, { routing: { tiers } })
    const hard = { agent: "hephaestus", prompt: "solve", category: "quick", check: "test -f solved", maxIterations: 1 }
    const plea = call("adaptive_escalate", { reason: "too hard", evidence: "nothing worked" })
    delegate([hard], ({ model, results }) =>
      results.length ? "tried" : model === "b/main" ? write("solved", "") : plea,
    )
    expect((await session.prompt("go")).text).toContain("1 verified")
    expect([...new Set(children().map(label))]).toEqual(["a/small", "b/main"])
  })

  describe("personas", () => {
    test("the first message gets a persona and few tools, and the second has everything back", async () => {
      configure(app, { persona: { auto: true } })
      const turns = [await session.prompt("fix the crash in the parser"), await session.prompt("fix another bug")]
      await (await app.session()).prompt("写一个贪吃蛇游戏")
      await (await app.session()).prompt("hello")
      const [spec, usual, react, greeting] = app.model.requests
      expect(turns.map(({ agent }) => agent)).toEqual(["spec", "sisyphus"])
      expect(spec?.tools).toContain("read")
      expect([spec, usual, react, greeting].map((r) => r?.tools.includes("spawn_agent"))).toEqual([
        false,
        true,
        false,
        true,
      ])
      expect(react?.lastUser).toContain("hands-on")
    })

    test("the standard agent and the standard lock are minimal, until auto", async () => {
      configure(app, {})
      await (await app.session()).prompt("hi", { agent: "standard" })
      expect(app.model.requests[0]?.tools.toSorted().join()).toMatch(/^(bash,edit,read|edit,read,shell),write$/)

      app.model.script(({ lastUser, results }) => {
        const tool = lastUser === "status" ? call("dev_router_status") : call("dev_router_mode", { mode: lastUser })
        return results[0]?.text ?? tool
      })
      await session.prompt("standard")
      expect((await session.prompt("status")).text).toMatch(/lock: standard[\s\S]*host: OpenCode \d+\.\d+/)
      const locked = app.model.requests.at(-1)
      expect(locked?.system).toMatch(/^You are a software engineer.{200,500}$/s)
      expect(locked?.tools).toHaveLength(6)
      await session.prompt("auto")
      expect((await session.prompt("status")).text).toContain("lock: none")
      expect(app.model.requests.at(-1)?.system).toContain("Sisyphus")
    })
  })

  if (host.isReal) acrossProcesses(app)
})
