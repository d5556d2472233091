import { expect, test } from "bun:test"
import { existsSync, statSync } from "node:fs"
import { readFile } from "node:fs/promises"
import { join } from "node:path"
import { allHosts, call, edit, read, shell, until, write } from "../../harness/index.ts"
import { workspacesUnder } from "../../src/base/paths.ts"
import { sandboxProblem } from "../../src/workspace/sandbox/launcher.ts"
import { answerTo, order, requestsOf, scriptTeam, spawnOrder, steps } from "./team.ts"

const REDIS = Bun.which("valkey-server") ?? Bun.which("redis-server")
const hasNone = process.platform !== "linux" || (await sandboxProblem()) !== undefined

allHosts("a writer, with no options", (host) => {
  const app = host.shared({
    // Only the user's own config can switch the sandbox off.
    files: { ".gitignore": ".env\n", "a.txt": "one\n", ".opencode/opencode-ultra.json": '{ "sandbox": false }' },
    config: { permission: { bash: { "*": "allow", "touch denied*": "deny" } } },
  })
  const seenBy = (name: string) =>
    requestsOf(app, name)
      .at(-1)
      .results.map(({ text }) => text.trim())

  test.skipIf(hasNone)("cannot reach the checkout by a computed path, and is told where to write", async () => {
    app.write({ ".env": "KEY=1", "a.txt": "draft\n", "clean.sh": `rm '${app.project}/.env'` })
    app.write({
      "own.sh":
        'git reset -q --hard && rm "$(mktemp)" && mkdir -p ~/.npm/x && echo "new$OPENCODE_ULTRA_LAUNCHER" > b.txt',
    })
    scriptTeam(app, { tidy: steps([shell("sh clean.sh"), shell("sh own.sh"), shell("touch denied.txt")]) })
    await answerTo(app.session(), spawnOrder([{ id: "tidy" }]))
    expect(seenBy("tidy")[0]).toMatch(/Permission denied.*Write in your own copy of the project, \S+workspaces/s)
    expect([".env", "a.txt", "b.txt"].map(app.read)).toEqual(["KEY=1", "draft\n", "new\n"])
    expect(existsSync(join(app.project, "denied.txt"))).toBe(false)
  })

  test("works on a copy, where its `git reset --hard` wipes nothing of the user's", async () => {
    app.write({ "a.txt": "second draft\n", "notes.txt": "mine\n" })
    scriptTeam(app, { resets: steps([shell("git reset -q --hard; git clean -qfdx; pwd"), write("c.txt", "new")]) })
    await answerTo(app.session(), spawnOrder([{ id: "resets" }]))
    expect(seenBy("resets")[0]).toContain("workspaces")
    expect(["a.txt", "notes.txt", "c.txt"].map(app.read)).toEqual(["second draft\n", "mine\n", "new"])
  })

  test.if(process.platform === "linux" && Boolean(REDIS))(
    "leaves no Redis running, though that drops its environment",
    async () => {
      const pidFile = join(app.env.TMPDIR, "redis.pid")
      const start = `${REDIS} --port 0 --unixsocket redis.sock --save '' --daemonize yes --pidfile ${pidFile}`
      scriptTeam(app, {
        serves: steps([shell(`${start}; until test -s ${pidFile}; do sleep 0.05; done; rm redis.sock`)]),
      })
      await answerTo(app.session(), spawnOrder([{ id: "serves" }]))
      const pid = Number(app.read(pidFile))
      const status = () => readFile(`/proc/${pid}/status`, "utf8").catch(() => "State: Z")
      const hasEnded = await until(async () => /^State:\s+Z/m.test(await status()), 20_000).catch(() => false)
      if (!hasEnded) process.kill(pid, "SIGKILL")
      expect(hasEnded).toBe(true)
    },
  )

  test("works in a private folder whose path has no hidden one, which servers such as Express would refuse", async () => {
    scriptTeam(app, { visible: steps([shell("pwd -P"), write("d.txt", "new")]) })
    const check = "test -e d.txt && ! pwd -P | grep -F /."
    expect(await answerTo(app.session(), spawnOrder([{ id: "visible", check }]))).toContain("## visible: verified")
    expect(seenBy("visible")[0]).toStartWith(workspacesUnder(app.home))
    expect(statSync(workspacesUnder(app.home)).mode & 0o077).toBe(0)
  })
})

allHosts("a writer in place", (host) => {
  const app = host.shared({ files: { ".gitignore": "*.local\n", "a.txt": "one\n", "code.js": "old(1)\n" } })

  test("has its file tools' writes undone, an ignored file's too, and no more", async () => {
    app.write({ "settings.local": "mine\r\n" })
    const rewrite = call("ast_search", { pattern: "old($A)", rewrite: "fresh($A)", apply: true })
    const own = [read("settings.local"), write("settings.local", "theirs"), read("a.txt"), edit("a.txt", "one", "two")]
    scriptTeam(app, { here: steps([...own, rewrite, write("new.txt", "new"), shell("echo made > shell.txt")]) })
    const session = await app.session()
    await answerTo(session, spawnOrder([{ id: "here", isolate: false }]))
    const files = ["settings.local", "a.txt", "code.js"]
    expect(files.map(app.read)).toEqual(["theirs", "two\n", "fresh(1)\n"])

    const said = await answerTo(session, order("agent_runs", { action: "undo" }))
    expect(said).toMatch(/what its file tools wrote, and no more.*shell\.txt/s)
    expect(files.map(app.read)).toEqual(["mine\r\n", "one\n", "old(1)\n"])
    expect(app.git("status", "--short")).toBe("?? shell.txt")
  })
})
