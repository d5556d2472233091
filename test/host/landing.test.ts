import { expect, test } from "bun:test"
import { chmodSync, existsSync, rmSync, statSync } from "node:fs"
import { join } from "node:path"
import { startCli } from "../../harness/cli.ts"
import { eachHost, shell, until } from "../../harness/index.ts"
import { root } from "../../harness/paths.ts"
import { collect } from "../../harness/process.ts"
import { answerTo, order, requestsOf, scriptTeam, spawnOrder, steps, undoLastTurn } from "./team.ts"

const COMMITS = { land: "commits" }

eachHost("landing", (host) => {
  const app = host.shared({ files: { "a.txt": "old\n" }, config: { snapshot: true } })
  const writers = (...ids: string[]) => {
    scriptTeam(
      app,
      Object.fromEntries(ids.map((id) => [id, steps([shell(`cp a.txt ${id}.txt`)], `Done.\nCommit: Add ${id}`)])),
    )
    return ids.map((id) => ({ id, check: `cmp a.txt ${id}.txt` }))
  }

  /** On OpenCode 2 they go through the journal, to whichever process has asked for them. */
  async function toastsOf(id: string): Promise<() => string> {
    if (host.version === 1) return app.events()
    const module = JSON.stringify(join(root, "src/journal/terminals.ts"))
    const code = `const { takeToasts } = await import(${module}); for (let n = 0; n < 300; n++) { const [text] = takeToasts("${id}"); console.log(text ?? "."); if (text) break; await Bun.sleep(100) }`
    const output = collect(Bun.spawn([process.execPath, "-e", code], { env: app.env }).stdout)
    await until(output)
    return output
  }

  test("work starts from uncommitted edits and arrives as such, and slash commands take it out and back", async () => {
    app.write({ "a.txt": "mine\n", ".opencode/rules.md": "Be kind.\n" })
    const session = await app.session()
    expect(await answerTo(session, spawnOrder(writers("x", "y")))).toContain("2 verified")
    expect([app.read("x.txt"), app.git("rev-list", "--count", "HEAD"), app.git("diff", "--cached")]).toEqual([
      "mine\n",
      "1",
      "",
    ])

    await session.command("run-diff", "y")
    await until(async () => (await session.messages()).some(({ text }) => text.includes("+++ b/y.txt")))
    await session.command("run-undo")
    await until(() => !existsSync(join(app.project, "y.txt")))
    expect([app.read("a.txt"), existsSync(join(app.project, "x.txt"))]).toEqual(["mine\n", false])
    expect(await answerTo(session, order("agent_runs", { action: "apply", task: "x" }))).toContain("Applied")
    expect(app.read("x.txt")).toBe("mine\n")
    app.git("add", "a.txt", "x.txt")
    app.git("commit", "--message=Mine")
  })

  test("a draft that the user types is seen by no check, and the work arrives beside it byte for byte", async () => {
    app.write({ "dos.txt": "1\r\n2\r\n3\r\n4\r\n", "draft.txt": "whole\n", ".env": "KEY=hunter2\n" })
    chmodSync(join(app.project, "dos.txt"), 0o600)
    const work = steps([shell("printf '5\\r\\n' >> dos.txt; git show")])
    scriptTeam(app, {
      typed(request) {
        app.write({ "dos.txt": "mine\r\n2\r\n3\r\n4\r\n", "draft.txt": "half typ" })
        return work(request)
      },
    })
    const session = await app.session()
    const report = await answerTo(
      session,
      spawnOrder([{ id: "typed", check: "grep 5 dos.txt && grep whole draft.txt" }]),
    )
    expect(report).toMatch(/no part of the checks: dos.txt, draft.txt[\s\S]*typed: verified/)
    const files = () => [
      app.read("dos.txt"),
      statSync(join(app.project, "dos.txt")).mode & 0o777,
      app.read("draft.txt"),
    ]
    expect(files()).toEqual(["mine\r\n2\r\n3\r\n4\r\n5\r\n", 0o600, "half typ"])
    expect(JSON.stringify(app.model.requests)).not.toContain("hunter2")

    app.git("add", "dos.txt")
    expect(await answerTo(session, order("agent_runs", { action: "undo" }))).toContain("Undone.")
    expect(files()).toEqual(["mine\r\n2\r\n3\r\n4\r\n", 0o600, "half typ"])
    expect(app.git("show", ":dos.txt")).not.toContain("5")
    app.git("rm", "--force", "dos.txt")
    for (const file of ["draft.txt", ".env"]) rmSync(join(app.project, file))
  })

  test("Esc leaves the user's files as they were, and a resume brings the work", async () => {
    const status = app.git("status", "--short")
    let isStopped = false
    scriptTeam(app, {
      first: steps([shell("echo 1 > first.txt")]),
      second: (request) => (isStopped ? steps([shell("cp first.txt second.txt")])(request) : new Promise(() => {})),
    })
    const session = await app.session()
    const turn = session.prompt(spawnOrder([{ id: "first" }, { id: "second", needs: ["first"] }]))
    await until(() => requestsOf(app, "second").length > 0)
    await session.abort()
    await turn
    await until(async () => (await startCli(app, ["runs"]).ended).stdout.includes(" cancelled, started"))
    expect(app.git("status", "--short")).toBe(status)

    isStopped = true
    expect(await answerTo(session, order("agent_runs", { action: "resume" }))).toContain("2 done")
    expect([app.read("first.txt"), app.read("second.txt"), requestsOf(app, "first").length]).toEqual(["1\n", "1\n", 2])
  })

  test("commits are one a task, and the command line asks before it undoes them", async () => {
    const start = app.git("rev-parse", "HEAD")
    expect(await answerTo(app.session(), spawnOrder(writers("p", "q"), COMMITS))).toContain("2 verified")
    expect(app.git("log", "--format=%s", `${start}..`).split("\n").sort()).toEqual(["Add p", "Add q"])
    const asked = await startCli(app, ["undo"]).ended
    expect([asked.code, asked.stdout.includes("Remove the 2 commits"), app.read("p.txt")]).toEqual([1, true, "mine\n"])
    expect((await startCli(app, ["undo", "--yes"]).ended).code).toBe(0)
    expect(app.git("rev-parse", "HEAD")).toBe(start)
  })

  test("after OpenCode's own undo the user hears of that turn's commits, and undoing the run leaves a clean tree", async () => {
    const session = await app.session()
    const runOf = async (id: string) => /run_\w+/.exec(await answerTo(session, spawnOrder(writers(id), COMMITS)))[0]
    const earlier = await runOf("kept")
    const [start, status] = [app.git("rev-parse", "HEAD"), app.git("status", "--short")]
    const run = await runOf("gone")
    const toasts = await toastsOf(session.id)
    await undoLastTurn(app, host.version, session)
    const notice = `${run} left 1 commit on main. To take that run's work out: /run-undo ${run}`
    await until(() => toasts().includes(notice))
    expect(app.git("status", "--short")).toContain(" D gone.txt")

    await session.prompt("Something else")
    const shown = await until(async () => (await session.messages()).find(({ text }) => text.includes(notice)))
    expect([shown.text.includes(earlier), JSON.stringify(app.model.requests.at(-1)).includes(notice)]).toEqual([
      false,
      false,
    ])
    expect((await startCli(app, ["undo", run, "--yes"]).ended).code).toBe(0)
    expect([app.git("rev-parse", "HEAD"), app.git("status", "--short")]).toEqual([start, status])
  })

  test("run --land branch leaves the checkout alone, and discard removes the branch", async () => {
    const agents = writers("r").map((task) => ({ ...task, agent: "hephaestus", prompt: task.id }))
    app.write({ "../topic.json": JSON.stringify({ agents }) })
    const { id, branch } = JSON.parse(
      (await startCli(app, ["run", "../topic.json", "--land", "branch", "--json"]).ended).stdout,
    )
    expect([app.git("diff", "--name-only", "main", branch), existsSync(join(app.project, "r.txt"))]).toEqual([
      "r.txt",
      false,
    ])
    expect((await startCli(app, ["diff", id]).ended).stdout).toContain("+mine")
    await startCli(app, ["discard", id, "--yes"]).ended
    expect(app.git("branch")).toBe("* main")
  })
})
