// Slow: it makes many workspaces.
import { beforeEach, describe, expect, test } from "bun:test"
import { existsSync, readdirSync, statSync, truncateSync, utimesSync } from "node:fs"
import { join } from "node:path"
import { until } from "../../../harness/until.ts"
import { sizeOf } from "../../../src/base/folders.ts"
import { dataFolder, ownFolders, packagePath, storeFolder } from "../../../src/base/paths.ts"
import { trimStore } from "../../../src/engine/retention.ts"
import { journal } from "../../../src/journal/database.ts"
import { releaseRun } from "../../../src/journal/ownership.ts"
import { appendEvent, createRun, readRun } from "../../../src/journal/runs.ts"
import { scratchFolder, writeFiles } from "../../scratch.ts"
import { temporaryVariables } from "../workspace/environment-place.ts"
import { FAILED_TURN, project } from "./careless.ts"
import { onDisk } from "./user.ts"

const X = [{ id: "x" }]
const DAY_MS = 86_400_000
const GC = "git reflog expire --expire=now --all; git gc -q --prune=now"

/** A task named `lost` fails. */
const writer = async ({ name, write }) => {
  await write({ [name]: `${name}\n` })
  return name === "lost" && FAILED_TURN
}
const journalled = () => JSON.stringify(journal().db.query("SELECT body FROM events").all())

const setVariables = temporaryVariables()

describe("the user's repository", () => {
  test.each(["changes", "commits", "branch"])("gets nothing uncommitted from a run for %s", async (land) => {
    const made = project({ a: "1" }, writer)
    writeFiles(made.folder, { ".env": "KEY=hunter2", draft: "hunter2", a: "hunter2" })
    await made.spawn([{ id: "lost" }, { id: "fine" }], { land })
    expect(made.latest().tasks.get("lost").changes.files).toEqual(["lost"])
    expect(made.git("cat-file", "--batch-all-objects", "--batch")).not.toContain("hunter2")
    expect(made.git("for-each-ref").split("\n")).toHaveLength(land === "branch" ? 2 : 1)
  })

  test("gets none when a child that began on changes is continued for commits", async () => {
    const made = project({ a: "1" }, ({ turn, write }) => write({ [`x${turn}`]: "1" }).then(() => !turn && FAILED_TURN))
    writeFiles(made.folder, { draft: "hunter2", a: "hunter2" })
    await made.spawn(X)
    await made.spawn([{ id: "y", session: made.latest().tasks.get("x").sessionID }], { land: "commits" })
    expect(made.git("ls-files")).toBe("a\nx0\nx1")
    expect(made.git("cat-file", "--batch-all-objects", "--batch")).not.toContain("hunter2")
  })

  test("and the store do not grow by a large untracked file, which is named", async () => {
    const made = project({ a: "1" }, writer)
    writeFiles(made.folder, { "data.bin": "" })
    truncateSync(join(made.folder, "data.bin"), 1.5 * 2 ** 30)
    const size = await sizeOf(join(made.folder, ".git"))
    const report = await made.spawn([...X, { id: "y", isolate: false }])
    expect(report).toMatch(/went without these untracked files.*: data\.bin\./)
    expect([report.includes("also changed"), made.read("x"), made.read("y")]).toEqual([false, "x\n", "y\n"])
    await made.runs({ action: "undo" })
    expect([made.git("status", "--short"), await sizeOf(join(made.folder, ".git"))]).toEqual(["?? data.bin", size])
    expect(await sizeOf(storeFolder(made.latest().id))).toBeLessThan(100_000)
  })
})

