import { expect, test } from "bun:test"
import { memoryApp } from "../../../harness/memory-host.ts"
import { PROMISE } from "../../../src/verify/answers.ts"
import { scratchFolder } from "../../scratch.ts"
import { drive } from "./drive.ts"

function answering(...answers: string[]) {
  const asked: string[] = []
  return { asked, ...drive(memoryApp(scratchFolder(), {}, async ({ text }) => answers[asked.push(text) - 1] ?? "")) }
}

test("a silent child whose check fails tries again", async () => {
  const { spawn, outcome, asked } = answering()
  await spawn([{ id: "a", check: "echo red; exit 1", maxIterations: 2 }])
  expect(outcome("a")).toMatchObject({ status: "failed", cause: "check" })
  expect(asked[1]).toContain("red")
})

test("a check that passes makes no success of a child that neither spoke nor worked", async () => {
  const { spawn, outcome } = answering()
  await spawn([{ id: "a", check: "exit 0" }])
  expect(outcome("a")).toMatchObject({ status: "failed", detail: expect.stringContaining("no answer and no changed") })
})

test("without a check, a promise needs a line of its own", async () => {
  const { loop, outcome, asked } = answering(`All done. ${PROMISE}`, PROMISE)
  await loop({})
  expect([outcome("loop").status, asked.length]).toEqual(["done", 2])
})
