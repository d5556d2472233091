// Slow: it makes many workspaces.
import { describe, expect, test } from "bun:test"
import { existsSync, readdirSync, readFileSync, statSync, utimesSync } from "node:fs"
import { join } from "node:path"
import { until } from "../../../harness/until.ts"
import { dataFolder, packagePath } from "../../../src/base/paths.ts"
import { removeOldFolders } from "../../../src/engine/recovery.ts"
import { releaseRun } from "../../../src/journal/ownership.ts"
import { createRun } from "../../../src/journal/runs.ts"
import { trimPool } from "../../../src/workspace/idle.ts"
import { leaseWorkspace } from "../../../src/workspace/leasing.ts"
import { poolOf, slotsIn, stateOf } from "../../../src/workspace/pool.ts"
import { prepareWorkspace, resetWorkspace } from "../../../src/workspace/workspace.ts"
import { writeFiles } from "../../scratch.ts"
import { append } from "../journal/append.ts"
import { temporaryVariables } from "../workspace/environment-place.ts"
import { FAILED_TURN, meeting, project } from "./careless.ts"

const FILES = { "a.txt": "one\n", "src/b.txt": "two\n", ".gitignore": "node_modules\nout\n" }

const setVariables = temporaryVariables()

async function filled({ app }: ReturnType<typeof project>): Promise<string[]> {
  const slots = await slotsIn(poolOf(app.project))
  return slots.map(({ directory }) => directory).filter((directory) => readdirSync(directory).length > 0)
}

test("twelve tasks, three alive at a time, share three workspaces and one for the gate", async () => {
  const made = project(FILES, ({ name, write }) => write({ [name]: "1" }), { safety: { maxTotalSpawned: 3 } })
  const tasks = Array.from({ length: 12 }, (_, index) => ({ id: `t${index}`, check: `test -e t${index}` }))
  expect(await made.isolate(...tasks)).toContain("12 verified")
  expect((await slotsIn(poolOf(made.app.project))).length).toBeLessThanOrEqual(3 + 1)
})

test("a workspace starts clean whatever the last task did", async () => {
  const mess = [
    "echo bad > a.txt; echo bad > node_modules/dep/index.js; touch stray node_modules/new.js; mkdir out; touch out/x",
    "git init -q src; git config core.filemode false; git update-index --skip-worktree a.txt; git tag mine",
    "git remote add origin elsewhere; touch .git/index.lock; chmod -R a-w node_modules",
    "(while :; do touch late; sleep 0.05; done) >/dev/null 2>&1 &",
  ]
  const folders: string[] = []
  let seen: string
  const { isolate, folder } = project(FILES, async ({ name, directory, sh }) => {
    folders.push(directory)
    if (name === "messy") return sh(mess.join("\n")).then(() => FAILED_TURN)
    seen = await sh(
      "sleep 0.2; find . -path ./.git -prune -o -type f -print | sort; cat a.txt node_modules/dep/*; git tag; git remote",
    )
  })
  writeFiles(folder, { "node_modules/dep/index.js": "good" })
  await isolate({ id: "messy" })
  await isolate({ id: "next" })
  expect(folders[1]).toBe(folders[0])
  expect(seen).toBe("./.gitignore\n./a.txt\n./node_modules/dep/index.js\n./src/b.txt\none\ngood")
})

test("a continued child whose folder is taken gets its work in another, and is told", async () => {
  const [holding, done] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()]
  const folders: Record<string, string> = {}
  let found: string
  const { isolate, spawn, runs, latest, prompts } = project(FILES, async ({ text, directory, sh }) => {
    const [name] = text.split(/\s/)
    folders[name] = directory
    if (name === "first") return sh("echo half > a.txt").then(() => FAILED_TURN)
    if (name === "hog") return Promise.all([holding.resolve(), done.promise])
    found = await sh("cat a.txt")
  })
  await isolate({ id: "first" })
  const { sessionID } = latest().tasks.get("first")
  await spawn([{ id: "hog", isolate: true }], { background: true })
  const hogging = latest().id
  await holding.promise
  await spawn([{ id: "again", session: sessionID }])
  done.resolve()
  await runs({ action: "wait", run: hogging })
  expect([folders.hog === folders.first, folders.again === folders.first, found]).toEqual([true, false, "half"])
  expect(prompts.at(-1)).toContain(`moved to ${folders.again}`)
})

