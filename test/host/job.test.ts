import { expect, test } from "bun:test"
import { chmodSync, existsSync, readFileSync } from "node:fs"
import { delimiter, join } from "node:path"
import { startCli } from "../../harness/cli.ts"
import { allHosts, call, edit, read, shell, until, write } from "../../harness/index.ts"
import { scratchFolder, writeFiles } from "../scratch.ts"
import { steps, tasks } from "./team.ts"

const testOf = (body: string) =>
  `require("node:test")("${body}", () => require("assert")(require("../lib.js").${body}))\n`
const GAP = "//\n".repeat(8)
const LIB = `exports.one = 1\n${GAP}exports.two = 2\n${GAP}// end\n`
const files = { "lib.js": LIB, "test/one.test.js": testOf("one === 1") }
const addThree = [
  read("lib.js"),
  edit("lib.js", "// end", "exports.three = 3"),
  write("test/three.test.js", testOf("three === 3")),
]

allHosts("a job", (host, { policy }) => {
  /** Each turn is played by the first entry whose key is in its message. */
  async function chat(script: Record<string, any>, verify = {}, extra = {}) {
    const app = await host.sandbox({
      files: { ...files, ...extra },
      ultra: { verify: { gate: "node --test", ...verify } },
    })
    app.model.script((request) => {
      const key = Object.keys(script).find((each) => request.lastUser.includes(each))
      return key ? script[key](request) : "Nothing to do."
    })
    const server = await app.serve()
    const session = await server.session()
    const texts = async (of = session) => (await of.messages()).map(({ text }) => text).join("\n")
    async function command(name: string, args = "", of = session) {
      const before = (await texts(of)).length
      await of.command(name, args)
      return until(async () => (await texts(of)).slice(before).trim())
    }
    return { app, server, session, texts, command, has: (path: string) => existsSync(join(app.project, path)) }
  }

  test("small work under ultrawork is judged and reviewed, and goes back to Sisyphus", async () => {
    const { app, session, texts } = await chat(
      {
        "Review a change": steps(
          [write("test/proof.test.js", testOf("three === 3"))],
          "three is wrong.\n<proof>node --test test/proof.test.js</proof>\nBLOCK",
        ),
        "Finding 1": steps([edit("lib.js", "three = 4", "three = 3")]),
        "are not finished": steps([edit("lib.js", "one = 0", "one = 1")]),
        "add three": steps([
          read("lib.js"),
          edit("lib.js", "one = 1", "one = 0"),
          edit("lib.js", "// end", "exports.three = 4"),
        ]),
      },
      { review: true },
    )
    await session.send("ultrawork add three")
    await until(async () => /Finding 1.*It was mended[\s\S]*sisyphus: verified by the gate/.test(await texts()))
    expect(app.read("lib.js")).toBe(LIB.replace("// end", "exports.three = 3"))
    const complaint = app.model.requests.find(({ lastUser }) => lastUser.includes("are not finished"))
    expect(complaint.lastUser).toContain("one === 1")
    const finding = app.model.requests.find(({ lastUser }) => lastUser.includes("Finding 1"))
    expect(finding.lastUser).toContain("The reviewer's test is not in your files")
  })

  policy("it goes back twice at most, and never for what only the user changed", async () => {
    const made = await chat({
      "are not finished": () => "It is fine, really.",
      "break it": steps([read("lib.js"), edit("lib.js", "one = 1", "one = 0")]),
      "add a note": (request) => {
        if (request.results.length > 0) writeFiles(made.app.project, { "lib.js": "half typed (" })
        return steps([write("note.js", "1\n")])(request)
      },
    })
    const followUps = () =>
      made.app.model.requests.filter(({ lastUser }) => lastUser.includes("are not finished")).length
    await made.session.send("ultrawork add a note")
    await until(async () => (await made.texts()).includes("by the user's hand"))
    await made.session.idle()
    expect([followUps(), made.app.read("lib.js")]).toEqual([0, "half typed ("])

    writeFiles(made.app.project, { "lib.js": LIB })
    await made.session.send("ultrawork break it")
    await until(async () => (await made.texts()).includes("sisyphus broke it"))
    expect(followUps()).toBe(2)
  })

  test("a message during the review is heard at once, and the work is judged after its answer", async () => {
    let reviews = 0
    const { app, session, texts } = await chat(
      {
        "Review a change": () => (++reviews === 1 ? { hang: true } : "APPROVE"),
        "call it drei": steps([edit("lib.js", "three = 3", "three = exports.drei = 3")]),
        "add three": steps(addThree),
      },
      { review: true },
    )
    await session.send("ultrawork add three")
    await until(() => reviews === 1)
    await session.send("call it drei too")
    await until(async () => (await texts()).includes("sisyphus: verified"))
    const review = app.model.requests.findLast(({ lastUser }) => lastUser.includes("Review a change"))
    expect([reviews, review.lastUser]).toEqual([2, expect.stringMatching(/call it drei too.*exports\.drei/s)])
  })

  test("a correction before the first edit keeps the turn under ultrawork, and the next message does not", async () => {
    const corrected = Promise.withResolvers()
    const { app, session, texts, command } = await chat({
      "add two": () => corrected.promise.then(() => read("lib.js")),
      "no, three": steps(addThree),
    })
    await session.send("ultrawork add two")
    await until(() => app.model.requests.length > 0)
    await session.send("no, three")
    if (app.host === 1) await until(async () => (await texts()).includes("no, three"))
    corrected.resolve()
    await until(async () => (await texts()).includes("sisyphus: verified"))
    await session.idle()
    expect(app.model.requests.at(-1).effort).toBe("max")
    await session.prompt("thanks")
    expect(app.model.requests.at(-1).effort).not.toBe("max")
    expect(await command("pr", "--no-push")).toContain("- add two Then: no, three")
  })

  policy("without ultrawork nothing runs, and a small job takes no extra request", async () => {
    const log = join(scratchFolder(), "runs")
    const { app, session, texts } = await chat(
      { "add three": steps(addThree), "add four": steps([write("four.js", "4\n")]) },
      { gate: `echo >> '${log}'` },
    )
    await session.prompt("add three")
    expect(existsSync(log)).toBe(false)
    await session.send("ultrawork add four")
    await until(async () => (await texts()).includes("sisyphus: done"))
    expect([
      readFileSync(log, "utf8"),
      app.model.requests.filter(({ lastUser }) => lastUser.includes("add four")).length,
    ]).toEqual(["\n\n", 2])
  })

  policy("an undo asks before it passes over a message that used only the shell", async () => {
    const { session, command, has } = await chat({
      first: steps([write("a.js", "1")]),
      second: steps([shell("echo > b.js")]),
    })
    await session.prompt("first")
    await session.prompt("second")
    await until(async () => (await command("run-diff")).includes("b.js"))
    expect([await command("run-undo"), has("a.js")]).toEqual([expect.stringContaining("only by a shell"), true])
    await command("run-undo")
    expect([has("a.js"), has("b.js")]).toEqual([false, true])
  })

  const followedUp = {
    "add three": steps([
      call("spawn_agent", tasks([{ id: "child", prompt: "CHILD", check: "node --test test/three.test.js" }])),
    ]),
    CHILD: steps(addThree),
    "make it four": steps([
      read("lib.js"),
      edit("lib.js", "three = 3", "four = 4"),
      read("test/three.test.js"),
      write("test/three.test.js", testOf("four === 4")),
      shell("echo made > made.txt"),
    ]),
  }
  const mine = (text: string) => text.replace("two = 2", "two = 'mine'")

  test("is shown and undone a message at a time, around the user's edits, and the model is told", async () => {
    const { app, server, session, command, has } = await chat(followedUp)
    await session.prompt("add three")
    writeFiles(app.project, { "lib.js": mine(app.read("lib.js")) })
    await session.prompt("make it four")
    const diff = await until(
      async () => (await command("run-diff")).match(/[\s\S]*by a shell or by your hand: made.txt[\s\S]*/)?.[0],
    )
    expect([diff.includes("+exports.four = 4"), /^[+-].*(three = 3|mine)/m.test(diff)]).toEqual([true, false])
    const [, first] = (await startCli(app, ["runs"]).ended).stdout.match(/^run_\w+/gm)
    expect(await command("runs", first)).toMatch(
      /Outdated: this verdict is for the tree \w+, and run_\w+ has changed its files/,
    )

    expect(await command("run-undo", "", await server.session())).toContain("This chat has no work")
    expect(await command("run-undo")).toContain("made.txt")
    expect(app.read("lib.js")).toBe(mine(LIB).replace("// end", "exports.three = 3"))
    await command("run-undo")
    expect([app.read("lib.js"), has("test/three.test.js")]).toEqual([mine(LIB), false])
    await session.prompt("and now?")
    expect(app.model.requests.at(-1).lastUser).toMatch(/Take the work of sisyphus out[\s\S]*Take the work of child out/)

    expect((await startCli(app, ["apply", "--job", "--yes"]).ended).code).toBe(0)
    expect(app.read("lib.js")).toBe(mine(LIB).replace("// end", "exports.four = 4"))
    await command("run-undo", "--job")
    expect(app.read("lib.js")).toBe(mine(LIB))
  })

  test("becomes a pull request without the user's hunks, through their hooks", async () => {
    const { app, session, command } = await chat(followedUp)
    const [remote, bin] = [
      scratchFolder(),
      scratchFolder({ gh: '#!/bin/sh\n{ echo "$@"; cat; } > "$(dirname "$0")/called"\necho pull/1\n' }),
    ]
    writeFiles(app.project, { ".git/hooks/commit-msg": '#!/bin/sh\nprintf "\\nHooked: yes\\n" >> "$1"\n' })
    for (const file of [join(bin, "gh"), join(app.project, ".git/hooks/commit-msg")]) chmodSync(file, 0o755)
    app.git("init", "--bare", remote)
    app.git("remote", "add", "origin", remote)
    app.git("push", "origin", "main")
    writeFiles(app.project, { "lib.js": mine(LIB), "draft.txt": "mine" })
    await session.prompt("add three")
    await session.prompt("make it four")
    const state = () => [app.git("status", "--porcelain"), app.git("rev-parse", "HEAD"), app.read("lib.js")]
    const before = state()

    const shown = await until(
      async () => (await command("pr", "--no-push --branch local --others")).match(/[\s\S]*made.txt[\s\S]*/)?.[0],
    )
    expect([shown.includes("Nothing has been done yet"), app.git("branch", "--list", "local").trim()]).toEqual([
      true,
      "",
    ])
    expect(await command("pr", "--yes")).toContain("Made the branch local.")
    expect(app.git("show", "local:made.txt")).toContain("made")

    const pr = (...args: string[]) =>
      startCli(app, ["pr", "--branch", "four", ...args], { env: { PATH: bin + delimiter + app.env.PATH } }).ended
    expect([(await pr()).code, app.git("ls-remote", "origin", "four").trim()]).toEqual([1, ""])
    expect((await pr("--yes")).stdout).toMatch(/Left out.*made.txt[\s\S]*pull\/1/)
    expect(app.git("show", "origin/four:lib.js").trim()).toBe(LIB.replace("// end", "exports.four = 4").trim())
    expect(app.git("log", "--format=%B", "main..origin/four").match(/Hooked: yes/g)).toHaveLength(2)
    expect(app.git("ls-tree", "--name-only", "origin/four")).not.toMatch(/draft|made/)
    expect(readFileSync(join(bin, "called"), "utf8")).toMatch(
      /^pr create --head=four --base=main[\s\S]*- add three\n- make it four[\s\S]*1 test now passes[\s\S]*## Review/,
    )
    expect(state()).toEqual(before)
  })

  policy("that passes only with the user's own edits, or that a hook refuses, gets no branch", async () => {
    const { app, session } = await chat({ "test it": steps([write("test/mine.test.js", testOf("mine === 1"))]) })
    writeFiles(app.project, { "lib.js": `${LIB}exports.mine = 1\n` })
    await session.prompt("test it")
    const pr = () => startCli(app, ["pr", "--no-push", "--yes"]).ended
    expect(await pr()).toMatchObject({ code: 1, stderr: expect.stringMatching(/fails by itself[\s\S]*mine === 1/) })
    writeFiles(app.project, { ".git/hooks/pre-commit": "#!/bin/sh\necho no keys\nexit 1\n" })
    chmodSync(join(app.project, ".git/hooks/pre-commit"), 0o755)
    expect(await pr()).toMatchObject({ code: 1, stderr: expect.stringMatching(/hooks refuse[\s\S]*no keys/) })
    expect(app.git("branch").trim()).toBe("* main")
  })
})
