import { describe, expect, test } from "bun:test"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { allHosts, call, type Reply, read, type Script, shell, task, until, write } from "../../harness/index.ts"
import { actionFor } from "../../src/host/rules.ts"
import { longOutput } from "./long-output.ts"
import { plan, probe, probePlugin, relay, seen } from "./probe/control.ts"

const options = {
  plugins: [probePlugin],
  files: { "a.txt": "alpha\n", "secret.txt": "hush\n", "guarded.txt": "careful\n" },
  config: {
    enabled_providers: ["a", "b", "virtual"],
    permission: {
      "*": "allow",
      webfetch: "deny",
      read: { "*": "allow", "*secret.txt": "deny", "*guarded.txt": "ask" },
      bash: { "*": "allow", "rm *": "deny", "deploy *": "ask" },
    },
    agent: { renamed: { prompt: "The user's words.", permission: { bash: "allow" } }, mine: { description: "Mine" } },
  },
}

const limited = {
  error: { status: 429, headers: { "retry-after": "3600" }, body: { error: { message: "Slow down" } } },
}
const failOver = { failure: { recovery: { action: "continue", model: { model: "b/main", variant: "low" } } } }

allHosts("The port", (host) => {
  const named = (one: string, two: string) => (host.version === 1 ? one : two)

  describe("on a server", () => {
    const app = host.shared(options)

    async function turn(text: string, script: Script = () => "ok", choice = {}) {
      app.model.script(script)
      const session = await app.session()
      return { session, id: session.id, answer: await session.prompt(text, choice) }
    }
    const result = async (step: Reply, child?: Script) => JSON.parse((await turn("go", relay(step, child))).answer.text)
    const shown = async (session: any, text: string) =>
      until(async () => (await session.messages()).some((message: any) => message.text.includes(text)))
    const pending = (directory?: string) => until(async () => (await app.permissions(directory))[0])
    const routes = () => app.model.requests.map(({ model, effort }) => [model, effort].filter(Boolean).join(" "))

    test("offers agents and tools, with the user's config on top", async () => {
      const agents = await result(probe("host", { method: "agents" }))
      const [request] = app.model.requests
      expect(request.system).toContain("You are the chief.")
      expect(request.tools).not.toContain("hidden")
      expect(request.schemas.echo.parameters).toMatchObject({
        properties: { word: { type: "string", description: "What to say" }, times: { type: "integer" } },
        required: ["word"],
      })

      const agent = (name: string) => agents.find((agent: any) => agent.name === name)
      expect(agent("plan").hidden).toBe(true)
      expect(actionFor(agent("mine").rules, "publish", "x")).toBe("ask")
      expect(actionFor(agent("renamed").rules, "bash", "ls")).toBe("allow")
      const reader = agent("reader").rules
      expect(["a.txt", "secret.txt", "guarded.txt"].map((file) => actionFor(reader, "read", file))).toEqual([
        "allow",
        "deny",
        "ask",
      ])

      await turn("hello", undefined, { agent: "reader" })
      expect(app.model.requests[0].tools.toSorted()).toEqual(["hidden", "read"])
      await turn("hello", undefined, { agent: "renamed" })
      expect(app.model.requests[0].system).toContain("The user's words.")
    })

    test("describes the host", async () => {
      const methods = ["models", "defaults", "version", "headless"]
      const { answer } = await turn("go", relay(methods.map((method) => probe("host", { method }))))
      const [models, defaults, version, headless] = answer.text.split("\n").map((line) => JSON.parse(line))
      expect(models.find(({ id }: any) => id === "a/main")).toMatchObject({
        adapter: expect.stringContaining("openai-compatible"),
        variants: ["low", "medium", "high", "max"],
        context: 200_000,
        tools: true,
        reasoning: true,
        cost: { input: 3, output: 15 },
      })
      expect(answer.text).not.toMatch(/scripted-key|virtual/)
      expect([defaults, version[0], headless]).toEqual([{ agent: "chief", model: "a/main" }, `${host.version}`, false])
    })

    test("changes a message's agent, model and tools for one turn, and keeps its notes", async () => {
      const message = { agent: "deputy", model: { model: "b/main", variant: "high" }, hiddenTools: ["bash"] }
      plan(app, { one: { message: { ...message, notes: ["A note."] } }, three: { message: { onlyTools: ["bash"] } } })
      const step: Script = ({ results, lastUser }) => (results.length || !/one/.test(lastUser) ? "ok" : read("a.txt"))
      const { session, id } = await turn("one", step)
      await session.prompt("two")
      await session.prompt("three")

      const [, first, second, third] = app.model.requests
      expect(routes()).toEqual(["b/main high", "b/main high", "a/main", "a/main"])
      expect([first.system, second.system]).toEqual([
        expect.stringMatching(/deputy\./),
        expect.stringMatching(/chief\./),
      ])
      expect([first, second].map(({ tools }) => tools.includes(named("bash", "shell")))).toEqual([false, true])
      expect(third.tools).toEqual([named("bash", "shell")])
      expect(second.firstUser).toMatch(/one\s*A note\./)
      const selected = { agent: "chief", model: { model: "a/main" } }
      expect(seen(app, "message", id).slice(0, 2)).toMatchObject([
        { text: "one", isRoot: true, fromUser: true, isFirst: true, attachments: [], selected },
        { text: "two", isFirst: false, selected },
      ])
    })

    test("replaces a virtual model on every turn, and keeps it selected", async () => {
      const real = { message: { model: { model: "b/small" } } }
      plan(app, { first: real, second: real })
      const { session, id } = await turn("first", undefined, { model: "virtual/auto" })
      await session.prompt("second", host.version === 1 ? { model: "virtual/auto" } : {})
      expect(routes()).toEqual(["b/small", "b/small"])
      expect(seen(app, "message", id).map(({ selected }) => selected.model.model)).toEqual(
        Array(2).fill("virtual/auto"),
      )
    })

    test("shapes the system text and options of agent requests only, and reports each exchange", async () => {
      plan(app, { shape: { system: { append: "\nBe brief." }, request: { options: { reasoningEffort: "low" } } } })
      const { id } = await turn("shape")
      const [request] = app.model.requests
      expect(request.messages.filter(({ role }) => role === "system")).toHaveLength(1)
      expect(request.system).toMatch(/You are the chief\..*Be brief\.$/s)
      expect(request.effort).toBe("low")
      await until(() => seen(app, "exchange", id).length === 2)
      expect(app.model.titles.at(-1)?.system).not.toContain("Be brief.")
      expect(seen(app, "exchange", id).toSorted((a, b) => a.purpose.localeCompare(b.purpose))).toMatchObject([
        { purpose: "agent", agent: "chief", model: "a/main", response: 200, request: expect.stringContaining("brief") },
        { purpose: "title" },
      ])
    })

    test.each(["message", "request"])("a refusal at %s sends nothing, and the session goes on", async (moment) => {
      plan(app, { refused: { [moment]: { refusal: "Over budget." } } })
      const { session, answer } = await turn("refused")
      expect(answer.error).toContain("Over budget.")
      expect(app.model.requests).toEqual([])
      expect((await session.prompt("again")).text).toBe("ok")
    })

    test("runs tools, which validate their own arguments, show progress and hear an abort", async () => {
      const { answer } = await turn("go", relay([call("echo", { word: "hi" }), call("echo", {})]))
      expect(answer.text).toMatch(/^hi\n.*Give a word\./s)

      app.model.script(() => call("echo", { word: "forever" }))
      const session = await app.session()
      await session.send("go")
      await until(() => seen(app, "waiting", session.id).length)
      await session.abort()
      expect(await until(() => seen(app, "echo", session.id)[0])).toMatchObject({
        agent: "chief",
        directory: app.project,
        aborted: true,
      })
      await until(() => seen(app, "aborted", session.id).length)
      await session.idle()
      expect(seen(app, "idle", session.id)).toEqual([])
    })

    test("puts tool calls to the hooks, with their paths and their whole output", async () => {
      plan(app, { block: { beforeTool: { refusal: "Not now." } }, swap: { afterTool: { output: "Swapped." } } })
      const blocked = await turn("block", relay(write("b.txt", "beta")))
      expect(blocked.answer.text).toContain("Not now.")
      expect(existsSync(join(app.project, "b.txt"))).toBe(false)
      expect(seen(app, "beforeTool", blocked.id)).toMatchObject([
        { tool: "write", writes: [join(app.project, "b.txt")] },
      ])

      const count = longOutput(host, app, "seq 1 30000", "30000\n")
      const { answer, id } = await turn("swap", (request) =>
        relay(request.results.length > 0 ? [] : [read("a.txt"), count(request)])(request),
      )
      expect(answer.text).toBe("Swapped.\nSwapped.")
      const after = (tool: string) => seen(app, "afterTool", id).find((moment) => moment.tool === tool)
      expect(after("read").reads).toEqual([join(app.project, "a.txt")])
      expect(after("bash").output).toMatch(/^1\n2\n.*\n30000\s*$/s)
    })

    test("permit follows the user's rules", async () => {
      const requests = [
        { permission: "bash", patterns: ["ls"] },
        { permission: "bash", patterns: ["ls", "rm -r x"] },
        { permission: "read", patterns: [join(app.project, "secret.txt")] },
      ]
      await turn("go", relay(requests.map((request) => probe("permit", request))))
      expect(app.model.requests[1].results.map(({ text }) => text === '"permitted"')).toEqual([true, false, false])
    })

    test.each(["once", "reject"] as const)("permit asks the user, who answers %s", async (decision) => {
      app.model.script(relay(probe("permit", { permission: "publish", patterns: ["a package"] })))
      const session = await app.session()
      await session.send("go")
      const ask = await pending()
      expect(ask).toMatchObject({ sessionID: session.id, permission: "publish", patterns: ["a package"] })
      await app.reply(ask, decision)
      await session.idle()
      const [use] = (await session.messages()).flatMap(({ tools }) => tools)
      expect(use.status).toBe(decision === "once" ? "completed" : "error")
    })

    test("shows text with no model call, and keeps it from the model", async () => {
      plan(app, { note: { message: { show: "Notice 1" }, request: { show: "Notice 2" }, idle: { show: "Notice 3" } } })
      const { session } = await turn("note")
      for (const text of ["Notice 1", "Notice 2", "Notice 3"]) await shown(session, text)
      await session.command("tell", 'a  "b" $1')
      await shown(session, 'Told: a  "b" $1')
      expect(app.model.requests).toHaveLength(1)
      await session.prompt("next")
      expect(app.model.requests.map(({ messages }) => messages.slice(1).map(({ text }) => text))).toEqual([
        ["note"],
        ["note", "ok", "next"],
      ])
    })

    test("a command sends as the user", async () => {
      app.model.script(() => "ok")
      const session = await app.session()
      await session.command("pass", "it on")
      expect(app.model.requests).toMatchObject([
        {
          lastUser: expect.stringMatching(/passed it on\s*A command's note\./),
          system: expect.stringMatching(/deputy\./),
        },
      ])
      expect(seen(app, "message", session.id)).toMatchObject([{ text: "passed it on", fromUser: true }])
    })

    test("continues an idle turn, and wakes a session, on the same agent and model", async () => {
      plan(app, { start: { idle: { continuation: "Go on." } } })
      const choice = { agent: "deputy", model: "a/big", variant: "high" }
      const { session, id } = await turn("start", ({ lastUser }) => `After ${lastUser}`, choice)
      expect(seen(app, "idle", id)).toMatchObject([
        { agent: "deputy", answer: "After start" },
        { agent: "deputy", answer: "After Go on." },
      ])
      expect(routes()).toEqual(["a/big high", "a/big high"])

      const wake = relay(probe("host", { method: "send", args: [id, "Wake up."] }))
      await turn("go", (request) => (request.sessionID === id ? "Awake." : wake(request)))
      await shown(session, "Awake.")
      await session.idle()
      expect(app.model.requests.filter(({ sessionID }) => sessionID === id)).toMatchObject([
        { model: "a/big", effort: "high", lastUser: "Wake up.", system: expect.stringMatching(/deputy\./) },
      ])
      expect(seen(app, "message", id).at(-1)).toMatchObject({ text: "Wake up.", fromUser: false })
    })

    test("instructs the summariser, and carries notes past the summary", async () => {
      const changes = { compacting: { instructions: ["List the files."] }, compacted: { notes: ["Goal: ship."] } }
      plan(app, { long: changes })
      const { session, id } = await turn("long")
      await session.compact()
      await until(() => seen(app, "compacted", id).length)
      await session.prompt("next")
      await session.prompt("later")
      expect(JSON.stringify(app.model.compactions[0].messages)).toContain("List the files.")
      const counts = app.model.requests.map(({ messages }) => JSON.stringify(messages).split("Goal: ship.").length - 1)
      expect(counts).toEqual([0, 1, 1])
    })

    test("fails over within the turn, replaying no tool call, and only for that turn", async () => {
      plan(app, { flaky: failOver })
      const { session, id, answer } = await turn("flaky", ({ model, results, lastUser }) => {
        if (lastUser === "next" || model === "b/main") return "Recovered."
        return results.length > 0 ? limited : call("echo", { word: "once" })
      })
      expect(answer.text).toBe("Recovered.")
      expect(seen(app, "echo", id)).toHaveLength(1)
      const failure = { status: 429, headers: { "retry-after": "3600" }, body: expect.stringContaining("Slow down") }
      expect(seen(app, "failure", id)).toMatchObject([{ agent: "chief", model: { model: "a/main" }, failure }])
      await session.prompt("next")
      expect(routes()).toEqual(["a/main", "a/main", "b/main low", "a/main"])
    })

    test.each(["", "Half an"])("fails over when the stream breaks after %p", async (text) => {
      plan(app, { cut: failOver })
      const { id, answer } = await turn("cut", ({ model }) => (model === "b/main" ? "Whole." : { text, broken: true }))
      expect(answer.text).toBe("Whole.")
      expect(seen(app, "failure", id).map(({ failure }) => failure.status)).toEqual([undefined])
    })

    test("stops a failing turn with the hook's message", async () => {
      plan(app, { out: { failure: { recovery: { action: "stop", message: "Parked until noon." } } } })
      const { id, answer } = await turn("out", () => limited)
      expect(answer.error).toContain("Parked until noon.")
      expect(app.model.requests).toHaveLength(1)
      expect(seen(app, "idle", id)).toEqual([])
    })

    test("asks a child, reports its steps before its next request, and continues it", async () => {
      const rules = [{ permission: "bash", pattern: "*", action: "deny" }]
      const model = { model: "b/main", variant: "high" }
      const work: Script = ({ results }) => (results.length > 0 ? "Report." : read("a.txt"))
      const { id, turn, session } = await result(probe("child", { text: "Work.", model, rules }), work)
      expect(turn).toEqual({ outcome: "succeeded", text: "Report." })
      expect(session).toMatchObject({ parentID: expect.any(String), agent: "worker", model, rules })
      expect(app.model.requests[1]).toMatchObject({ model: "b/main", effort: "high", lastUser: "Work." })
      expect(app.model.requests[1].tools).not.toContain(named("bash", "shell"))
      expect(seen(app, "message", id)).toMatchObject([{ isRoot: false, fromUser: false, isFirst: true }])
      const step = { kind: "step", model: "b/main", usage: { tokens: 110, cost: expect.closeTo(0.00045, 8) } }
      const events = seen(app, ["watch", "request", "idle"], id).filter(({ kind }) => kind !== "activity")
      const isTool = ({ kind }: any) => kind?.startsWith("tool")
      expect(events.filter(isTool)).toMatchObject([{ kind: "tool-started", tool: "read" }, { kind: "tool-ended" }])
      expect(events.filter((event) => !isTool(event))).toMatchObject([
        { name: "request" },
        step,
        { name: "request" },
        step,
      ])

      const spent = await result(probe("host", { method: "spent", args: [id] }))
      expect(spent).toEqual({ tokens: 220, cost: expect.closeTo(0.0009, 8) })

      const again = await result(probe("child", { id, text: "More.", agent: "deputy" }), () => ({ reasoning: "Hm." }))
      expect(again.turn).toEqual({ outcome: "succeeded", text: "" })
      expect(app.model.requests[1]).toMatchObject({ model: "a/main", firstUser: "Work.", effort: undefined })
      expect(app.model.requests[1].system).toContain("You are the deputy.")
    })

    test("a child's failure and its interruption are values", async () => {
      const refused = await result(probe("child", { text: "Work." }), () => ({ error: { status: 401 } }))
      expect(refused.turn).toMatchObject({ outcome: "failed", error: { status: 401 } })
      const missing = await result(probe("child", { text: "Work.", model: { model: "a/missing" } }))
      expect(missing.turn.outcome).toBe("failed")
      const stopped = await result(probe("child", { text: "Work.", stopAt: "tool-started" }), () => ({
        text: "So far.",
        calls: [call("echo", { word: "forever" })],
      }))
      expect(stopped.turn).toEqual({ outcome: "interrupted", text: "So far." })
    })

    test("a child fails over inside ask", async () => {
      plan(app, { "Try hard.": failOver })
      const child: Script = ({ model }) => (model === "b/main" ? "Done." : limited)
      const { turn } = await result(probe("child", { text: "Try hard." }), child)
      expect(turn).toEqual({ outcome: "succeeded", text: "Done." })
    })

    test("changes the model of a child of the host's own tool", async () => {
      plan(app, { "Think.": { message: { model: { model: "a/big", variant: "high" } } } })
      await turn("go", relay(task("worker", "Think.")))
      expect(routes()).toEqual(["a/main", "a/big high", "a/main"])
    })

    test("a child works in a worktree, and its question reaches the user", async () => {
      const directory = join(app.home, "worktree")
      app.git("worktree", "add", "--detach", directory)
      const steps = [write("made.txt", "here"), read("guarded.txt")]
      app.model.script(
        relay(probe("child", { text: "Work.", directory }), ({ results }) => steps[results.length] ?? "?"),
      )
      const session = await app.session()
      await session.send("go")
      await app.reply(await pending(directory), "reject")
      await session.idle()

      const { id, turn, session: child } = JSON.parse(app.model.requests.at(-1)?.results[0].text ?? "")
      expect(turn).toMatchObject({ outcome: "failed", error: { permission: expect.stringContaining("read") } })
      expect(child.directory).toBe(directory)
      expect([directory, app.project].map((folder) => existsSync(join(folder, "made.txt")))).toEqual([true, false])
      const kinds = seen(app, "watch", id).map(({ kind }) => kind)
      expect(kinds.filter((kind) => kind === "asking" || kind === "answered")).toEqual(["asking", "answered"])
    })
  })

  describe("under `opencode run`", () => {
    test("is headless, fails a child that needs permission, and continues an idle turn", async () => {
      const app = await host.sandbox(options)
      const directory = join(app.home, "worktree")
      app.git("worktree", "add", "--detach", directory)
      plan(app, { "do it": { idle: { continuation: "Go on." } } })
      const step = [probe("host", { method: "headless" }), probe("child", { text: "Work.", directory })]
      const work = relay(step, () => shell("deploy now"))
      app.model.script((request) => (request.lastUser === "Go on." ? "Finished." : work(request)))

      const { code, stdout } = await app.run("do it")
      const [headless, child] = app.model.requests.at(-2)?.results.map(({ text }) => JSON.parse(text)) ?? []
      expect(headless).toBe(true)
      expect(child.turn).toMatchObject({ outcome: "failed", error: { permission: expect.stringContaining("bash") } })
      expect([code, stdout]).toEqual([0, expect.stringContaining("Finished.")])
    })

    test("exits with a refusal", async () => {
      const app = await host.sandbox(options)
      plan(app, { refused: { message: { refusal: "Over budget." } } })
      const { code, stderr } = await app.run("refused")
      expect([code, stderr]).toEqual([1, expect.stringContaining("Over budget.")])
      expect([...app.model.requests, ...app.model.titles]).toEqual([])
    })

    test.if(host.version === 2)("knows our slash commands", async () => {
      const app = await host.sandbox(options)
      const told = await app.run("/tell me more")
      expect(told.stdout + told.stderr).toContain("Told: me more")
      expect([...app.model.requests, ...app.model.titles]).toEqual([])
      await app.run("/pass it on", { args: ["--continue"] })
      expect(app.model.requests.map(({ messages }) => messages.slice(1))).toEqual([
        [{ role: "user", text: expect.stringMatching(/^passed it on\s*A command's note\.$/) }],
      ])
    })
  })
})
