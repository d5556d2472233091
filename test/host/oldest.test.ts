import { expect, test } from "bun:test"
import { join } from "node:path"
import { eachHost, type Reply, read, until, write } from "../../harness/index.ts"
import { toolchain } from "../../harness/paths.ts"
import { readMetadata } from "../../src/trace/files.ts"
import { limited, shows } from "./routing/helpers.ts"
import { answerTo, requestsOf, scriptTeam, sessionOf, spawnOrder, steps } from "./team.ts"

// The oldest OpenCode 2 on which everything works is the one that every other test uses.
eachHost(
  "the oldest release",
  (host) => {
    const app = host.shared({
      binary: join(toolchain, "opencode-oldest", "bin", "opencode.exe"),
      models: { "a/main": {}, "a/down": {}, "claude/m": {}, "gemini/m": {} },
      ultra: { categories: { both: { models: ["claude/m", "gemini/m"] } } },
    })

    test("a traced child fails over in its workspace, and its work is verified and lands", async () => {
      expect((await app.api("GET", "/global/health")).version).toBe("1.18.3")
      const work = steps([read("README.md"), write("new.txt", "new")])
      scriptTeam(app, {
        w: (asked) => (asked.model === "claude/m" && asked.results.length ? limited(500) : work(asked)),
      })
      const session = await app.session()
      await session.command("trace", "on -s")
      const task = { id: "w", category: "both", check: "test -s new.txt" }
      const report = await answerTo(session, spawnOrder([task]))

      expect(report).toContain("## w: verified")
      expect(requestsOf(app, "w").map(({ model }) => model)).toEqual(["claude/m", "claude/m", "gemini/m", "gemini/m"])
      expect(app.read("new.txt")).toBe("new")
      const folder = join(app.env.XDG_DATA_HOME, "opencode-ultra", "traces", sessionOf(report, "w"))
      expect(await until(() => readMetadata(folder))).toMatchObject({ parentID: session.id })
    })

    test("a turn that is parked by an outage ends, though this host retries a 5xx without limit", async () => {
      scriptTeam(app, { w: () => ({ error: { status: 503, headers: { "retry-after": "3600" } } }) })
      expect(await answerTo(app.session(), spawnOrder([{ id: "w", model: "a/down" }]))).toContain("## w: parked")
      expect(requestsOf(app, "w")).toHaveLength(1)
    })

    test("a command that answers during a turn adds no step to it", async () => {
      const released = Promise.withResolvers<Reply>()
      app.model.script(() => released.promise)
      const session = await app.session()
      await session.send("Hello")
      await until(() => app.model.requests.length)
      const told = session.command("trace", "status")
      await shows(session, "Tracing is off")
      released.resolve("Done.")
      await told
      expect(app.model.requests).toHaveLength(1)
    })
  },
  [1],
)
