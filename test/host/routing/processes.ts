import { expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { startCli } from "../../../harness/cli.ts"
import { call, type Session, until } from "../../../harness/index.ts"
import { type Parked, parkingKey } from "../../../src/routing/parking.ts"
import { HEAD_START_MS } from "../../../src/routing/waking.ts"
import { configure, inAnotherProcess, limited, type Shared, shows } from "./helpers.ts"

const TIME_TO_OPEN_MS = 10_000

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
    const tiers = async (...flags: string[]) => (await startCli(app, ["tiers", ...flags]).ended).stdout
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

  test("of two processes, one continues what a dead one parked, unless that has outlasted two restarts", async () => {
    configure(app, {})
    app.model.script(() => limited(3600))
    const [young, old] = await Promise.all([app.session(), app.session()])
    for (const session of [young, old]) expect((await session.prompt("go")).error).toContain("Parked until")
    await app.kill()

    app.model.script(() => "carried on")
    const servers = await Promise.all([app.serve(), app.serve()])
    // Earlier restarts are written in, since each would cost a host's start.
    const due = Date.now() + TIME_TO_OPEN_MS
    amend(app, young.id, { restarts: 1, until: due })
    amend(app, old.id, { restarts: 2 })
    const views = await Promise.all(servers.map((server) => server.session(young.id)))
    await Promise.all(views.map((view) => view.command("adaptive", "status")))
    const [view] = views as [Session, Session]

    await shows(await servers[0].session(old.id), "has outlasted 2 restarts")
    expect(parked(app, old.id)).toMatchObject({ state: "held", wakes: 0 })
    await until(() => Date.now() > due && parked(app, young.id).state !== "armed")
    // On a machine too busy to open the project in time, the work came due while OpenCode was closed.
    if (parked(app, young.id).state === "held") await view.command("adaptive", "resume")
    else expect(parked(app, young.id)).toMatchObject({ state: "woken", wakes: 1, restarts: 2 })

    await shows(view, "carried on")
    // The other process gives this one a head start, and must have had its turn.
    await until(() => Date.now() > due + HEAD_START_MS + 1000)
    await Promise.all(views.map((each) => each.idle()))
    expect(app.model.requests.map(({ sessionID, lastUser }) => [sessionID, lastUser])).toEqual([
      [young.id, expect.stringContaining("Carry on from where you stopped")],
    ])
    // These servers started with no tiers.
    expect(app.model.requests[0]?.tools.filter((tool) => tool.startsWith("adaptive_"))).toEqual([])
  })
}

function parked(app: Shared, sessionID: string): Parked {
  const code = `console.log(JSON.stringify(parking.parkedWork.get(${JSON.stringify(parkingKey({ sessionID }))})))`
  return JSON.parse(inAnotherProcess(app, "parking", code))
}

function amend(app: Shared, sessionID: string, changes: Partial<Parked>) {
  const [key, fields] = [parkingKey({ sessionID }), changes].map((value) => JSON.stringify(value))
  inAnotherProcess(app, "parking", `parking.parkedWork.update(${key}, (work) => ({ ...work, ...${fields} }))`)
}
