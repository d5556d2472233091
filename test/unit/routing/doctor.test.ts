import { expect, test } from "bun:test"
import { useHome } from "../config/home.ts"
import { freshJournal, session } from "./fixtures.ts"

const home = useHome()
freshJournal()

function doctor() {
  const s = session()
  s.app.project = home.project()
  return s.command("doctor")
}

test("other routers are found wherever OpenCode would load them, and never shown with a credential", async () => {
  const plugin = ["@x/opencode-model-fallback@1.2.0", "opencode-openrouter-auth", "opencode-wakatime"]
  home.write("config/opencode/opencode.json", { plugin })
  home.write("project/opencode.jsonc", { plugins: [{ package: "git+https://me:secret@example.com/llm-router.git" }] })
  for (const name of ["failover.ts", "router.ts.bak", "notify.ts"]) home.write(`project/.opencode/plugins/${name}`, "")
  const report = await doctor()
  expect(report.match(/^\S+(?=, in )/gm)).toEqual(["@x/opencode-model-fallback", "llm-router", "failover.ts"])
  expect(report).not.toContain("secret")
})

test("it says what it looked at, and a config that it cannot read", async () => {
  expect(await doctor()).toContain("every model is healthy, nothing is parked, and no other router is listed")
  home.write("project/opencode.json", "{ plugin")
  expect(await doctor()).toMatch(/Could not look for other routers: .*opencode\.json/)
})
