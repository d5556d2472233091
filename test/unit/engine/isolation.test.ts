// Slow: it makes many workspaces.
import { expect, test } from "bun:test"
import { existsSync, readFileSync, rmSync } from "node:fs"
import { join } from "node:path"
import { type ChildTurn, memoryApp } from "../../../harness/memory-host.ts"
import { until } from "../../../harness/until.ts"
import { scratchFolder, scratchRepository, writeFiles } from "../../scratch.ts"
import { meeting } from "./careless.ts"
import { drive } from "./drive.ts"

type Edits = Record<string, string>

function setUp(edits: (turn: ChildTurn) => Edits | Promise<Edits>, settings = {}, subfolder = "") {
  const { folder, git } = scratchRepository({
    "a.txt": "one\n",
    "b.txt": "two\n",
    "test/a.js": "1\n",
    "pkg/p.txt": "p\n",
  })
  const prompts: string[] = []
  const host = memoryApp(join(folder, subfolder), settings, async (turn) => {
    prompts.push(turn.text)
    writeFiles(turn.session.directory, await edits(turn))
    return "written"
  })
  const read = (path: string) => readFileSync(join(folder, path), "utf8")
  const leftovers = () => [git("worktree", "list").split("\n").length - 1, git("branch", "--list", "ultra/*")]
  return { ...drive(host), folder, git, prompts, read, leftovers }
}

test("a conflict goes back to the agent, and markers left in place are never landed", async () => {
  const meet = meeting(2)
  let asked = 0
  const { spawn, read, latest, leftovers } = setUp(async ({ text }) => {
    if (text.includes("These files conflict")) return ++asked === 1 ? {} : { "a.txt": "both\n" }
    await meet()
    return { "a.txt": `${text[0]}\n` }
  })
  await spawn([
    { id: "x", isolate: true },
    { id: "y", isolate: true },
  ])
  expect([latest().status, read("a.txt"), asked]).toEqual(["succeeded", "both\n", 2])
  expect(leftovers()).toEqual([0, ""])
})

test("a conflict that stays keeps the work and says so", async () => {
  const meet = meeting(2)
  const { spawn, read, latest } = setUp(async ({ text }) => {
    await meet()
    return text.includes("conflict") ? {} : { "a.txt": `${text[0]}\n` }
  })
  const report = await spawn([
    { id: "x", isolate: true },
    { id: "y", isolate: true },
  ])
  expect(report).toMatch(/failed \(landing\)[\s\S]*kept for apply/)
  const { changes } = [...latest().tasks.values()].find(({ outcome }) => outcome.changes.kept).outcome
  expect([changes.diff.match(/^\+(.)$/m)[1], read("a.txt").trim()].sort()).toEqual(["x", "y"])
})

test("work that passes alone but fails merged goes back to the agent", async () => {
  const meet = meeting(2)
  const { spawn, prompts, latest, git } = setUp(async ({ text }) => {
    await meet()
    return { [text.includes("This check failed") ? "glue" : text[0]]: "1" }
  })
  const check = "test ! -e x -o ! -e y -o -e glue"
  await spawn([
    { id: "x", isolate: true, check },
    { id: "y", isolate: true, check },
  ])
  expect([latest().status, prompts.length]).toEqual(["succeeded", 3])
  expect(git("ls-files", "--others")).toBe("glue\nx\ny")
})

