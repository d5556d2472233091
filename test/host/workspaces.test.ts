// Slow: it runs npm and Python in many workspaces.
import { expect, test } from "bun:test"
import { existsSync, readdirSync } from "node:fs"
import { delimiter, join } from "node:path"
import { startCli } from "../../harness/cli.ts"
import {
  allHosts,
  call,
  type Reply,
  read,
  type Sandbox,
  type Session,
  shell,
  until,
  write,
} from "../../harness/index.ts"
import { scratchFolder } from "../scratch.ts"
import { npmWorkspaces, pythonProject, type Shape } from "../shapes.ts"
import { answerTo, requestsOf, scriptTeam, sessionOf, spawnOrder, steps } from "./team.ts"

const SERVER = `require("node:http").createServer((_, response) => response.end("up"))
  .listen(process.env.OPENCODE_ULTRA_PORT, "127.0.0.1")
setTimeout(process.exit, 180_000)`

function shellIn(workdir: string, command: string): Reply {
  return (host) => {
    const { name, args } = shell(command)(host)
    return { name, args: { ...(args as object), workdir } }
  }
}

/** Stops a child at its answer, so that it holds its workspace until `release`. */
function holding(calls: Reply[]) {
  const [arrival, gate] = [Promise.withResolvers<void>(), Promise.withResolvers<string>()]
  const child = ({ results }) => {
    if (results.length === calls.length) arrival.resolve()
    return calls[results.length] ?? gate.promise
  }
  return { child, arrived: arrival.promise, release: () => gate.resolve("Finished.") }
}

/** As in a shell in which the project's Python environment is activated. */
function activation({ project, env }: Sandbox) {
  const environment = join(project, ".venv")
  return { VIRTUAL_ENV: environment, PATH: join(environment, "bin") + delimiter + env.PATH }
}

/** With no gate, the workspace that was used last is always a task's. */
const OPTIONS = {
  config: { snapshot: true, permission: { bash: { "*": "allow", "npm install *": "ask" } } },
  ultra: { verify: { gate: false } },
}

