// Slow: it starts Chromium.
import { describe, expect, test } from "bun:test"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { startCli } from "../../harness/cli.ts"
import { call, eachHost, read, type Sandbox, until, write } from "../../harness/index.ts"
import { scratchFolder } from "../scratch.ts"
import { chromiumPath } from "./chromium.ts"
import { isInView, tabTo } from "./screen.ts"
import { useViewer, type Visit } from "./visit.ts"

const view = useViewer()

const RULES = Array.from({ length: 40 }, (_, at) => `- Rule ${at + 1}: keep module ${at + 1} small and tested.\n`)
const LOG = Array.from({ length: 700 }, (_, at) => `step ${at + 1} of the build went as it was planned`)
const OTHER_KEYS = [`sk-ant-api03-${"Qx7_".repeat(20)}`, "plain-0123456789"]
const files = {
  "AGENTS.md": RULES.join(""),
  "build.log": LOG.with(649, "the linker lost its marbles").join("\n"),
  "providers.json": JSON.stringify({ note: `Use ${OTHER_KEYS[0]}`, gateway: { apiKey: OTHER_KEYS[1] } }, null, 2),
}
const RETRY_SOON = { "retry-after-ms": "10", "retry-after": "0" }

const trace = (app: Sandbox, ...args: string[]) => startCli(app, ["trace", ...args]).ended

async function search({ page, press }: Visit, phrase: string) {
  await page.locator(".connection.live").waitFor()
  await press("/")
  await page.keyboard.type(phrase)
  await press("Enter")
}

/** The agent's requests, once `count` of them have ended. */
function ended({ get }: Visit, id: string, count: number): Promise<any[]> {
  return until(async () => {
    const { entries = [] } = await get(`/sessions/${id}`)
    const own = entries.filter(({ purpose }) => purpose === "agent")
    return own.length === count && entries.every(({ writer }) => !writer) && own
  })
}

