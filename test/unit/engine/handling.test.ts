// Slow: it makes many workspaces.
import { describe, expect, test } from "bun:test"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { hasWorkFor } from "../../../src/engine/handling/actions.ts"
import { diffOf } from "../../../src/engine/handling/diff.ts"
import { scratchFolder, writeFiles } from "../../scratch.ts"
import { FAILED_TURN, project } from "./careless.ts"

const LINES = "1\n2\n3\n4\n5\n6\n7\n8\n9\n"

/** `x` edits a line, deletes a file and adds one in a new folder. Then `y` adds another file. */
async function afterRun(form: string) {
  const made = project({ "a.txt": LINES, "old.txt": "old\n" }, async ({ name, write, sh }) => {
    await write(name === "x" ? { "a.txt": LINES.replace("9", "nine"), "new/x.txt": "x\n" } : { "y.txt": "y\n" })
    if (name === "x") await sh("rm old.txt")
  })
  const isolate = form !== "shared"
  await made.spawn(
    [
      { id: "x", isolate },
      { id: "y", isolate, needs: ["x"] },
    ],
    isolate ? { land: form } : {},
  )
  const has = (...paths: string[]) => paths.map((path) => existsSync(join(made.folder, path)))
  return { ...made, has, does: (action: string, task?: string) => made.runs({ action, task }) }
}

