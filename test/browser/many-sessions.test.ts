// Slow: it starts Chromium.
import { describe, expect, test } from "bun:test"
import { startCli } from "../../harness/cli.ts"
import { inMemory, until } from "../../harness/index.ts"
import { scratchFolder } from "../scratch.ts"
import { chromiumPath } from "./chromium.ts"
import { isInView, tabTo } from "./screen.ts"
import { serveViewer, useViewer } from "./visit.ts"

const view = useViewer()

describe.skipIf(!chromiumPath)("Many sessions in the viewer", () => {
  inMemory("recorded", (host) => {
    const app = host.shared()

    test("the button tells of other projects and single sessions, and stops them", async () => {
      const { page, open, sees, shots, get } = await view(app)
      const [other, session] = [scratchFolder(), await app.session()]
      await open("#/sessions")
      await sees("other secrets that an agent reads stay in")
      await shots("empty")
      await startCli(app, ["trace", "on", "-l"], { cwd: other }).ended
      await sees("Tracing is on for 1 other project")
      await session.command("trace", "on -s")
      await session.prompt("Hello")
      const button = (name: string) => page.getByRole("button", { name, exact: true })
      await sees("Reply", ".request")
      await tabTo(button("Tracing 1 other project, 1 session"), "Shift+Tab")
      await sees("A title", "#recording-menu")
      await shots("recording")
      await tabTo(button(`Stop recording ${other}`))
      await sees("Tracing 1 session")
      await tabTo(button("Stop recording A title"))
      await sees("Tracing off")
      const { requests } = (await get(`/sessions/${session.id}`)).totals
      await session.prompt("Unseen")
      expect((await get(`/sessions/${session.id}`)).totals.requests).toBe(requests)
    })

    test("the place is kept in a long session, and its oldest request is one key away", async () => {
      const { page, open, sees, press, shots } = await view(app)
      const session = await app.session()
      await session.command("trace", "on")
      for (let turn = 1; turn < 300; turn++) await session.prompt(`${turn}`)
      const isAt = async (seq: number) => {
        await sees(new RegExp(`^Request ${seq}$`), ".request h2")
        await until(() => isInView(page.locator(`.requests [aria-current=true][href$="/${seq}"] .seq`)))
      }
      await open(`#/sessions/${session.id}/7`)
      await page.reload()
      await sees("Request 7")
      await press("j")
      await isAt(6)
      for (const key of "[[kk]") await press(key)
      await isAt(18)
      await press("f")
      await page.reload()
      await sees("Request 300")
      await press("o")
      await isAt(1)
      await shots("oldest")
      await page.getByRole("link", { name: "Follow" }).focus()
      for (const _ of [1, 2]) await press("Tab")
      await sees("Conversation", ".tabs :focus")
    })

    test("a link to an old session selects its row, and the keys go on from there", async () => {
      const { page, open, press } = await view(app)
      const ids: string[] = []
      for (let count = 0; count < 115; count++) {
        const session = await app.session()
        if (count === 0) await session.command("trace", "on")
        await session.prompt("Hello")
        ids.push(session.id)
      }
      const isAt = (id: string) => until(() => isInView(page.locator(`.sidebar [aria-current=true][href$=${id}] b`)))
      await open(`#/sessions/${ids[1]}`)
      await isAt(ids[1])
      await press("J")
      await isAt(ids[0])
    })

    test("a server that is down, and a token that is old, are explained", async () => {
      const { page, sees, press, click, shots } = await view(app)
      const viewer = await serveViewer(app)
      await page.goto(`${viewer.address}#/sessions`)
      await sees("Reply", ".request")
      await viewer.stop()
      const advice = "not answering. Start it again with `opencode-ultra view`"
      await sees(advice, ".banner")
      await click("Export")
      await sees(advice, ".notice")
      await press("J")
      await sees(advice, ".empty")
      await shots("down")

      const again = startCli(app, ["view", "--port", new URL(viewer.address).port, "--no-open"])
      try {
        await sees("restarted with a new token", ".banner")
        await page.reload()
        await sees("cannot show this page", "h1")
        await sees("open the address that `opencode-ultra view` printed last", "p")
        await shots("token")
      } finally {
        again.process.kill()
      }
    })
  })
})
