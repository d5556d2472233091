import { expect, test } from "bun:test"
import { join } from "node:path"
import { startCli } from "../../harness/cli.ts"
import { eachHost } from "../../harness/index.ts"
import { addTarball } from "../../harness/tarball.ts"
import { serveViewer } from "../browser/visit.ts"

eachHost("a packed copy", (host) => {
  test("loads after bun add and install, serves the viewer, and doctor tells what is amiss", async () => {
    const app = await host.sandbox({
      stock: true,
      plugins: [],
      script: () => "hello",
      config: { agent: { reviewer: { description: "The user's own", prompt: "Review." } } },
      ultra: {
        mcp_api_keys: { context7: "sk-very-secret" },
        agents: { oracle: { model: "a/bigg" }, reviewer: { model: "b/main" } },
        routing: { tiers: { quick: ["a/small"] } },
        profiles: { local: { routing: { tiers: { quick: [{ model: "ollama/qwen" }] } } } },
      },
    })
    await addTarball(app)
    const entry = join(app.configDir, "node_modules/.bin/opencode-ultra")
    const cli = (...args: string[]) => startCli(app, args, { entry }).ended
    expect(await cli("install", "--yes")).toMatchObject({ code: 0 })
    for (const file of ["opencode.json", "tui.json"]) {
      expect(JSON.parse(app.read(join(app.configDir, file))).plugin).toEqual(["./node_modules/opencode-ultra"])
    }

    expect(await app.run("hi")).toMatchObject({ code: 0, stdout: expect.stringContaining("hello") })
    expect(app.model.requests[0]?.tools).toContain("spawn_agent")

    const viewer = await serveViewer(app, entry)
    const page = await fetch(viewer.address)
      .then((response) => response.text())
      .finally(viewer.stop)
    // A kind of token that only the highlighter's grammars name.
    expect(page).toContain('"kwd"')

    const { code, stdout } = await cli("doctor", "--json")
    const { findings } = JSON.parse(stdout)
    expect(findings.filter(({ status }: any) => status !== "ok")).toEqual([
      {
        check: "models",
        status: "problem",
        text: expect.stringContaining('a/bigg is not connected. Did you mean "a/big"?'),
      },
      {
        check: "models",
        status: "warning",
        text: expect.stringContaining("profiles.local.routing.tiers.quick.0.model"),
      },
    ])
    expect(findings).toContainEqual({ check: "loading", status: "ok", text: expect.any(String) })
    expect(code).toBe(1)
    expect(stdout).not.toMatch(/sk-very-secret|scripted-key/)
    expect(app.model.requests).toHaveLength(1)
    if (host.version === 2) {
      expect(Bun.spawnSync([app.binary, "service", "status"], { env: app.env }).stdout.toString()).toContain("stopped")
    }
  })
})

eachHost(
  "a slow start",
  (host) => {
    test("the CLI waits for a plugin that takes longer to load than the host waits, in one server that then ends", async () => {
      const app = await host.sandbox({ plugins: ["./slow"] })
      const starts = join(app.home, "starts")
      app.write({
        [join(app.configDir, "slow", "index.js")]: `import { appendFileSync } from "node:fs"
          appendFileSync(${JSON.stringify(starts)}, process.pid + "\\n")
          await Bun.sleep(6000)
          export default { id: "slow", setup() {} }`,
      })
      // A proxy cannot reach the user's loopback, and must not see the server's password.
      using proxy = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response("", { status: 502 }) })

      const tiers = await startCli(app, ["tiers", "--yes"], { env: { HTTP_PROXY: proxy.url.href } }).ended

      expect(tiers).toMatchObject({ code: 0, stdout: expect.stringContaining("a/big") })
      expect(app.read(starts)).toMatch(/^\d+\n$/)
      expect(() => process.kill(Number(app.read(starts)), 0)).toThrow("ESRCH")
    })
  },
  [2],
)

eachHost("plugins in the user's config.json", (host) => {
  test("stay on after install", async () => {
    const app = await host.sandbox({ config: { plugin: undefined }, script: () => "hello" })
    const loaded = join(app.home, "loaded")
    app.write({
      [join(app.configDir, "config.json")]: JSON.stringify({ plugin: [["./theirs", { word: "yes" }]] }),
      [join(app.configDir, "theirs", "index.js")]: `export default { id: "theirs", setup() {},
        server: async (_, { word }) => (await Bun.write(${JSON.stringify(loaded)}, word), {}) }`,
    })
    expect((await startCli(app, ["install", "--yes"]).ended).stdout).toContain('copy "./theirs" from config.json')
    await app.run("hi")
    expect(app.model.requests[0]?.tools).toContain("spawn_agent")
    if (host.version === 1) expect(app.read(loaded)).toBe("yes")
  })
})
