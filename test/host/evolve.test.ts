import { afterAll, beforeAll, beforeEach, expect, test } from "bun:test"
import { existsSync, readdirSync, rmSync } from "node:fs"
import { join } from "node:path"
import {
  call,
  eachHost,
  type ModelRequest,
  type Reply,
  type Sandbox,
  type Server,
  shell,
  until,
  write,
} from "../../harness/index.ts"
import { type Registry, startRegistry } from "../../harness/registry.ts"

const FILE = ".opencode/evolve-proposals.jsonl"

/** Fails while a file says "broken". Once a merge has brought both files together, it waits while ~/hold exists. */
const TEST_SCRIPT = `
if [ -e ~/hold ] && [ -e first.txt ] && [ -e second.txt ]; then
  touch ~/merging
  while [ -e ~/hold ]; do sleep 0.1; done
fi
if grep -qs broken *.txt; then echo "a file is broken"; exit 1; fi
`
const files = {
  "package.json": JSON.stringify({
    name: "sample",
    version: "1.0.0",
    files: ["*.txt"],
    scripts: { test: "sh test.sh" },
  }),
  "test.sh": TEST_SCRIPT,
  "notes.txt": "committed\n",
  ".gitignore": "node_modules\n",
  ".opencode/rules.md": "Be brief.\n",
}

/** The scripted implementer writes `change` into `file`, and the scripted reviewer goes by that word too. */
function proposals(...entries: [title: string, file: string, change?: string][]) {
  const lines = entries.map(([title, file, change = "good"]) =>
    JSON.stringify({ title, priority: "P1", effort: "Low", why: "It helps", how: { file, change } }),
  )
  return { [FILE]: lines.join("\n") }
}

const isReview = (request: ModelRequest) => request.system.includes("You are Momus")

/** The user's messages are tool calls in JSON, and the answer is the tool's result. */
function team(request: ModelRequest): Reply {
  const { parentID, results, firstUser, messages } = request
  if (!parentID) {
    const [name, args] = JSON.parse(firstUser.match(/\["\w+",.*\}\]/)?.[0] ?? "[]")
    return results[0]?.text ?? call(name, args)
  }
  const [, file = "", change = ""] =
    messages
      .map(({ text }) => text)
      .join("\n")
      .match(/^Change in (\S+): (\w+)/m) ?? []
  if (isReview(request)) return { ugly: "It is ugly.\nBLOCK", vague: "Probably fine." }[change] ?? "APPROVE"
  return messages.some(({ role }) => role === "assistant") ? "Implemented." : shell(`echo ${change} >> ${file}`)
}

async function use(server: Server, tool: string, args: object = {}, decision?: "once" | "reject") {
  const session = await server.session()
  const answer = session.prompt(JSON.stringify([tool, args]))
  const answered = () => Bun.peek.status(answer) !== "pending"
  if (decision) await until(async () => answered() || (await server.permissions())[0])
  const [ask] = decision ? await server.permissions() : []
  if (ask && decision) await server.reply(ask, decision)
  await answer
  const [result] = (await session.messages()).flatMap(({ tools }) => tools)
  return { text: result?.output ?? "", ask }
}

const merges = (app: Sandbox) => app.git("log", "--merges", "--format=%s").split("\n").filter(Boolean).sort()
const branches = (app: Sandbox) => app.git("branch", "--list", "evolve/*", "--format=%(refname:short)")

let registry: Registry
beforeAll(async () => {
  registry = await startRegistry()
}, 120_000)
afterAll(() => registry.stop())

