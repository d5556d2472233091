import { expect, test } from "bun:test"
import { existsSync, readFileSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import {
  allHosts,
  call,
  defaultModels,
  edit,
  patch,
  read,
  shell,
  type ToolCall,
  until,
  write,
} from "../../harness/index.ts"
import { longOutput } from "./long-output.ts"
import { answerTo, requestsOf, scriptTeam, spawnOrder } from "./team.ts"

const TOOLS = ["ledger_save", "ledger_load", "batch_read", "ast_search"]
const FILLER = "// Increment the counter\nn++\n// Added a check\ncheck()\n// ... rest of the code\n"

/** Has the model make these calls one after another, and gives what it was shown of each. */
async function resultsOf(app: any, ...steps: unknown[]): Promise<string[]> {
  app.model.script((request: any) => {
    const step: any = steps[request.results.length] ?? "ok"
    return step.from ? step.from(request) : step
  })
  await (await app.session()).prompt("go")
  return app.model.requests.at(-1).results.map(({ text }: any) => text)
}

allHosts("context", (host, { policy, real }) => {
  const app = host.shared({
    models: { ...defaultModels, "a/gpt-5": {} },
    files: {
      ".env": "TOKEN=hidden",
      ".gitignore": "out\n",
      "a.ts": "foo(1)\nfoo(2)\n",
      "b.py": "foo(3)\n",
      "locked/c.ts": "lock(1)\n",
      "private/d.ts": 'foo("hidden")\n',
      "out/e.ts": "foo(5)\n",
      "asked.ts": "ask(1)\n",
      "team.ts": "team(1)\n",
    },
    config: {
      permission: {
        external_directory: { "*/outside/*": "ask" },
        read: { "private/*": "deny" },
        edit: { "locked/*": "deny", "asked.ts": "ask" },
      },
    },
  })
  const promptFor = (permission: string) =>
    until(async () => (await app.permissions()).find((ask) => ask.permission === permission))

  test("/handoff saves a ledger, and a new session is told of it once and loads it", async () => {
    const save = call("ledger_save", { name: "認証 plan", content: "# Goal\nShip it" })
    app.model.script(({ results }) => (results.length ? "saved" : save))
    await (await app.session()).command("handoff", "認証 plan")
    expect(app.model.requests[0]?.lastUser).toMatch(/named "認証 plan"[\s\S]*Left to do/)
    expect(app.read(".opencode/ledgers/認証 plan.md")).toBe("# Goal\nShip it")

    app.model.script(({ results }) => (results.length ? "ok" : call("ledger_load")))
    const session = await app.session()
    await session.prompt("carry on")
    await session.prompt("and again")
    const last = app.model.requests.at(-1)
    expect(last?.firstUser).toContain('in the ledger "認証 plan"')
    expect(last?.lastUser).not.toContain("ledger")
    expect(JSON.stringify(last?.messages)).toContain("Ship it")
  })

  policy("a child in a worktree uses the main checkout's ledgers, and searches its own files", async () => {
    app.write({ ".opencode/ledgers/brief.md": "From the checkout" })
    const steps: Record<string, ToolCall[]> = {
      Record: [
        call("ledger_load", { name: "brief" }),
        call("ledger_save", { name: "findings", content: "From the child" }),
      ],
      Build: [write("only-here.ts", "mine(1)\n"), call("ast_search", { pattern: "mine($A)" })],
    }
    const agents = [
      { agent: "atlas", prompt: "Record it", isolate: true },
      { agent: "hephaestus", prompt: "Build it", isolate: true },
    ]
    app.model.script(({ parentID, tools, results }) => {
      const own = parentID
        ? steps[tools.includes("ledger_save") ? "Record" : "Build"]
        : [call("spawn_agent", { agents })]
      return own?.[results.length] ?? "ok"
    })
    await (await app.session()).prompt("go")
    const shown = (tool: string) =>
      app.model.requests.flatMap(({ results }) => results).find(({ name }) => name === tool)
    expect(shown("ledger_load")?.text).toContain("From the checkout")
    expect(shown("ast_search")?.text).toContain("\nonly-here.ts:1:1")
    expect(app.read(".opencode/ledgers/findings.md")).toBe("From the child")
  })

  test("batch_read obeys the host's read rules", async () => {
    const [output] = await resultsOf(app, call("batch_read", { paths: ["a.ts:2-2", "gone.ts", "private/d.ts"] }))
    expect(output).toMatch(/2: foo\(2\)[\s\S]*no such file[\s\S]*d\.ts <==\n\[Not read/)
    expect(output).not.toContain("hidden")
  })

  test("batch_read asks before it follows a link to .env, or out of the project", async () => {
    app.write({ "../outside/note.txt": "from outside" })
    symlinkSync(".env", join(app.project, "harmless.txt"))
    symlinkSync("../outside", join(app.project, "door"))
    const results = resultsOf(
      app,
      ...["door/note.txt", "harmless.txt"].map((path) => call("batch_read", { paths: [path] })),
    )
    await app.reply(await promptFor("external_directory"), "once")
    const secret = await promptFor("read")
    expect(secret.patterns).toEqual([".env"])
    await app.reply(secret, "reject")
    expect((await results)[0]).toContain("1: from outside")
    expect(JSON.stringify(app.model.requests.at(-1)?.messages)).not.toContain("TOKEN=")
  })

  test("ast_search searches in the host's process, within its read and edit rules", async () => {
    const [found, invalid, preview, locked] = await resultsOf(
      app,
      call("ast_search", { pattern: "foo($A)" }),
      call("ast_search", { pattern: "foo($A", lang: "ts" }),
      call("ast_search", { pattern: "foo($A)", lang: "python", rewrite: "bar($A)" }),
      call("ast_search", { pattern: "lock($A)", rewrite: "open($A)", apply: true }),
    )
    expect(found?.match(/^\S+:\d+:\d+/gm)).toEqual(["a.ts:1:1", "a.ts:2:1", "b.py:1:1"])
    expect(found).toContain("1 file that you are not permitted to read")
    expect(invalid).toContain("not valid typescript")
    expect(preview).toContain("-foo(3)\n+bar(3)")
    expect(locked).not.toContain("Wrote")
    expect([app.read("b.py"), app.read("locked/c.ts")]).toEqual(["foo(3)\n", "lock(1)\n"])
  })

  policy("ast_search writes once the user allows the edit", async () => {
    const results = resultsOf(app, call("ast_search", { pattern: "ask($A)", rewrite: "tell($A)", apply: true }))
    const prompt = await promptFor("edit")
    expect([prompt.patterns, app.read("asked.ts")]).toEqual([["asked.ts"], "ask(1)\n"])
    await app.reply(prompt, "once")
    expect((await results)[0]).toStartWith("Wrote 1 replacement")
    expect(app.read("asked.ts")).toBe("tell(1)\n")
  })

  policy("a child's rewrite waits until it has read what someone else changed", async () => {
    const look = call("batch_read", { paths: ["team.ts"] })
    const rewrite = call("ast_search", { pattern: "team($A)", rewrite: "crew($A)", apply: true })
    const steps = [look, rewrite, look, rewrite, write("team.ts", "last(1)\n")]
    const spawn = call("spawn_agent", { agents: [{ agent: "hephaestus", prompt: "Work", isolate: false }] })
    app.model.script(({ parentID, results }) => {
      if (parentID && results.length === 1) app.write({ "team.ts": "team(1)\ntheirs()\n" })
      return (parentID ? steps[results.length] : !results.length && spawn) || "ok"
    })
    await (await app.session()).prompt("go")
    const results = app.model.requests.findLast(({ parentID }) => parentID)?.results
    expect(results?.[1]?.text).toContain("since you read it")
    expect(results?.[3]?.text).toContain("+crew(1)\n theirs()")
    expect(app.read("team.ts")).toBe("last(1)\n")
  })

  test("long output keeps its real start and end, and the whole can be read uncut", async () => {
    const savedPath = (text: string) => /is in (\S+\.txt)/.exec(text)?.[1] as string
    const wide = { from: longOutput(host, app, "seq -f '%090g' 1 1000", "1000\n") }
    const [cut = "", page] = await resultsOf(app, wide, { from: ({ results }) => read(savedPath(results[0].text)) })
    expect(cut).toMatch(/^0+1\n[\s\S]*\d{90}\n\[\d+ characters left out[^\n]*\n\d{90}\n[\s\S]*0+1000\s*$/)
    expect(cut.length).toBeWithin(23_000, 25_000)
    expect(readFileSync(savedPath(cut), "utf8").trim().split("\n")).toHaveLength(1000)
    expect(page?.length).toBeGreaterThan(30_000)
    expect(page).not.toContain("characters left out")
  })

  real("the host's own limit takes nothing more from many short lines or wide characters", async () => {
    app.write({ "short.txt": "x\n".repeat(3000) })
    const [counted, batch] = await resultsOf(
      app,
      { from: longOutput(host, app, "seq -f '認証認証認証%g' 1 9000", "9000\n") },
      call("batch_read", { paths: ["short.txt"] }),
    )
    expect(counted).toMatch(/^\D+1\n[\s\S]*characters left out[\s\S]*\n\D+9000\s*$/)
    expect(batch).toMatch(/^==> short.txt[\s\S]*\n3000: x$/)
  })

  test("new filler comments get one note, and old ones none", async () => {
    const [written, edited] = await resultsOf(
      app,
      write("new.ts", FILLER),
      edit("new.ts", "n++", "// Why: two\nn += 2"),
    )
    expect(written?.match(/\[comment-checker\].*new\.ts:1/g)).toHaveLength(1)
    expect(edited).not.toContain("comment-checker")
    expect(app.read("new.ts")).toBe(FILLER.replace("n++", "// Why: two\nn += 2"))
  })

  real("a model that edits by patch gets the same note, the same guard and the same list of files", async () => {
    app.write({ "patched.txt": "one\n" })
    const filler = FILLER.trimEnd()
      .split("\n")
      .map((line) => `+${line}`)
    const change = patch("*** Add File: patched.ts", ...filler, "*** Update File: patched.txt", "@@", "-one", "+mine")
    scriptTeam(app, {
      patcher: (request) => {
        if (request.results.length === 1) app.write({ "patched.txt": "one\ntheirs\n" })
        return [read("patched.txt"), change, read("patched.txt"), change][request.results.length] ?? "Patched."
      },
      looker: () => "Nothing to change.",
    })
    const list = [
      { id: "patcher", isolate: false },
      { id: "looker", agent: "explore" },
    ]
    const report = await answerTo(app.session(), spawnOrder(list), { model: "a/gpt-5" })
    const { tools, results } = requestsOf(app, "patcher").at(-1)
    const editing = (names: string[]) => names.filter((name) => /edit|write$|patch/.test(name))
    expect([editing(tools), editing(requestsOf(app, "looker")[0].tools)]).toEqual([[change(host.version).name], []])
    expect(results[1].text).toContain("since you read it")
    expect(results[3].text.match(/\[comment-checker\].*patched\.ts:1/g)).toHaveLength(1)
    expect([app.read("patched.txt"), app.read("patched.ts")]).toEqual(["mine\ntheirs\n", FILLER])
    expect(report).toContain("Files changed: patched.ts, patched.txt")
  })

  policy("each hook can be switched off by name, and each tool", async () => {
    const ultra = {
      disabled_mcps: ["context7"],
      disabled_hooks: ["ledger-notice", "token-truncation", "comment-checker"],
    }
    app.write({
      ".opencode/ledgers/recent.md": "x",
      [join(app.configDir, "opencode-ultra.json")]: JSON.stringify(ultra),
    })
    const results = await resultsOf(app, write("off.ts", FILLER), shell("seq -f '%090g' 1 400"))
    expect(existsSync(join(app.project, "off.ts"))).toBe(true)
    expect(results[0]).not.toContain("comment-checker")
    expect(results[1]?.length).toBeGreaterThan(36_000)
    expect(app.model.requests[0]?.firstUser).toBe("go")
    expect(app.model.requests[0]?.tools).toEqual(expect.arrayContaining(["ast_search", "batch_read"]))

    const bare = await host.sandbox({ ultra: { disabled_tools: TOOLS }, script: () => "ok" })
    await bare.run("go")
    expect(bare.model.requests[0]?.tools).toContain("spawn_agent")
    expect(bare.model.requests[0]?.tools.filter((tool) => TOOLS.includes(tool))).toEqual([])
  })
})
