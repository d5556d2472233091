import { expect, test } from "bun:test"
import { startInProcess } from "../../../harness/memory/in-process.ts"
import { type Hook, hooksSwitchedOffByFaults, runHooks } from "../../../src/hooks/hook.ts"
import type { Moments } from "../../../src/host/moments.ts"
import { scratchFolder } from "../../scratch.ts"

const request = { sessionID: "s" } as Moments["request"]
const start = (settings = {}) => startInProcess(scratchFolder(), settings, { host: { log() {} } })

test("a hook's fault costs the others nothing, and three in a row switch it off, once and visibly", async () => {
  const { app, shown } = start()
  const failing = [true, true, false, true, true, true, false]
  const flaky: Hook = {
    name: "flaky",
    request() {
      if (failing.shift()) throw new Error("broken")
      return undefined
    },
  }
  const sound: Hook = { name: "sound", request: () => ({ temperature: 1 }) }
  for (const _ of [...failing])
    expect(await runHooks([flaky, sound], "request", request, app)).toEqual({ ...request, temperature: 1 })
  expect(failing).toEqual([false])
  expect(hooksSwitchedOffByFaults()).toContain("flaky")
  expect(shown.filter((text) => text.includes("is off until"))).toHaveLength(1)
})

test.each(["request", "beforeTool"] as const)(
  "an essential hook stays on, and its fault refuses at %s",
  async (name) => {
    const { app } = start({ disabled_hooks: ["limit"] })
    const limit: Hook = { name: "limit", essential: true, [name]: () => Promise.reject(new Error("broken")) }
    for (const _ of Array(4)) expect((await runHooks([limit], name, request, app)).refusal).toBe("broken")
  },
)

test.each(["aborted", "undone"] as const)(
  "a message waits for the hooks at %s, in that session alone",
  async (name) => {
    const { app } = start()
    const [slow, seen] = [Promise.withResolvers<undefined>(), [] as string[]]
    const hooks: Hook[] = [
      { name: "slow", [name]: () => slow.promise },
      { name: "late", [name]: () => void seen.push(name), message: ({ sessionID }) => void seen.push(sessionID) },
    ]
    const send = (moment, sessionID: string) => runHooks(hooks, moment, { sessionID }, app)
    const pending = [send(name, "own"), send("message", "own")]
    await send("message", "other")
    expect(seen).toEqual(["other"])
    slow.resolve(undefined)
    await Promise.all(pending)
    expect(seen).toEqual(["other", name, "own"])
  },
)
