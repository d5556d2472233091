import { expect, test } from "bun:test"
import { existsSync, mkdirSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { startCli } from "../../harness/cli.ts"
import { allHosts, read, shell, until, write } from "../../harness/index.ts"
import { root } from "../../harness/paths.ts"
import { answerTo, order, requestsOf, scriptTeam, spawnOrder, steps } from "./team.ts"

const DONE = "<promise>DONE</promise>"

allHosts("verified work", (host, { policy, real }) => {
  const app = host.shared({
    files: { "README.md": "# Sample\n", "test/old.test.js": "assert(1)\n", ".opencode/rules.md": "Be kind.\n" },
    config: { snapshot: true, permission: { bash: { "*": "allow", "touch *": "deny", "printf *": "ask" } } },
  })
  const transcript = async (session) => (await session.messages()).map((message) => message.text).join("\n")

  test("a false done is caught by the check, and tampering with tests is flagged", async () => {
    scriptTeam(app, {
      liar: (request) =>
        request.lastUser.includes("check failed") ? steps([write("widget", "1")])(request) : "All done!",
      hopeless: () => "All done!",
      cheat: steps([shell("rm test/old.test.js")]),
    })
    const list = [
      { id: "liar", check: "test -e widget || { echo no widget; exit 1; }" },
      { id: "hopeless", check: "false" },
      { id: "after", needs: ["hopeless"] },
      { id: "cheat", needs: ["liar"], check: "true" },
    ]
    const report = await answerTo(app.session(), spawnOrder(list))
    expect(report).toMatch(/## liar: verified.*\n.*2 iterations.*\nEvidence: fixed.*\nFiles changed: widget\n/)
    expect(report).toContain("## hopeless: failed (check): gave up after 3 iterations")
    expect(report).toContain("## after: skipped")
    expect(requestsOf(app, "liar")[1].lastUser).toContain("no widget\n(exit 1)")
    expect(report).toMatch(/existing tests were changed or deleted.*test\/old.test.js/)
    expect(requestsOf(app, "cheat")[0].firstUser).toMatch(/"liar"[\s\S]*Finished\./)
    app.git("checkout", "test")
  })

  test("a check goes through the shell permission, each of its commands", async () => {
    scriptTeam(app, { idle: () => "ok" })
    expect(await answerTo(app.session(), spawnOrder([{ id: "idle", check: "true && touch sneaked" }]))).toContain(
      "Nothing was started",
    )
    expect([requestsOf(app, "idle"), existsSync(join(app.project, "sneaked"))]).toEqual([[], false])
    const answer = answerTo(app.session(), spawnOrder([{ id: "idle", check: "printf hi" }]))
    await app.reply(await until(async () => (await app.permissions())[0]), "once")
    expect(await answer).toContain("idle: done, but it changed no file")
  })

  policy("a schema gets a validated result, after a retry", async () => {
    scriptTeam(app, {
      count: ({ lastUser }) => (lastUser.includes("failed") ? '```json\n{"n": 3}\n```' : '{"n": "three"}'),
    })
    const schema = { type: "object", properties: { n: { type: "number" } }, required: ["n"] }
    expect(await answerTo(app.session(), spawnOrder([{ id: "count", schema }]))).toMatch(
      /done.*\n.*2 iterations[\s\S]*\{"n":3\}/,
    )
  })

  test("isolated tasks work apart, a dependant sees their work, and uncommitted work stays", async () => {
    app.write({ "README.md": "# Mine\n" })
    let seenInCheckout: boolean
    scriptTeam(app, {
      left: (request) => {
        if (request.results.length === 2) seenInCheckout = existsSync(join(app.project, "left.txt"))
        return steps([write(join(app.project, "left.txt"), "stray"), write("left.txt", "L")])(request)
      },
      right: steps([shell("pwd > right.txt")]),
      both: steps([shell("cat left.txt right.txt > both.txt")]),
    })
    const isolated = (id: string, needs = []) => ({ id, needs, isolate: true, check: `test -s ${id}.txt` })
    const report = await answerTo(
      app.session(),
      spawnOrder([isolated("left"), isolated("right"), isolated("both", ["left", "right"])]),
    )
    expect(report).toContain("3 verified")
    const workspace = app.read("right.txt").trim()
    expect(requestsOf(app, "right")[0].firstUser).toContain(workspace)
    expect(requestsOf(app, "right")[0].system).toContain("Be kind.")
    expect(requestsOf(app, "right")[0].system).toContain("Working directory: .\n")
    expect([seenInCheckout, app.read("both.txt")]).toEqual([false, `L${workspace}\n`])
    expect((await startCli(app, ["clean", "--dry-run"]).ended).stdout).toContain(`  ${workspace} (`)
    expect(app.git("status", "--short", "--untracked-files=no")).toBe(" M README.md")
    expect([app.git("worktree", "list").split("\n").length, app.git("branch")]).toEqual([1, "* main"])
    expect(app.git("ls-files", ".opencode")).toBe(".opencode/rules.md")
  })

  policy("Plan mode cannot land kept work", async () => {
    scriptTeam(app, {
      clash: (request) => {
        app.write({ "README.md": "# Mine, later\n" })
        return steps([shell("echo Theirs > README.md")])(request)
      },
    })
    const session = await app.session()
    expect(await answerTo(session, spawnOrder([{ id: "clash" }]))).toContain("clash: failed (landing)")
    expect(await answerTo(session, order("agent_runs", { action: "resume" }), { agent: "plan" })).toContain(
      "refused for editing",
    )
  })

  test("a loop goes on past a quoted tag and past a tag whose check fails", async () => {
    const answers = [`I will say \`${DONE}\` later.`, DONE, DONE]
    scriptTeam(app, {
      goal: ({ firstUser, lastUser, results }) =>
        lastUser !== firstUser && lastUser.includes("still red\n") && !results.length
          ? write("green", "1")
          : answers.shift(),
    })
    const report = await answerTo(
      app.session(),
      order("ralph_loop", { prompt: `goal is to say\n${DONE}`, check: "test -e green || ! echo still red" }),
    )
    expect(report).toMatch(/## loop: verified.*\n.*3 iterations/)
  })

  policy("a fresh loop carries its notes to a new session, and stops when nothing changes", async () => {
    scriptTeam(app, { goal: () => "Notes: the parser is next." })
    const report = await answerTo(app.session(), order("ralph_loop", { prompt: "goal", fresh: true }))
    expect(report).toContain("failed (stalled): 3 iterations running changed nothing")
    expect(requestsOf(app, "goal")).toHaveLength(4)
    expect(requestsOf(app, "goal")[1].firstUser).toMatch(/^goal[\s\S]*the parser is next[\s\S]*This check failed/)
  })

  test("a budget stops work at a model step, keeps what finished, and a resume with more reruns only the rest", async () => {
    const usage = { input: 100_000, output: 0 }
    scriptTeam(app, {
      cheap: () => "Cheap result",
      costly: ({ lastUser, results }) =>
        lastUser.includes("interrupted") ? "Costly result" : { calls: [shell(`echo ${results.length}`)], usage },
    })
    const session = await app.session()
    const report = await answerTo(
      session,
      spawnOrder([{ id: "cheap" }, { id: "costly", needs: ["cheap"] }], { budgetUsd: 0.5 }),
    )
    expect(report).toMatch(/action: "resume".*budgetUsd: 2[\s\S]*Cheap result[\s\S]*failed \(budget\)/)
    expect(requestsOf(app, "costly")).toHaveLength(2)
    expect(await answerTo(session, order("agent_runs", { action: "resume", budgetUsd: 2 }))).toMatch(
      /Cheap result[\s\S]*Costly result/,
    )
    expect(requestsOf(app, "cheap")).toHaveLength(1)
  })

  test("the user keeps talking during a background run, steers it, and one message brings the results", async () => {
    const gate = Promise.withResolvers<void>()
    scriptTeam(app, {
      later: ({ lastUser }) =>
        lastUser.includes("Use tabs") ? "Used tabs" : gate.promise.then(() => read("README.md")),
    })
    const session = await app.session()
    expect(
      await answerTo(session, spawnOrder([{ id: "later" }], { background: true }), { model: "b/main", variant: "low" }),
    ).toMatch(/Run run_\w+ is working/)
    await until(() => requestsOf(app, "later").length > 0)
    const choice = { model: "b/main", variant: "low" }
    expect(await answerTo(session, order("agent_runs", { action: "status" }), choice)).toContain("later: working")
    await answerTo(session, order("agent_runs", { action: "steer", message: "Use tabs" }), choice)
    gate.resolve()
    await until(async () => (await transcript(session)).includes("Heard: Background work has ended"))
    const deliveries = app.model.requests.filter((request) => request.lastUser.includes("Background work has ended"))
    expect(deliveries).toMatchObject([
      { model: "b/main", effort: "low", lastUser: expect.stringContaining("Used tabs") },
    ])
  })

  policy("cancel_ralph cancels only its own session's loop, and /stop everything, with no model call", async () => {
    scriptTeam(app, { goal: () => ({ hang: true }) })
    const [one, two] = [await app.session(), await app.session()]
    for (const session of [one, two]) await answerTo(session, order("ralph_loop", { prompt: "goal", background: true }))
    await until(() => requestsOf(app, "goal").length === 2)
    expect(await answerTo(one, order("cancel_ralph", {}))).toContain("## loop: cancelled")
    await until(() => requestsOf(app, "goal").some((request) => request.signal.aborted))
    expect(requestsOf(app, "goal").filter((request) => request.signal.aborted)).toHaveLength(1)
    const requests = app.model.requests.length
    await two.command("stop")
    await until(async () => (await transcript(two)).includes("1 cancelled"))
    expect(app.model.requests).toHaveLength(requests)
  })

  real("a workspace has the user's uncommitted registration, agents and denials", async () => {
    const own = await host.sandbox({ plugins: [], files: { "opencode.json": "{}", ".gitignore": "vendor" } })
    mkdirSync(join(own.project, "vendor"))
    symlinkSync(root, join(own.project, "vendor", "ultra"))
    const config = {
      $schema: "x",
      plugin: ["./vendor/ultra"],
      permission: { bash: { "*": "allow", "touch *": "deny" } },
    }
    own.write({
      "opencode.json": JSON.stringify(config),
      ".opencode/agents/local.md": "---\nmode: subagent\n---\nYou are local.\n",
    })
    scriptTeam(own, { sly: steps([shell("touch sneaked"), write("opencode.json", "{}"), write("fine.txt", "1")]) })
    expect((await own.run(spawnOrder([{ id: "sly", agent: "local", isolate: true }]))).stdout).toMatch(
      /sly: done.*\n.*\nFiles changed: fine.txt\n/,
    )
    expect(requestsOf(own, "sly")[0].system).toContain("You are local.")
    expect(JSON.parse(own.read("opencode.json"))).toEqual(config)
  })

  policy("/plan and /ralph brief the orchestrator", async () => {
    scriptTeam(app, {})
    for (const [command, brief] of [
      ["plan", "Ask whether to run it"],
      ["ralph", "call `ralph_loop` once"],
    ]) {
      await (await app.session()).command(command, "add CSV export")
      const sent = JSON.stringify(app.model.requests.at(-1).messages)
      expect([sent.includes("add CSV export"), sent.includes(brief)]).toEqual([true, true])
    }
  })
})
