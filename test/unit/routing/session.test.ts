import { describe, expect, test } from "bun:test"
import { journal } from "../../../src/journal/database.ts"
import { currentOutages, recordSetback } from "../../../src/routing/health.ts"
import { isParked } from "../../../src/routing/parking.ts"
import { routingSummary } from "../../../src/routing/summary.ts"
import { freshJournal, limited, model, session, tiers } from "./fixtures.ts"

freshJournal()

const active = { routing: { mode: "active", tiers: { advanced: ["a/big", "b/main"], quick: ["b/small"] } } }
const modelAfter = async (turn: Promise<{ model?: { model: string } }>) => (await turn).model?.model

describe("a user's own session", () => {
  test("with no config, it asks the host for no models and leaves failures to it", async () => {
    const s = session({}, { models: () => Promise.reject(new Error("asked for models")) })
    expect((await s.say("hi", { model: "x/y", variant: "low" })).model).toEqual({ model: "x/y", variant: "low" })
    for (const failure of [limited(30), { status: 500 }, {}]) expect(await s.fail(failure)).toBeUndefined()
    expect([s.shown, currentOutages().size]).toEqual([[], 0])
  })

  test("with no config, a change of model is not announced, and a continuation follows it", async () => {
    const s = session()
    await s.say("one")
    await s.say("two", { model: "b/main" })
    expect(await modelAfter(s.say("results", { model: "b/small", fromUser: false }))).toBe("b/small")
    expect([s.shown, await s.command("why")]).toEqual([[], expect.stringContaining("changed nothing")])
  })

  test("the agent's model holds until the user picks one, even the default", async () => {
    const s = session({ agents: { sisyphus: { model: "a/big" } } })
    const picks = ["a/main", "a/main", "b/small", "a/main"]
    const used = []
    for (const model of picks) used.push(await modelAfter(s.say("go", { model })))
    expect(used).toEqual(["a/big", "a/big", "b/small", "a/main"])
  })

  test("a missing model gives one warning, and the session keeps its own", async () => {
    const s = session({ agents: { sisyphus: { model: "x/gone" } } })
    expect([await modelAfter(s.say("one")), await modelAfter(s.say("two"))]).toEqual(["a/main", "a/main"])
    expect(s.shown).toEqual([expect.stringContaining("x/gone is not available")])
  })

  test("observe explains and changes nothing, and switching it off starts no routing", async () => {
    const s = session({ routing: { tiers } })
    expect(await modelAfter(s.say("a secret plan"))).toBe("a/main")
    expect(await s.command("why")).toContain("sisyphus would use a/big: tier advanced")
    await s.command("observe off")
    expect(await modelAfter(s.say("go"))).toBe("a/main")
    expect(await modelAfter(s.say("go", { model: "adaptive/auto" }))).toBe("a/big")
    expect(routingSummary(s.sessionID)).toEqual({ model: "a/big", tier: "advanced" })
    expect(await s.command("why")).not.toContain("secret")
  })

  test("--auto-effort counts after the keyword too", async () => {
    const s = session()
    await s.say("ultrawork --auto-effort=low fix it")
    expect(s.shown).toContain("Auto-effort for this run: low.")
  })

  test("routing never replaces a model that the user picked, before there were any tiers or after", async () => {
    const s = session({ routing: { mode: "active" } })
    for (const model of ["b/small", "a/main"]) await s.say("go", { model })
    s.app.config().routing.tiers.advanced = ["a/big"]
    const used = []
    for (const model of ["a/main", "adaptive/auto", "b/small"]) used.push(await modelAfter(s.say("go", { model })))
    expect(used).toEqual(["a/main", "a/big", "b/small"])
  })

  test("with no tiers, a picker entry keeps the session's last model and brings one proposal", async () => {
    const s = session()
    await s.say("one", { model: "b/small" })
    for (const _ of [1, 2]) expect(await modelAfter(s.say("go", { model: "adaptive/quick" }))).toBe("b/small")
    expect(s.shown).toEqual([expect.stringMatching(/^No tiers are set.*- quick: b\/small.*until you confirm/s)])
  })

  test("picker entries route, and a normal model hands control back", async () => {
    const s = session(active)
    const used = []
    for (const model of ["adaptive/quick", "adaptive/auto", "adaptive/standard", "a/main"]) {
      used.push(await modelAfter(s.say("go", { model })))
    }
    expect(used).toEqual(["b/small", "a/big", "a/main", "a/main"])
    expect(await s.command("status")).toContain("on the model you picked")
  })

  test("adaptive_tier applies from the next user message", async () => {
    const s = session(active)
    await s.say("go")
    await s.tool("adaptive_tier", { tier: "quick" })
    expect(await modelAfter(s.say("nudge", { fromUser: false }))).toBe("a/big")
    expect(await modelAfter(s.say("next"))).toBe("b/small")
  })

  test("a mode raises the variant for its turn only", async () => {
    const s = session()
    const variants = []
    for (const text of ["ultrawork go", "think hard", "go"]) {
      variants.push((await s.say(text, { variant: "low" })).model?.variant)
    }
    expect(variants).toEqual(["max", "high", "low"])
  })

  test("a rejected reasoning option is dropped, once", async () => {
    const s = session()
    const rejection = { status: 400, body: '{"error":{"message":"Unsupported parameter: reasoning_effort"}}' }
    await s.say("[effort: high]\ngo", { model: "b/thinker" })
    expect((await s.at("request", { options: {} })).options).toEqual({ reasoningEffort: "high" })
    expect(await s.fail({ status: 400, message: "prompt is too long" })).toBeUndefined()
    expect(await s.fail(rejection)).toEqual({ action: "continue", model: { model: "b/thinker" } })
    expect((await s.at("request", { options: {} })).options).toEqual({})
    expect(await s.fail(rejection)).toBeUndefined()
  })

  test("a rejected option stays dropped, though routing.capabilities says that the model reasons", async () => {
    const capabilities = { "c/plain": { reasoning: true } }
    const s = session({ routing: { capabilities } }, { models: async () => [model("c/plain")] })
    await s.say("[effort: high]", { model: "c/plain" })
    expect(await s.fail({ status: 400, body: "reasoning_effort is unknown" })).toMatchObject({ action: "continue" })
    await s.say("[effort: high]", { model: "c/plain" })
    expect((await s.at("request", { options: {} })).options).toEqual({})
  })

  test("an option is also dropped when the provider gives no reason, but only for that turn", async () => {
    const s = session({}, { models: async () => [model("c/terse", { reasoning: true })] })
    for (const _ of ["this turn", "the next"]) {
      await s.say("[effort: high]", { model: "c/terse" })
      expect(await s.fail({ status: 400, body: "Bad request" })).toMatchObject({ action: "continue" })
      expect(await s.fail({ status: 400, body: "Bad request" })).toBeUndefined()
    }
  })

  test("a variant is not blamed for a model's name or a stale signature", async () => {
    const s = session({}, { models: async () => [model("c/k2-thinking", { variants: ["high"] })] })
    await s.say("[effort: high]", { model: "c/k2-thinking" })
    for (const body of ["k2-thinking takes no images", "Invalid `signature` in `thinking` block"]) {
      expect(await s.fail({ status: 400, body })).toBeUndefined()
    }
  })
})

