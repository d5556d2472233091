import { expect, test } from "bun:test"
import { memoryApp } from "../../../harness/memory-host.ts"
import { taskOfSession } from "../../../src/engine/live.ts"
import { noteAccepted } from "../../../src/engine/task/unreported.ts"
import { taskLimits } from "../../../src/hooks/task-limits.ts"
import { meaning } from "../../../src/host/errors.ts"
import { scratchFolder } from "../../scratch.ts"
import { drive } from "./drive.ts"

/** Children that spend $0.30 a step until they are stopped, or `steps` are taken. The limit is $1. */
function spenders({ allows = false, steps = Infinity, settings = {} } = {}) {
  let total = 0
  const asked: string[] = []
  const host = memoryApp(
    scratchFolder(),
    { safety: { budgetUsd: 1 }, ...settings },
    async ({ text, call, step, watch }) => {
      if (text === "parent" && (await step()))
        return drive({ app: host.app, call }, "reader").spawn([{ id: "x" }, { id: "y" }])
      for (let taken = 0; taken < steps && (await step()); taken++) {
        await new Promise(setImmediate)
        total += 0.3
        watch({ kind: "step", model: "a/one", usage: { tokens: 100, cost: 0.3 } })
      }
      return "Done."
    },
  )
  host.call.permit = async ({ permission, patterns }) => {
    asked.push(`${permission}: ${patterns}`)
    if (!allows) throw meaning("REFUSED", new Error("No."))
  }
  const userSpeaks = () =>
    taskLimits.message({ sessionID: host.call.sessionID, isRoot: true, fromUser: true } as any, host.app)
  return { ...host, ...drive(host, "reader"), asked, userSpeaks, spent: () => total.toFixed(2) }
}

test("eight children pass the budget by less than two steps in all", async () => {
  const { spawn, spent } = spenders()
  await spawn([..."abcdefgh"].map((id) => ({ id })))
  expect(Number(spent())).toBeWithin(1, 1.6)
})

test("parents that wait for their children hold back no part of the budget", async () => {
  const settings = { safety: { budgetUsd: 0.1 }, agents: { reader: { permission: { spawn_agent: "allow" } } } }
  const { spawn, spent } = spenders({ settings })
  await spawn([1, 2].map((number) => ({ id: `p${number}`, prompt: "parent" })))
  expect(spent()).toBe("0.30")
})

test("a model that wants more than the user's limit, at the start or on resume, has the user asked", async () => {
  const { spawn, runs, asked, spent, latest } = spenders()
  expect(await spawn([{ id: "a" }], { budgetUsd: 3 })).toContain(
    "The budget stays at $1.00 (safety.budgetUsd), because the user did not allow $3.00.",
  )
  await expect(runs({ action: "resume", budgetUsd: 6 })).rejects.toThrow("the user did not allow $4.80")
  expect([spent(), latest().budget.usd]).toEqual(["1.20", 1])
  expect(asked).toEqual(["$3.00", "$4.80"].map((usd) => `budget: ${usd} more for agents, past your limit of $1.00`))
})

test("the user's yes raises the limit, and a lower budget asks nobody", async () => {
  const { spawn, asked, spent } = spenders({ allows: true })
  await spawn([{ id: "a" }], { budgetUsd: 0.5 })
  expect([spent(), asked]).toEqual(["0.60", []])
  await spawn([{ id: "b" }], { budgetUsd: 2 })
  expect([spent(), asked.length]).toEqual(["2.70", 1])
})

test("the runs of one message share the limit, and the next message has its own", async () => {
  const { spawn, runs, spent, userSpeaks } = spenders({ steps: 3 })
  expect(await spawn([{ id: "a" }])).toContain("a: done")
  expect(await spawn([{ id: "b" }])).toMatch(/this message's runs have spent their budget[\s\S]*b: failed \(budget\)/)
  await expect(spawn([{ id: "c" }])).rejects.toThrow("for this message the budget of $1.00 is spent")
  expect(spent()).toBe("1.20")
  userSpeaks()
  expect(await runs({ action: "resume" })).toContain("b: done")
})

test("a host that cannot be asked is not taken for a user who said no", async () => {
  const { spawn, call } = spenders()
  call.permit = () => Promise.reject(new Error("socket closed"))
  await expect(spawn([{ id: "a" }], { budgetUsd: 3 })).rejects.toThrow("socket closed")
  await expect(spawn([{ id: "a", check: "true" }])).rejects.toThrow("could not be asked for permission")
})

test.each([true, false])(
  "an uncounted step is marked as an estimate unless it was measured: %p",
  async (isMeasured) => {
    const host = memoryApp(scratchFolder(), {}, async ({ session }) => {
      const estimate = async () => ({ tokens: 100, cost: 0.3, isMeasured })
      noteAccepted(taskOfSession(session.id), { model: "a/one", estimate }, Promise.resolve())
      return "Done."
    })
    const { spawn, latest } = drive(host, "reader")
    await spawn([{ id: "a" }])
    const { usage, isEstimated = false } = latest().tasks.get("a")
    expect([usage.cost, isEstimated]).toEqual([0.3, !isMeasured])
  },
)
