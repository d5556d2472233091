import { expect } from "bun:test"
import { chmodSync, existsSync } from "node:fs"
import { delimiter, dirname, join } from "node:path"
import { allHosts, type Sandbox, shell, until, write } from "../../harness/index.ts"
import { root } from "../../harness/paths.ts"
import { answerTo, order, requestsOf, scriptTeam, spawnOrder, steps } from "./team.ts"

const resume = order("agent_runs", { action: "resume" })

function storedRuns(app: Sandbox) {
  const cli = [process.execPath, join(root, "src/cli/main.ts"), "runs", "--json"]
  return JSON.parse(Bun.spawnSync(cli, { cwd: app.project, env: app.env }).stdout.toString())
}

allHosts("resume", (host, { policy, real }) => {
  real("after a kill mid-task and mid-check, nothing is spent unasked, and nothing happens twice", async () => {
    const app = await host.sandbox()
    const [checking, restarted] = [join(app.env.TMPDIR, "checking"), join(app.home, "restarted")]
    scriptTeam(app, {
      first: steps([write("first.txt", "1")], "First result"),
      merged: steps([write("merged.txt", "2")], "Merged result"),
      cut: (request) => {
        if (request.lastUser.includes("interrupted")) return "Cut result"
        return request.results.length > 0 ? { hang: true } : write("cut.txt", "3")
      },
    })
    const stall = `test -e '${restarted}' || { touch '${checking}'; sleep 600; }`
    const list = [
      { id: "first" },
      { id: "merged", needs: ["first"], check: `grep -q 2 merged.txt && { ${stall}; }` },
      { id: "cut", check: "test -e cut.txt" },
    ]
    const doomed = await app.serve()
    const session = await doomed.session()
    await session.send(spawnOrder(list))
    await until(() => existsSync(checking) && requestsOf(app, "cut").length === 2)

    await doomed.kill()
    app.write({ [restarted]: "" })
    expect(app.git("status", "--short")).toBe("")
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
    expect(app.git("status", "--short")).toBe("")

    expect(await answerTo(again, resume)).toMatch(
      /First result[\s\S]*## merged: verified[\s\S]*Merged result[\s\S]*## cut: verified[\s\S]*Cut result/,
    )
    expect(["first", "merged", "cut"].map((name) => requestsOf(app, name).length)).toEqual([2, 2, 3])
    expect(JSON.stringify(requestsOf(app, "cut").at(-1).messages)).toContain("cut.txt")
    expect(["first.txt", "merged.txt", "cut.txt"].map(app.read)).toEqual(["1", "2", "3"])
    expect([app.git("status", "--short"), app.git("branch"), storedRuns(app)[0].status]).toEqual([
      "?? cut.txt\n?? first.txt\n?? merged.txt",
      "* main",
      "succeeded",
    ])
  })

  real("a step whose tool takes long is counted once, even if the host is killed meanwhile", async () => {
    const app = await host.sandbox()
    const go = join(app.env.TMPDIR, "go")
    const costly = (command: string) => ({ calls: [shell(command)], usage: { input: 99_000, output: 1000 } })
    scriptTeam(app, {
      slow: steps([
        costly(`until test -e '${go}0'; do sleep 0.1; done`),
        costly(`until test -e '${go}1'; do sleep 0.1; done`),
      ]),
    })
    const doomed = await app.serve()
    await (await doomed.session()).send(spawnOrder([{ id: "slow", isolate: false }]))
    const tokens = () => storedRuns(app)[0]?.tokens
    await until(() => tokens() > 0)
    app.write({ [`${go}0`]: "" })
    await until(() => requestsOf(app, "slow").length === 2 && tokens() > 100_000)
    await doomed.kill()
    app.write({ [`${go}1`]: "" })
    expect(storedRuns(app)[0]).toMatchObject({ tokens: 200_000, costUsd: expect.closeTo(0.624, 8) })
  })

  policy("another process cannot resume a run that is under way", async () => {
    const app = await host.sandbox()
    scriptTeam(app, { endless: () => ({ hang: true }) })
    const [owner, rival] = [await app.serve(), await app.serve()]
    await (await owner.session()).send(spawnOrder([{ id: "endless" }]))
    await until(() => requestsOf(app, "endless").length > 0)
    const wanted = order("agent_runs", { action: "resume", run: storedRuns(app)[0].id })
    expect(await answerTo(rival.session(), wanted)).toContain("running already")
    expect(requestsOf(app, "endless").map(({ signal }) => signal.aborted)).toEqual([false])
  })

  policy("a kill just as the user's branch moves lands once", async () => {
    const app = await host.sandbox()
    scriptTeam(app, { only: steps([write("fatal.txt", "1")], "Only result") })
    const git = join(app.home, "fatal", "git")
    const fatal = `case "$*" in *"update-ref -m opencode-ultra"*) '${Bun.which("git")}' "$@"; kill -9 $PPID; exit ;; esac`
    app.write({ [git]: `#!/bin/sh\n${fatal}\nexec '${Bun.which("git")}' "$@"\n` })
    chmodSync(git, 0o755)
    const doomed = await app.serve({ PATH: dirname(git) + delimiter + app.env.PATH })
    await (await doomed.session()).send(spawnOrder([{ id: "only", check: "test -e fatal.txt" }], { land: "commits" }))
    await until(() => app.git("ls-tree", "HEAD", "fatal.txt") && storedRuns(app)[0].status === "interrupted")

    const head = app.git("rev-parse", "HEAD")
    expect((await app.run(resume)).stdout).toMatch(/## only: verified[\s\S]*Landed as[\s\S]*Only result/)
    expect([app.git("rev-parse", "HEAD"), app.git("branch"), requestsOf(app, "only").length]).toEqual([
      head,
      "* main",
      2,
    ])
  })
})
