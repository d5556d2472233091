import { expect, test } from "bun:test"
import { forgetSession, sessionState, sessions } from "../../../src/base/session-state.ts"

const [first, second] = [sessionState(() => ({ count: 0 })), sessionState(() => ({ count: 0 }))]

test("each session has its own copy of each piece, until it is forgotten", () => {
  first("a").count++
  expect([first("a"), second("a"), first("b")]).toEqual([{ count: 1 }, { count: 0 }, { count: 0 }])
  forgetSession("a")
  expect(first("a")).toEqual({ count: 0 })
})

test("only the thousand sessions used last are kept", () => {
  first("idle").count++
  for (let index = 0; index < 1500; index++) {
    first("busy").count++
    second(`session ${index}`)
  }
  expect(sessions.size).toBe(1000)
  expect([first("idle"), first("busy")]).toEqual([{ count: 0 }, { count: 1500 }])
})
