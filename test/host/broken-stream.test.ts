import { expect, test } from "bun:test"
import { createSandbox } from "../../harness/sandbox.ts"
import { requestsOf, scriptTeam, spawnOrder } from "./team.ts"

const hosts = [1, 2].filter((version) => (process.env.ULTRA_HOST ?? `${version}`) === `${version}`)

// Each host spends over a minute between its own retries, so the two wait together.
test.concurrent.each(hosts)(
  "a child whose stream keeps breaking fails with its cause and session on OpenCode %d",
  async (version) => {
    const app = await createSandbox(version)
    try {
      scriptTeam(app, { cut: () => ({ text: "Half a", broken: true }), fine: () => "Whole." })
      const { stdout } = await app.run(spawnOrder([{ id: "cut" }, { id: "fine" }]))
      expect(stdout).toMatch(/## cut: failed \(model\): \S.*\n.*session \w+[\s\S]*## fine: done/)
      expect(requestsOf(app, "fine")).toHaveLength(1)
    } finally {
      await app.dispose()
    }
  },
  300_000,
)
