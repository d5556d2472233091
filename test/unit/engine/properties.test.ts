import { expect, test } from "bun:test"
import { existsSync } from "node:fs"
import { join } from "node:path"
import fc from "fast-check"
import { memoryApp } from "../../../harness/memory-host.ts"
import { narrowingRules } from "../../../src/engine/access/child-rules.ts"
import { abandon, engine, liveRuns } from "../../../src/engine/live.ts"
import { actionFor } from "../../../src/host/rules.ts"
import { scratchFolder } from "../../scratch.ts"
import { project } from "./careless.ts"
import { drive } from "./drive.ts"

const seeded = { seed: 20_261, numRuns: 120 }
const tick = () => new Promise(setImmediate)

const graph = fc
  .array(
    fc.record({
      needs: fc.uniqueArray(fc.nat(11), { maxLength: 3 }),
      model: fc.constantFrom("a/one", "a/two", "b/one"),
      ticks: fc.nat(4),
      fault: fc.constantFrom("none", "none", "none", "none", "fails", "throws", "empty"),
    }),
    { minLength: 1, maxLength: 12 },
  )
  .map((nodes) =>
    nodes.map((node, index) => ({
      ...node,
      id: `t${index}`,
      needs: node.needs.filter((n) => n < index).map((n) => `t${n}`),
    })),
  )

const limits = fc.record({ global: fc.nat(4), provider: fc.nat(3), model: fc.nat(2), alive: fc.nat(5) })

test("any graph, with any failures and a crash at any point, keeps its limits and reruns nothing finished", async () => {
  await fc.assert(
    fc.asyncProperty(graph, limits, fc.nat(14), async (nodes, limit, crashAtTurn) => {
      const running = new Set<(typeof nodes)[number]>()
      const turns: string[] = []
      const violations: string[] = []
      let faulty = true
      const settings = {
        background_task: {
          defaultConcurrency: limit.global,
          providerConcurrency: { a: limit.provider },
          modelConcurrency: { "a/one": limit.model },
        },
        safety: { maxTotalSpawned: limit.alive },
      }
      const host = memoryApp(scratchFolder(), settings, async ({ session, signal }) => {
        const state = [...liveRuns()[0].run.tasks.values()].find((task) => task.sessionID === session.id)
        const node = nodes.find(({ id }) => id === state.task.id)
        if (node.needs.some((id) => liveRuns()[0].run.tasks.get(id).outcome?.status !== "done"))
          violations.push("needs")
        running.add(node)
        signal.addEventListener("abort", () => running.delete(node))
        const count = (prefix: string) => [...running].filter(({ model }) => model.startsWith(prefix)).length
        const counts = { global: count(""), alive: count(""), provider: count("a/"), model: count("a/one") }
        for (const [name, held] of Object.entries(counts)) if (limit[name] && held > limit[name]) violations.push(name)
        if (turns.push(node.id) === crashAtTurn && faulty) abandon(liveRuns()[0])
        for (let left = node.ticks; left > 0; left--) await tick()
        if (!signal.aborted) running.delete(node)
        if (!faulty || node.fault === "none") return `report of ${node.id}`
        if (node.fault === "throws") throw new Error("the host threw")
        return node.fault === "empty" ? "" : { outcome: "failed", text: "", error: { message: "refused" } }
      })
      const { spawn, runs, latest } = drive(host, "reader")

      await spawn(nodes.map(({ id, needs, model }) => ({ id, needs, model })))
      const stored = [...latest().tasks.values()]
      const finished = stored.filter((state) => state.outcome?.status === "done").map((state) => state.task.id)
      if (latest().status !== "interrupted") {
        for (const node of nodes) {
          const blocked = node.needs.some((id) => !finished.includes(id))
          const expected = blocked ? "skipped" : node.fault === "none" ? "done" : "failed"
          expect(latest().tasks.get(node.id).outcome.status).toBe(expected)
        }
      }
      expect(engine.pool.inUse().size).toBe(0)

      faulty = false
      turns.length = 0
      const report = await runs({ action: "resume", run: latest().id })
      expect(turns.toSorted()).toEqual(
        nodes
          .map(({ id }) => id)
          .filter((id) => !finished.includes(id))
          .toSorted(),
      )
      for (const { id } of nodes) expect(report).toContain(`report of ${id}\n`)
      expect(latest().status).toBe("succeeded")
      expect(violations).toEqual([])
      expect([engine.pool.inUse().size, engine.runs.size, engine.turns.size]).toEqual([0, 0, 0])
    }),
    seeded,
  )
})

