import { describe, expect, test } from "bun:test"
import { symlinkSync } from "node:fs"
import { join } from "node:path"
import { startInProcess } from "../../../harness/memory/in-process.ts"
import { scratchFolder, writeFiles } from "../../scratch.ts"

/** Without spawn_agent, so that no roster joins the system text. */
function create(files: Record<string, string> = {}, settings: (root: string) => object = () => ({})) {
  const root = join(scratchFolder(), "project")
  writeFiles(root, { ".git/config": "", ...files })
  const { at, say, shown } = startInProcess(root, { disabled_tools: ["spawn_agent"], ...settings(root) })
  const system = async (model = "a/main") =>
    (await at("system", { agent: "build", model, text: "HOST", sections: [] })).text
  const notesOn = async (text: string, facts = {}) => (await say(text, facts)).notes
  return { root, shown, at, say, system, notesOn }
}

describe("the system text", () => {
  test("is the same for a file with a byte-order mark and CRLF", async () => {
    const { system } = create({ ".opencode/rules.md": "\ufeffone\r\ntwo\r\n", "CODE_STYLE.md": " \n" })
    expect(await system()).toBe("HOST\n\n# Project rules\n\none\ntwo")
  })

  test("takes the format of the most specific override, and keeps text as text", async () => {
    const body = 'a < b ]]> "$&"'
    const model_overrides = { "b/*": "xml", big: "json" }
    const { system } = create({ ".opencode/rules.md": body }, () => ({ prompt_renderer: { model_overrides } }))
    expect(JSON.parse((await system("b/big")).slice(4))).toEqual({ sections: [{ title: "Project rules", body }] })
    expect(await system("b/main")).toEndWith('<![CDATA[\na < b ]]]]><![CDATA[> "$&"\n]]></section>')
  })

  test("loses only what a disabled hook adds", async () => {
    const files = { ".opencode/rules.md": "RULE", "ARCHITECTURE.md": "LAYERS" }
    const { system } = create(files, () => ({ disabled_hooks: ["prompt-renderer", "rules-injector"] }))
    expect(await system()).toBe("HOST\n\n# ARCHITECTURE.md\n\nLAYERS")
  })

  test("is bounded by file and in all, and names each file that it cut", async () => {
    const names = [".opencode/rules.md", "a.md", "ARCHITECTURE.md", "CODE_STYLE.md"]
    const files = Object.fromEntries(names.map((name) => [name, "語".repeat(100_000)]))
    const { system, root } = create(files, (root) => ({ fragments: { build: [join(root, "a.md")] } }))
    const text = await system()
    expect(text.match(/語+/)?.[0]).toHaveLength(12_000)
    expect(text.match(/語/g)?.length).toBeWithin(35_000, 36_001)
    for (const name of names) expect(text).toContain(`Read ${join(root, name)} for the rest`)
  })

  test.each(["../outside.md", ".env", ".env.local", ".git/config", "docs"])(
    "leaves out a link to %s",
    async (target) => {
      const files = { "../outside.md": "x", ".env": "x", ".env.local": "x", ".git/config": "x", "docs/a.md": "x" }
      const { system, root, shown } = create(files)
      symlinkSync(target, join(root, "ARCHITECTURE.md"))
      expect([await system(), await system()]).toEqual(["HOST", "HOST"])
      expect(shown).toEqual([expect.stringContaining("ARCHITECTURE.md is left out")])
    },
  )

  test("follows a link within the repository, but not a linked folder out of it", async () => {
    const { system, root } = create({ "docs/design.md": "LAYERS", "../other/rules.md": "OUTSIDE" })
    symlinkSync("docs/design.md", join(root, "ARCHITECTURE.md"))
    symlinkSync("../other", join(root, ".opencode"))
    expect(await system()).toBe("HOST\n\n# ARCHITECTURE.md\n\nLAYERS")
  })

  test("has the fragments for every agent before the agent's own, once each", async () => {
    const { system } = create({ "all.md": "ALL", "own.md": "OWN" }, (root) => ({
      fragments: { build: [join(root, "own.md"), join(root, "all.md")], "*": [join(root, "all.md")] },
    }))
    expect((await system()).match(/ALL|OWN/g)).toEqual(["ALL", "OWN"])
  })

  test("keeps the other fragments when one is missing", async () => {
    const { system, shown } = create({ "../mine.md": "MINE" }, (root) => ({
      fragments: { build: [join(root, "gone.md"), join(root, "..", "mine.md")] },
    }))
    expect(await system()).toEndWith("MINE")
    expect(shown).toEqual([expect.stringContaining("gone.md")])
  })
})

describe("modes", () => {
  test.each([
    ["ulw go", "ultrawork"],
    ["find the callers", "search"],
    ["analyze the crash", "analyze"],
    ["think hard", "think"],
    ["self-improve", "evolve"],
  ])("ten turns of %p get the text of %s once, and the user is told each time", async (text, mode) => {
    const { notesOn, shown } = create()
    const notes = []
    for (const _ of Array(10)) notes.push(...(await notesOn(text)))
    expect(notes.map((note) => note.startsWith(`<${mode}-mode>`))).toEqual([true, ...Array(9).fill(false)])
    expect(shown).toEqual(Array(10).fill(`Mode for this turn: ${mode}`))
  })

  test("a keyword in the plugin's own message starts none, then or at the user's next", async () => {
    const { notesOn } = create()
    expect([await notesOn("ulw go", { fromUser: false }), await notesOn("thanks")]).toEqual([[], []])
  })

  test("keyword-detector can be switched off", async () => {
    const { notesOn } = create({}, () => ({ disabled_hooks: ["keyword-detector"] }))
    expect(await notesOn("ulw go")).toEqual([])
  })
})

describe("a read-only agent's shell", () => {
  async function refusal(agent: string, command: string, config: object = {}) {
    const { root, say, at } = create({}, () => config)
    await say("Look", { agent })
    const use = { callID: "c", directory: root, tool: "bash", input: { command }, reads: [], writes: [] }
    return (await at("beforeTool", use)).refusal
  }

  test.each([
    "git status",
    "git log origin/main..HEAD -- ./src",
    "git show HEAD:.env.example",
    'git log --format="%h / %s"',
    "git diff main...HEAD~1 -- 'src/*.ts'",
    'git log -S"a > b" --format="%h %s"',
  ])("runs %s", async (command) => expect(await refusal("momus", command)).toBeUndefined())

  test.each([
    "git diff > a.txt",
    "git diff; touch a.txt",
    "git diff\ntouch a.txt",
    'git log "$(touch a.txt)"',
    "git log --output=a.txt",
    "git log --o'ut'put a.txt",
    "git diff /dev/null notes.txt",
    "git diff a.txt '../b.txt'",
    "git diff a.txt src/../../b.txt",
    "git diff a.txt ~/b.txt",
    "git blame -S.env a.txt",
    "git blame --ignore-revs-file=.git/config a.txt",
    "git stash",
    "touch a.txt",
  ])("refuses %j, which another agent may run", async (command) => {
    expect(await refusal("momus", command)).toContain("read-only")
    expect(await refusal("hephaestus", command)).toBeUndefined()
  })

  test("is lifted by a grant, and not by a denial, which a repository may add", async () => {
    const under = (bash: object) => refusal("momus", "npm test", { agents: { momus: { permission: { bash } } } })
    expect(await under({ "npm test": "allow" })).toBeUndefined()
    expect(await under({ x: "deny" })).toContain("read-only")
  })
})