test.each([["a.txt"], ["untracked.txt"], ["ignored.txt"]])(
  "the user's %s in the way is left alone, and a resume lands without the model",
  async (file) => {
    const { spawn, runs, folder, git, read, prompts, leftovers } = setUp(() => {
      writeFiles(folder, { [file]: "mine\n", "b.txt": "also mine\n" })
      return { [file]: "theirs\n", ".gitignore": "" }
    })
    git("config", "merge.autoStash", "true")
    writeFiles(folder, { ".gitignore": "ignored.txt\n" })
    git("add", ".gitignore")
    git("commit", "--message=Ignore")
    const head = git("rev-parse", "HEAD")

    expect(await spawn([{ id: "x" }])).toMatch(/own changes are in the way[\s\S]*kept for apply/)
    expect([read(file), git("rev-parse", "HEAD"), git("stash", "list")]).toEqual(["mine\n", head, ""])

    file === "a.txt" ? git("checkout", file) : git("clean", "-fx", file)
    expect(await runs({ action: "resume" })).toContain("Landed as")
    expect([read(file), read("b.txt"), prompts.length]).toEqual(["theirs\n", "also mine\n", 1])
    expect(leftovers()).toEqual([0, ""])
  },
)

test("commits land on the branch they started from when the user has switched away", async () => {
  const { spawn, git, read } = setUp(() => {
    git("switch", "-c", "other")
    return { "a.txt": "new\n" }
  })
  await spawn([{ id: "x" }], { land: "commits" })
  expect([git("show", "main:a.txt"), read("a.txt")]).toEqual(["new", "one\n"])
})

test("what setup and checks leave behind is not committed, and any id or title stays text", async () => {
  const settings = { worktree: { setup: "echo ready > from-setup" } }
  let turn = 0
  const { spawn, git, outcome, folder } = setUp(
    () => ({ "p.txt": `${++turn}`, "../test/a.js": "2\n" }),
    settings,
    "pkg",
  )
  const [id, description] = ["../-x 日本語", "--amend $(touch hacked)"]
  await spawn([{ id, description, isolate: true, check: "touch litter && test -e from-setup && grep -q 2 p.txt" }], {
    land: "commits",
  })
  expect(outcome(id)).toMatchObject({
    status: "done",
    changes: { files: ["pkg/p.txt", "test/a.js"], alteredTests: ["test/a.js"] },
  })
  expect(git("log", "-1", "--format=%s")).toBe(description)
  expect(existsSync(join(folder, "hacked"))).toBe(false)
})

test("from a subfolder, files and protect reach the whole repository, and the brief names its top", async () => {
  const edits = { "p.txt": "new\n", "../a.txt": "new\n", "../b.txt": "new\n", "../test/a.js": "2\n" }
  const { spawn, read, prompts, folder } = setUp(() => edits, {}, "pkg")
  const files = ["../pkg/p.txt", join(folder, "a.txt")]

  const report = await spawn([{ id: "x", isolate: true, files, protect: ["../test"] }])

  expect(["pkg/p.txt", "a.txt", "test/a.js"].map(read)).toEqual(["new\n", "new\n", "1\n"])
  expect(report).toContain("outside its scope: b.txt\n")
  expect(prompts[0]).toContain(`is its folder pkg. Where the task names a path under ${folder}, use`)
  await expect(spawn([{ id: "y", files: ["../../x"] }])).rejects.toThrow(`The glob ../../x leaves ${folder}.`)
})

test("a setup that fails ends the task before any model is asked", async () => {
  const { spawn, prompts, leftovers } = setUp(() => ({}), { worktree: { setup: "echo no registry; exit 3" } })
  expect(await spawn([{ id: "x", isolate: true }])).toMatch(/failed \(setup\)[\s\S]*no registry/)
  expect([prompts, leftovers()]).toEqual([[], [0, ""]])
})

test("a child continued by its session id gets its workspace back", async () => {
  const { spawn, latest, read } = setUp(({ text }) => ({ "a.txt": text.split("\n")[0] }))
  await spawn([{ id: "first", isolate: true }])
  await spawn([{ id: "second", session: latest().tasks.get("first").sessionID }])
  expect(read("a.txt")).toBe("second")
})

test("a repository with no commits gets a clear error", async () => {
  const folder = scratchFolder()
  Bun.spawnSync(["git", "init"], { cwd: folder })
  const { spawn } = drive(memoryApp(folder, {}, async () => "ok"))
  await expect(spawn([{ id: "x", isolate: true }])).rejects.toThrow("this repository has none")
  expect(await spawn([{ id: "x", check: "true" }])).toContain("x: done")
})

