import { expect, test } from "bun:test"
import { join } from "node:path"
import { startCli } from "../../harness/cli.ts"
import { eachHost } from "../../harness/index.ts"
import { root } from "../../harness/paths.ts"
import { shows, transcript } from "./routing/helpers.ts"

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

eachHost("the picker's entries with no tiers", (host) => {
  test("one of them answers on the default model, and proposes tiers without saving them", async () => {
    const app = await host.sandbox({ config: { enabled_providers: ["a", "b", "adaptive"], model: undefined } })
    const file = join(app.configDir, "opencode-ultra.json")
    const before = app.read(file)
    const server = await app.serve()
    const unrouted = await server.session()
    await unrouted.prompt("plain")
    const session = await server.session()
    await session.prompt("routed", { model: "adaptive/auto" })

    await shows(session, "- advanced: a/big\nNothing is saved until you confirm")
    const [plain, routed] = app.model.requests
    expect([plain.lastUser, routed.model, app.read(file)]).toEqual(["plain", plain.model, before])
    expect(await transcript(unrouted)).not.toContain("No tiers")
  })

  test.if(host.version === 2)("none is listed while no provider is connected", async () => {
    const app = await host.sandbox({ config: { provider: {}, model: undefined, enabled_providers: ["adaptive"] } })
    const server = await app.serve()
    // The plugin has loaded once one of its commands answers.
    const session = await server.session()
    await session.command("adaptive", "tiers")
    await shows(session, "Connect a provider")
    expect((await server.api("GET", "/api/model")).data).toEqual([])
  })

  // Only OpenCode 1 keeps its picks in this file.
  const users = [{ who: "names no provider", recent: [] as object[] }]
  if (host.version === 1)
    users.push({ who: "names none, and whose last pick is gone", recent: [{ providerID: "x", modelID: "y" }] })

  test.each(users)("none becomes the default of a user whose config $who", async ({ recent }) => {
    const app = await host.sandbox()
    const limit = { context: 200_000, output: 8000 }
    const facts = {
      release_date: "2026-01-01",
      attachment: false,
      reasoning: false,
      temperature: true,
      tool_call: true,
    }
    const models = { main: { id: "main", name: "Main", limit, cost: { input: 1, output: 5 }, ...facts } }
    const api = `${app.model.url}/a/v1`
    const catalogue = join(app.home, "catalogue.json")
    app.write({
      [join(app.home, ".local", "state", "opencode", "model.json")]: JSON.stringify({ recent }),
      [catalogue]: JSON.stringify({
        a: { id: "a", name: "A", env: ["A_KEY"], npm: "@ai-sdk/openai-compatible", api, models },
      }),
      [join(app.configDir, "opencode.json")]: JSON.stringify({
        plugin: [root],
        enabled_providers: ["a", "adaptive"],
        share: "disabled",
        snapshot: false,
      }),
    })
    const session = await (await app.serve({ OPENCODE_MODELS_PATH: catalogue, A_KEY: "scripted" })).session()
    expect(await session.prompt("hello")).toMatchObject({ text: "ok", model: "a/main" })
    expect(await transcript(session)).not.toContain("No tiers")
  })
})