describe("after git gc", () => {
  test("and 200 searches, undo restores an overwritten draft, and kept work applies", async () => {
    const made = project({ a: "1" }, writer)
    // Git has their objects at first, so the store could just borrow them.
    await made.sh("echo draft > x; echo other > lost; git add x lost; git reset -q")
    const before = onDisk(made.folder)
    await made.spawn([...X, { id: "lost" }])
    const { id: run, repository } = made.latest()
    const plan = { kind: "spawn", title: "Search", sessionID: "s", directory: made.folder, depth: 1, tasks: [] } as any
    for (let count = 0; count <= 200; count++) {
      const search = createRun(repository, plan)
      appendEvent(search, { type: "ended" })
      releaseRun(search.id)
    }
    await Promise.all([made.sh(GC), trimStore()])
    await made.runs({ action: "undo", run })
    expect(onDisk(made.folder)).toEqual(before)
    await made.runs({ action: "apply", run, task: "lost" })
    expect(made.read("lost")).toBe("lost\n")
  })

  test("commits that were removed come back, and those that the user squashed are reverted", async () => {
    const made = project({ "lib/a": "1" }, writer)
    await made.spawn([...X, { id: "y", needs: ["x"] }], { land: "commits" })
    const tip = made.git("rev-parse", "HEAD")
    await made.runs({ action: "undo" })
    await made.sh(GC)
    await made.runs({ action: "apply" })
    expect(made.git("rev-parse", "HEAD")).toBe(tip)
    await made.sh(`git reset -q --soft HEAD~2; git rm -q lib/a; git commit -q --amend -m Squashed; ${GC}`)
    await made.runs({ action: "undo" })
    expect([made.git("ls-files"), made.git("status", "--short")]).toEqual(["", ""])
    await made.runs({ action: "apply" })
    expect([made.git("ls-files"), await made.sh("git fsck --no-dangling")]).toEqual(["x\ny", ""])
  })
})

describe("a secret file", () => {
  test("that a child deletes or renames reaches no reviewer, diff or journal", async () => {
    const secrets = { ".envrc": "hunter3 a\n", id_rsa: "hunter3 b\n", "tls.pem": "hunter3 c\n" }
    const made = project({ ...secrets, a: "1\n" }, async ({ name, sh }) => {
      if (name !== "x") return { outcome: "succeeded", text: "APPROVE" }
      await sh("rm .envrc id_rsa; mv tls.pem notes.txt; echo seen > a")
    })
    const report = await made.spawn([{ id: "x", review: "reader" }])
    const diff = await made.runs({ action: "diff" })
    for (const text of [made.prompts[1], diff]) expect(text).toContain("+seen")
    expect([report, diff, ...made.prompts, journalled()].join()).not.toContain("hunter3")
    await made.runs({ action: "undo" })
    expect(Object.keys(secrets).map(made.read)).toEqual(Object.values(secrets))
  })

  test("that is not committed stays out of workspaces, unless .worktreeinclude names it", async () => {
    const made = project({ ".worktreeinclude": "wanted.env\n", ".npmrc": "old\n" }, ({ name, sh }) =>
      sh(
        name === "here"
          ? "echo more >> .env"
          : "cat .npmrc *.env .env > seen 2>/dev/null; git add -A; git commit -qm All",
      ),
    )
    writeFiles(made.folder, { ".env": "hunter4\n", ".npmrc": "hunter4\n", "wanted.env": "wanted\n" })
    const report = await made.spawn([
      { id: "here", isolate: false },
      { id: "x", needs: ["here"] },
    ])
    expect(report).toContain("went without the uncommitted content of .env, .npmrc, which may hold keys")
    expect([made.read("seen"), made.outcome("x").changes.files]).toEqual(["old\nwanted\n", ["seen"]])
    expect(journalled()).not.toContain("hunter4")
  })
})

