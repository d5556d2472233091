import { expect, test } from "bun:test"
import { memoryApp } from "../../../harness/memory-host.ts"
import { until } from "../../../harness/until.ts"
import { sessionCompaction } from "../../../src/hooks/session-compaction.ts"
import { cancelRalph } from "../../../src/tools/cancel-ralph.ts"
import { offerTool } from "../../../src/tools/tool.ts"
import { stoppedClock } from "../../clock.ts"
import { scratchFolder } from "../../scratch.ts"
import { drive } from "./drive.ts"

const never = () => new Promise<string>(() => {})

function setUp(settings: object, child: Parameters<typeof memoryApp>[2]) {
  const prompts: string[] = []
  const host = memoryApp(scratchFolder(), settings, (turn) => {
    prompts.push(turn.text)
    return child(turn)
  })
  return { ...host, ...drive(host, "reader"), prompts }
}

test.each([
  [
    [
      { id: "a", needs: ["b"] },
      { id: "b", needs: ["a"] },
    ],
    "cycle: a → b → a",
  ],
  [[{ id: "a", needs: ["nope"] }], 'needs "nope"'],
  [[{ id: "a" }, { id: "a" }], 'Two tasks have the id "a"'],
  [[{ id: "a" }, { id: "b", agent: "wizard" }], 'no agent "wizard". Choose from: worker, reader'],
  [[{ id: "a", session: "ses_gone" }], "not a child's session id"],
  [[{ id: "a", isolate: true }], "isolate needs a git repository"],
  [[{ id: "a", maxIterations: -1 }], "maxIterations"],
  [[{ id: "a", prompt: "x".repeat(200_001) }], "at most 200000 characters"],
  [[{ id: "a", schema: { $ref: "#/nowhere" } }], "cannot be used"],
  [Array.from({ length: 5001 }, (_, n) => ({ id: `t${n}` })), "at most 5000 tasks"],
])("a graph that cannot run is refused before anything starts (%#)", async (tasks, message) => {
  const { spawn, prompts } = setUp({}, async () => "ok")
  await expect(spawn(tasks)).rejects.toThrow(message)
  expect(prompts).toEqual([])
})

test("the longest chain goes first", async () => {
  const { spawn, prompts } = setUp({ background_task: { defaultConcurrency: 1 } }, async () => "ok")
  await spawn([{ id: "lone" }, { id: "a" }, { id: "b", needs: ["a"] }, { id: "c", needs: ["b"] }])
  expect(prompts.map((prompt) => prompt.split("\n")[0])).toEqual(["a", "b", "lone", "c"])
})

test("a task starts when its own needs are met, and a full model blocks no other", async () => {
  const gate = Promise.withResolvers<string>()
  const settings = { background_task: { defaultConcurrency: 2, modelConcurrency: { "a/one": 1 } } }
  const { spawn, latest } = setUp(settings, async ({ text }) => {
    if (text.startsWith("last")) gate.resolve("ok")
    return text.startsWith("slow") ? gate.promise : "ok"
  })
  await spawn([
    { id: "slow1" },
    { id: "slow2" },
    { id: "slow3" },
    { id: "first", model: "b/one" },
    { id: "last", model: "b/one", needs: ["first"] },
  ])
  expect(latest().status).toBe("succeeded")
})

test("a budget covers grandchildren and unpriced tokens, and a resume needs more", async () => {
  const settings = { agents: { reader: { permission: { spawn_agent: "allow" } } }, safety: { budgetTokens: 1000 } }
  let steps = 0
  const host = setUp(settings, async ({ text, call, step, watch }) => {
    if (text === "parent") await drive({ app: host.app, call }, "reader").spawn([{ id: "spender" }])
    while (await step()) {
      steps++
      watch({ kind: "step", model: "a/one", usage: { tokens: 400, cost: text === "free" ? 0 : 0.4 } })
    }
    return ""
  })
  expect(await host.spawn([{ id: "parent" }], { budgetUsd: 1 })).toContain("the budget of $1.00 is spent")
  expect(steps).toBe(3)
  await expect(host.runs({ action: "resume" })).rejects.toThrow("has spent $1.20")
  expect(await host.spawn([{ id: "free" }])).toContain("the budget of 1000 tokens is spent")
  expect(steps).toBe(6)
})

test("a task past maxTaskMs fails alone, however lively it is", async () => {
  using clock = stoppedClock()
  const { spawn, outcome, prompts } = setUp({ safety: { maxTaskMs: 100 } }, async ({ text, watch }) => {
    watch({ kind: "tool-started", callID: "1", tool: "bash", input: {} })
    return text === "stuck" ? never() : "ok"
  })
  const report = spawn([{ id: "stuck" }, { id: "fine" }])
  await until(() => prompts.length === 2 && outcome("fine"))
  clock.advance(100)
  await report
  expect([outcome("stuck").cause, outcome("fine").status]).toEqual(["timeout", "done"])
})

