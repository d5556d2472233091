// Slow: it starts Chromium.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: this is the placeholder of a fan-out
import { describe, expect, test } from "bun:test"
import { basename, dirname, join } from "node:path"
import { startCli } from "../../harness/cli.ts"
import { inMemory, until } from "../../harness/index.ts"
import { answerTo, scriptTeam, spawnOrder } from "../host/team.ts"
import { chromiumPath } from "./chromium.ts"
import { useViewer } from "./visit.ts"

const view = useViewer()
const prefix = "a-customer-portal-with-a-name-that-goes-on-and-on-"

describe.skipIf(!chromiumPath)("The viewer with much to show", () => {
  inMemory("from the engine's own events", (host) => {
    const app = host.shared({ prefix })

    test("projects of one name are told apart, and the keyboard filters by project, state and text", async () => {
      const plan = { version: 1, agents: [{ id: "rounding", agent: "explore", prompt: "fine" }] }
      const other = await host.sandbox({
        prefix,
        files: { "src/plan.json": JSON.stringify(plan) },
        env: { XDG_DATA_HOME: app.env.XDG_DATA_HOME },
        script: () => "Fine.",
      })
      const subfolder = join(other.project, "src")
      expect((await startCli(other, ["run", "plan.json"], { cwd: subfolder }).ended).code).toBe(0)
      scriptTeam(app, { fine: () => "Fine.", refused: () => ({ error: { status: 400, body: "No" } }) })
      for (const [id, prompt] of Object.entries({ invoices: "fine", refunds: "refused" }))
        await answerTo(app.session(), spawnOrder([{ id, prompt, agent: "explore", description: `Mend the ${id}` }]))

      const { page, open, sees, press, shots } = await view(app)
      const listed = (count: number) => until(async () => (await page.locator(".sidebar .row").count()) === count)
      await open()
      await listed(3)
      const [ours, theirs] = [app, other].map(({ project }) => join(basename(dirname(project)), "project"))
      const labels = page.locator(".sidebar .project")
      expect(await labels.allTextContents()).toEqual([ours, ours, theirs])
      expect(await labels.evaluateAll((all) => all.some((label) => label.scrollWidth > label.clientWidth))).toBe(false)
      await shots("projects")

      await press("f")
      await page.keyboard.type("ROUNDING ")
      await listed(1)
      await press("Enter")
      await sees(subfolder, ".page-head")
      await page.reload()
      await listed(1)
      await press("f")
      await page.keyboard.type("100% (nothing")
      await sees("No run fits", ".sidebar")
      await press("Escape")
      await page.getByRole("button", { name: "Show all" }).press("Enter")
      await listed(3)

      await page.getByLabel("Project", { exact: true }).selectOption(ours)
      await listed(2)
      await page.getByLabel("State", { exact: true }).focus()
      await page.keyboard.type("unf")
      await listed(1)
      await sees("refunds", ".sidebar .row")
    })

    test("a fan-out of 1,000 groups its failures while it runs, and only what is in view is drawn or sent", async () => {
      const [most, rest] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()]
      scriptTeam(app, {
        fix: async ({ firstUser }) => {
          const number = Number(/file(\d+)/.exec(firstUser)[1])
          if (number === 901) most.resolve()
          if (number > 900) await rest.promise
          if (number % 50 === 0) return { error: { status: 400, body: `file${number}.ts is too large` } }
          return number % 300 === 7 ? "" : `A long report on file${number}.ts.`
        },
      })
      const each = Array.from({ length: 1000 }, (_, at) => `file${at + 1}.ts`)
      const answer = answerTo(app.session(), spawnOrder([{ id: "fix", each, prompt: "fix ${item}", agent: "explore" }]))
      const { page, open, sees, get, press, click, shots } = await view(app)
      await most.promise
      const [{ id }] = await get("/runs?status=running")
      await open(`#/runs/${id}`)
      await sees(/18 items of fix failed \(model\).*3 items of fix failed \(empty\)/, ".failures")
      await sees("879 of 1000 done", ".page-head")
      await sees("running", ".page-head .badge")
      await shots("thousand")
      await page.emulateMedia({ reducedMotion: "no-preference" })
      // The run's row and the fan-out's node.
      expect(await page.evaluate(() => document.getAnimations().length)).toBeLessThanOrEqual(2)
      await click("Show 15 more items")
      await page.locator(".failures").getByRole("link", { name: "file900.ts" }).press("Enter")
      await sees("file900.ts is too large", ".task-panel")
      await press("k")
      await sees("A long report on file899.ts.", ".task-panel")
      await sees("file899.ts", ".timeline [aria-current=true]")
      expect(await page.locator(".lane").count()).toBeLessThan(70)
      expect(await page.locator(".run-overview a:not([tabindex='-1'])").count()).toBeLessThan(30)
      await press("N")
      await sees("file850.ts is too large", ".task-panel")

      rest.resolve()
      await answer
      await sees("20 items of fix failed (model)", ".failures")
      expect(JSON.stringify(await get(`/runs/${id}?abridged=1`))).not.toContain("A long report")
      expect((await get(`/runs/${id}`)).tasks[0].report).toBe("A long report on file1.ts.")
    })
  })
})
