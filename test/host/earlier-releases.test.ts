import { expect, test } from "bun:test"
import { eachHost, write } from "../../harness/index.ts"
import { restoreRuns } from "../samples-restore.ts"
import { order, requestsOf, scriptTeam, steps } from "./team.ts"

eachHost("earlier releases", (host) => {
  test("a run that 1bc7f16 left unfinished resumes, though the host knows none of its sessions", async () => {
    const app = await host.sandbox({
      files: {},
      git: false,
      models: { "a/one": {} },
      config: { agent: { worker: { description: "Works", mode: "subagent" } } },
    })
    restoreRuns("1bc7f16-changes", app.project, app.env.XDG_DATA_HOME)
    const tasks = ["landed", "failed", "cut", "later"]
    scriptTeam(app, Object.fromEntries(tasks.map((id) => [id, steps([write(`${id}.txt`, "whole\n")])])))

    const { stdout } = await app.run(order("agent_runs", { action: "resume" }))
    for (const id of tasks) expect(stdout).toContain(`## ${id}: verified`)
    expect(tasks.filter((id) => requestsOf(app, id).length > 0)).toEqual(["failed", "cut", "later"])
    expect(tasks.map((id) => app.read(`${id}.txt`))).toEqual(tasks.map(() => "whole\n"))
    // The first is the user's own edit, the second had landed, and the third was unsaved in a workspace.
    expect(app.read("notes.txt")).toBe("ONE\ntwo\nTHREE\nfour\nFIVE\n")
    expect([app.git("log", "--format=%s"), app.git("branch")]).toEqual(["Start", "* main"])
  })
})
