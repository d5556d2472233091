import { type Browser, chromium } from "playwright-core"

export const chromiumPath = Bun.which("chromium") ?? Bun.which("chromium-browser")

/** A browser that can reach loopback and nothing else. */
export function launchChromium(): Promise<Browser> {
  return chromium.launch({
    executablePath: chromiumPath,
    args: [
      "--disable-background-networking",
      "--disable-component-update",
      "--no-proxy-server",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ],
  })
}
