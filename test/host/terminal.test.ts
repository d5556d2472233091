import { afterAll, beforeAll, describe, expect, test } from "bun:test"
import { startCli } from "../../harness/cli.ts"
import { call, createSandbox, eachHost, read, type Sandbox, type Script, shell, until } from "../../harness/index.ts"
import { addTarball } from "../../harness/tarball.ts"
import { openTerminal, type TestTerminal, tmux } from "../../harness/terminal.ts"
import { requestsOf, tasks } from "./team.ts"

if (!tmux) console.warn("The terminal UI's tests are skipped: tmux is not installed.")

const TOUCHER = "Touch a file, under a name that only a wide strip can hold"

const script: Script = ({ firstUser, lastUser, results }) => {
  if (firstUser.startsWith("survey")) return results.length > 0 ? { hang: true } : read("README.md")
  if (firstUser.startsWith("toucher")) return results.length > 0 ? { hang: true } : shell("touch made.txt")
  if (results.length > 0) return "The team is back."
  if (lastUser.startsWith("hit the limit")) return { error: { status: 429, headers: { "retry-after": "3600" } } }
  const team = [
    { id: "survey", description: "Survey 日本語", model: "b/main" },
    { id: "toucher", description: TOUCHER },
  ]
  return call("spawn_agent", tasks(lastUser.startsWith("both") ? team : team.slice(0, 1), { budgetUsd: 2 }))
}

const SURVEY_STRIP = /● Survey 日本語 · working · hephaestus · b\/main +[\dms ]+ · \$0\.0004/

describe.skipIf(!tmux)("under tmux", () => {
  eachHost("the terminal UI from a tarball", (host) => {
    let app: Sandbox
    let terminal: TestTerminal
    beforeAll(async () => {
      app = await createSandbox(host.version, {
        plugins: [],
        script,
        config: { permission: { bash: "ask" } },
        ultra: { activeProfile: "deep", profiles: { cheap: {}, deep: {} } },
      })
      await addTarball(app)
      const install = [process.execPath, "node_modules/.bin/opencode-ultra", "install", "--yes"]
      expect(Bun.spawnSync(install, { cwd: app.configDir, env: app.env }).success).toBe(true)
      terminal = openTerminal(app, 80, 30)
      await terminal.see("Sisyphus")
    }, 180_000)
    afterAll(async () => {
      terminal?.[Symbol.dispose]()
      await app.dispose()
    })

    test("at 80 and 120 columns a strip shows the tasks, and what holds one up", async () => {
      await terminal.enter("both of them")
      await terminal.see(
        SURVEY_STRIP,
        /! Touch a file.*… · asks for bash/,
        "of $2.00",
        "Profile deep",
        "Permission required",
      )
      terminal.press("Enter")
      await terminal.see(/● Touch a file.*… · working · hephaestus · a\/main /)
      terminal.resize(120)
      await terminal.see(
        /Team: 2 working · Profile deep {50,}\$0\.0009 of \$2\.00/,
        SURVEY_STRIP,
        `● ${TOUCHER} · working`,
      )
    })

    test("in a wider terminal the sidebar takes its place", async () => {
      terminal.resize(140)
      await terminal.see("Spent $0.0009 of $2.00", /● Survey 日本語 +working/, "hephaestus · b/main", "Profile deep")
      await terminal.lose("Team: 2 working")
      terminal.resize(80)
      await terminal.see("Team: 2 working")
    })

    test("a dialog cancels one task and leaves the other", async () => {
      // Until its command has ended, it has no open request to abort.
      await until(() => requestsOf(app, "toucher").length > 1)
      await terminal.enter("/cancel-task")
      await terminal.see("Cancel a task", "The whole run")
      terminal.press("Down", "Enter")
      await terminal.see("Team: 1 working, 1 cancelled")
      await until(() => requestsOf(app, "toucher").at(-1).signal.aborted)
      expect(requestsOf(app, "survey").at(-1).signal.aborted).toBe(false)
    })

    test("a dialog switches the server's profile, which answers during the turn", async () => {
      await terminal.enter("/pick-profile")
      await terminal.see("● deep", "none")
      terminal.press("Up", "Enter")
      await terminal.see("Profile cheap applies", "cancelled · Profile cheap")
    })

    test("the routing menu loads, and opens during the turn", async () => {
      terminal.press("C-M-a")
      await terminal.see("Preferences")
      terminal.press("Enter")
      await terminal.see("Mode: observe")
      terminal.press("Escape")
      await terminal.see("Preferences")
      terminal.press("Escape")
      await terminal.lose("Preferences")
      expect(requestsOf(app, "survey").at(-1).signal.aborted).toBe(false)
    })

    test("Esc stops the team, and the notice before it does not make the model carry on", async () => {
      terminal.press("Escape")
      await terminal.see("again to interrupt")
      terminal.press("Escape")
      await terminal.see("interrupted")
      await terminal.lose("working")
      await terminal.enter("hit the limit")
      await terminal.see(/Parked: continues in (59m|1h)/)
      expect(requestsOf(app, "both").map(({ lastUser }) => lastUser.split(" ")[0])).toEqual(["both", "hit"])
    })
  })

  eachHost("the terminal UI from a folder", (host) => {
    test("shows the tier and a task at 120 columns", async () => {
      const ultra = { routing: { tiers: { quick: ["a/small"] } } }
      const app = await host.sandbox({
        script,
        ultra,
        config: { model: "adaptive/quick", enabled_providers: ["a", "b", "adaptive"] },
      })
      expect(await startCli(app, ["install", "--yes"]).ended).toMatchObject({ code: 0 })
      using terminal = openTerminal(app, 120)
      await terminal.see("Sisyphus")
      await terminal.enter("one of them")
      expect(await terminal.see(SURVEY_STRIP)).toContain("Tier quick (a/small)")
    })
  })
})
