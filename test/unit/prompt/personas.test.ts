import { expect, test } from "bun:test"
import { bandOf } from "../../../src/prompt/persona-band.ts"
import { freshJournal, session } from "../routing/fixtures.ts"

freshJournal()

const auto = { persona: { auto: true } }

test.each([
  ["Build a todo app from scratch", "react"],
  ["ＣＲＥＡＴＥ a game", "react"],
  ["帮我写一个贪吃蛇游戏", "react"],
  ["Hi! The login is broken, please fix it", "spec"],
  ["修复登录bug", "spec"],
  ["fix the build", "weak"],
  ["what does the prefix in src/fix/bug.ts and `debug()` mean?", "weak"],
  ["Hello there! 👋", undefined],
  ["你好啊", undefined],
])("%s is %p", (text, band) => expect(bandOf(text)).toBe(band as never))

test("nothing happens unless the user opts in", async () => {
  expect(await session().say("fix the bug")).toMatchObject({ agent: "sisyphus", notes: [] })
})

test("OPENCODE_ROUTER_AUTO=1 opts in too", async () => {
  process.env.OPENCODE_ROUTER_AUTO = "1"
  const turn = await session()
    .say("build a game")
    .finally(() => delete process.env.OPENCODE_ROUTER_AUTO)
  expect(turn.notes).toEqual([expect.stringContaining("hands-on")])
})

test("a picked agent and a keyword mode both win", async () => {
  expect((await session(auto).say("fix the bug", { agent: "build" })).onlyTools).toBeUndefined()
  expect((await session(auto).say("ultrawork fix the bug")).onlyTools).toBeUndefined()
})

test("spec stays guidance where its agent would lift a denial", async () => {
  const usualMay = (edit: object) => ({ agent: { sisyphus: { permission: { edit } } } })
  expect((await session(auto, {}, usualMay({ "*.lock": "allow" })).say("fix the bug")).agent).toBe("spec")
  const denied = usualMay({ "*.lock": "deny" })
  const turn = await session(auto, {}, denied).say("fix the bug")
  expect(turn).toMatchObject({ agent: "sisyphus", notes: [expect.stringContaining("Plan first")] })
})

test("agents/spec.md repeats every denial of agents/sisyphus.md, or the persona could not change to it", async () => {
  expect((await session(auto).say("fix the bug")).agent).toBe("spec")
})

test("a lock is one session's, and ends with a change of agent", async () => {
  const [s, other] = [session(), session()]
  await s.say("hi")
  await s.tool("dev_router_mode", { mode: "react" })
  expect((await s.say("go")).notes).toEqual([expect.stringContaining("hands-on")])
  expect(await other.tool("dev_router_status")).toContain("lock: none")
  await s.say("go", { agent: "build" })
  expect((await s.say("go")).notes).toEqual([])
})
