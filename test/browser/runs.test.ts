// Slow: it starts Chromium.
import { describe, test } from "bun:test"
import { call, inMemory } from "../../harness/index.ts"
import { chromiumPath } from "./chromium.ts"
import { useViewer } from "./visit.ts"

const view = useViewer()

describe.skipIf(!chromiumPath)("Runs in the viewer", () => {
  inMemory("with the engine's own events", (host) => {
    const app = host.shared()

    test("opens on the newest run", async () => {
      const agents = [{ id: "look", agent: "explore", prompt: "Look around" }]
      app.model.script(({ lastUser, results }) =>
        lastUser === "Go" && results.length === 0 ? call("spawn_agent", { agents }) : "Seen it all.",
      )
      await (await app.session()).prompt("Go")
      const { open, sees, shots } = await view(app)
      await open()
      await sees("Seen it all.", ".task-panel")
      await shots("first")
    })
  })
})
