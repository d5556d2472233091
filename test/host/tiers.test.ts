import { expect, test } from "bun:test"
import { join } from "node:path"
import { startCli } from "../../harness/cli.ts"
import { eachHost } from "../../harness/index.ts"

eachHost("tiers", (host) => {
  test("proposes the coding models of the host's own catalogue, with their prices", async () => {
    const app = await host.sandbox({ stock: true })
    const ids = ["openai", "anthropic", "google"]
    const provider = Object.fromEntries(ids.map((id) => [id, { options: { apiKey: "none", baseURL: app.model.url } }]))
    app.write({ [join(app.configDir, "opencode.json")]: JSON.stringify({ provider, enabled_providers: ids }) })

    const { stdout } = await startCli(app, ["tiers", "--yes"]).ended

    const { tiers } = JSON.parse(app.read(join(app.configDir, "opencode-ultra.json"))).routing
    expect([tiers.quick.length, tiers.standard.length, tiers.advanced.length]).toEqual([3, 3, 3])
    const proposed = [...stdout.matchAll(/(\S+\/\S+) +\$[\d.]+ in, \$([\d.]+) out/g)]
    expect(proposed.map(([, id]) => id)).toEqual([...tiers.quick, ...tiers.standard, ...tiers.advanced])
    expect(Math.max(...proposed.map(([, , price]) => Number(price)))).toBeLessThanOrEqual(50)
    expect(JSON.stringify(tiers)).not.toMatch(/fast|flex|realtime|live|image|computer|research/)
  })
})