eachHost("evolve", (host) => {
  const app = host.shared({
    files,
    // The script without npm's start-up time. The test of a kill keeps the default command.
    ultra: { evolve_exe: { maxIterations: 2, testCommand: "sh test.sh" } },
    config: { permission: { "*": "allow", bash: { "*": "allow", "npm run build": "deny" } } },
    get env() {
      return { npm_config_offline: "false", npm_config_registry: registry.url }
    },
  })
  const name = `sample-${host.version}`
  let start = ""

  beforeEach(() => {
    start ||= app.git("rev-parse", "HEAD")
    app.git("reset", "--hard", start)
    for (const branch of branches(app).split("\n").filter(Boolean)) app.git("branch", "-D", branch)
    app.write({ [join(app.home, ".npmrc")]: `update-notifier=false\n${registry.login}\n` })
    app.model.script(team)
  })

  const commitManifest = (fields: object) => {
    app.write({ "package.json": JSON.stringify({ ...JSON.parse(files["package.json"]), ...fields }) })
    app.git("commit", "--all", "--message=Change the manifest")
  }
  const implementAll = async (args: object = {}, decision?: "once") => {
    await use(app, "evolve_scan")
    return use(app, "evolve_exe", { proposals: "all", ...args }, decision)
  }

  test("/evolve leads through research, proposals, scores and a ledger", async () => {
    const research = ["scout", "librarian"].map((agent) => ({ agent, prompt: "Research" }))
    const steps = [
      call("spawn_agent", { agents: research }),
      write(FILE, proposals(["Cache reads", "cache.txt"])[FILE]),
      call("evolve_score"),
      call("evolve_scan"),
      call("ledger_save", { name: "evolve", content: "#1 Cache reads" }),
    ]
    app.model.script(({ parentID, results }) => (parentID ? "Others cache." : (steps[results.length] ?? "Which?")))
    await (await app.session()).command("evolve", "speed")

    const [first] = app.model.requests
    expect(first?.lastUser).toContain("speed")
    expect(first?.lastUser).toContain("**Research.**")
    const outputs = app.model.requests.at(-1)?.results.map(({ text }) => text)
    expect(outputs?.[0]?.match(/Others cache/g)).toHaveLength(2)
    expect(outputs?.[2]).toContain("- Cache reads (P1, Low, score 15)")
    expect(outputs?.[3]).toContain("#1 Cache reads (P1, Low, score 15) [accepted]")
    expect(app.read(".opencode/ledgers/evolve.md")).toContain("#1 Cache reads")
    expect(app.git("rev-parse", "HEAD")).toBe(start)
  })

  test("awkward titles and colliding slugs land in parallel, beside uncommitted work", async () => {
    const titles = ["キャッシュを追加", `--force "it's" $(touch owned)`, "Support C++", "Support C#"]
    app.write(proposals(...titles.map((title, index): [string, string] => [title, `file${index}.txt`])))
    app.write({ "notes.txt": "mine\n" })
    const started = new Set<string | undefined>()
    let seen = ""
    app.model.script(async (request) => {
      if (request.parentID) await until(() => started.add(request.sessionID).size >= titles.length)
      if (request.parentID) seen ||= branches(app)
      return team(request)
    })

    expect((await implementAll()).text).toContain("4 of 4 proposals landed")
    expect(seen).toMatch(
      /^evolve\/force-it-s-touch-owned\nevolve\/support-c\nevolve\/support-c-\d+\nevolve\/キャッシュを追加$/,
    )
    expect(merges(app)).toEqual(titles.map((title) => `evolve: ${title}`).sort())
    expect([app.read("file0.txt"), app.read("notes.txt")]).toEqual(["good\n", "mine\n"])
    expect(app.git("status", "--porcelain", "--", ":!.opencode")).toBe(" M notes.txt")
    expect([branches(app), app.git("worktree", "list").split("\n").length]).toEqual(["", 1])
    expect((await use(app, "evolve_scan")).text.match(/\[landed: /g)).toHaveLength(4)
  })

  test("a failing test, a BLOCK, no verdict or the user's edit leaves the branch as it was", async () => {
    app.write(
      proposals(
        ["Broken", "a.txt", "broken"],
        ["Ugly", "b.txt", "ugly"],
        ["Vague", "a.txt", "vague"],
        ["Clash", "notes.txt"],
      ),
    )
    app.write({ "notes.txt": "mine\n" })
    const { text } = await implementAll({ publish: true })
    for (const why of [
      "0 of 4 proposals landed",
      "a file is broken",
      "It is ugly",
      "verdict",
      "uncommitted work",
      "Not published",
    ]) {
      expect(text).toContain(why)
    }
    expect([app.git("rev-parse", "HEAD"), app.read("notes.txt")]).toEqual([start, "mine\n"])
    expect(app.model.requests.some((request) => !isReview(request) && request.lastUser.includes("It is ugly"))).toBe(
      true,
    )
    expect((await use(app, "evolve_scan")).text.match(/\[failed: /g)).toHaveLength(4)
  })

  test("a worktree gets the project's dependencies, and a BLOCK that is cleared lands", async () => {
    const dependency = `needed-${host.version}`
    await registry.add({ name: dependency, version: "1.0.0" })
    app.write({ "test.sh": `test -d node_modules/${dependency}` })
    commitManifest({ dependencies: { [dependency]: "1.0.0" } })
    app.write(proposals(["Second try", "a.txt"]))
    const verdicts = ["Say more.\nBLOCK", "APPROVE"]
    app.model.script((request) => {
      if (isReview(request)) return verdicts.shift() ?? "Asked too often."
      const blocked = request.parentID && request.lastUser.includes("Say more") && request.results.length === 0
      return blocked ? shell("echo more >> a.txt") : team(request)
    })
    expect((await implementAll()).text).toContain("1 of 1 proposal landed")
    expect([app.git("diff", "--name-only", "HEAD^"), app.read("a.txt")]).toEqual(["a.txt", "good\nmore\n"])
  })

  test("a command that the user denied stops the run before it starts", async () => {
    commitManifest({ scripts: { test: "true", build: "touch built" } })
    app.write(proposals(["Denied", "a.txt"]))
    expect((await implementAll()).text).toContain("shell permission for a check was refused")
    expect(app.model.requests.filter(({ parentID }) => parentID)).toEqual([])
    expect((await use(app, "evolve_scan")).text).toContain("[accepted]\n")
  })

  test("publishing asks first, even under a catch-all allow, and also through evolve_exe", async () => {
    commitManifest({ name })
    const before = app.git("show-ref")
    const planned = await use(app, "evolve_publish", { bump: "major", dryRun: true, deploy: "me@box" })
    expect(planned.text).toMatch(/bump 1.0.0 to 2.0.0.*ssh me@box/s)
    const refused = await use(app, "evolve_publish", { bump: "major" }, "reject")
    expect(refused.ask).toMatchObject({ permission: "evolve_publish", patterns: [`${name}@2.0.0 to ${registry.url}`] })
    expect([app.git("show-ref"), await registry.versions(name)]).toEqual([before, []])

    app.write(proposals(["Ship it", "shipped.txt"]))
    expect((await implementAll({ publish: true }, "once")).text).toContain(`Published ${name}@1.0.1`)
    expect(await registry.versions(name)).toEqual(["1.0.1"])
    expect([app.git("describe"), app.git("status", "--porcelain", "-uno")]).toEqual(["v1.0.1", ""])
  })

  test("a kill mid-merge leaves the branch whole, and a resume lands the rest once", async () => {
    const box = await host.sandbox({ files })
    box.write({ ...proposals(["First", "first.txt"], ["Second", "second.txt"]), [join(box.home, "hold")]: "" })
    const started = new Set<string | undefined>()
    box.model.script(async (request) => {
      if (request.parentID) await until(() => started.add(request.sessionID).size >= 2)
      return team(request)
    })
    const doomed = await box.serve()
    await (await doomed.session()).send('["evolve_exe",{"proposals":"all"}]')
    await until(() => existsSync(join(box.home, "merging")))
    await doomed.kill()
    expect([merges(box).length, box.git("status", "--porcelain", "-uno")]).toEqual([1, ""])

    rmSync(join(box.home, "hold"))
    const server = await box.serve()
    const marks = async () => (await use(server, "evolve_scan")).text.match(/(?<=\] \[)\w+/g)?.sort()
    expect(await marks()).toEqual(["interrupted", "landed"])
    await use(server, "agent_runs", { action: "resume" })
    expect(await marks()).toEqual(["landed", "landed"])
    expect([merges(box), branches(box)]).toEqual([["evolve: First", "evolve: Second"], ""])
  })

  test("opencode run never publishes, whatever the config allows", async () => {
    commitManifest({ name: `headless-${name}` })
    const env = { OPENCODE_CONFIG_CONTENT: JSON.stringify({ permission: { evolve_publish: "allow" } }) }
    const { stdout } = await app.run('["evolve_publish",{"bump":"minor"}]', { env })
    expect(stdout).toContain("nobody can give it in a headless run")
    expect(await registry.versions(`headless-${name}`)).toEqual([])
  })

  // Last, because OpenCode 2 reloads when its config changes.
  test("a trusted plugin is added at its exact version, with permission, a backup and the comments", async () => {
    const [plugin, squat] = [`@private/plugin-${host.version}`, `oh-my-opencode${host.version}`]
    const facts = { version: "1.4.2", license: "MIT", repository: "https://example.com/plugin.git" }
    await Promise.all([plugin, squat].map((each) => registry.add({ name: each, ...facts })))
    const [config, ours] = [join(app.configDir, "opencode.json"), join(app.configDir, "opencode-ultra.json")]
    // A package published a moment ago cannot reach the default threshold.
    app.write({ [ours]: JSON.stringify({ ...JSON.parse(app.read(ours)), evolve_apply: { threshold: 40 } }) })

    const { text } = await use(app, "evolve_apply", { plugins: [plugin, squat] })
    expect(text).toMatch(/plugin-\d@1.4.2: trust \d+\/100, above.*use 0\/20: unknown.*not above.*close to the popular/s)

    const session = await app.session()
    await session.send(JSON.stringify(["evolve_apply", { plugins: [plugin, squat], dryRun: false }]))
    const ask = await until(async () => (await app.permissions())[0])
    expect(ask).toMatchObject({ permission: "evolve_apply", patterns: [`${plugin}@1.4.2`] })
    const before = `// Mine\n${app.read(config)}`
    app.write({ [config]: before })
    await app.reply(ask, "once")
    await session.idle()
    expect(app.read(config)).toStartWith("// Mine\n")
    expect((Bun.JSONC.parse(app.read(config)) as any).plugin.slice(1)).toEqual([`${plugin}@1.4.2`])
    const backup = readdirSync(app.configDir).find((file) => file.endsWith(".bak"))
    expect(app.read(join(app.configDir, backup ?? ""))).toBe(before)
  })
})
