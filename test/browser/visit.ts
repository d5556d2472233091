import { afterAll, afterEach, beforeAll, expect } from "bun:test"
import type { Browser, Page } from "playwright-core"
import { startCli } from "../../harness/cli.ts"
import { freePort, type Sandbox } from "../../harness/sandbox.ts"
import { until } from "../../harness/until.ts"
import { chromiumPath, launchChromium } from "./chromium.ts"

export type Visit = Awaited<ReturnType<typeof visit>>

/** `opencode-ultra view` in a sandbox's project, as its user would start it. */
export async function serveViewer(app: Sandbox, entry?: string) {
  const cli = startCli(app, ["view", "--port", freePort(), "--no-open"], { entry })
  const address = await until(() => {
    if (cli.process.exitCode !== null) throw new Error(`The viewer exited: ${cli.stderr()}`)
    return cli.stdout().match(/(http:\S+)\n/)?.[1]
  })
  return {
    address,
    /** The API's answer, for a path such as `/runs`. */
    request(path: string, init?: RequestInit): Promise<Response> {
      const { origin, searchParams } = new URL(address)
      const headers = { authorization: `Bearer ${searchParams.get("token")}`, ...init?.headers }
      return fetch(`${origin}/api${path}`, { ...init, headers })
    },
    async stop(): Promise<void> {
      cli.process.kill()
      await cli.process.exited
    },
  }
}

/**
 * Call it once, at the top of a file: its tests share one Chromium. The function gives a page on a sandbox's viewer,
 * which is started once for each sandbox. A test fails if its page throws, breaks the content policy or leaves loopback.
 */
export function useViewer(): (app: Sandbox) => Promise<Visit> {
  const viewers = new Map<string, Awaited<ReturnType<typeof serveViewer>>>()
  const faults: string[] = []
  let browser: Browser | undefined
  beforeAll(async () => {
    if (chromiumPath) browser = await launchChromium()
  }, 60_000)
  afterEach(async () => {
    await Promise.all(browser?.contexts().map((context) => context.close()) ?? [])
    expect(faults.splice(0)).toEqual([])
  }, 60_000)
  afterAll(() => Promise.all([browser?.close(), ...viewers.values().map(({ stop }) => stop())]), 60_000)

  return async (app) => {
    if (!viewers.has(app.home)) viewers.set(app.home, await serveViewer(app))
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, reducedMotion: "reduce" })
    page.setDefaultTimeout(Number(process.env.ULTRA_WAIT_MS ?? 60_000))
    page.on("pageerror", (error) => faults.push(error.message))
    page.on("console", (message) => message.text().includes("Content Security") && faults.push(message.text()))
    page.on("request", (asked) => /^(blob:)?http:\/\/127\.0\.0\.1:/.test(asked.url()) || faults.push(asked.url()))
    return visit(page, viewers.get(app.home))
  }
}

function visit(page: Page, viewer: Awaited<ReturnType<typeof serveViewer>>) {
  return {
    page,
    viewer,
    open: (hash = "") => page.goto(viewer.address + hash),
    sees: (text: string | RegExp, within = "body") => page.locator(within).filter({ hasText: text }).first().waitFor(),
    press: (key: string) => page.keyboard.press(key),
    click: (name: string, within = "body") => page.locator(within).getByRole("button", { name, exact: true }).click(),
    get: async (path: string): Promise<any> => (await viewer.request(path)).json(),
    /** With `ULTRA_SHOTS` set to a folder, saves the page there in light and dark, wide and narrow. */
    async shots(name: string): Promise<void> {
      if (!process.env.ULTRA_SHOTS) return
      const size = page.viewportSize()
      for (const colorScheme of ["dark", "light"] as const) {
        for (const width of [700, 1280]) {
          await page.emulateMedia({ colorScheme })
          await page.setViewportSize({ width, height: size.height })
          await page.screenshot({ path: `${process.env.ULTRA_SHOTS}/${name}-${colorScheme}-${width}.png` })
        }
      }
      await page.setViewportSize(size)
    },
  }
}