describe("recovery", () => {
  test("work stays on the spare until the next user message", async () => {
    const s = session(active)
    await s.say("go")
    expect(await s.fail(limited(600))).toEqual({ action: "continue", model: { model: "b/main" } })
    expect(await s.command("health")).toContain("a/big is rate limited")
    await s.command("health a/big")
    expect(await modelAfter(s.say("nudge", { fromUser: false }))).toBe("b/main")
    expect(await modelAfter(s.say("next"))).toBe("a/big")
  })

  test("a journal that takes no writes does not stop a failover", async () => {
    const s = session({ routing: { mode: "active", tiers: { advanced: ["b/thinker", "b/small"] } } })
    journal().db.run("PRAGMA query_only = ON")
    await s.say("go")
    expect(await s.fail(limited(600))).toMatchObject({ model: { model: "b/small" } })
    await s.command("health all")
  })

  test("auth errors, bad requests and aborts never fail over", async () => {
    const s = session(active)
    await s.say("go")
    const outcomes = [
      await s.fail({ status: 401 }),
      await s.fail({ status: 404 }),
      await s.fail({}, AbortSignal.abort()),
    ]
    expect([...outcomes, currentOutages().size]).toEqual([undefined, undefined, undefined, 0])
  })

  test("a spare that is too small for the history is passed over", async () => {
    const s = session({ routing: { mode: "active", tiers: { advanced: ["a/big", "a/small", "b/small"] } } })
    await s.say("go")
    const request = { body: async () => "word ".repeat(10_000) }
    await s.at("exchange", { purpose: "agent", model: "a/big", request, response: new Response("", { status: 500 }) })
    expect(await s.fail({ status: 500 })).toMatchObject({ model: { model: "b/small" } })
  })

  test("a short outage of the whole tier is waited out, with a countdown", async () => {
    const s = session(active)
    await s.say("go")
    await s.fail(limited(600))
    expect(await s.fail(limited(1))).toMatchObject({ action: "continue", model: { model: "b/main" } })
    expect(s.shown.at(-1)).toContain("sisyphus continues in")
    expect(currentOutages().has("b/main")).toBe(false)
  })

  test("a turn that starts while its tier is out sends nothing and parks", async () => {
    const s = session(active)
    for (const model of ["a/big", "b/main"]) recordSetback(model, "quota", Date.now() + 3_600_000)
    await s.say("go")
    expect((await s.at("request", { options: {} })).refusal).toContain("Parked until")
    expect(routingSummary(s.sessionID).pause?.kind).toBe("parked")
    await s.say("never mind", { model: "b/small" })
    expect(isParked(s.sessionID)).toBe(false)
  })

  test("failures without end stop the turn, though a model always looks healthy", async () => {
    const s = session(active)
    await s.say("go")
    const actions = []
    do {
      await s.command("health all")
      actions.push((await s.fail({ status: 500 }))?.action)
    } while (actions.at(-1) === "continue" && actions.length < 50)
    expect([actions.length, actions.at(-1)]).toEqual([10, "stop"])
  })
})

test("/adaptive doctor names what is wrong, and an unknown verb gets the usage", async () => {
  const s = session({ routing: { tiers: { quick: ["x/gone", "b/chat"] }, agentTiers: { oracle: "advanced" } } })
  const report = await s.command("doctor")
  for (const finding of ["x/gone is not available", "b/chat cannot call tools", "oracle names the advanced tier"]) {
    expect(report).toContain(finding)
  }
  await expect(s.command("whatever")).rejects.toThrow("status | why")
})
