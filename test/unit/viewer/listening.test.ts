import { expect, test } from "bun:test"
import { readdirSync } from "node:fs"
import { join } from "node:path"
import { root } from "../../../harness/paths.ts"
import { scratchFolder } from "../../scratch.ts"

test("an idle plugin listens for the viewer without creating a journal or keeping its process alive", async () => {
  const data = scratchFolder()
  const script = `
    const { startPlugin } = await import(${JSON.stringify(join(root, "src", "plugin.ts"))})
    startPlugin({ directory: process.cwd(), headless: false, log: console.log })
    await Bun.sleep(1600)
    await import(${JSON.stringify(join(root, "src", "headless", "listen.ts"))})
    await Bun.sleep(100)`
  const env = { ...process.env, XDG_DATA_HOME: data }
  const child = Bun.spawn([process.execPath, "--eval", script], { cwd: scratchFolder(), env, timeout: 60_000 })
  expect([await child.exited, await child.stdout.text(), readdirSync(data)]).toEqual([0, "", []])
})