test("what a killed process left in a workspace is saved by whoever takes it next", async () => {
  const made = project(FILES, ({ name, sh }) => sh(`ls > ${name}.txt`))
  const script = `
    import { memoryApp } from ${JSON.stringify(packagePath("harness/memory-host.ts"))}
    import { drive } from ${JSON.stringify(join(import.meta.dir, "drive.ts"))}
    await drive(memoryApp(".", {}, async ({ session }) => {
      await Bun.write(session.directory + "/half.txt", "half")
      await Bun.write(session.directory + "/out/notes.md", "notes")
      process.kill(process.pid, "SIGKILL")
    })).spawn([{ id: "killed", isolate: true }])`
  await Bun.spawn([process.execPath, "-e", script], { cwd: made.folder, env: process.env }).exited
  const killed = made.latest()
  await made.isolate({ id: "next" })
  expect([made.read("next.txt"), (await filled(made)).length]).toEqual(["a.txt\nnext.txt\nsrc\n", 1])
  expect(await made.runs({ action: "resume", run: killed.id })).toMatch(/killed: done[\s\S]*instead: out\/notes.md/)
  expect(made.read("half.txt")).toBe("half")
})

// Other systems refuse such a name.
test.if(process.platform === "linux")(
  "a file name that is not UTF-8 stops no later task, whoever made it",
  async () => {
    const make = `touch "$(printf 'caf\\351.txt')"`
    const made = project(FILES, ({ name, sh }) => sh(name === "child" ? make : `touch ${name}`))
    expect(await made.isolate({ id: "child" })).toContain("whole-workspace")
    expect(await made.isolate({ id: "work", check: `${make} && test -e work` })).toContain("work: verified")
    expect(await made.isolate({ id: "x" }, { id: "y" })).toContain("2 done")
  },
)

test("a workspace whose work cannot be saved is passed over and left as it is", async () => {
  const made = project(FILES, ({ name, write }) => write({ [name]: "1" }))
  await made.isolate({ id: "first" })
  const [stuck] = await filled(made)
  writeFiles(stateOf(stuck), { "tenancy.json": "{" })
  expect(await made.isolate({ id: "next" })).toMatch(/next: done.*\n.*\nFiles changed: next\nLanded as/)
  expect(made.git("branch")).toBe("* main")
  await trimPool(poolOf(made.app.project), 0)
  expect([await filled(made), existsSync(join(stuck, "first"))]).toEqual([[stuck], true])
})

test("a nested run's workspace has its parent's dependencies, and its variables lead to them", async () => {
  const { app, folder, git } = project(FILES, () => {})
  writeFiles(folder, { "node_modules/dep/index.js": "dep" })
  setVariables({ NODE_PATH: join(folder, "node_modules") })
  const head = { commit: git("rev-parse", "HEAD") }
  const preparation = { project: app.project, head, visible: [], maxBytes: 1e6, signal: new AbortController().signal }
  await using outer = await leaseWorkspace(app.project)
  await resetWorkspace(outer, { ...preparation, checkout: folder })
  await using inner = await leaseWorkspace(app.project)
  await resetWorkspace(inner, { ...preparation, checkout: outer.directory })
  expect(inner.variables.NODE_PATH).toBe(join(inner.directory, "node_modules"))
  expect(existsSync(join(inner.directory, "node_modules/dep/index.js"))).toBe(true)
})

