import { expect, test } from "bun:test"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { allHosts, call, type Session, until, write } from "../../harness/index.ts"
import { answerTo, order, requestsOf, scriptTeam, spawnOrder, tasks, undoLastTurn } from "./team.ts"

allHosts("a user who writes during a run", (host, { real }) => {
  const app = host.shared({ ultra: { verify: { review: false } } })
  const has = (path: string) => existsSync(join(app.project, path))
  const own = () => app.model.requests.filter(({ parentID }) => !parentID)
  const runsNow = async (session: Session) => {
    await session.command("runs")
    return (await session.messages()).at(-1).text
  }

  test("is heard at once, nothing arrives before the answer, and the results come later", async () => {
    const [working, thinking] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()]
    const corrections = [
      call("agent_runs", { action: "cancel", task: "docs" }),
      call("agent_runs", { action: "steer", task: "code", message: "Use tabs" }),
    ]
    app.model.script(async ({ parentID, firstUser, lastUser, results }) => {
      if (parentID) {
        await working.promise
        const name = firstUser.split(/\s/)[0]
        return results.length ? "Written." : write(`${name}.txt`, lastUser.includes("Use tabs") ? "tabs" : "spaces")
      }
      if (lastUser.startsWith("Build"))
        return results.length ? "Waiting." : call("spawn_agent", tasks([{ id: "code" }, { id: "docs" }]))
      if (!lastUser.startsWith("No docs")) return "All done."
      await thinking.promise
      return results.length ? "Corrected." : corrections
    })
    const session = await app.session()
    await session.send("Build it")
    await until(() => requestsOf(app, "code").length && requestsOf(app, "docs").length)
    await session.send("No docs, and use tabs")
    const heard = await until(() => own().find(({ lastUser }) => lastUser.startsWith("No docs")))
    expect(JSON.stringify(heard.messages)).toMatch(/goes on in the background.*code: working.*held back until/)

    working.resolve()
    const other = await app.session()
    await until(async () => (await runsNow(other)).includes("2 done"))
    await Bun.sleep(1500)
    expect([has("code.txt"), has("docs.txt")]).toEqual([false, false])
    thinking.resolve()
    const { lastUser } = await until(() => own().find(({ lastUser }) => lastUser.includes("work has ended")))
    expect(lastUser).toMatch(/code: done[\s\S]*docs: cancelled/)
    expect([app.read("code.txt"), has("docs.txt")]).toEqual(["tabs", false])
    await session.idle()
  })

  test("stops the run with Esc while the answer is being written", async () => {
    app.model.script(({ lastUser, results }) =>
      lastUser.startsWith("Look") && !results.length
        ? call("spawn_agent", tasks([{ id: "slow", agent: "explore" }]))
        : { hang: true },
    )
    const session = await app.session()
    await session.send("Look around")
    const child = await until(() => requestsOf(app, "slow")[0])
    await session.send("Wait")
    await until(() => own().some(({ lastUser }) => lastUser.startsWith("Wait")))
    await session.abort()
    await until(() => child.signal.aborted)
  })

  real("and takes back the message that started it, stops it, and can still redo", async () => {
    const late = Promise.withResolvers<string>()
    scriptTeam(app, {
      older: () => late.promise,
      regret: ({ results }) => (results.length ? { hang: true } : write("regret.txt", "1")),
    })
    const session = await app.session()
    const path = `${host.version === 1 ? "" : "/api"}/session/${session.id}`
    await answerTo(session, spawnOrder([{ id: "older", agent: "explore" }], { background: true }))
    await answerTo(session, spawnOrder([{ id: "regret" }], { background: true }))
    const child = await until(() => requestsOf(app, "regret")[1])
    await undoLastTurn(app, host.version, session)
    const before = own().length
    await until(() => child.signal.aborted)
    late.resolve("Found it.")
    const other = await app.session()
    await until(async () => !(await runsNow(other)).includes("running"))
    await Bun.sleep(500)
    const info = await app.api("GET", path)
    expect([has("regret.txt"), own().length, Boolean((info.data ?? info).revert)]).toEqual([false, before, true])

    await session.prompt(order("agent_runs", { action: "list" }))
    const results = own().filter(({ lastUser }) => lastUser.includes("work has ended"))
    expect(results.map(({ lastUser }) => lastUser.match(/^## \w+: \w+/gm))).toEqual([["## older: done"]])
  })

  real("and sends the next message straight after an undo, stops only the run that was taken back", async () => {
    const hang = () => ({ hang: true })
    scriptTeam(app, { older: hang, regret: hang, newer: hang })
    const session = await app.session()
    const start = async (id: string) => {
      await answerTo(session, spawnOrder([{ id, agent: "explore" }], { background: true }))
      return (await until(() => requestsOf(app, id)[0])).signal
    }
    const [older, regret] = [await start("older"), await start("regret")]
    await undoLastTurn(app, host.version, session)
    const newer = await start("newer")
    await until(() => regret.aborted)
    expect([older.aborted, newer.aborted]).toEqual([false, false])
    await session.command("stop")
  })
})