test("every long report keeps its ends and fits the host's limit, in Japanese too", async () => {
  const { spawn } = setUp(
    {},
    async ({ text }) => `始${text}\n${"長い報告の一行です。\n".repeat(text === "short" ? 1 : 9000)}終${text}`,
  )
  const ids = ["a", "b", "short", "c"]
  const result = await spawn(ids.map((id) => ({ id })))
  for (const id of ids) expect(result).toMatch(new RegExp(`始${id}\\n[^]*終${id}\\n`))
  expect(Buffer.byteLength(result)).toBeLessThan(50_000)
  expect((await Bun.file(result.match(/whole text is in (.+)\]/)[1]).text()).split("\n")).toHaveLength(9002)
})

test("wait takes a background run's results, so no message repeats them", async () => {
  const gate = Promise.withResolvers<string>()
  const { spawn, runs, sent } = setUp({}, () => gate.promise)
  await spawn([{ id: "a" }], { background: true })
  const waiting = runs({ action: "wait" })
  gate.resolve("the findings")
  expect(await waiting).toContain("the findings")
  await spawn([{ id: "b" }], { background: true })
  await until(() => sent.length > 0)
  expect(sent).toEqual([expect.stringContaining("## b: done")])
})

test("steering reaches a task that has not started", async () => {
  const gate = Promise.withResolvers<string>()
  const { spawn, runs, prompts } = setUp({}, () => gate.promise)
  await spawn([{ id: "a" }, { id: "b", needs: ["a"] }], { background: true })
  await runs({ action: "steer", task: "b", message: "Use tabs" })
  gate.resolve("ok")
  await runs({ action: "wait" })
  expect(prompts.map((prompt) => prompt.includes("Use tabs"))).toEqual([false, true])
})

test("a child that is compacted gets its steering back with its brief", async () => {
  const gate = Promise.withResolvers<string>()
  const host = setUp({}, async ({ text, session }) => {
    if (text === "a") return gate.promise
    return (await sessionCompaction.compacted({ sessionID: session.id, notes: [] } as any, host.app)).notes.join()
  })
  await host.spawn([{ id: "a" }, { id: "b", prompt: "Use spaces", needs: ["a"] }], { background: true })
  await host.runs({ action: "steer", task: "b", message: "Use tabs" })
  gate.resolve("ok")
  await host.runs({ action: "wait" })
  expect(host.outcome("b").report).toMatch(/Use spaces.*Use tabs/s)
})

test("a loop goes on after an iteration that ran out of time", async () => {
  const { loop, prompts, outcome } = setUp({}, async ({ text }) =>
    text.startsWith("goal") ? never() : "<promise>DONE</promise>",
  )
  await loop({ iterationTimeoutMs: 300 })
  expect(outcome("loop").status).toBe("done")
  expect(prompts[1]).toContain("time limit")
})

test.each([-1, "ten", 1.5, 101])("a loop limit of %p is an error", async (maxIterations) => {
  await expect(setUp({}, never).loop({ maxIterations })).rejects.toThrow("maxIterations")
})

test.each([{}, { maxIterations: 0 }])(
  "a loop with %j ends after ten iterations, though each fails in a new way",
  async (limit) => {
    const { loop, prompts, outcome } = setUp({}, async () => "<promise>DONE</promise>")
    await loop({ ...limit, check: "echo again >> log; cat log; false" })
    expect([prompts.length, outcome("loop").cause]).toEqual([10, "check"])
  },
)

test("a child that always delegates by a loop stops at the depth limit", async () => {
  const settings = { agents: { reader: { permission: { spawn_agent: "allow" } } } }
  const host = setUp(settings, async ({ call }) => {
    const answer = await drive({ app: host.app, call }, "reader").loop({}).catch(String)
    return `${answer}\n<promise>DONE</promise>`
  })
  expect(await host.loop({})).toContain("Delegation stops at depth 2")
  expect(host.prompts).toHaveLength(2)
})

test("a child may not delegate unless the user permits it", async () => {
  const host = setUp({}, ({ call }) =>
    drive({ app: host.app, call }, "reader")
      .spawn([{ id: "inner" }])
      .catch(String),
  )
  expect(await host.spawn([{ id: "outer" }])).toContain("Children may not delegate")
  expect(host.prompts).toEqual(["outer"])
})

test("a check that outlasts checkTimeoutMs fails", async () => {
  const { spawn } = setUp({ safety: { checkTimeoutMs: 100 } }, async () => "ok")
  expect(await spawn([{ id: "a", check: "sleep 600", maxIterations: 1 }])).toContain("a: failed (check)")
})

test("cancel_ralph with an id spares the other loops, and list shows both", async () => {
  const { app, call, loop, runs } = setUp({}, never)
  const cancel = (args: object) => offerTool(cancelRalph, app).execute(args, call)
  const start = async () => /run_\w+/.exec(await loop({ background: true }))[0]
  const [first, second] = [await start(), await start()]
  await expect(cancel({ id: "run_none" })).rejects.toThrow(`It has: ${first}, ${second}`)
  expect(await cancel({ id: first })).toContain("## loop: cancelled")
  expect((await runs({ action: "list" })).match(/^\w+ \w+/gm).sort()).toEqual(
    [`${first} cancelled`, `${second} running`].sort(),
  )
  await cancel({})
})