describe.each(["shared", "changes", "commits"])("work that arrived as %s", (form) => {
  test("is undone around the user's later edits, and applied again", async () => {
    const { does, read, has, folder, commit, runs } = await afterRun(form)
    writeFiles(folder, { "a.txt": read("a.txt").replace("1", "mine"), "notes.txt": "mine" })
    if (form === "commits") commit()
    await does("undo", "x")
    expect([read("a.txt"), has("old.txt", "new", "y.txt", "notes.txt")]).toEqual([
      LINES.replace("1", "mine"),
      [true, false, true, true],
    ])
    expect(await runs({ action: "status" })).toContain("Undone.")
    await does("apply")
    expect([read("a.txt"), has("old.txt", "new/x.txt")]).toEqual([
      LINES.replace("1", "mine").replace("9", "nine"),
      [false, true],
    ])
    await does("undo")
    expect([read("a.txt"), has("new", "y.txt")]).toEqual([LINES.replace("1", "mine"), [false, false]])
  })

  test("is left whole when the user has since changed the same line", async () => {
    const { does, read, has, folder } = await afterRun(form)
    writeFiles(folder, { "a.txt": LINES.replace("9", "mine") })
    await expect(does("undo")).rejects.toThrow(/Nothing was changed.*a.txt/)
    expect([read("a.txt"), has("new/x.txt", "y.txt")]).toEqual([LINES.replace("9", "mine"), [true, true]])
  })

  test("has a diff that git can take back, a task at a time", async () => {
    const { latest, sh, git } = await afterRun(form)
    expect(await diffOf(latest(), "y")).toMatch(/^# y\ndiff --git a\/y.txt[^#]*$/)
    const patch = join(scratchFolder({ patch: `${await diffOf(latest(), undefined)}\n` }), "patch")
    expect(await sh(`git apply -R '${patch}'`)).toBe("")
    git("add", "--all")
    expect(git("diff", git("rev-list", "--max-parents=0", "HEAD"))).toBe("")
  })
})

test("the last commits are removed, the user's staged work stays, and apply brings back the same commits", async () => {
  const { does, git, sh } = await afterRun("commits")
  const tip = git("rev-parse", "HEAD")
  await sh("echo mine > staged.txt; git add staged.txt")
  expect(await does("undo")).toContain("Remove the 2 commits of x, y from main")
  expect([git("rev-list", "--count", "HEAD"), git("status", "--short")]).toEqual(["1", "A  staged.txt"])
  await does("apply")
  expect([git("rev-parse", "HEAD"), git("status", "--short")]).toEqual([tip, "A  staged.txt"])
})

test("pushed commits are reverted, never removed", async () => {
  const { does, git, has } = await afterRun("commits")
  const remote = scratchFolder()
  git("init", "--bare", remote)
  git("remote", "add", "origin", remote)
  git("push", "origin", "main")
  await does("undo")
  expect([git("rev-parse", "HEAD~"), has("old.txt", "y.txt")]).toEqual([git("rev-parse", "origin/main"), [true, false]])
})

test("commits are removed from under files that OpenCode's /undo has put back", async () => {
  const { does, git } = await afterRun("commits")
  git("restore", "--source=HEAD~2", "--worktree", ".")
  await does("undo")
  expect([git("rev-list", "--count", "HEAD"), git("status", "--short")]).toEqual(["1", ""])
})

test("a branch is applied to the checkout, taken out again, and discarded", async () => {
  const { does, git, has } = await afterRun("branch")
  await does("apply")
  expect([has("y.txt", "old.txt"), git("rev-list", "--count", "HEAD")]).toEqual([[true, false], "1"])
  await does("undo")
  expect([git("status", "--short"), git("rev-list", "--count", "ultra/x-y")]).toEqual(["", "3"])
  expect(await does("discard")).toContain("Delete the branch ultra/x-y, at ")
  expect(git("branch")).toBe("* main")
})

test("kept work is shown, applied and discarded, and landed work cannot be discarded", async () => {
  const { isolate, runs, read, git } = project({}, async ({ name, write }) => {
    await write({ [name]: "1\n" })
    return name === "lost" && FAILED_TURN
  })
  await isolate({ id: "lost" }, { id: "fine" })
  expect(await runs({ action: "diff", task: "lost" })).toContain("+++ b/lost")
  await expect(runs({ action: "discard", task: "fine" })).rejects.toThrow("undo it")
  await runs({ action: "apply" })
  await runs({ action: "discard" })
  expect([read("lost"), git("branch"), git("status", "--short")]).toEqual(["1\n", "* main", "?? lost"])
})

test("a discarded branch is no longer named or offered, and work applied from it can still be undone and applied", async () => {
  const { isolate, runs, read, git, latest } = project({}, async ({ write }) => {
    await write({ lost: "1\n" })
    return FAILED_TURN
  })
  await isolate({ id: "lost" })
  await runs({ action: "apply" })
  expect(await runs({ action: "status" })).toContain("kept on branch")
  await runs({ action: "discard" })
  expect(hasWorkFor("discard", latest())).toBe(false)
  await runs({ action: "undo" })
  const status = await runs({ action: "status" })
  expect([status.includes("Undone."), status.includes("kept on branch"), git("status", "--short")]).toEqual([
    true,
    false,
    "",
  ])
  await runs({ action: "apply" })
  expect(read("lost")).toBe("1\n")
})

test("what the user saved while a shared child was thinking is not undone", async () => {
  const made = project({ "a.txt": "old" }, async ({ sh, step }) => {
    await sh("echo x > x")
    await step()
    await Bun.sleep(50)
    writeFiles(made.folder, { "a.txt": "mine" })
  })
  await made.spawn([{ id: "x" }])
  expect(await made.runs({ action: "undo" })).toContain("may be the user's own: a.txt")
  expect(made.git("status", "--short")).toBe(" M a.txt")
})

test("an agent that may not edit may not undo, and a running run is refused", async () => {
  const { does, call, has, spawn, runs, latest } = await afterRun("commits")
  const { permit } = call
  call.permit = () => Promise.reject(new Error("Not allowed"))
  await expect(does("undo")).rejects.toThrow("Not allowed")
  expect(has("y.txt")).toEqual([true])
  call.permit = permit
  await spawn([{ id: "z", check: "sleep 30" }], { background: true })
  await expect(runs({ action: "undo", run: latest().id })).rejects.toThrow("has not ended")
  await runs({ action: "cancel" })
  await runs({ action: "wait" })
})

test("a task is found in an earlier run, its undone work is marked, and apply repeats the doubt", async () => {
  const { isolate, runs } = project({}, ({ name, write }) => write({ [name]: "1\n" }))
  await isolate({ id: "idle", check: "true" })
  await isolate({ id: "later" })
  await runs({ action: "undo", task: "idle" })
  expect(await runs({ action: "diff", task: "idle" })).toContain("# idle (undone)")
  expect(await runs({ action: "apply", task: "idle" })).toContain("Warning: idle was done, not verified")
})
