import { expect } from "bun:test"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { allHosts, type Sandbox, until, write } from "../../harness/index.ts"
import { root } from "../../harness/paths.ts"
import { answerTo, order, requestsOf, scriptTeam, spawnOrder, steps } from "./team.ts"

const resume = order("agent_runs", { action: "resume" })

function storedRuns(app: Sandbox) {
  const cli = [process.execPath, join(root, "src/cli/main.ts"), "runs", "--json"]
  return JSON.parse(Bun.spawnSync(cli, { cwd: app.project, env: app.env }).stdout.toString())
}

allHosts("resume", (host, { policy, real }) => {
  real("after a kill mid-task and mid-merge, nothing is spent unasked, and nothing happens twice", async () => {
    const app = await host.sandbox()
    const [merging, restarted] = [join(app.home, "merging"), join(app.home, "restarted")]
    scriptTeam(app, {
      first: steps([write("first.txt", "1")], "First result"),
      merged: steps([write("merged.txt", "2")], "Merged result"),
      cut: (request) => {
        if (request.lastUser.includes("interrupted")) return "Cut result"
        return request.results.length > 0 ? { hang: true } : write("cut.txt", "3")
      },
    })
    // The merge's workspace is the one that has the work and a detached HEAD.
    const stall = `git symbolic-ref -q HEAD || test -e '${restarted}' || { touch '${merging}'; sleep 600; }`
    const stallInMerge = `grep -q 2 merged.txt && { ${stall}; }`
    const list = [
      { id: "first", isolate: true },
      { id: "merged", isolate: true, needs: ["first"], check: stallInMerge },
      { id: "cut", isolate: true, check: "test -e cut.txt" },
    ]
    const doomed = await app.serve()
    const session = await doomed.session()
    await session.send(spawnOrder(list))
    await until(() => existsSync(merging) && requestsOf(app, "cut").length === 2)

    await doomed.kill()
    app.write({ [restarted]: "" })
    expect(app.git("ls-files")).toBe("README.md\nfirst.txt")
    expect(storedRuns(app)[0]).toMatchObject({
      status: "interrupted",
      tasks: [{ status: "done" }, { status: "interrupted" }, { status: "interrupted" }],
    })

    const spent = app.model.requests.length
    const server = await app.serve()
    const again = await server.session(session.id)
    await again.idle()
    await again.prompt("Hello")
    await until(async () => (await again.messages()).some(({ text }) => text.includes('Say "resume"')))
    expect(app.model.requests).toHaveLength(spent + 1)
    expect(app.git("worktree", "list").split("\n")).toHaveLength(1)

    expect(await answerTo(again, resume)).toMatch(
      /First result[\s\S]*## merged: verified[\s\S]*Merged result[\s\S]*## cut: verified[\s\S]*Cut result/,
    )
    expect(["first", "merged", "cut"].map((name) => requestsOf(app, name).length)).toEqual([2, 2, 3])
    expect(JSON.stringify(requestsOf(app, "cut").at(-1).messages)).toContain("cut.txt")
    for (const file of ["first.txt", "merged.txt", "cut.txt"])
      expect(app.git("log", "--format=%h", "--", file).split("\n")).toHaveLength(1)
    expect([app.git("status", "--short"), app.git("branch"), storedRuns(app)[0].status]).toEqual([
      "",
      "* main",
      "succeeded",
    ])
  })

  policy("another process cannot resume a run that is under way", async () => {
    const app = await host.sandbox()
    scriptTeam(app, { endless: () => ({ hang: true }) })
    const [owner, rival] = [await app.serve(), await app.serve()]
    await (await owner.session()).send(spawnOrder([{ id: "endless", isolate: true }]))
    await until(() => requestsOf(app, "endless").length > 0)
    const wanted = order("agent_runs", { action: "resume", run: storedRuns(app)[0].id })
    expect(await answerTo(rival.session(), wanted)).toContain("running already")
    expect(requestsOf(app, "endless").map(({ signal }) => signal.aborted)).toEqual([false])
  })

  policy("a kill just as the user's branch moves lands once", async () => {
    const app = await host.sandbox({ files: { ".gitattributes": "fatal.txt filter=fatal\n" } })
    scriptTeam(app, { only: steps([write("fatal.txt", "1")], "Only result") })
    const doomed = await app.serve()
    // Git runs the filter while it writes the file into the user's checkout. Only a workspace borrows its objects.
    app.git("config", "filter.fatal.smudge", `test -e .git/objects/info/alternates || kill -9 ${doomed.pid}; cat`)
    await (await doomed.session()).send(spawnOrder([{ id: "only", isolate: true, check: "test -e fatal.txt" }]))
    await until(() => app.git("ls-tree", "HEAD", "fatal.txt") && storedRuns(app)[0].status === "interrupted")
    app.git("config", "--unset", "filter.fatal.smudge")

    const head = app.git("rev-parse", "HEAD")
    expect((await app.run(resume)).stdout).toMatch(/## only: verified[\s\S]*Landed as[\s\S]*Only result/)
    expect([app.git("rev-parse", "HEAD"), app.git("branch"), requestsOf(app, "only").length]).toEqual([
      head,
      "* main",
      2,
    ])
  })
})