describe("the index that is saved for the next use", () => {
  async function prepared({ app, folder, git }: ReturnType<typeof project>, setup?: () => Promise<boolean>) {
    const lease = await leaseWorkspace(app.project)
    const [head, { signal }] = [{ commit: git("rev-parse", "HEAD") }, new AbortController()]
    const preparation = { project: app.project, checkout: folder, head, visible: [], maxBytes: 1e6, signal }
    await prepareWorkspace(lease, { ...preparation, setup })
    return lease
  }

  test("is dated after the copying and before setup", async () => {
    const made = project(FILES, () => {})
    writeFiles(made.folder, { "node_modules/dep/index.js": "dep" })
    const marker = join(made.folder, "out")
    await using lease = await prepared(made, async () => {
      await Bun.write(marker, "")
      return Bun.sleep(20).then(() => true)
    })
    const saved = readdirSync(lease.state).find((name) => name.includes("index"))
    const { mtimeMs } = statSync(join(lease.state, saved))
    expect(mtimeMs).toBeGreaterThanOrEqual(statSync(join(lease.directory, "node_modules/dep/index.js")).ctimeMs)
    expect(mtimeMs).toBeLessThanOrEqual(statSync(marker).mtimeMs)
  })

  test("does not hide an edit of the same size, made in the second of the checkout", async () => {
    const made = project(FILES, () => {})
    await Bun.sleep(1000 - (Date.now() % 1000))
    {
      await using first = await prepared(made)
      writeFiles(first.directory, { "a.txt": "two\n" })
      await Bun.sleep(1000)
    }
    await using second = await prepared(made)
    expect(readFileSync(join(second.directory, "a.txt"), "utf8")).toBe("one\n")
  })
})

describe("idle workspaces", () => {
  async function afterThreeAtOnce(settings = {}) {
    const meet = meeting(3)
    const child = ({ name, write }) => write({ [name]: "1", [`out/${name}.md`]: "1" }).then(meet)
    const made = project(FILES, (hands) => child(hands).then(() => FAILED_TURN), settings)
    await made.isolate({ id: "x" }, { id: "y" }, { id: "z" })
    return made
  }

  test("are kept up to worktree.keepIdle, and for seven days", async () => {
    const made = await afterThreeAtOnce({ worktree: { keepIdle: 2 } })
    await until(async () => (await slotsIn(poolOf(made.app.project))).some(({ usedAt }) => usedAt === 0))
    const [recent, old] = await filled(made)
    const eightDaysAgo = new Date(Date.now() - 8 * 86_400_000)
    utimesSync(join(stateOf(old), "used"), eightDaysAgo, eightDaysAgo)
    await removeOldFolders(made.app.project.repository)
    expect(await filled(made)).toEqual([recent])
  })

  test("are shown and freed by clean, which leaves kept work", async () => {
    const made = await afterThreeAtOnce()
    const clean = async (...args: string[]) => {
      const command = [process.execPath, packagePath("src/cli/main.ts"), "clean", ...args]
      const { stdout, stderr } = Bun.spawn(command, { cwd: made.folder, env: process.env, stderr: "pipe" })
      return (await stdout.text()) + (await stderr.text())
    }
    expect(await clean()).toMatch(/Idle workspaces:[\s\S]*Kept work that stays[\s\S]*x, y, z[\s\S]*Pass --yes/)
    expect(await clean("--older-than", "soon")).toContain('takes a number of days, not "soon"')
    await clean("--dry-run", "--yes")
    expect(await filled(made)).toHaveLength(3)

    await clean("--yes")
    expect([await filled(made), existsSync(made.latest().tasks.get("x").workspace.keptFolder)]).toEqual([[], true])
  })
})

test("a run that was left in a git worktree of its own resumes with its work", async () => {
  const made = project(FILES, async () => FAILED_TURN)
  const landing = { checkout: made.folder, target: "refs/heads/main" }
  const task = { id: "old", agent: "worker", prompt: "old", needs: [], checks: [], maxIterations: 3, isolate: {} }
  const budget = { usd: 1, tokens: 1000 }
  const plan = { title: "Old", sessionID: "gone", directory: made.folder, depth: 1, tasks: [task], budget, landing }
  const { id } = createRun(made.app.project.repository, { kind: "spawn", ...plan })
  const [directory, branch] = [dataFolder("worktrees", id, "old"), `ultra/${id}/old`]
  made.git("worktree", "add", "-b", branch, directory)
  writeFiles(directory, { "a.txt": "half", "from-setup": "", "../old.ultra-project.json": "{}" })
  const workspace = { ...landing, directory, branch, base: made.git("rev-parse", "HEAD"), setupFiles: ["from-setup"] }
  append(id, { type: "workspace", task: "old", workspace })
  releaseRun(id)

  expect(await made.runs({ action: "resume" })).toContain("Files changed: a.txt\n")
  await made.runs({ action: "apply", run: id, task: "old" })
  expect([made.read("a.txt"), made.git("worktree", "list").split("\n").length]).toEqual(["half", 1])
})
