import { describe, expect, test } from "bun:test"
import fc from "fast-check"
import { formatCost, formatDuration } from "../../../src/base/format.ts"
import { apportion, costColumn, durationParts } from "../../../src/base/rounding.ts"
import { costsOf, dearest } from "../../../src/run/costs.ts"
import { criticalPath, pathSteps, tasksOnPath, withTimes } from "../../../src/run/critical-path.ts"
import { applyEvent, newRun } from "../../../src/run/fold.ts"
import { activeMs, runMs } from "../../../src/run/state.ts"

const seeded = { seed: 20_262, numRuns: 300 }
const HOUR = 3_600_000
const sum = (numbers: number[]) => numbers.reduce((total, number) => total + number, 0)

const tenthsIn = (text: string) =>
  sum([...text.matchAll(/([\d.]+)([hms])/g)].map(([, n, unit]) => Math.round(+n * { h: 36_000, m: 600, s: 10 }[unit])))
const microsIn = (text: string) => Math.round(Number(text.slice(1)) * 1e6)

/** Tasks are ids, or an id followed by those that it needs. */
function journal(...tasks: (string | string[])[]) {
  const taskOf = (entry: string | string[]) => {
    const [id, ...needs] = [entry].flat()
    return { id, needs, agent: "worker", prompt: "", checks: [], maxIterations: 1 }
  }
  const run = newRun("run", { tasks: tasks.map(taskOf) } as any, 0)
  const at = (time: number, type: string, rest = {}) => applyEvent(run, { type, at: time, ...rest } as any)
  return {
    run,
    at,
    expand: (time: number, task: string, ids: string[]) => at(time, "expanded", { task, tasks: ids.map(taskOf) }),
    /** `on` is a task of this run, or a holder. */
    wait: (time: number, task: string | undefined, what: string, on?: string | object, since?: number) =>
      at(time, "waited", { task, for: what, on: typeof on === "string" ? { run: "run", task: on } : on, since }),
    work(task: string, phases: Record<string, number>, end?: number) {
      for (const [phase, time] of Object.entries(phases)) at(time, "phase", { task, phase })
      if (end !== undefined) at(end, "finished", { task, outcome: { status: "done", report: "" } })
    },
    path: (now: number) => withTimes(pathSteps(run, criticalPath(run, now))).map(({ name, time }) => `${name} ${time}`),
  }
}

const anyRun = fc
  .array(
    fc.record({
      after: fc.oneof(fc.constant(0), fc.nat(50), fc.nat(30_000), fc.nat(HOUR)),
      task: fc.constantFrom("a", "b", "c", "d", "e[1]", "e[2]"),
      what: fc.constantFrom(
        ..."queued working working checking landing finished waited waited waited spent spent gated crash end".split(
          " ",
        ),
      ),
      wait: fc.record({
        task: fc.constantFrom(undefined, "a", "b", "c", "e", "e[1]"),
        for: fc.constantFrom("need", "slot", "gate"),
        on: fc.option(
          fc.record({ run: fc.constantFrom("run", "other"), task: fc.constantFrom(undefined, "a", "b", "d") }),
          { nil: undefined },
        ),
        since: fc.option(fc.nat(HOUR), { nil: undefined }),
      }),
      model: fc.constantFrom("a/one", "b/two", "b/three"),
      agent: fc.constantFrom(undefined, "worker", "oracle", "momus"),
      nested: fc.boolean(),
      usage: fc.record({ tokens: fc.nat(1e6), cost: fc.nat(3e6).map((micros) => micros / 1e6) }),
    }),
    { maxLength: 60, size: "max" },
  )
  .map((steps) => {
    const { run, at, work, expand } = journal("a", ["b", "a"], "c", ["d", "b", "c"], ["e", "a"])
    expand(0, "e", ["e[1]", "e[2]"])
    let [now, paused] = [0, 0]
    for (const { after, what, task, wait, ...spent } of steps) {
      now += after
      if (what === "crash" || what === "end") {
        at(now, what === "crash" ? "cut-off" : "ended")
        paused += spent.usage.tokens
        now += spent.usage.tokens
        at(now, "resumed")
      } else if (what === "spent") at(now, "spent", { task, ...spent })
      else if (what === "waited") at(now, "waited", wait)
      else if (what === "gated") at(now, "gated", { gate: { breakages: [] } })
      else if (what === "finished") work(task, {}, now)
      else if (!run.tasks.get(task).outcome) work(task, { [what]: now })
    }
    return { run, now, paused }
  })

