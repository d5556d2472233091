import { expect, test } from "bun:test"
import { join } from "node:path"
import { eachHost, type Reply } from "../../harness/index.ts"
import { root } from "../../harness/paths.ts"
import { requestsOf, scriptTeam, spawnOrder } from "./team.ts"

const OPENCODE_1_TRIES = 6

const broken: Reply = { text: "Half a", broken: true }
const unavailable: Reply = { error: { status: 503, headers: { "retry-after-ms": "1" } } }

// Left to itself, each host spends over a minute between its own retries.
eachHost("a broken stream", (host) => {
  test("a child whose stream breaks until the host gives up fails with its cause and session", async () => {
    const app = await host.sandbox(host.version === 2 ? { plugins: [root, join(import.meta.dir, "no-backoff")] } : {})
    // Only an error's header shortens OpenCode 1's wait, so there the first and the last try break.
    const isHurried = (tries: number) => host.version === 1 && tries > 1 && tries < OPENCODE_1_TRIES
    scriptTeam(app, {
      cut: () => (isHurried(requestsOf(app, "cut").length) ? unavailable : broken),
      fine: () => "Whole.",
    })
    const { stdout } = await app.run(spawnOrder([{ id: "cut" }, { id: "fine" }]))
    expect(stdout).toMatch(/## cut: failed \(model\): \S.*\n.*session \w+[\s\S]*## fine: done/)
    expect(stdout).not.toContain("Scripted 503")
    expect(requestsOf(app, "cut").length).toBeGreaterThan(1)
    expect(requestsOf(app, "fine")).toHaveLength(1)
  })
})
