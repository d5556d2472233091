import { expect, test } from "bun:test"
import { readFileSync, symlinkSync } from "node:fs"
import { delimiter, join } from "node:path"
import { call, until } from "../../../harness/index.ts"
import { root } from "../../../harness/paths.ts"
import { configure, limited, type Shared, transcript } from "./helpers.ts"

/** Declare it after the other tests: its last one kills the shared server. */
export function acrossProcesses(app: Shared) {
  test("`opencode run` fails over, fails with the reset time for parked tasks, and the next run knows", async () => {
    const tiers = { quick: ["a/small"], advanced: ["a/big", "b/main"] }
    configure(app, { routing: { tiers } })
    const spawn = call("spawn_agent", { agents: [{ agent: "explore", prompt: "look" }] })
    app.model.script(({ model, results }) =>
      model !== "b/main" ? limited(19 * 3600) : results[0] ? "answered" : spawn,
    )
    const resetTime = expect.stringMatching(/The limit resets at .*\(in 1[89]h/)

    const first = await app.run("one", { model: "adaptive/auto" })
    expect(first).toMatchObject({ code: 1, stdout: expect.stringMatching(/^answered$/m), stderr: resetTime })
    expect(await app.run("two", { model: "adaptive/quick" })).toMatchObject({ code: 1, stderr: resetTime })
    expect(app.model.requests.map(({ model }) => model)).toEqual(["a/big", "b/main", "a/small", "b/main"])
  })

  test("`opencode-ultra tiers` saves its proposal only when told to", async () => {
    configure(app, {})
    symlinkSync(app.binary, join(app.home, "opencode"))
    const env = { ...app.env, PATH: [app.home, app.env.PATH].join(delimiter) }
    const tiers = (...flags: string[]) =>
      Bun.spawn([process.execPath, join(root, "src/cli/main.ts"), "tiers", ...flags], {
        cwd: app.project,
        env,
      }).stdout.text()
    const saved = () => JSON.parse(readFileSync(join(app.configDir, "opencode-ultra.json"), "utf8"))

    // Each call starts a host, and asking first does not depend on which.
    if (app.host === 1) expect(await tiers()).toContain("Nothing was saved")
    expect(saved().routing).toBeUndefined()
    await tiers("--yes")
    expect(saved()).toMatchObject({
      disabled_mcps: ["context7"],
      routing: { tiers: { advanced: expect.arrayContaining(["a/big"]) } },
    })
  })

  test("work parked by a process that died is continued once by the next", async () => {
    configure(app, { routing: { maxWaitMs: 0 } })
    app.model.script(() => (app.model.requests.length === 1 ? limited(8) : "carried on"))
    const { id, prompt } = await app.session()
    expect((await prompt("go")).error).toContain("Parked until")
    await app.kill()

    const second = await app.serve()
    const session = await second.session(id)
    // How long the host takes to start decides which of the two happens.
    await until(async () => {
      await session.command("adaptive", "status")
      if ((await transcript(session)).includes("waits for /adaptive resume"))
        await session.command("adaptive", "resume")
      await Bun.sleep(1000)
      return app.model.requests.length > 1
    })
    await session.idle()
    expect(app.model.requests.slice(1).map(({ sessionID, lastUser }) => [sessionID, lastUser])).toEqual([
      [id, expect.stringContaining("Carry on from where you stopped")],
    ])
    // This server started with no tiers.
    expect(app.model.requests[1]?.tools.filter((tool) => tool.startsWith("adaptive_"))).toEqual([])
  })
}