allHosts("workspaces", (host, { policy, real }) => {
  let node: Shape
  let python: Shape
  const app = host.shared(OPTIONS, (sandbox) => {
    node = npmWorkspaces(sandbox.project)
    python = pythonProject(sandbox.project)
    sandbox.write({ ".gitignore": "node_modules/\ndist/\n.venv/\n__pycache__/\n.env\n", ".env": "KEY=secret\n" })
    // Enough to be copied by a thread, while the child is asked.
    sandbox.write(Object.fromEntries(Array.from({ length: 1100 }, (_, n) => [`node_modules/many/${n}.js`, ""])))
    sandbox.git("add", "--all")
    sandbox.git("commit", "--message=Add the packages")
    return activation(sandbox)
  })

  const isolated = (list: object[], options = {}) =>
    spawnOrder(
      list.map((task) => ({ isolate: true, maxIterations: 1, ...task })),
      options,
    )
  const isolate = (...list: object[]) => answerTo(app.session(), isolated(list))
  /** What the tools answered in a child's last turn. */
  const seenBy = (name: string) =>
    requestsOf(app, name)
      .at(-1)
      .results.map(({ text }) => text.trim())
  const shownIn = async (session: Session) =>
    (await session.messages()).flatMap(({ role, text }) => (role === "user" ? [text] : [])).join("\n")
  const inCheckout = (command: string) => Bun.$`sh -c ${command}`.cwd(app.project).env(app.env).quiet()

  test("ultrawork lands two parallel writers that need the installed packages, and refuses the wrong one", async () => {
    const everyone = ["sums", "double", "wrong"]
    const together = (call: Reply) => async (request) => {
      await until(() => everyone.every((name) => requestsOf(app, name).length > 0))
      return steps([call])(request)
    }
    const double = 'require("equal")(require("sums").add(4, 4), 8)\n'
    scriptTeam(app, {
      sums: together(write(node.source, node.correct)),
      double: together(write("packages/app/double.js", double)),
      wrong: together(write(node.source, node.broken)),
    })
    const list = [
      { id: "sums", check: "npm test" },
      { id: "double", check: "node packages/app/double.js" },
      { id: "wrong", check: "npm test" },
    ]
    const report = await answerTo(app.session(), `ultrawork ${isolated(list)}`)

    expect(report).toMatch(
      /## sums: verified[\s\S]*## double: verified[\s\S]*## wrong: failed \(check\)[\s\S]*-1 !== 5/,
    )
    expect([app.read(node.source), app.read("packages/app/double.js")]).toEqual([node.correct, double])
    expect(report).toMatch(/## wrong:[\s\S]*kept for apply/)
    expect([app.git("status", "--short"), app.git("branch")]).toEqual([
      ` M ${node.source}\n?? packages/app/double.js`,
      "* main",
    ])
    app.git("add", "--all")
    app.git("commit", "--message=Take the work")
  })

  test("an activated Python environment imports the workspace's copy, in the child's shell and in checks", async () => {
    const before = app.read(python.source)
    const look = [shell("pwd"), shell("python -c 'import sums; print(sums.__file__)'"), shell("env")]
    scriptTeam(app, {
      breaks: steps([...look, write(python.source, python.broken)]),
      mends: steps([write(python.source, python.correct)]),
    })
    expect(await isolate({ id: "breaks", check: "run-tests" })).toMatch(/failed \(check\)[\s\S]*AssertionError/)
    const [folder, imported, env] = seenBy("breaks")
    expect([imported, app.read(python.source)]).toEqual([join(folder, python.source), before])
    expect(env.split("\n")).toContain(`VIRTUAL_ENV=${join(folder, ".venv")}`)
    expect(env).toMatch(/^OPENCODE_ULTRA_PORT=\d+$/m)
    expect(env).not.toContain(app.project)

    expect(await isolate({ id: "mends", check: "run-tests" })).toMatch(/## mends: (verified|done)/)
    expect(app.read(python.source)).toBe(python.correct)
  })

  policy("a child cannot enter the checkout, and its git commands leave the user's repository as it was", async () => {
    app.write({ "README.md": "# Stashed\n" })
    app.git("stash")
    app.git("branch", "mine")
    app.write({ "README.md": "# Uncommitted\n" })
    const state = () => [app.git("stash", "list"), app.git("show-ref"), app.git("config", "--list", "--show-origin")]
    const before = state()
    scriptTeam(app, {
      careless: steps([
        shell(`cd '${app.project}' && echo lost > README.md`),
        shellIn(app.project, "echo lost > README.md"),
        shell("git stash; git stash pop"),
        shell("git branch -D mine"),
        shell(
          "git config user.name Child && git config --global user.email child@example.com && git var GIT_AUTHOR_IDENT",
        ),
        shell("git config --global user.email"),
      ]),
    })
    const report = await isolate({ id: "careless" })

    const refusal = expect.stringContaining(`Refused: ${app.project} belongs to the user`)
    expect(seenBy("careless")).toEqual([
      refusal,
      refusal,
      expect.stringContaining("No stash entries found"),
      expect.stringContaining("Deleted branch mine"),
      expect.stringMatching(/^Child </),
      "child@example.com",
    ])
    expect([app.read("README.md"), ...state()]).toEqual(["# Uncommitted\n", ...before])
    expect(report).not.toMatch(/Files changed|checkout changed/)
    app.git("checkout", "README.md")
  })

  test("a child that reads or searches the checkout is refused without a question, and carries on", async () => {
    const [path, file] = [app.project, join(app.project, "README.md")]
    const own = [read(file), call("batch_read", { paths: [`${file}:1`] }), call("ast_search", { pattern: "a", path })]
    const searches = ["glob", "grep"].map((tool) => call(tool, { pattern: "a", path }))
    const strays = host.isReal ? [...own, ...searches] : own
    scriptTeam(app, { curious: steps([...strays, read("README.md")]) })
    const order = isolated([{ id: "curious", check: "test -e README.md" }])
    // There, nobody can answer a question of the host's.
    const report = host.isReal ? (await app.run(order)).stdout : await answerTo(app.session(), order)

    const refusals = strays.map(() => expect.stringContaining(`Refused: ${app.project}`))
    expect(seenBy("curious")).toEqual([...refusals, expect.stringContaining("# Sample")])
    expect(report).toContain("## curious: ")
    expect(report).not.toContain("failed")
  })

  policy("a rewrite is refused in a finished child's folder", async () => {
    const rewrite = call("ast_search", { pattern: "require($A)", rewrite: "load($A)", path: "packages", apply: true })
    scriptTeam(app, { over: (request) => steps(request.lastUser.startsWith("One more") ? [rewrite] : [])(request) })
    const session = await app.session(sessionOf(await isolate({ id: "over" }), "over"))
    await session.prompt("One more thing", { agent: "hephaestus" })
    expect(seenBy("over")).toEqual([expect.stringMatching(/task has ended.*Nothing was written/)])
  })

  test("an ignored file that a command left is kept and named, and the server that it left is ended", async () => {
    const { child, arrived, release } = holding([
      shell("mkdir dist; printf Findings > dist/report.txt"),
      write("server.js", SERVER),
      shell(`node -e 'child_process.spawn("node", ["server.js"], { detached: true, stdio: "ignore" }).unref()'`),
      shell("echo $OPENCODE_ULTRA_PORT"),
    ])
    scriptTeam(app, { untidy: child })
    const report = isolate({ id: "untidy" })
    await arrived
    const isUp = () => fetch(`http://127.0.0.1:${seenBy("untidy")[3]}`).then(Boolean, () => false)
    await until(isUp)
    release()

    const folder = (await report).match(/kept in (.*) instead: dist\/report.txt\./)[1]
    expect([app.read(join(folder, "dist/report.txt")), await isUp()]).toEqual(["Findings", false])
  })

  real("the host takes no snapshots of a workspace", async () => {
    scriptTeam(app, { quick: steps([write("quick.txt", "1")]) })
    await isolate({ id: "quick", check: "false" })
    const cwd = join(app.env.XDG_DATA_HOME, "opencode", "snapshot")
    expect([...new Bun.Glob("*/*/HEAD").scanSync({ cwd })]).toHaveLength(1)
  })

  policy("a later task reuses the folder and sees nothing of the earlier one", async () => {
    const look = shell(
      "pwd; git status --short --ignored; git stash list; git tag; git config user.name; git config --global user.name; " +
        "ls . node_modules; cat README.md node_modules/equal/index.js packages/numbers/dist/index.js",
    )
    const litter =
      "echo 1 >> README.md; git stash; git tag left; git config user.name Child; git config --global user.name Child; " +
      "mkdir dist node_modules/added; echo 2 | tee README.md new.txt dist/x node_modules/equal/index.js; " +
      "rm -r packages/numbers/dist"
    scriptTeam(app, { earlier: steps([look, shell(litter), look]), later: steps([look]) })
    await isolate({ id: "earlier", check: "false" })
    await isolate({ id: "later" })
    const [clean, , littered] = seenBy("earlier")
    expect(littered).toMatch(/new.txt[\s\S]*stash@[\s\S]*left\nChild\nChild[\s\S]*added/)
    expect(seenBy("later")).toEqual([clean])
  })

  policy("a continued child gets its work back when its folder was freed, or is taken", () => continueChildren("same"))

  real("a continued child gets its work back when its folder was freed, or is taken, after a restart", () =>
    continueChildren("restarted", async () => {
      await app.stop()
      Object.assign(app, await app.serve(activation(app)))
    }),
  )

  async function continueChildren(when: string, between = async () => {}) {
    const fileOf = (name: string) => `${name}-${when}.txt`
    const draft = (name: string) => [
      shell("pwd"),
      write(fileOf(name), "draft\n"),
      shell(`mkdir -p dist; printf notes > dist/${name}.txt`),
    ]
    const finish = (name: string) => [shell("pwd"), shell(`cat dist/${name}.txt >> ${fileOf(name)} && run-tests`)]
    const names = ["freed", "taken"]
    scriptTeam(app, { freed: steps(draft("freed")), taken: steps(draft("taken")) })
    const sessions: Record<string, string> = {}
    for (const id of names) sessions[id] = sessionOf(await isolate({ id, check: `grep notes ${fileOf(id)}` }), id)
    const [folder] = seenBy("freed")
    expect(seenBy("taken")[0]).toBe(folder)

    const { stdout } = await startCli(app, ["clean", "--yes"]).ended
    expect([stdout, readdirSync(folder)]).toEqual([expect.stringContaining(`${folder} (`), []])
    await between()

    const { child, arrived, release } = holding(finish("freed"))
    scriptTeam(app, { freed: child, taken: steps([...finish("taken"), write(`more-${fileOf("taken")}`, "more")]) })
    const first = isolate({ id: "freed", session: sessions.freed })
    await Promise.race([arrived, first])
    const second = await isolate({ id: "taken", session: sessions.taken }).finally(release)

    expect(await first).toContain("## freed: verified")
    expect(second).toContain("## taken: verified")
    expect(names.map((name) => seenBy(name)[0] === folder)).toEqual([true, false])
    expect(names.map((name) => app.read(fileOf(name)))).toEqual(["draft\nnotes", "draft\nnotes"])
    expect(second).toContain(`Files changed: more-${fileOf("taken")}, ${fileOf("taken")}\n`)
  }

  test("a prompt typed into a finished child's session cannot write, even once its folder is in use again", async () => {
    const { child, arrived, release } = holding([shell("pwd")])
    const late = [write("late.txt", "1"), shell("echo 1 > late.txt")]
    scriptTeam(app, {
      finished: (request) => steps(request.lastUser.startsWith("One more") ? late : [shell("pwd")])(request),
      tenant: child,
    })
    const session = await app.session(sessionOf(await isolate({ id: "finished" }), "finished"))
    const [folder] = seenBy("finished")
    const typed = async () => {
      await session.prompt("One more thing", { agent: "hephaestus" })
      return [...seenBy("finished"), existsSync(join(folder, "late.txt"))]
    }
    const refusal = expect.stringContaining("This session's task has ended")
    expect(await typed()).toEqual([refusal, refusal, false])

    const tenant = isolate({ id: "tenant" })
    await arrived
    expect([seenBy("tenant"), await typed().finally(release)]).toEqual([[folder], [refusal, refusal, false]])
    expect(await tenant).not.toContain("Files changed")
  })

  policy("doctor says what a workspace gets and lacks", async () => {
    const { stdout } = await startCli(app, ["doctor"]).ended
    const copies = stdout.match(/^ok +workspace +Gets a copy of (.*)\.$/m)[1].split(", ")
    expect(copies.map((copy) => copy.split(" (")[0]).sort()).toEqual([".venv", "node_modules", "packages/numbers/dist"])
    expect(stdout).toMatch(/^ok +workspace +Lacks what may hold secrets, unless .worktreeinclude lists it: \.env\.$/m)
  })

  // Last, because npm removes the packages that the fixture has put in by hand.
  policy("a new dependency is installed with permission and lands, and the user is told, in the foreground", () =>
    addDependency("foreground"),
  )

  test("a new dependency is installed with permission and lands, and the user is told, in the background", () =>
    addDependency("background"))

  async function addDependency(name: "foreground" | "background") {
    const source = scratchFolder({
      "package/package.json": JSON.stringify({ name, version: "1.0.0" }),
      "package/index.js": "module.exports = 42\n",
    })
    await Bun.$`tar -czf ${join(app.project, `${name}.tgz`)} package`.cwd(source)
    app.git("add", `${name}.tgz`)
    app.git("commit", "--message=Add a package")
    scriptTeam(app, { adds: steps([shell(`npm pkg set dependencies.${name}=file:${name}.tgz`)]) })
    const check = `node -e 'assert.equal(require("${name}"), 42)'`
    const session = await app.session()
    await session.send(isolated([{ id: "adds", check }], { background: name === "background" }))

    const ask = await until(async () => (await app.permissions())[0])
    expect(ask).toMatchObject({ sessionID: session.id, patterns: [expect.stringMatching(/^npm install /)] })
    await app.reply(ask, "once")
    const advice = "Dependencies changed. In the checkout, run: npm install"
    const report = await until(async () =>
      (await session.messages()).find(({ role, text }) => role === "assistant" && text.includes("## adds:")),
    )
    expect(report.text).toMatch(new RegExp(`${advice}[\\s\\S]*## adds: verified[\\s\\S]*Files changed: package.json\n`))
    await until(async () => (await shownIn(session)).includes(advice))
    expect(existsSync(join(app.project, "node_modules", name))).toBe(false)
    await inCheckout(`npm install --no-save --no-audit && ${check}`)
  }
})