describe.skipIf(!chromiumPath)("Sessions in the viewer", () => {
  eachHost("recorded", (host) => {
    const app = host.shared({ files })
    let work: Promise<string>
    /** One session that several tests read. */
    const recordWork = async () => {
      const steps = [
        read("build.log"),
        write("src/x.ts", 'import { y } from "./y"\nconst home = String.raw`D:\\work`\n'),
        read("providers.json"),
        `The gateway's key is ${OTHER_KEYS[1]}`,
      ]
      app.model.script(({ results }) => steps[results.length])
      const session = await app.session()
      await session.prompt("Fix the build")
      return session.id
    }
    async function visit() {
      const visit = await view(app)
      await visit.viewer.request("/recording", { method: "PUT", body: '{"scope":"global","on":true}' })
      work ??= recordWork()
      await ended(visit, await work, 4)
      return { ...visit, shots: (name: string) => visit.shots(`${name}-${host.version}`) }
    }

    test("a hit deep in a long output is marked and in view, on every tab", async () => {
      const at = await visit()
      const { page, open, sees, press, shots } = at
      await open()
      await search(at, "LOST its marbles")
      await sees("1 result", "h1")
      await shots("results")
      await press("j")
      await press("Enter")
      const mark = page.locator(".request mark")
      await sees("earlier characters", ".found")
      expect([await mark.textContent(), await isInView(mark)]).toEqual(["lost its marbles", true])
      await shots("hit")
      for (const [back, tab] of ["Raw", "Changes", "Conversation"].entries()) {
        await press(`${3 - back}`)
        await sees(tab, ".tabs [aria-current=true]")
        expect(await isInView(mark)).toBe(true)
        if (tab === "Raw") await shots("raw")
      }
      await page.setViewportSize({ width: 700, height: 800 })
      await page.reload()
      await until(() => isInView(mark))
      expect(await page.getByRole("searchbox").inputValue()).toBe("LOST its marbles")
      await press("Home")
      await until(() => isInView(page.locator(".request summary b").first()))
    })

    test("a tool call is found as it is shown, and as it was sent", async () => {
      const at = await visit()
      await at.open()
      for (const phrase of ['from "./y"', "D:\\work", '"./y" const home', 'from \\"./y\\"']) {
        await search(at, phrase)
        await at.page.locator(".hit", { hasText: "tool call" }).filter({ hasText: phrase }).click()
        await at.sees(phrase, ".reply mark")
      }
    })

    test("the same search, entered again, finds what was said since", async () => {
      const at = await visit()
      await at.open()
      await search(at, "purple walrus")
      await at.sees("Nothing matches")
      app.model.script(() => "A purple walrus.")
      const session = await app.session()
      await session.prompt("Name an animal")
      await ended(at, session.id, 1)
      await search(at, "purple walrus")
      await at.sees("1 result", "h1")
    })

    test("other providers' keys that an agent read are not saved", async () => {
      const { open, sees, viewer } = await visit()
      await open(`#/sessions/${await work}`)
      await sees('"apiKey": "[redacted]"', ".tool-result")
      await sees("The gateway's key is [redacted]", ".reply")
      const saved = await (await viewer.request(`/sessions/${await work}/export`)).text()
      for (const key of OTHER_KEYS) expect(saved).not.toContain(key)
    })

    test("edited rules show as their words, on the retry that paid for them", async () => {
      const at = await visit()
      const { page, open, sees, press, shots } = at
      const refusal = { error: { status: 429, headers: RETRY_SOON } }
      app.model.script(() => (app.model.requests.length === 2 ? refusal : "Noted."))
      const session = await app.session()
      await session.prompt("One")
      const edited = RULES.with(2, RULES[2].replace("small", "tiny")).with(36, RULES[36].replace("tested", "typed"))
      app.write({ "AGENTS.md": edited.toSpliced(20, 0, "- Never push.\n").join("") })
      // OpenCode 2 sends the edit as a message, which breaks nothing, so there the model changes too.
      await session.prompt("Two", { model: host.version === 1 ? "a/main" : "a/big" })
      const [first, refused, retry] = await ended(at, session.id, 3)

      await open(`#/sessions/${session.id}/${retry.seq}?tab=changes`)
      await sees(`repeats request ${first.seq}.`, ".note")
      await shots("changes")
      await sees(`broke in ${host.version === 1 ? "the system prompt" : "the choice of model"}`, ".note")
      expect(await page.locator(".break").first().locator("del, ins").allTextContents()).toEqual(
        host.version === 1 ? ["small", "tiny", "- Never push.\n", "tested", "typed"] : ["a/main", "a/big"],
      )
      await open(`#/sessions/${session.id}/${refused.seq}?tab=changes`)
      await sees("This request was refused", ".note")
      await press("1")
      await sees("Scripted 429", ".note")
      expect(await page.getByText("prefix broke").count()).toBe(0)
    })

    test("a proxy's error page is shown, as text", async () => {
      const at = await visit()
      const body = "<html><h1>502 Bad Gateway</h1><img src=x>upstream timed out</html>"
      const error = { status: 502, headers: { ...RETRY_SOON, "content-type": "text/html" }, body }
      app.model.script(() => (app.model.requests.length === 1 ? { error } : "Back."))
      const session = await app.session()
      await session.prompt("Hello")
      await ended(at, session.id, 2)
      await at.open("#/search?q=upstream+timed")
      await at.page.locator(".hit").click()
      await at.sees(body, ".reply")
      await at.sees("HTTP 502", ".note")
      await at.shots("proxy")
    })

    test("a session whose storage changed is one row, and Delete names all that goes", async () => {
      const at = await visit()
      const { page, open, sees, shots } = at
      const agents = [{ id: "look", agent: "explore", prompt: "Look about" }]
      app.model.script(({ lastUser, results }) =>
        lastUser === "Delegate" && results.length === 0 ? call("spawn_agent", { agents }) : `Heard ${lastUser}.`,
      )
      const session = await app.session()
      for (const [words, storage] of [
        ["Delegate", "global"],
        ["second", "local"],
        ["third", "global"],
      ]) {
        await trace(app, "on", "-s", session.id, "-d", storage)
        await session.prompt(words)
      }
      await trace(app, "off", "-s", session.id)
      await ended(at, session.id, 4)
      await open(`#/sessions/${session.id}?tab=changes`)
      await sees(/Heard third.*Heard second.*Heard Delegate/, ".requests")
      await sees("kept, 2 new", ".differences")
      expect(await page.locator(`.sidebar a[href*=${session.id}]`).count()).toBe(1)

      await tabTo(page.getByRole("button", { name: "Delete" }), "Shift+Tab")
      await sees("and 1 child session", "dialog")
      await shots("delete")
      const named = await page.locator("dialog code").allTextContents()
      expect(named).toContain(join(app.project, ".opencode", "traces", session.id))
      expect(named.map(existsSync)).toEqual([true, true, true])
      await tabTo(page.locator("dialog").getByRole("button", { name: "Delete" }))
      await sees("Deleted", ".notice")
      expect(named.map(existsSync)).toEqual([false, false, false])
    })

    test("an import brings back the requests of a session that went on after it was deleted", async () => {
      const at = await visit()
      const { page, open, sees, click } = at
      app.model.script(({ lastUser }) => `Heard ${lastUser}.`)
      const session = await app.session()
      for (const words of ["one", "two"]) await session.prompt(words)
      await ended(at, session.id, 2)
      await open(`#/sessions/${session.id}`)
      const [download] = await Promise.all([page.waitForEvent("download"), click("Export")])
      const file = join(scratchFolder(), download.suggestedFilename())
      await download.saveAs(file)
      await click("Delete")
      await click("Delete", "dialog")
      await sees("Deleted", ".notice")
      await session.prompt("three")
      await ended(at, session.id, 1)

      await page.setInputFiles("input[type=file]", file)
      await sees(/Added \d requests to what you already had/, ".notice")
      await sees(/Heard three.*Heard two.*Heard one/, ".requests")
      await page.setInputFiles("input[type=file]", file)
      await sees("Left 1 session that you already have in full", ".notice")
    })

    test("a long reply stays in view unless the reader scrolls away, and a killed host's is interrupted", async () => {
      const { page, open, sees, press, shots } = await visit()
      const text = Array.from({ length: 3000 }, (_, at) => `${"so-".repeat(40)}on\n${at + 1}. `).join("")
      app.model.script(() => ({ text, dripMs: 40, hang: true }))
      const session = await app.session()
      await session.send("Go on and on")
      await until(() => app.model.requests.length > 0)
      await open(`#/sessions/${session.id}`)
      const reply = page.locator(".reply pre")
      const length = async () => (await reply.textContent()).length
      const grows = async () => {
        const before = await length()
        await until(async () => (await length()) > before)
      }
      await until(async () => (await length()) > 21_000)
      expect(await isInView(reply)).toBe(true)
      await page.locator(".panel-body").evaluate((panel) => panel.scrollTo(0, 0))
      await grows()
      expect(await page.locator(".panel-body").evaluate((panel) => panel.scrollTop)).toBe(0)
      await page.setViewportSize({ width: 700, height: 800 })
      await press("f")
      await grows()
      expect(await isInView(reply)).toBe(true)

      await app.kill()
      await sees("Interrupted", ".requests")
      await sees("interrupted", ".request > header")
      await sees("1", ".sidebar [aria-current=true] .failure")
      await shots("killed")
      expect((await trace(app, "show", session.id)).stdout).toContain("Interrupted: OpenCode ended")
    })
  })
})
