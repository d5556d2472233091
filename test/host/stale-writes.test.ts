import { expect, test } from "bun:test"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { inMemory, read, shell, until, write } from "../../harness/index.ts"
import { answerTo, order, requestsOf, scriptTeam, sessionOf, spawnOrder, steps } from "./team.ts"

const SAVED = "one\nthe user's\n"

inMemory("a write from an old read", (host) => {
  const app = host.shared({ files: { "shell.txt": "one\n", "resumed.txt": "one\n", "continued.txt": "one\n" } })

  const staleThenFresh = (file: string) => [write(file, "one\nmine\n"), read(file), write(file, `${SAVED}mine\n`)]

  function expectRefusedOnce(name: string) {
    const [stale, reread] = requestsOf(app, name).at(-1).results.slice(-3)
    expect(stale.text).toContain("since you read it")
    expect(reread.text).toContain("the user's")
    expect(app.read(`${name}.txt`)).toBe(`${SAVED}mine\n`)
  }

  test("is refused when the user saved while the child's shell ran", async () => {
    const wait = shell("touch running; until test -e saved; do sleep 0.1; done")
    scriptTeam(app, { shell: steps([read("shell.txt"), wait, ...staleThenFresh("shell.txt")]) })
    const answer = answerTo(app.session(), spawnOrder([{ id: "shell", isolate: false }]))
    await until(() => existsSync(join(app.project, "running")))
    app.write({ "shell.txt": SAVED, saved: "" })
    await answer
    expectRefusedOnce("shell")
  })

  test("is refused when the user saved between Esc and resume", async () => {
    scriptTeam(app, { resumed: steps([read("resumed.txt"), { hang: true }]) })
    const session = await app.session()
    await session.send(spawnOrder([{ id: "resumed", isolate: false }]))
    await until(() => requestsOf(app, "resumed").length === 2)
    await session.abort()
    await until(async () => (await answerTo(session, order("agent_runs", { action: "status" }))).includes("cancelled"))
    app.write({ "resumed.txt": SAVED })
    scriptTeam(app, { resumed: steps(staleThenFresh("resumed.txt")) })
    await answerTo(session, order("agent_runs", { action: "resume" }))
    expectRefusedOnce("resumed")
  })

  test("is refused when the user saved before the child was continued", async () => {
    scriptTeam(app, { continued: steps([read("continued.txt")]) })
    const session = await app.session()
    const child = sessionOf(await answerTo(session, spawnOrder([{ id: "continued", isolate: false }])), "continued")
    app.write({ "continued.txt": SAVED })
    scriptTeam(app, { continued: steps(staleThenFresh("continued.txt")) })
    await answerTo(session, spawnOrder([{ id: "again", session: child, isolate: false }]))
    expectRefusedOnce("continued")
  })
})
