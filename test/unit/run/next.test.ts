import { expect, test } from "bun:test"
import fc from "fast-check"
import { applyEvent, newRun } from "../../../src/run/fold.ts"
import { bearsOnNext, next } from "../../../src/run/next.ts"
import { objectionTo } from "../../../src/run/objection.ts"
import { countedMs, isUnderWay } from "../../../src/run/state.ts"

function runOf(tasks: object[]) {
  const run = newRun("run", { tasks: tasks.map((task) => ({ needs: [], checks: [], ...task })) } as any, 0)
  const happen = (event: any) => {
    expect(objectionTo(run, event)).toBeUndefined()
    applyEvent(run, { ...event, at: 1 })
  }
  return {
    run,
    happen,
    start: (task: string) => happen({ type: "phase", task, phase: "queued" }),
    finish: (task: string, outcome: object) => happen({ type: "finished", task, outcome: { report: "", ...outcome } }),
    moves: (now = 0) =>
      next(run, now).map((move: any) => [move.kind, move.task, move.outcome?.status].join(" ").trim()),
  }
}

test("a task starts on its own needs, and is skipped as soon as one fails", () => {
  const { start, finish, moves } = runOf([
    { id: "a" },
    { id: "b" },
    { id: "c", needs: ["a", "b"] },
    { id: "d", after: ["a"] },
  ])
  expect(moves()).toEqual(["start a", "start b"])
  start("a")
  start("b")
  expect(moves()).toEqual([])
  finish("a", { status: "failed" })
  expect(moves()).toEqual(["finish c skipped", "start d"])
})

test("cancelling stops a task that is under way, and ends one that waits at once", () => {
  const { start, happen, moves } = runOf([{ id: "a" }, { id: "b", needs: ["a"] }])
  start("a")
  happen({ type: "cancel-requested", task: "b" })
  expect(moves()).toEqual(["finish b cancelled"])
  happen({ type: "cancel-requested" })
  expect(moves()).toEqual(["stop a", "finish b cancelled"])
})

test("a parked task wakes while its run goes on, and otherwise the run ends with a time to wake", () => {
  const { run, start, finish, happen, moves } = runOf([{ id: "a" }, { id: "b", needs: ["a"] }, { id: "slow" }])
  start("slow")
  finish("a", { status: "parked", until: 100 })
  expect([moves(99), moves(100)]).toEqual([["sleep"], ["wake a"]])
  happen({ type: "woken", task: "a" })
  expect(moves(100)).toEqual(["start a"])
  finish("a", { status: "parked", until: 200 })
  finish("slow", { status: "done" })
  expect(moves(150)).toEqual(["finish b skipped"])
  finish("b", { status: "skipped" })
  expect(next(run, 150)).toEqual([{ kind: "end", wakeAt: 200 }])
})

test("any graph comes to its end under any outcomes, and only the events that say so change what is next", () => {
  const node = fc.record({
    needs: fc.uniqueArray(fc.nat(7), { maxLength: 3 }),
    items: fc.option(fc.nat(3), { freq: 2 }),
  })
  const luck = fc.infiniteStream(
    fc.constantFrom("done", "done", "done", "failed", "parked", "cancel", "steer", "resume"),
  )
  const property = fc.property(fc.array(node, { minLength: 1, maxLength: 8 }), luck, (nodes, fate) => {
    const { run, happen, start, finish } = runOf(
      nodes.map(({ needs, items }, index) => ({
        id: `t${index}`,
        needs: needs.filter((need) => need < index).map((need) => `t${need}`),
        each: items === null ? undefined : { items: Array(items).fill(0) },
      })),
    )
    for (let round = 0; run.endedAt === undefined; round++) {
      expect(round).toBeLessThan(1000)
      for (const move of next(run, round) as any[]) {
        const state = run.tasks.get(move.task)
        if (move.kind === "start") {
          expect(state.task.needs.every((need) => run.tasks.get(need).outcome?.status === "done")).toBe(true)
          start(move.task)
        } else if (move.kind === "expand") {
          const tasks = (state.task.each as any).items.map((_, n) => ({ id: `${move.task}[${n}]`, needs: [] }))
          happen({ type: "expanded", task: move.task, tasks })
        } else if (move.kind === "finish") finish(move.task, move.outcome)
        else if (move.kind === "stop") finish(move.task, { status: "cancelled" })
        else if (move.kind === "wake") happen({ type: "woken", task: move.task })
        else if (move.kind === "end") happen({ type: "ended" })
      }
      const task = run.tasks.values().find(isUnderWay)?.task.id
      if (!task) continue
      const before = next(run, round)
      const quiet = { type: "answered", task, report: "" } as const
      happen(quiet)
      expect([bearsOnNext(quiet), next(run, round)]).toEqual([false, before])
      const { value } = fate.next()
      if (value === "cancel") happen({ type: "cancel-requested", task })
      else if (value === "steer") happen({ type: "steered", task, id: `${round}`, message: "" })
      else if (value === "resume") happen({ type: "resumed" })
      else finish(task, { status: value, until: round + 3 })
    }
    expect(run.tasks.values().every(({ outcome }) => outcome)).toBe(true)
  })
  fc.assert(property, { seed: 20_262, numRuns: 300 })
})

test("waiting to land does not count against a task's time", () => {
  const spans = [
    { phase: "working", from: 10, to: 20 },
    { phase: "landing", from: 20, to: 5000 },
    { phase: "working", from: 5000 },
  ]
  expect(countedMs({ spans, startedAt: 10 } as any, 5005)).toBe(15)
})
