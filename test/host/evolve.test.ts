// Slow: it runs npm against a registry.
import { afterAll, beforeAll, beforeEach, expect, test } from "bun:test"
import { existsSync, readdirSync, rmSync } from "node:fs"
import { join } from "node:path"
import { allHosts, call, type ModelRequest, type Reply, shell, until, write } from "../../harness/index.ts"
import { type Registry, startRegistry } from "../../harness/registry.ts"

const FILE = ".opencode/evolve-proposals.jsonl"

/** Fails while a file says "broken", and lists the files of each run. With both files there, it waits while ~/hold exists. */
const TEST_SCRIPT = `
echo *.txt >> ~/tmp/tested
if [ -e ~/hold ] && [ -e first.txt ] && [ -e second.txt ]; then
  touch ~/tmp/merging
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

type Use = [tool: string, args: object]
const SCAN: Use = ["evolve_scan", {}]

/** The user's message is a list of tool calls in JSON. They are made in turn, and the answer is their results. */
function team(request: ModelRequest): Reply {
  const { parentID, results, firstUser, messages } = request
  if (!parentID) {
    const next: Use | undefined = JSON.parse(firstUser.match(/\[\[".*\}\]\]/)?.[0] ?? "[]")[results.length]
    return next ? call(...next) : results.map(({ text }) => text).join("\n")
  }
  const transcript = messages.map(({ text }) => text).join("\n")
  const [, file = "", change = ""] = transcript.match(/^Change in (\S+): (\w+)/m) ?? []
  if (isReview(request)) return { ugly: "It is ugly.\nBLOCK", vague: "Probably fine." }[change] ?? "APPROVE"
  return messages.some(({ role }) => role === "assistant") ? "Implemented." : shell(`echo ${change} >> ${file}`)
}

let registry: Registry
beforeAll(async () => {
  registry = await startRegistry()
}, 120_000)
afterAll(() => registry.stop())

allHosts("evolve", (host, { policy }) => {
  const app = host.shared({
    files,
    config: { permission: { "*": "allow", bash: { "*": "allow", "npm run build": "deny" } } },
    get env() {
      return { npm_config_offline: "false", npm_config_registry: registry.url }
    },
  })
  // The hosts share a registry.
  const tag = host.isReal ? host.version : 0
  const name = `sample-${tag}`
  const inHome = (file: string) => join(app.home, file)
  const merges = () => app.git("log", "--merges", "--format=%s").split("\n").filter(Boolean).sort()
  const configure = (settings: object) => {
    const ultra = { disabled_mcps: ["context7"], ...settings }
    app.write({ [join(app.configDir, "opencode-ultra.json")]: JSON.stringify(ultra) })
  }
  const commitManifest = (fields: object) => {
    app.write({ "package.json": JSON.stringify({ ...JSON.parse(files["package.json"]), ...fields }) })
    app.git("commit", "--all", "--message=Change the manifest")
  }
  const firstAsk = () => until(async () => (await app.permissions())[0])

  /** `outputs` waits for the turn to end. */
  async function begin(...uses: Use[]) {
    const session = await app.session()
    const answer = session.prompt(JSON.stringify(uses))
    const outputs = () =>
      answer.then(async () => (await session.messages()).flatMap(({ tools }) => tools.map(({ output }) => output)))
    return { outputs }
  }
  const use = async (...uses: Use[]) => (await begin(...uses)).outputs()

  let start = ""
  beforeEach(() => {
    start ||= app.git("rev-parse", "HEAD")
    app.git("reset", "--hard", start)
    app.write({ [inHome(".npmrc")]: `update-notifier=false\n${registry.login}\n` })
    app.model.script(team)
  })

  policy("/evolve leads through research, proposals, scores and a ledger, and so does the keyword", async () => {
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

    app.model.script(() => "Later.")
    await (await app.session()).prompt("evolve this project")
    expect(app.model.requests.at(-1)?.lastUser).toContain("**Research.**")
  })

  policy("a failing test, a BLOCK, no verdict or the user's edit leaves the branch as it was", async () => {
    configure({ evolve_exe: { maxIterations: 1, testCommand: "sh test.sh" } })
    const doomed = proposals(
      ["Broken", "a.txt", "broken"],
      ["Ugly", "b.txt", "ugly"],
      ["Vague", "a.txt", "vague"],
      ["Clash", "notes.txt"],
    )
    app.write({ ...doomed, "notes.txt": "mine\n" })
    const [, report, marks] = await use(SCAN, ["evolve_exe", { proposals: "all", publish: true }], SCAN)
    expect(report).toContain("0 of 4 proposals landed")
    for (const why of ["a file is broken", "It is ugly", "verdict", "own changes are in the way", "Not published"]) {
      expect(report).toContain(why)
    }
    expect(report).toContain("resuming or waking this run does not publish either: evolve_publish does")
    expect([app.git("rev-parse", "HEAD"), app.read("notes.txt")]).toEqual([start, "mine\n"])
    expect(marks?.match(/\[failed: /g)).toHaveLength(4)
    // A mark names the cause, and quotes none of the command's output.
    expect(marks).toMatch(/Broken .*\[failed: check in run_\w+: .*sh test\.sh/)
    expect(marks).not.toContain("a file is broken")
  })

  policy(
    "proposals meet the tests once together, and one that changes a test is marked and not published",
    async () => {
      configure({ evolve_exe: { skipReview: true, buildCommand: "echo built" } })
      app.write({ "a.test.js": "assert(one())\nassert(two())\n" })
      app.git("add", "a.test.js")
      commitManifest({ name: `unpublished-${name}` })
      app.write({ ...proposals(["Honest", "one.txt"], ["Gutting", "two.txt", "gut"]), [inHome("tmp/tested")]: "" })
      app.model.script((request) =>
        request.parentID && request.firstUser.includes("two.txt: gut") && request.results.length === 0
          ? shell("echo gut > two.txt; echo 'assert(one())' > a.test.js")
          : team(request),
      )
      const [, report, marks] = await use(SCAN, ["evolve_exe", { proposals: "all", publish: true }], SCAN)
      expect(report).toMatch(/2 of 2 proposals landed[\s\S]*Not published, because existing tests were changed/)
      expect(marks).toMatch(/Honest .*\[landed: \w+\]\n[\s\S]*Gutting .*\[landed: \w+; not verified: .*a\.test\.js\]/)
      expect(app.read(inHome("tmp/tested")).match(/one\.txt two\.txt/g)).toHaveLength(1)
      expect([merges(), app.git("branch")]).toEqual([["evolve: Gutting", "evolve: Honest"], "* main"])
    },
  )

  policy("skipTests keeps the project's tests out of the gate too", async () => {
    configure({ evolve_exe: { skipReview: true, skipTests: true } })
    app.write({ ...proposals(["Untested", "a.txt", "broken"]), [inHome("tmp/tested")]: "" })
    const [, report] = await use(SCAN, ["evolve_exe", { proposals: "all" }])
    expect(report).toContain("1 of 1 proposal landed")
    expect(app.read(inHome("tmp/tested"))).toBe("")
  })

  policy("a command that the user denied stops the run before it starts", async () => {
    configure({})
    commitManifest({ scripts: { test: "true", build: "touch built" } })
    app.write(proposals(["Denied", "a.txt"]))
    const [, report, marks] = await use(SCAN, ["evolve_exe", { proposals: "all" }], SCAN)
    expect(report).toMatch(/Nothing was started.*npm run build/)
    expect(app.model.requests.filter(({ parentID }) => parentID)).toEqual([])
    expect(marks).toContain("[accepted]\n")
  })

  test("publishing asks first, even under a catch-all allow, and a refusal changes nothing", async () => {
    commitManifest({ name })
    const before = app.git("show-ref")
    const turn = await begin(["evolve_publish", { bump: "major" }])
    const ask = await firstAsk()
    await app.reply(ask, "reject")
    await turn.outputs()
    expect(ask).toMatchObject({ permission: "evolve_publish", patterns: [`${name}@2.0.0 to ${registry.url}`] })
    expect([app.git("show-ref"), await registry.versions(name)]).toEqual([before, []])
  })

  test("a proposal gets its dependencies, clears a BLOCK, lands, and is published once the user agrees", async () => {
    configure({ evolve_exe: { testCommand: "sh test.sh" } })
    const dependency = `needed-${tag}`
    await registry.add({ name: dependency, version: "1.0.0" })
    // Only a workspace borrows its objects.
    app.write({ "test.sh": `test ! -e .git/objects/info/alternates || test -d node_modules/${dependency}` })
    commitManifest({ name, dependencies: { [dependency]: "1.0.0" } })
    app.write(proposals(["Second try", "a.txt"]))
    const verdicts = ["Say more.\nBLOCK", "APPROVE"]
    app.model.script((request) => {
      if (isReview(request)) return verdicts.shift() ?? "Asked too often."
      const blocked = request.parentID && request.lastUser.includes("Say more") && request.results.length === 0
      return blocked ? shell("echo more >> a.txt") : team(request)
    })

    const turn = await begin(SCAN, ["evolve_exe", { proposals: "all", publish: true }])
    await until(() => verdicts.length === 0)
    const ask = await firstAsk()
    expect([ask.permission, await registry.versions(name)]).toEqual(["evolve_publish", []])
    expect([app.git("diff", "--name-only", "HEAD^"), app.read("a.txt")]).toEqual(["a.txt", "good\nmore\n"])
    await app.reply(ask, "once")
    expect((await turn.outputs())[1]).toMatch(new RegExp(`1 of 1 proposal landed.*Published ${name}@1.0.1`, "s"))
    expect(await registry.versions(name)).toEqual(["1.0.1"])
    expect([app.git("describe"), app.git("status", "--porcelain", "-uno")]).toEqual(["v1.0.1", ""])
  })

  test("a trusted plugin is added at its exact version, with permission, a backup and the comments", async () => {
    // A package published a moment ago cannot reach the default threshold.
    configure({ evolve_apply: { threshold: 40 } })
    const [plugin, squat] = [`@private/plugin-${tag}`, `oh-my-opencode${tag}`]
    const facts = { version: "1.4.2", license: "MIT", repository: "https://example.com/plugin.git" }
    const source = `await Bun.write(${JSON.stringify(inHome("loaded"))}, "1.4.2")`
    await Promise.all([plugin, squat].map((each) => registry.add({ name: each, ...facts }, source)))

    const turn = await begin(
      ["evolve_apply", { plugins: [plugin] }],
      ["evolve_apply", { plugins: [plugin, squat], dryRun: false }],
    )
    const ask = await firstAsk()
    expect(ask).toMatchObject({ permission: "evolve_apply", patterns: [`${plugin}@1.4.2`] })
    await registry.add({ name: plugin, ...facts, version: "1.5.0" })
    const config = join(app.configDir, "opencode.json")
    const before = `// Mine\n${app.read(config)}`
    app.write({ [config]: before })
    await app.reply(ask, "once")

    const [dryRun, report] = await turn.outputs()
    expect(dryRun).toMatch(/plugin-\d@1.4.2: trust \d+\/100, above.*use 0\/20: unknown.*Dry run/s)
    expect(report).toMatch(/not above.*close to the popular/s)
    expect(app.read(config)).toStartWith("// Mine\n")
    expect((Bun.JSONC.parse(app.read(config)) as any).plugin.slice(1)).toEqual([`${plugin}@1.4.2`])
    const backup = readdirSync(app.configDir).find((file) => file.endsWith(".bak"))
    expect(app.read(join(app.configDir, backup ?? ""))).toBe(before)
    // OpenCode 2 reloads at once, and must be done before the next test. OpenCode 1 would wait for its next start.
    if (host.version === 2) await until(() => existsSync(inHome("loaded")))
    else app.write({ [config]: before })
  })

  // Last, because it kills the server.
  policy("awkward titles land beside uncommitted work across a kill; opencode run never publishes", async () => {
    configure({})
    commitManifest({ name: `headless-${name}`, version: "3.0.0" })
    const titles = ["++", "#"].map((sign) => `--force "it's" $(touch owned) キャッシュ C${sign}`)
    app.write(proposals([titles[0] as string, "first.txt"], [titles[1] as string, "second.txt"]))
    app.write({ "notes.txt": "mine\n", [inHome("hold")]: "" })
    const started = new Set<string | undefined>()
    app.model.script(async (request) => {
      // Neither starts from the other's work, so only the gate sees both files.
      if (request.parentID) await until(() => started.add(request.sessionID).size >= titles.length)
      return team(request)
    })
    await (await app.session()).send(JSON.stringify([SCAN, ["evolve_exe", { proposals: "all", publish: true }]]))
    await until(() => existsSync(inHome("tmp/merging")))
    await app.kill()
    const status = () => app.git("status", "--porcelain", "--", ":!.opencode")
    expect([merges(), status()]).toEqual([[], " M notes.txt"])

    rmSync(inHome("hold"))
    let landed: string[] = []
    const uses: Use[] = [SCAN, ["agent_runs", { action: "resume" }], SCAN, ["evolve_publish", { bump: "minor" }]]
    app.model.script((request) => {
      // A dirty tree alone would stop the release.
      if (!request.parentID && request.results.length === uses.length - 1) {
        landed = [status(), app.read("notes.txt"), app.read("first.txt"), app.read("second.txt")]
        app.git("restore", "notes.txt")
      }
      return team(request)
    })
    const env = { OPENCODE_CONFIG_CONTENT: JSON.stringify({ permission: { evolve_publish: "allow" } }) }
    const { stdout } = await app.run(JSON.stringify(uses), { env })
    expect(stdout.match(/(?<=\] \[)\w+/g)?.sort()).toEqual(["interrupted", "interrupted", "landed", "landed"])
    expect(merges()).toEqual(titles.map((title) => `evolve: ${title}`).sort())
    expect(landed).toEqual([" M notes.txt", "mine\n", "good\n", "good\n"])
    expect([app.git("branch"), app.git("worktree", "list").split("\n").length]).toEqual(["* main", 1])
    expect(app.model.requests[0]?.lastUser).toMatch(/interrupted.*resuming does not publish, evolve_publish does/)
    expect(stdout).toContain("nobody can give it in a headless run")
    expect(await registry.versions(`headless-${name}`)).toEqual([])
  })
})
