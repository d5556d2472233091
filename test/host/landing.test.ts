import { expect, test } from "bun:test"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { startCli } from "../../harness/cli.ts"
import { eachHost, shell, until } from "../../harness/index.ts"
import { answerTo, order, scriptTeam, spawnOrder, steps } from "./team.ts"

eachHost("landing", (host) => {
  const app = host.shared({ files: { "a.txt": "old\n" } })
  const writers = (...ids: string[]) => {
    scriptTeam(
      app,
      Object.fromEntries(ids.map((id) => [id, steps([shell(`cp a.txt ${id}.txt`)], `Done.\nCommit: Add ${id}`)])),
    )
    return ids.map((id) => ({ id, isolate: true, check: `cmp a.txt ${id}.txt` }))
  }

  test("work starts from uncommitted edits and arrives as such, and slash commands take it out and back", async () => {
    app.write({ "a.txt": "mine\n", ".opencode/rules.md": "Be kind.\n" })
    const session = await app.session()
    expect(await answerTo(session, spawnOrder(writers("x", "y"), { land: "changes" }))).toContain("2 verified")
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

  test("commits are one a task, and the command line asks before it undoes them", async () => {
    const start = app.git("rev-parse", "HEAD")
    expect(await answerTo(app.session(), spawnOrder(writers("p", "q")))).toContain("2 verified")
    expect(app.git("log", "--format=%s", `${start}..`).split("\n").sort()).toEqual(["Add p", "Add q"])
    const asked = await startCli(app, ["undo"]).ended
    expect([asked.code, asked.stdout.includes("Remove the 2 commits"), app.read("p.txt")]).toEqual([1, true, "mine\n"])
    expect((await startCli(app, ["undo", "--yes"]).ended).code).toBe(0)
    expect(app.git("rev-parse", "HEAD")).toBe(start)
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