describe("in any run", () => {
  test("the path's parts add up to the run's time, which with its pauses is all the time since it began", () => {
    fc.assert(
      fc.property(anyRun, ({ run, now, paused }) => {
        const parts = criticalPath(run, now)
        expect([sum(parts.map(({ ms }) => ms)), runMs(run, now)]).toEqual([now - paused, now - paused])
        expect(parts.filter(({ ms }) => ms <= 0)).toEqual([])
        for (const [id, state] of run.tasks) {
          const own = parts.filter(({ task, doing }) => task === id && doing !== "queued")
          expect(sum(own.map(({ ms }) => ms))).toBeLessThanOrEqual(activeMs(state, now))
          expect(activeMs(state, now)).toBeLessThanOrEqual(now - paused)
        }
        const shown = withTimes(pathSteps(run, parts)).map(({ time }) => tenthsIn(time))
        expect(sum(shown)).toBe(tenthsIn(formatDuration(now - paused)))
      }),
      seeded,
    )
  })

  test("the rows of each table add up to what was spent, however many are shown", () => {
    fc.assert(
      fc.property(anyRun, fc.integer({ min: 2, max: 12 }), ({ run }, limit) => {
        for (const rows of Object.values(costsOf(run)).map((all) => dearest(all, limit))) {
          expect(rows.length).toBeLessThanOrEqual(limit)
          expect(sum(rows.map(({ tokens }) => tokens))).toBe(run.spent.tokens)
          expect(sum(rows.map(({ cost }) => cost))).toBeCloseTo(run.spent.cost, 9)
          const { parts, total } = costColumn(
            rows.map(({ cost }) => cost),
            run.spent.cost,
          )
          expect(sum(parts.map(microsIn))).toBe(microsIn(total))
          expect(Math.abs(microsIn(total) - run.spent.cost * 1e6)).toBeLessThanOrEqual(5001)
        }
      }),
      seeded,
    )
  })
})

describe("rounded parts", () => {
  test("add up, and none is off by a whole unit", () => {
    fc.assert(
      fc.property(fc.array(fc.integer({ min: 1, max: 1e9 }), { minLength: 1 }), fc.nat(1e6), (parts, total) => {
        const shares = apportion(parts, total)
        expect(sum(shares)).toBe(total)
        for (const [index, share] of shares.entries())
          expect(Math.abs(share - (parts[index] / sum(parts)) * total)).toBeLessThan(1)
      }),
      seeded,
    )
  })

  test.each([0, 49, 9949, 9950, 9999, 10_000, 59_500, 3_599_499, 3_599_500, HOUR + 59_500])("add up to %d ms", (ms) => {
    expect(sum(durationParts([ms / 3, ms / 3, ms / 3]).map(tenthsIn))).toBe(tenthsIn(formatDuration(ms)))
  })

  test("of a cent are not shown as nothing", () => {
    expect(costColumn([0.004, 0.784], 0.788)).toEqual({ parts: ["$0.0040", "$0.7840"], total: "$0.7880" })
    expect(costColumn([0.00002, 1], 1.00002).parts).toEqual(["$0.000020", "$1.000000"])
    expect(costColumn([0.125, 0.125, 0], 0.25)).toEqual({ parts: ["$0.13", "$0.12", "$0.00"], total: "$0.25" })
  })

  test("have the total of the run's heading, also halfway between two amounts", () => {
    const steps = (count: number) => sum(Array(count).fill(0.00045))
    expect(costColumn([steps(3), steps(2), steps(2)], steps(7)).total).toBe(formatCost(steps(7)))
  })
})

