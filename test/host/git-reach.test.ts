import { expect, test } from "bun:test"
import { join } from "node:path"
import { allHosts, shell } from "../../harness/index.ts"
import { answerTo, requestsOf, scriptTeam, spawnOrder, steps } from "./team.ts"

allHosts("a child's git, in a host that a git hook started", (host) => {
  const app = host.shared(
    { files: { "a.txt": "one\n", "release.sh": "git push origin HEAD:refs/heads/x\n" } },
    (box) => {
      box.git("init", "--bare", join(box.home, "remote"))
      box.git("remote", "add", "origin", join(box.home, "remote"))
      const folder = join(box.project, ".git")
      return { GIT_DIR: folder, GIT_WORK_TREE: box.project, GIT_INDEX_FILE: join(folder, "index") }
    },
  )
  const seenBy = (name: string) =>
    requestsOf(app, name)
      .at(-1)
      .results.map(({ text }) => text.trim())

  test("stays in its workspace", async () => {
    app.write({ "a.txt": "staged\n" })
    app.git("add", "a.txt")
    scriptTeam(app, {
      resets: steps([shell("git reset -q --hard; env | grep -cE '^GIT_(DIR|WORK_TREE|INDEX_FILE)='")]),
    })
    await answerTo(app.session(), spawnOrder([{ id: "resets", isolate: true }]))
    expect(seenBy("resets")).toEqual([expect.stringMatching(/^0\b/)])
    expect([app.read("a.txt"), app.git("status", "--short")]).toEqual(["staged\n", "M  a.txt"])
  })

  test("never pushes, from a workspace or from the checkout", async () => {
    const push = shell("git push --force origin HEAD:refs/heads/main")
    scriptTeam(app, { apart: steps([push, shell("sh release.sh")]), here: steps([push]) })
    await answerTo(app.session(), spawnOrder([{ id: "apart", isolate: true }]))
    const apart = seenBy("apart")
    await answerTo(app.session(), spawnOrder([{ id: "here", isolate: false }]))
    expect([...apart, ...seenBy("here")]).toEqual(Array(3).fill(expect.stringContaining("a task never pushes")))
    expect(app.git("ls-remote", "origin")).toBe("")
  })
})
