import { expect, test } from "bun:test"
import { setImmediate } from "node:timers/promises"
import { runShell } from "../../../src/base/shell.ts"
import { freePort, releasePort, withoutCollisions } from "../../../src/workspace/collisions.ts"
import { scratchFolder } from "../../scratch.ts"

const listen = (port: number) => Bun.serve({ port, hostname: "127.0.0.1", fetch: () => new Response() })
const passed = { passed: true, output: "" }

/** A check that gives these outputs as failures, one a run, and then passes. */
function failing(...outputs: string[]) {
  return async () => (outputs.length > 0 ? { passed: false, output: outputs.shift() } : passed)
}

/** A check that runs until it is let go. */
function held() {
  const { promise, resolve } = Promise.withResolvers<typeof passed>()
  const done = withoutCollisions("held", () => promise)
  return () => {
    resolve(passed)
    return done
  }
}

test("three checks on one port all pass, and go alone at once the next time", async () => {
  const directory = scratchFolder()
  const serve = `const s = net.createServer().listen(${await freePort()}, '127.0.0.1', () => setTimeout(() => s.close(), 1000))`
  const command = `node -e "${serve}"`
  let runs = 0
  const run = () => {
    runs++
    return runShell(command, { directory })
  }
  const three = () => Promise.all([1, 2, 3].map(() => withoutCollisions(command, run)))
  expect(await three()).toMatchObject([passed, passed, passed])
  expect(runs).toBeWithin(4, 6)
  runs = 0
  expect([await three(), runs]).toEqual([Array(3).fill(passed), 3])
})

test.each([
  ["python3", (port: number) => `python3 -c "import socket; socket.socket().bind(('127.0.0.1', ${port}))"`],
  [
    "Bun",
    (port: number) =>
      `"${process.execPath}" -e "Bun.serve({ port: ${port}, hostname: '127.0.0.1', fetch() {} }).stop()"`,
  ],
])("a port that something else holds for a while is tried again, in %s", async (_, commandFor) => {
  const port = await freePort()
  const holder = listen(port)
  let runs = 0
  const result = await withoutCollisions(commandFor(port), async () => {
    if (++runs === 3) await holder.stop()
    return runShell(commandFor(port), { directory: scratchFolder() })
  })
  expect([result, runs]).toEqual([passed, 3])
})

test.each([
  "listen tcp :8080: bind: address already in use",
  'Os { code: 98, kind: AddrInUse, message: "Address in use" }',
  "Web server failed to start. Port 8080 was already in use.",
  "Error: Port 5173 is already in use",
  "Error: http://localhost:3000 is already used, make sure that nothing is running on the port/url",
  "Bind for 0.0.0.0:5432 failed: port is already allocated",
  "sqlite3.OperationalError: database is locked",
  "Error: Lock file is already being held",
  "Unable to acquire lock at .next/lock",
])("%j is a collision", async (output) => {
  expect(await withoutCollisions(output, failing(output))).toEqual(passed)
})

test("the tries come to an end", async () => {
  const result = await withoutCollisions("taken", failing(..."12345".split("").map((n) => `EADDRINUSE ${n}`)))
  expect(result).toEqual({ passed: false, output: "EADDRINUSE 5" })
})

test("a slow silent failure is an ordinary one", async () => {
  const letGo = held()
  const run = failing("(exit 1)")
  expect((await withoutCollisions("slow", () => Bun.sleep(1600).then(run))).passed).toBe(false)
  await letGo()
})

test("an ordinary failure is not rerun, and silence only when another check overlapped", async () => {
  expect(await withoutCollisions("quiet", failing("(exit 1)"))).toEqual({ passed: false, output: "(exit 1)" })
  const letGo = held()
  const output = "the import is already in use in this block\n(exit 1)"
  expect(await withoutCollisions("plain", failing(output))).toEqual({ passed: false, output })
  const quiet = withoutCollisions("quiet", failing("(exit 1)", "(exit 2)"))
  await letGo()
  expect(await quiet).toEqual({ passed: false, output: "(exit 2)" })
})

test("later checks wait behind one that must go alone, until it is aborted", async () => {
  await withoutCollisions("loner", failing("EADDRINUSE"))
  const letGo = held()
  const stop = new AbortController()
  const events: string[] = []
  const note = (name: string) => async () => {
    events.push(name)
    return passed
  }
  const aborted = withoutCollisions("loner", note("loner"), stop.signal).catch((reason) => events.push(reason))
  const later = withoutCollisions("later", note("later"))
  await setImmediate()
  events.push("waiting")
  stop.abort("stopped")
  await Promise.all([aborted, later])
  await letGo()
  expect([events[0], events.toSorted()]).toEqual(["waiting", ["later", "stopped", "waiting"]])
})

test("ports are free, distinct and below the ephemeral range", async () => {
  const ports = await Promise.all(Array.from({ length: 400 }, freePort))
  expect(new Set(ports).size).toBe(400)
  expect(Math.max(...ports)).toBeLessThan(32_768)
  await listen(ports[0]).stop()
  for (const port of ports) releasePort(port)
})
