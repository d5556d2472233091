import { expect, test } from "bun:test"
import fc from "fast-check"
import { applyEvent, newRun } from "../../../src/run/fold.ts"
import { bearsOnNext, next } from "../../../src/run/next.ts"
import { objectionTo } from "../../../src/run/objection.ts"
import { countedMs, dependantsOf, isUnderWay, notTakenIn, tipOf } from "../../../src/run/state.ts"

function runOf(tasks: object[], plan = {}) {
  const run = newRun("run", { ...plan, tasks: tasks.map((task) => ({ needs: [], checks: [], ...task })) } as any, 0)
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

test("work crosses between the line and the checkout before whoever needs it starts", () => {
  const { happen, finish, moves } = runOf(
    [
      { id: "a", isolate: {} },
      { id: "b", needs: ["a"] },
      { id: "c", isolate: {}, needs: ["b"] },
    ],
    { line: { base: "0", merges: [] } },
  )
  happen({ type: "merged", task: "a", from: "0", to: "1" })
  finish("a", { status: "done" })
  expect(moves()).toEqual(["hand-over"])
  happen({ type: "handed-over", tip: "1", landings: [{ task: "a", from: "0", to: "1" }] })
  expect(moves()).toEqual(["start b"])
  finish("b", { status: "done", changes: { files: ["b"] } })
  expect(moves()).toEqual(["take-in"])
  happen({ type: "line", line: { base: "2", merges: [] }, takenIn: ["b"] })
  expect(moves()).toEqual(["start c"])
})

test("a run with a line neither hangs nor spins, whatever the gate says and wherever it is cut off", () => {
  const node = fc.record({
    needs: fc.uniqueArray(fc.nat(5), { maxLength: 2 }),
    isolate: fc.constantFrom({}, {}, undefined),
    files: fc.constantFrom(undefined, undefined, ["a"], ["b"]),
  })
  const luck = fc.infiniteStream(fc.noBias(fc.nat(99)))
  const property = fc.property(fc.array(node, { minLength: 2, maxLength: 6 }), luck, (nodes, dice) => {
    const tasks = nodes.map(({ needs, ...rest }, index) => ({
      id: `t${index}`,
      needs: needs.filter((need) => need < index).map((need) => `t${need}`),
      ...rest,
    }))
    const { run, happen, start, finish } = runOf(tasks, { line: { base: "0", merges: [] } })
    const states = [...run.tasks.values()]
    const chance = (percent: number) => dice.next().value < percent
    const anyOf = <T>(list: T[]): T => list[dice.next().value % list.length]
    const without = (off: any[]) => {
      const ids = [...off, ...dependantsOf(run, off)].map(({ task }) => task.id)
      return { ...run.line, merges: run.line.merges.filter(({ task }) => !ids.includes(task)) }
    }

    /** As `moveLine` does. It makes no move while a task has merged and not yet ended. */
    function moveLine(kind: string) {
      expect(states.filter(({ merged, outcome }) => merged && !outcome)).toEqual([])
      const takenIn = notTakenIn(states).map(({ task }) => task.id)
      const culprit = chance(30) && anyOf(states.filter(({ merged }) => merged))
      const line = without(culprit ? [culprit] : [])
      if (takenIn.length > 0) return happen({ type: "line", line, takenIn })
      expect(kind).not.toBe("take-in")
      if (culprit) {
        happen({ type: "line", line })
        if (culprit.sentBackAt?.length === 2 || chance(30)) return finish(culprit.task.id, { status: "failed" })
        return happen({ type: "sent-back", task: culprit.task.id, commands: [], result: {} })
      }
      if (line.merges.length > 0) happen({ type: "handed-over", tip: tipOf(line), landings: line.merges })
      else expect(kind).toBe("gate")
      if (kind === "gate") happen({ type: "gated", gate: { breakages: [] } })
    }

    function advance({ task: { id: task, isolate }, merged, landed }: any, round: number) {
      if (merged || landed) return finish(task, { status: "done" })
      if (chance(15)) return finish(task, { status: chance(50) ? "failed" : "parked", until: round + 3 })
      if (!isolate) return finish(task, { status: "done", changes: { files: chance(70) ? [task] : [] } })
      happen({ type: "candidate", task, candidate: {} })
      happen({ type: "merged", task, from: tipOf(run.line), to: chance(85) ? `${round}.` : tipOf(run.line) })
    }

    for (let round = 0; run.endedAt === undefined; round++) {
      expect(round).toBeLessThan(500)
      const moves = next(run, round) as any[]
      expect(moves.length + states.filter(isUnderWay).length).toBeGreaterThan(0)
      for (const move of moves) {
        const state = run.tasks.get(move.task)
        if (move.kind === "start") {
          const needs = state.merged || state.landed ? [] : state.task.needs.map((need) => run.tasks.get(need))
          const onLine = needs.filter(({ merged }) => merged && merged.from !== merged.to)
          expect(state.task.isolate ? notTakenIn(needs) : onLine).toEqual([])
          start(move.task)
        } else if (move.kind === "finish") finish(move.task, move.outcome)
        else if (move.kind === "wake") happen({ type: "woken", task: move.task })
        else if (move.kind === "end") happen({ type: "ended" })
        else if (move.kind !== "sleep") moveLine(move.kind)
      }
      const state = anyOf(states.filter(isUnderWay))
      if (state) advance(state, round)
      if (state && chance(10)) happen({ type: "resumed" })
    }
    expect([states.every(({ outcome }) => outcome), run.line.merges]).toEqual([true, []])
    const needed = states.flatMap(({ landed, task }) => (landed ? task.needs : [])).map((id) => run.tasks.get(id))
    expect(needed.filter(({ outcome }) => outcome.status !== "done")).toEqual([])
  })
  fc.assert(property, { seed: 20_263, numRuns: 1500 })
})

test("waiting to land does not count against a task's time", () => {
  const spans = [
    { phase: "working", from: 10, to: 20 },
    { phase: "landing", from: 20, to: 5000 },
    { phase: "working", from: 5000 },
  ]
  expect(countedMs({ spans, startedAt: 10 } as any, 5005)).toBe(15)
})
