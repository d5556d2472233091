import { expect, test } from "bun:test"
import { eachHost, edit, read, shell, task, until, write } from "../../harness/index.ts"

eachHost("the harness", (host) => {
  const app = host.shared({
    plugins: [],
    config: { permission: { bash: { "echo asked": "ask" } }, command: { greet: { template: "Greet $ARGUMENTS" } } },
  })

  test("drives the host's own tools, with the chosen model and variant", async () => {
    const steps = [write("a.txt", "one"), read("a.txt"), edit("a.txt", "one", "two"), shell("cat a.txt")]
    app.model.script(({ results }) => steps[results.length] ?? `saw ${results.at(-1)?.text.trim()}`)
    const session = await app.session()
    const answer = await session.prompt("go", { model: "b/main", variant: "max" })
    expect(answer).toMatchObject({ text: "saw two", model: "b/main", variant: "max" })
    expect(app.model.requests[0]).toMatchObject({ model: "b/main", effort: "max", sessionID: session.id })
    expect(app.model.requests).toHaveLength(5)
  })

  test("tells a child from its parent", async () => {
    app.model.script(({ parentID, results }) => (parentID || results.length ? "ok" : task("general", "look")))
    const session = await app.session()
    await session.prompt("go")
    const [child] = await session.children()
    expect(app.model.requests[1]).toMatchObject({ sessionID: child?.id, parentID: session.id })
  })

  test("answers a permission, runs a command and compacts", async () => {
    app.model.script(({ results, lastUser }) => (lastUser === "go" && !results.length ? shell("echo asked") : "ok"))
    const session = await app.session()
    await session.send("go")
    await app.reply(await until(async () => (await app.permissions())[0]), "once")
    await session.idle()
    expect((await session.messages()).flatMap(({ tools }) => tools)[0]?.output).toContain("asked")
    await session.command("greet", "Ada")
    expect(app.model.requests.at(-1)?.lastUser).toBe("Greet Ada")
    await session.compact()
    expect(app.model.compactions).toHaveLength(1)
  })

  test("reports an error, and hangs until aborted", async () => {
    app.model.script(({ lastUser }) => (lastUser === "hang" ? { hang: true } : { error: { status: 401 } }))
    const session = await app.session()
    expect((await session.prompt("go")).error).toContain("401")
    await session.send("hang")
    const request = await until(() => app.model.requests[1])
    await session.abort()
    await until(() => request.signal.aborted)
  })

  test("runs one message from the command line", async () => {
    app.model.script(({ lastUser }) => `You said: ${lastUser}`)
    expect(await app.run("hello --to you")).toMatchObject({ code: 0, stdout: "You said: hello --to you\n" })
  })
})
