import { expect, test } from "bun:test"
import { appendFileSync, cpSync, symlinkSync } from "node:fs"
import { dirname, join } from "node:path"
import { allHosts, eachHost, type Reply, type Sandbox, type Server, shell, until } from "../../harness/index.ts"
import { root } from "../../harness/paths.ts"
import manifest from "../../package.json"
import { probe, probePlugin, relay, seen } from "./probe/control.ts"
import { answerTo, scriptTeam, spawnOrder, steps } from "./team.ts"

type App = Sandbox & Server

/** Copies the package, and has each of its modules note when it is evaluated. */
function install({ home }: Sandbox, folder: string): void {
  symlinkSync(join(root, "node_modules"), join(dirname(home), "node_modules"), "junction")
  for (const name of ["package.json", ...manifest.files])
    cpSync(join(root, name), join(folder, name), { recursive: true })
  const log = JSON.stringify(join(home, "evaluated"))
  for (const path of new Bun.Glob("**/*.{ts,js}").scanSync(join(folder, "src"))) {
    const line = JSON.stringify(`${path.replaceAll("\\", "/")}\n`)
    appendFileSync(join(folder, "src", path), `\nprocess.getBuiltinModule("fs").appendFileSync(${log}, ${line})\n`)
  }
}

function evaluated(app: App): string[] {
  return app.read(join(app.home, "evaluated")).trim().split("\n")
}

function evaluatedAgain(app: App): string[] {
  return evaluated(app).filter((path, index, all) => path !== "index.js" && all.indexOf(path) !== index)
}

/** The workspace's instance lets a child use the shell only if it sees the task and the lease of the project's. */
async function landInWorkspace(app: App, name: string): Promise<void> {
  scriptTeam(app, { [name]: steps([shell(`echo "$OPENCODE_ULTRA_PORT" > ${name}.txt`)]) })
  const report = await answerTo(app.session(), spawnOrder([{ id: name, isolate: true }]))
  expect(report).toContain("1 done")
  expect(app.read(`${name}.txt`)).toMatch(/^\d+\n$/)
}

eachHost("Instances share their modules", (host) => {
  test.each(["checkout", "node_modules/opencode-ultra"])("from %s, lazy ones too, and after a reload", async (path) => {
    const sandbox = await host.sandbox({ plugins: [] })
    const folder = join(sandbox.home, path)
    install(sandbox, folder)
    sandbox.write({ "opencode.json": JSON.stringify({ plugin: [folder] }) })
    const app = { ...sandbox, ...(await sandbox.serve()) }

    await landInWorkspace(app, "first")
    expect(evaluated(app)).toContain("workspace/confinement.ts")
    const before = evaluated(app).length
    if (host.version === 1) {
      // The route answers before the instance has closed, and a turn that starts meanwhile may lack the plugin's agents.
      const events = await app.events()
      await until(() => events().includes("server.connected"))
      await app.api("POST", "/instance/dispose")
      await until(() => events().includes("server.instance.disposed"))
    } else {
      appendFileSync(join(folder, "src", "index.js"), "// Edited.\n")
      await until(() => evaluated(app).slice(before).includes("index.js"))
    }
    await landInWorkspace(app, "second")
    expect(evaluatedAgain(app)).toEqual([])
  })

  test("when the project holds the package, so that each workspace has a copy", async () => {
    const files = { "opencode.json": JSON.stringify({ plugin: ["./vendor/ultra"] }) }
    const sandbox = await host.sandbox({ plugins: [], files })
    install(sandbox, join(sandbox.project, "vendor", "ultra"))
    sandbox.git("add", "vendor")
    sandbox.git("commit", "--message=Add the plugin")
    const app = { ...sandbox, ...(await sandbox.serve()) }

    await landInWorkspace(app, "first")
    expect(evaluated(app).filter((path) => path === "index.js").length).toBeGreaterThan(1)
    expect(evaluatedAgain(app)).toEqual([])
  })
})

allHosts("What a host's answers mean", (host, { real }) => {
  const options = { plugins: [probePlugin], config: { permission: { bash: { "*": "allow", "rm *": "deny" } } } }
  const app = host.shared(options)
  const publish = probe("permit", { permission: "publish", patterns: ["a package"] })
  const [refusal, missing, neither] = [
    { refusal: true, missing: false },
    { refusal: false, missing: true },
    { refusal: false, missing: false },
  ]

  async function start(step: Reply) {
    app.model.script(relay(step))
    const session = await app.session()
    await session.send("go")
    return session
  }
  const asked = () => until(async () => (await app.permissions())[0])
  const thrownIn = ({ id }: { id: string }) => until(() => seen(app, "threw", id)[0])

  test.each(["ses_gone", "nonsense", "status", "ses/../../agent", ""])("there is no session %j", async (id) => {
    for (const method of ["session", "spent"]) {
      expect(await thrownIn(await start(probe("host", { method, args: [id] })))).toMatchObject(missing)
    }
  })

  test("a rule refuses", async () => {
    expect(await thrownIn(await start(probe("permit", { permission: "bash", patterns: ["rm x"] })))).toMatchObject(
      refusal,
    )
  })

  test("the user refuses", async () => {
    const session = await start(publish)
    await app.reply(await asked(), "reject")
    expect(await thrownIn(session)).toMatchObject(refusal)
  })

  real("the user refuses with a message", async () => {
    const session = await start(publish)
    const { id } = await asked()
    const message = "Not today."
    if (host.version === 1) await app.api("POST", `/permission/${id}/reply`, { reply: "reject", message })
    else await app.api("POST", `/api/session/${session.id}/permission/${id}/reply`, { decision: "reject", message })
    expect(await thrownIn(session)).toMatchObject(refusal)
  })

  real("nobody is there to ask", async () => {
    const sandbox = await host.sandbox({ ...options, script: relay(publish) })
    await sandbox.run("go")
    expect(seen(sandbox, "threw")).toMatchObject([refusal])
  })

  real("a request that the host cannot take is no refusal", async () => {
    expect(await thrownIn(await start(probe("permit", { permission: 7, patterns: ["x"] })))).toMatchObject(neither)
  })

  if (host.version === 2) {
    real("a prompt that is withdrawn at Esc is no refusal", async () => {
      const session = await start(publish)
      await asked()
      await session.abort()
      expect(await thrownIn(session)).toMatchObject(neither)
    })
  }

  test("a session has spent what its own requests cost, and none of its child's", async () => {
    app.model.script(
      relay(probe("child", { text: "Work." }), () => ({ text: "Done.", usage: { input: 1000, output: 200 } })),
    )
    const parent = await app.session()
    const child = JSON.parse((await parent.prompt("go")).text)
    if (host.version === 2)
      await until(async () => (await app.api("GET", `/api/session/${parent.id}`)).data.title === "A title")
    const spentBy = async (id: string) => {
      app.model.script(relay(probe("host", { method: "spent", args: [id] })))
      return JSON.parse(await answerTo(app.session(), "go"))
    }
    // At $3 and $15 a million. Each of the parent's two steps took 100 and 10 tokens; OpenCode 2 adds its title's.
    const requests = host.version === 2 ? 3 : 2
    expect(await spentBy(child.id)).toEqual({ tokens: 1200, cost: expect.closeTo(0.006, 8) })
    expect(await spentBy(parent.id)).toEqual({ tokens: requests * 110, cost: expect.closeTo(requests * 0.00045, 8) })
  })
})
