import { afterAll, beforeAll, describe, expect, test } from "bun:test"
import { join } from "node:path"
import { startCli } from "../../harness/cli.ts"
import { createSandbox, eachHost, type Sandbox, type Script } from "../../harness/index.ts"
import { lighten } from "../../harness/suite.ts"
import { openTerminal, type TestTerminal, tmux } from "../../harness/terminal.ts"
import { readConfigFile } from "../../src/config/host-config.ts"

if (!tmux) console.warn("The routing menu's tests are skipped: tmux is not installed.")

const CONFIG = `{
  // No network in tests.
  "disabled_mcps": ["context7"],
  "routing": {
    "notes": "quiet", // Less noise.
    "tiers": {
      "quick": [
        // Cheap ones go here.
      ]
    }
  }
}
`

const script: Script = ({ model }) => {
  if (model === "b/main") return { error: { status: 429, headers: { "retry-after": "3600" } } }
  const headers = { "x-ratelimit-limit-requests": "50", "x-ratelimit-remaining-requests": "49" }
  return { text: `Answered by ${model}.`, headers: { ...headers, "x-ratelimit-reset-requests": "6m0s" } }
}

describe.skipIf(!tmux)("under tmux", () => {
  eachHost("the routing menu, at 80 by 24", (host) => {
    let app: Sandbox
    let terminal: TestTerminal
    let file: string
    const routing = () => readConfigFile(file).routing

    beforeAll(async () => {
      app = await createSandbox(
        host.version,
        lighten({ script, config: { model: undefined, enabled_providers: ["a", "b", "adaptive"] } }),
      )
      file = join(app.configDir, "opencode-ultra.json")
      app.write({ [file]: CONFIG })
      expect(await startCli(app, ["install", "--yes"]).ended).toMatchObject({ code: 0 })
      terminal = openTerminal(app, 80, 24)
      await terminal.see("Sisyphus")
    }, 180_000)
    afterAll(async () => {
      terminal?.[Symbol.dispose]()
      await app.dispose()
    })

    /** Narrows the open list to one row, takes it, and waits for what follows. */
    async function choose(row: string, ...next: (string | RegExp)[]) {
      await terminal.see("Search")
      terminal.press("-l", row)
      await terminal.lose("Search")
      terminal.press("Enter")
      await terminal.see(...next)
    }
    async function press(key: string, ...next: (string | RegExp)[]) {
      terminal.press(key)
      await terminal.see(...next)
    }
    async function pickSmall() {
      await terminal.enter("/models")
      await choose("small")
      // OpenCode 2 gives every configured model variants.
      if ((await terminal.see(/Select variant|Sisyphus · small/)).includes("variant")) terminal.press("Enter")
      await terminal.see("Sisyphus · small")
    }
    async function close() {
      await press("Escape", "Routing", "Doctor")
      terminal.press("Escape")
      await terminal.lose("Doctor")
    }

    test("picking an adaptive model with no tiers offers a proposal, and saves nothing unconfirmed", async () => {
      await pickSmall()
      await terminal.enter("/models")
      await choose("Adaptive (auto)", "No tiers are set", /quick +b\/small, a\/small/, /advanced +a\/big/)
      await choose("Save", "Save these tiers?", "opencode-ultra.json")
      await press("Escape", "No tiers are set")
      await press("Escape", "Nothing was saved")
      expect(app.read(file)).toBe(CONFIG)
    })

    test("/adaptive opens the menu, whose editor saves tiers and keeps the comments", async () => {
      terminal.press("-l", "/adaptive")
      await terminal.see(/Open the routing menu.*\n.*Model routing.*\n.*\n.*\/adaptive\s/)
      terminal.press("Enter")
      await choose("Tiers", "No tiers are set")
      await choose("advanced", "The advanced tier", "$15 in, $75 out")
      await choose("a/big", "Use the variant high")
      await choose("variant high", "a/big (high)", "Add a model")
      await choose("Add a model", "Add to advanced")
      await choose("b/main", "The advanced tier", "b/main")
      await choose("b/main", "Move up")
      await choose("Move up", /b\/main.*\n.*a\/big/)
      await press("Escape", "No tiers are set")
      await choose("Save", "advanced: b/main, a/big (high)")
      await press("Enter", "Saved.", "Doctor")
      expect(routing()).toMatchObject({
        tiers: { quick: ["b/small", "a/small"], advanced: ["b/main", { model: "a/big", variant: "high" }] },
      })
      for (const comment of CONFIG.match(/\/\/.*/g)) expect(app.read(file)).toContain(comment)
    })

    test("preferences are saved in place", async () => {
      const before = app.read(file)
      await choose("Preferences", /Notes +quiet/)
      await choose("Notes", "announce every choice")
      await choose("changes", /Notes +changes/)
      expect(app.read(file)).toBe(before.replace('"quiet"', '"changes"'))
      await choose("Mode", "tiers choose no model")
      await choose("active", /Mode +active/)
      await choose("Escalate", "one tier up")
      await choose("true", /tier +true/)
      expect(routing()).toMatchObject({ mode: "active", escalateFromPinned: true })
      await close()
    })

    test("the new tiers route the next message, and Ctrl+Alt+A shows status, why and health", async () => {
      await terminal.enter("hello there")
      await terminal.see("Answered by a/big.")
      expect(app.model.requests.map(({ model }) => model)).toEqual(["b/main", "a/big"])
      await press("C-M-a", "Routing", "Doctor")
      await choose("Status", "Model: a/big, tier advanced", "Capacity of a/big: 49 of 50 requests left")
      await press("Enter", "Doctor")
      await choose("Why", "newest first", "sisyphus moved to a/big (high)")
      await choose("moved", "- b/main is rate limited")
      await press("Enter", "newest first")
      await press("Escape", "Doctor")
      await choose("Health", /b\/main +is rate limited/)
      await choose("b/main", "Mark it healthy?")
      await press("Enter", "Every model is healthy.")
      await close()
    })

    test("/adaptive still takes arguments, and opens the menu when only a space follows", async () => {
      await terminal.enter("/adaptive health")
      await terminal.see("Every model is healthy.")
      terminal.press("-l", "/adaptive")
      await terminal.see("Open the routing menu")
      terminal.press("Space")
      await terminal.lose("Open the routing menu")
      terminal.press("Enter")
      await choose("Doctor", "No problems found")
      expect(app.model.requests).toHaveLength(2)
    })

    test("a model picked before a session's first message is not replaced, though the host makes it its default", async () => {
      await terminal.enter("/new")
      await terminal.see("Ask anything")
      await pickSmall()
      await terminal.enter("hello again")
      // An earlier test's toast may still cover the end of the answer.
      await terminal.see("Answered by")
      expect(app.model.requests.slice(2).map(({ model }) => model)).toEqual([expect.stringMatching(/^[ab]\/small$/)])
    })
  })
})