test("writers on both sides, with a broken gate and a crash, end with whole and passing work in the checkout", async () => {
  const writer = fc.record({
    needs: fc.uniqueArray(fc.nat(2), { maxLength: 2 }),
    isolate: fc.constantFrom(true, true, false),
    breaks: fc.constantFrom("never", "never", "once", "always"),
  })
  const property = fc.asyncProperty(
    fc.array(writer, { minLength: 4, maxLength: 4 }),
    fc.nat(9),
    async (list, crash) => {
      const nodes = list.map((node, index) => ({
        ...node,
        id: `t${index}`,
        needs: node.needs.filter((need) => need < index).map((need) => `t${need}`),
      }))
      const lacked: string[] = []
      let [turns, faulty] = [0, true]
      const made = project(
        { "a.txt": "" },
        async ({ name, turn, directory, write }) => {
          const { needs, isolate, breaks } = nodes.find(({ id }) => id === name)
          lacked.push(...needs.filter((need) => !existsSync(join(directory, `${need}.txt`))))
          const isBad = faulty && isolate && (breaks === "always" || (breaks === "once" && turn === 0))
          await write({ [`${name}.txt`]: isBad ? `bad ${turn}` : "good" })
          if (++turns === crash && faulty) abandon(liveRuns()[0])
        },
        { verify: { gate: "! grep -q bad *.txt" } },
      )
      const arrived = () => nodes.filter(({ id }) => existsSync(join(made.folder, `${id}.txt`)))

      await made.spawn(nodes.map(({ id, needs, isolate }) => ({ id, needs, isolate })))
      for (const { id, needs } of arrived())
        for (const each of [id, ...needs]) expect(made.read(`${each}.txt`)).toBe("good")

      faulty = false
      await made.runs({ action: "resume", run: made.latest().id })
      expect([made.latest().status, lacked]).toEqual(["succeeded", []])
      expect(nodes.map(({ id }) => made.read(`${id}.txt`))).toEqual(nodes.map(() => "good"))
      expect([engine.pool.inUse().size, engine.runs.size]).toEqual([0, 0])
    },
  )
  await fc.assert(property, { ...seeded, numRuns: 6, endOnFailure: true })
})

test("children that all delegate finish under any limit, and stop at the depth limit", async () => {
  await fc.assert(
    fc.asyncProperty(limits, fc.integer({ min: 1, max: 3 }), async (limit, maxDepth) => {
      let turns = 0
      const settings = {
        background_task: { defaultConcurrency: limit.global, modelConcurrency: { "a/one": limit.model } },
        safety: { maxTotalSpawned: limit.alive, maxDepth },
        agents: { reader: { permission: { spawn_agent: "allow" } } },
      }
      const pair = [{ id: "x" }, { id: "y" }]
      const host = memoryApp(scratchFolder(), settings, async ({ call, step }) => {
        turns++
        const answer = await drive({ app: host.app, call }, "reader").spawn(pair).catch(String)
        return (await step()) ? answer : ""
      })
      expect(await drive(host, "reader").spawn(pair)).toContain(`Delegation stops at depth ${maxDepth}`)
      expect(turns).toBe(2 ** (maxDepth + 1) - 2)
      expect(engine.pool.inUse().size).toBe(0)
    }),
    { ...seeded, numRuns: 25 },
  )
})

test("a child never gets more than its parent or its own agent allows, nor less than both do", () => {
  const rules = fc.array(
    fc.record({
      scope: fc.constantFrom("* *", "edit *", "edit docs/*", "bash *", "bash git*", "bash git push*"),
      action: fc.constantFrom("allow", "ask", "deny"),
    }),
    { maxLength: 6 },
  )
  const spell = (list) =>
    [{ scope: "* *", action: "allow" }, ...list].map(({ scope, action }) => {
      const [permission, ...pattern] = scope.split(" ")
      return { permission, pattern: pattern.join(" "), action }
    })
  const order = ["allow", "ask", "deny"]
  fc.assert(
    fc.property(rules.map(spell), rules.map(spell), (parent, child) => {
      const inForce = [...child, ...narrowingRules(parent, child)]
      for (const [tool, input] of [
        ["edit", "a.ts"],
        ["edit", "docs/a"],
        ["bash", "ls"],
        ["bash", "git log"],
        ["bash", "git push"],
        ["read", "a"],
      ]) {
        const level = (list) => order.indexOf(actionFor(list, tool, input))
        expect(level(inForce)).toBe(Math.max(level(parent), level(child)))
      }
    }),
    { ...seeded, numRuns: 1000 },
  )
})