describe("the store", () => {
  beforeEach(() => setVariables({ XDG_DATA_HOME: scratchFolder() }))

  test("is closed to other users, whatever the repository shares", async () => {
    const made = project({ a: "1" }, writer)
    made.git("config", "core.sharedRepository", "all")
    const modes: number[] = []
    for (const isolate of [true, false]) {
      await made.spawn([{ id: "a", isolate }])
      modes.push(statSync(storeFolder(made.latest().id)).mode & 0o777)
    }
    expect([...modes, statSync(storeFolder()).mode & 0o777]).toEqual([0o700, 0o700, 0o700])
  })

  test("holds nothing of a start that was refused after its snapshot", async () => {
    const made = project({ a: "1", ".gitattributes": "draft filter=watch\n" }, writer)
    const seen = join(scratchFolder(), "seen")
    made.git("config", "filter.watch.clean", `touch '${seen}'; until test -e '${seen}.on'; do sleep 0.02; done; cat`)
    writeFiles(made.folder, { draft: "mine" })
    const starting = made.spawn(X).catch(() => "refused")
    while (!existsSync(seen)) await Bun.sleep(20)
    made.abort()
    await Bun.write(`${seen}.on`, "")
    expect([await starting, readdirSync(storeFolder())]).toEqual(["refused", []])
  })

  test("past its limit loses the oldest runs, those with kept work last, and never the newest", async () => {
    const made = project({}, writer)
    const ids: string[] = []
    for (const id of ["lost", "older", "newest"]) ids.push(/run_\w+/.exec(await made.spawn([{ id }]))[0])
    const present = () => ids.map((id) => [Boolean(readRun(id)), existsSync(storeFolder(id))].join())
    const sizes = await Promise.all(ids.map(async (id) => Number(await Bun.file(storeFolder(id, "size")).text())))
    await trimStore(sizes[0] + sizes[1] + sizes[2] - 1)
    expect(present()).toEqual(["true,true", "false,false", "true,true"])
    await trimStore(0)
    expect(present()).toEqual(["false,false", "false,false", "true,true"])
  })

  test("keeps a run for as long as it is listed, which is 30 days", async () => {
    const made = project({}, writer)
    const ids: string[] = []
    for (const days of [29, 31]) {
      const [id] = /run_\w+/.exec(await made.spawn([{ id: `x${days}` }]))
      const then = Date.now() - days * DAY_MS
      journal().db.run("UPDATE runs SET created = ?1, heartbeat = ?1 WHERE id = ?2", [then, id])
      utimesSync(storeFolder(id), new Date(then), new Date(then))
      ids.push(id)
    }
    await made.spawn(X)
    await until(() => !existsSync(storeFolder(ids[1])))
    await made.runs({ action: "undo", run: ids[0] })
    expect(made.git("status", "--short")).toBe("?? x\n?? x31")
  })

  test("gives up kept work to clean once that is old, and no commit of the user's goes with it", async () => {
    const made = project({}, writer)
    const [landed, kept] = [await made.spawn(X), await made.spawn([{ id: "lost" }])].map(
      (text) => /run_\w+/.exec(text)[0],
    )
    made.git("update-ref", "refs/heads/ultra/run_0/ours", "HEAD")
    made.git("branch", "ultra/run_0/theirs")
    // Finder writes this in every folder that it shows.
    writeFiles(dataFolder(), { "kept/run_0/.DS_Store": "" })
    for (const cwd of ownFolders().filter((folder) => existsSync(folder)))
      for (const path of [
        cwd,
        ...["*", "*/*"].flatMap((glob) => [...new Bun.Glob(glob).scanSync({ cwd, onlyFiles: false, absolute: true })]),
      ])
        if (statSync(path).isDirectory()) writeFiles(path, { ".DS_Store": "" })
    const clean = (...args: string[]) =>
      Bun.spawn([process.execPath, packagePath("src/cli/main.ts"), "clean", "--yes", ...args], {
        cwd: made.folder,
        env: process.env,
      }).stdout.text()
    expect(await clean()).toMatch(new RegExp(`Kept work that stays.*\n  the work of lost, with all of ${kept}`))
    await clean("--older-than", "0")
    expect([readRun(kept), readdirSync(storeFolder()).sort()]).toEqual([undefined, [".DS_Store", landed]])
    expect(made.git("branch")).toBe("* main\n  ultra/run_0/theirs")
  })
})
