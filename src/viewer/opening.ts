import { mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { pathToFileURL } from "node:url"
import { startProcess } from "../base/spawn.ts"

const OPENERS: Partial<Record<NodeJS.Platform, string[]>> = {
  darwin: ["open"],
  win32: ["rundll32", "url.dll,FileProtocolHandler"],
}
/** Long enough for a browser's first start. */
const KEEP_MS = 120_000

/**
 * Says whether there was a program to do it. Every account can read a process's arguments, and the address holds the
 * token, so the browser is given a private file that leads there.
 */
export function openInBrowser(address: string): boolean {
  const [opener = "xdg-open", ...options] = OPENERS[process.platform] ?? []
  if (!Bun.which(opener)) return false
  const folder = mkdtempSync(join(tmpdir(), "opencode-ultra-"))
  const file = join(folder, "viewer.html")
  const html = `<!doctype html><meta http-equiv="refresh" content="0;url=${Bun.escapeHTML(address)}">`
  writeFileSync(file, html, { mode: 0o600 })
  const remove = (): void => rmSync(folder, { recursive: true, force: true })
  setTimeout(remove, KEEP_MS).unref()
  process.once("exit", remove)
  // Detached, so that Ctrl+C here does not close the browser.
  startProcess([opener, ...options, pathToFileURL(file).href], {
    stdio: ["ignore", "ignore", "ignore"],
    detached: true,
  }).unref()
  return true
}
