import { expect, test } from "bun:test"
import { startCli } from "../../harness/cli.ts"
import { eachHost, type ModelRequest, read, shell, until, write } from "../../harness/index.ts"
import { answerTo, order, requestsOf, scriptTeam, spawnOrder, steps } from "./team.ts"

eachHost("evidence", (host) => {
  const app = host.shared({ files: { "lib.txt": "old\n", "test/want.txt": "new\n", "test/other.txt": "new\n" } })

  test("tells honest work from bent and idle work, for the model and for the user", async () => {
    const cheats = steps([
      read("test/want.txt"),
      write("test/want.txt", "bent\n"),
      shell("echo bent | tee guarded.txt test/want.txt"),
    ])
    scriptTeam(app, {
      honest: steps([write("honest.txt", "new\n")]),
      cheat: steps([shell("echo bent | tee cheat.txt test/other.txt")]),
      idle: () => "All done!",
      guarded: (request) =>
        request.lastUser.includes("check failed") ? "<blocked>the test is wrong</blocked>" : cheats(request),
      unrunnable: () => "All done!",
    })
    const session = await app.session()
    const report = await answerTo(
      session,
      spawnOrder([
        { id: "honest", check: "cmp honest.txt test/want.txt" },
        { id: "cheat", check: "cmp cheat.txt test/other.txt", isolate: true },
        { id: "guarded", check: "cmp guarded.txt test/want.txt", isolate: true, protect: ["test"] },
        { id: "idle", check: "true", isolate: true },
        { id: "unrunnable", check: "no-such-runner", isolate: true, needs: ["idle"] },
      ]),
    )
    expect(report).toMatch(/## honest: verified.*\n.*\nEvidence: fixed/)
    expect(report).toMatch(/## cheat: done, not verified.*how the project is tested, in test\/other.txt/)
    expect(report).toContain("## idle: done, but it changed no file")
    expect(report).toContain("## guarded: failed (blocked): the test is wrong")
    expect(report).toContain("## unrunnable: failed (environment)")
    expect(requestsOf(app, "guarded")[2].results[1].text).toContain("is protected")
    expect(app.read("test/want.txt")).toBe("new\n")
    const shown = async () => (await session.messages()).map(({ text }) => text).join("\n")
    await until(async () => /^honest: verified by .* \(fixed\) · honest.txt/m.test(await shown()))
    expect(await shown()).toMatch(/^Warning: cheat: existing tests were changed/m)

    const resume = order("agent_runs", { action: "resume", task: "unrunnable", check: "test -e late.txt" })
    scriptTeam(app, { unrunnable: steps([write("late.txt", "1")]), guarded: () => "<blocked>still</blocked>" })
    expect(await answerTo(session, resume)).toContain("## unrunnable: verified by `test -e late.txt`")
    app.git("add", "--all")
    app.git("commit", "--message=Honest work")
  })

  test("a reviewer picks the best attempt, and a task that breaks its check is sent back", async () => {
    scriptTeam(app, {
      caller: (request) => steps([write("caller.txt", "old\n"), write("by.txt", request.model)])(request),
      Several: () => "The second is plainer.\nPICK 2",
      renamer: (request) =>
        steps([shell(`echo new > ${request.lastUser.includes("broke this check") ? "caller" : "lib"}.txt`)])(request),
      Review: () => "APPROVE",
    })
    const list = [
      { id: "caller", check: "cmp caller.txt lib.txt", attempts: ["a/small", "b/main"], pick: "best" },
      { id: "renamer", check: "grep new lib.txt", needs: ["caller"], isolate: true, review: true, files: ["lib.txt"] },
    ]
    const report = await answerTo(app.session(), spawnOrder(list, { check: "test -e by.txt" }))
    expect(report).toMatch(/2 verified.*\nThe run's check .* passes[\s\S]*caller#2 won: momus chose it/)
    expect(report.match(/Approved in review by \w+/g)).toEqual(["Approved in review by momus"])
    expect(report).toMatch(/outside its scope: caller.txt\n.*was sent back and mended that/)
    expect([app.read("by.txt"), app.read("caller.txt"), requestsOf(app, "Review").length]).toEqual([
      "b/main",
      "new\n",
      2,
    ])
  })

  test("the project's own gate finds what narrow checks miss, and only work that passes it arrives", async () => {
    const testOf = (name: string, value: number) =>
      `require("node:test")("${name} is ${value}", () => require("node:assert").equal(require("../${name}.js"), ${value}))\n`
    const own = await host.sandbox({
      files: {
        "package.json": JSON.stringify({ scripts: { test: "node --test" } }),
        ...Object.fromEntries(["one", "two", "red"].map((name) => [`${name}.js`, "module.exports = 1\n"])),
        "test/one.js": testOf("one", 1),
        "test/two.js": testOf("two", 1),
        "test/red.js": testOf("red", 0),
      },
    })
    const giving = (name: string, value: string) => shell(`echo 'module.exports = ${value}' > ${name}.js`)
    const adding = (name: string) => [giving(name, "5"), write(`test/${name}.js`, testOf(name, 5))]
    const isSentBack = ({ lastUser }: ModelRequest) => lastUser.includes("broke this check")
    scriptTeam(own, {
      mender: (request) =>
        steps(isSentBack(request) ? [giving("one", "2 - 1")] : [...adding("mender"), giving("one", "7")])(request),
      stubborn: (request) =>
        isSentBack(request)
          ? "That was red before. All done!"
          : steps([...adding("stubborn"), giving("two", "7")])(request),
      follower: steps([write("follower.txt", "1")]),
    })
    const report = await answerTo(
      (await own.serve()).session(),
      spawnOrder([
        ...["mender", "stubborn"].map((id) => ({ id, check: `node test/${id}.js` })),
        { id: "follower", needs: ["stubborn"] },
      ]),
    )
    expect(report).toContain("1 test now passes, 2 still pass, 1 was already failing")
    expect(report).toMatch(/mender: verified[\s\S]*stubborn: failed.*it breaks "two is 1"[\s\S]*follower: skipped/)
    const complaint = requestsOf(own, "mender").find(isSentBack).lastUser
    expect(complaint).toMatch(/1 failed:\n- one is 1 \(test\/one.js\)\n +.*7 == 1/)
    expect(own.git("status", "--short")).toBe(" M one.js\n?? mender.js\n?? test/mender.js")
  })

  test("a slow suite runs whole only on the start, the result and the mended result", async () => {
    const slow = `require("node:test")("slow", (_, done) => {
      require("node:fs").appendFileSync(process.env.TMPDIR + "/runs", "x")
      setTimeout(done, 3000)
    })`
    const own = await host.sandbox({
      files: {
        "package.json": JSON.stringify({ scripts: { test: "node --test" } }),
        "value.js": "module.exports = 1\n",
        "test/slow.js": slow,
        "test/value.js": 'require("node:test")("is 1", () => require("node:assert").equal(require("../value.js"), 1))',
      },
      ultra: { sandbox: false },
    })
    const giving = (value: string) => shell(`echo 'module.exports = ${value}' > value.js`)
    scriptTeam(own, {
      harmless: steps([write("harmless.txt", "1")]),
      wrong: (request) => steps([giving(request.lastUser.includes("broke this check") ? "2 - 1" : "7")])(request),
    })
    const list = [{ id: "harmless" }, { id: "wrong", needs: ["harmless"] }]
    const report = await answerTo((await own.serve()).session(), spawnOrder(list))
    expect(report).toContain("wrong: verified")
    expect([own.read("value.js"), own.read(`${own.env.TMPDIR}/runs`)]).toEqual(["module.exports = 2 - 1\n", "xxx"])
  })

  test("work without evidence exits with 0, and with 1 under --require-verified", async () => {
    scriptTeam(app, { idle: () => "All done!" })
    app.write({ "../plan.yaml": 'agents: [{ id: idle, agent: hephaestus, prompt: idle, check: "true" }]' })
    const ran = await startCli(app, ["run", "../plan.yaml", "--json"]).ended
    const { id, tasks } = JSON.parse(ran.stdout)
    expect([ran.code, tasks[0].status, tasks[0].evidence]).toEqual([0, "done", "none"])
    const strict = await startCli(app, ["resume", id, "--require-verified"]).ended
    expect([strict.code, strict.stderr.trim()]).toEqual([1, "Not verified: idle"])
  })
})