test.each([
  ["is piped", () => "false | tail -20", /failed \(check\)/],
  ["passes only thanks to an ignored file", () => "test -e ignored", /failed \(landing\)/],
  ["names the user's checkout", (folder) => `cd "${folder}" && true`, /Use relative paths/],
])("a check that %s verifies nothing", async (_how, check, expected) => {
  const { spawn, folder } = setUp(() => ({ ignored: "1", "a.txt": "new" }))
  writeFiles(folder, { ".git/info/exclude": "ignored" })
  expect(await spawn([{ id: "x", isolate: true, check: check(folder) }]).catch(String)).toMatch(expected)
})

test("work lands although the child left its branch, staged setup's files, or made a repository", async () => {
  const settings = { worktree: { setup: "touch from-setup; echo rewritten > b.txt" } }
  const { spawn, git, read } = setUp(({ text, session: { directory } }) => {
    if (text.includes("Remove the `.git`")) rmSync(join(directory, "app", ".git"), { recursive: true })
    else Bun.spawnSync(["sh", "-c", "git checkout --detach; git add -A; git init app"], { cwd: directory })
    return { "app/index.js": "1" }
  }, settings)
  await spawn([{ id: "x", isolate: true }])
  expect([git("status", "--short", "-uall"), read("b.txt")]).toEqual(["?? app/index.js", "two\n"])
})

test("rejected work stays out when its child is continued", async () => {
  let content = "bad"
  const { spawn, runs, latest, read, outcome } = setUp(({ text }) =>
    text.startsWith("why") ? {} : { "a.txt": content },
  )
  await spawn([{ id: "x", isolate: true, check: "grep -q good a.txt" }])
  await spawn([{ id: "why", session: latest().tasks.get("x").sessionID }])
  expect([outcome("why").status, read("a.txt")]).toEqual(["failed", "one\n"])
  content = "good"
  await runs({ action: "resume" })
  expect(read("a.txt")).toBe("good")
})

test("nothing lands when the user deleted the file meanwhile", async () => {
  const project = setUp(() => {
    rmSync(join(project.folder, "a.txt"))
    return { "a.txt": "new" }
  })
  expect(await project.spawn([{ id: "x", isolate: true }])).toContain("in the way")
  expect(project.git("rev-list", "--count", "HEAD")).toBe("1")
})

test("a conflict in a binary file is not resolved by saying so", async () => {
  const meet = meeting(2)
  const { spawn, latest } = setUp(async ({ text }) => {
    await meet()
    return text.includes("conflict") ? {} : { "logo.png": `\0${text[0]}` }
  })
  await spawn(["x", "y"].map((id) => ({ id, isolate: true })))
  expect([...latest().tasks.values()].map(({ outcome }) => outcome.status).sort()).toEqual(["done", "failed"])
})

test("a task that is being checked can be cancelled or steered", async () => {
  const { spawn, runs, latest, git, prompts } = setUp(({ text }) => ({ [text[0]]: "1" }), {
    verify: { evidence: false },
  })
  const gate = join(scratchFolder(), "open")
  const check = `until test -e '${gate}'; do sleep 0.05; done`
  const ids = ["queued", "steered"]
  await spawn(
    ids.map((id) => ({ id, check })),
    { background: true },
  )
  await until(() => ids.every((id) => latest().tasks.get(id).spans.at(-1)?.phase === "checking"))
  await runs({ action: "cancel", task: "queued" })
  await runs({ action: "steer", task: "steered", message: "Use tabs" })
  await until(() => latest().tasks.get("queued").outcome?.status === "cancelled")
  await Bun.write(gate, "")
  await runs({ action: "wait" })
  expect([prompts.at(-1), git("ls-files", "--others")]).toEqual([expect.stringContaining("Use tabs"), "U\ns"])
})