describe("the critical path", () => {
  test.each([-300, 0, 300])("goes through the task that freed the slot, recorded as over %d ms off", (off) => {
    const { work, wait, path } = journal("slow", "twin", "short")
    work("slow", { queued: 0, working: 1 }, 20_000 + off)
    work("twin", { queued: 0, working: 1 }, 20_000)
    wait(20_000, "short", "slot", "slow", 0)
    work("short", { queued: 0, working: 20_000 }, 23_000)
    expect(path(23_000).slice(0, 2)).toEqual(["slow 20s", "short 3s"])
  })

  test("of a run that journalled no waits claims only what its needs show, through a resume too", () => {
    const { at, work, path } = journal("slow", "short", ["next", "short"], ["last", "next"])
    work("slow", { working: 0 }, 20_000)
    work("short", { queued: 0, working: 20_000 }, 23_000)
    at(23_000, "cut-off")
    at(90_000, "resumed")
    work("next", { working: 90_000 }, 95_000)
    work("last", { working: 95_000 }, 97_000)
    at(100_000, "gated", { gate: { breakages: [] } })
    expect(path(100_000)).toEqual(["short 23s", "next 5s", "last 2s", "final checks 3s"])
  })

  test("goes through the gate and the review that sent a task back", () => {
    const { work, wait, at, path } = journal("quick", "slow", "review")
    work("quick", { working: 0 }, 5000)
    work("slow", { working: 0 }, 10_000)
    wait(10_000, undefined, "need", "slow")
    wait(13_000, "review", "gate")
    work("review", { working: 13_000 }, 20_000)
    wait(20_000, undefined, "need", "review")
    at(22_000, "sent-back", { task: "quick", commands: [], result: {} })
    wait(22_000, "quick", "review")
    work("quick", { working: 22_000 })
    expect(path(30_000)).toEqual(["slow 10s", "final checks 3s", "review 7s", "final checks 2s", "quick 8s"])
  })

  test("takes a moment in the queue for no wait", () => {
    const { work, path } = journal("design", "docs", ["api", "design"])
    work("design", { working: 0 }, 10_000)
    work("docs", { working: 0 }, 10_030)
    work("api", { queued: 10_000, working: 10_040 }, 15_000)
    expect(path(15_000)).toEqual(["design 10s", "api 5s"])
  })

  test("names the task of another run that held the slot", () => {
    const { work, wait, path } = journal("bystander", "late")
    work("bystander", { working: 0 }, 20_000)
    wait(20_000, "late", "slot", { run: "run_2", task: "hog" }, 0)
    work("late", { queued: 0, working: 20_000 }, 23_000)
    expect(path(23_000)).toEqual(["waiting for a slot behind hog of run_2 20s", "late 3s"])
  })

  test("prefers what a task needs, follows a wait for files, and names the final checks", () => {
    const { at, work, wait, path } = journal("need", "twin", ["next", "need"], "same-files")
    work("need", { working: 0 }, 10_000)
    work("twin", { working: 0 }, 10_000)
    wait(30_001, "same-files", "files", "next")
    work("next", { queued: 10_000, working: 10_005 }, 30_000)
    work("same-files", { working: 30_001 }, 40_000)
    at(130_000, "gated", { gate: { breakages: [] } })
    at(130_000, "ended")
    expect(path(130_000)).toEqual(["need 10s", "next 20s", "same-files 10s", "final checks 1m 30s"])
  })

  test("gives a fan-out's items as one step", () => {
    const { run, expand, work, wait, path } = journal("each", ["sum", "each"])
    expand(0, "each", ["each[1]", "each[2]"])
    work("each[1]", { working: 0 }, 10_000)
    wait(10_000, "each[2]", "slot", "each[1]", 0)
    work("each[2]", { queued: 0, working: 10_000 }, 20_000)
    work("sum", { working: 20_000 })
    expect(path(25_000)).toEqual(["2 items of each 20s", "sum 5s"])
    expect(tasksOnPath(run, criticalPath(run, 25_000))).toEqual(["each[1]", "each[2]", "each", "sum"])
  })
})

test("a run's clock leaves out the night before a resume, but no short wait and no long task", () => {
  const { run, at, work, path } = journal("first", ["second", "first"])
  work("first", { working: 0 }, HOUR)
  work("second", { working: HOUR + 500 })
  at(2 * HOUR, "cut-off")
  // The process that tidied up died too.
  at(5 * HOUR, "cut-off")
  at(9 * HOUR, "resumed")
  work("second", { working: 9 * HOUR })
  expect(run.pauses).toEqual([{ from: 2 * HOUR, to: 9 * HOUR }])
  expect([HOUR, 9 * HOUR, 10 * HOUR].map((moment) => runMs(run, moment))).toEqual([HOUR, 2 * HOUR, 3 * HOUR])
  expect(path(10 * HOUR)).toEqual(["first 1h 0m", "second 2h 0m"])
})

test("giving up an interrupted run the next day adds nothing to its time", () => {
  const { run, at, work } = journal("cut")
  work("cut", { working: 0 })
  at(5000, "cut-off")
  work("cut", {}, 24 * HOUR)
  at(24 * HOUR, "ended")
  expect([runMs(run, run.endedAt), activeMs(run.tasks.get("cut"), run.endedAt)]).toEqual([5000, 5000])
})
