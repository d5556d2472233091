// Slow: it makes many workspaces.
import { describe, expect, test } from "bun:test"
import { chmodSync, existsSync } from "node:fs"
import { join } from "node:path"
import { memoryApp } from "../../../harness/memory-host.ts"
import { offerCommand } from "../../../src/commands/command.ts"
import { handlingCommands } from "../../../src/commands/handling.ts"
import { hasWorkFor } from "../../../src/engine/actions/actions.ts"
import { diffOf } from "../../../src/engine/actions/diff.ts"
import { gitVersion } from "../../../src/git/git.ts"
import { scratchFolder, writeFiles } from "../../scratch.ts"
import { FAILED_TURN, project } from "./careless.ts"
import { drive } from "./drive.ts"
import { LINES, onDisk } from "./user.ts"

const hasReftable = Bun.semver.order(await gitVersion(), "2.46.0") >= 0

/** `x` edits a line, adds a file in a new folder and, in a workspace, deletes one. Then `y` adds another file. */
async function afterRun(form: string) {
  const isolate = form !== "shared"
  const made = project({ "a.txt": LINES, "old.txt": "old\n" }, async ({ name, write, sh }) => {
    await write(name === "x" ? { "a.txt": LINES.replace("9", "nine"), "new/x.txt": "x\n" } : { "y.txt": "y\n" })
    if (name === "x" && isolate) await sh("rm old.txt")
  })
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
    await expect(does("undo", "x")).rejects.toThrow("Nothing was changed yet. Warning: the work of y needs this")
    expect(has("new")).toEqual([true])
    await does("undo", "x")
    expect([read("a.txt"), has("old.txt", "new", "y.txt", "notes.txt")]).toEqual([
      LINES.replace("1", "mine"),
      [true, false, true, true],
    ])
    expect(await runs({ action: "status" })).toContain("Undone.")
    await does("apply")
    expect([read("a.txt"), has("old.txt", "new/x.txt")]).toEqual([
      LINES.replace("1", "mine").replace("9", "nine"),
      [form === "shared", true],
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

describe("undo says what is left", () => {
  test.each(["shared", "changes"])("which is nothing after git add -A of %s work", async (form) => {
    const { does, git, sh } = await afterRun(form)
    await sh("echo mine > staged.txt; sed s/1/mine/ a.txt > b; mv b a.txt; git add -A")
    expect(await does("undo")).toMatch(/out of the index too[\s\S]*Undone\./)
    expect([git("status", "--short"), `${git("show", ":a.txt")}\n`]).toEqual([
      "M  a.txt\nA  staged.txt",
      LINES.replace("1", "mine"),
    ])
  })

  test.each([
    ["changes", "git add -A; git commit -qm Mine", "main"],
    ["branch", "git merge -q ultra/x-y", "main"],
    ["commits", "git switch -qc side", "side"],
  ])("of %s after %s", async (form, command, holder) => {
    const { does, git, sh } = await afterRun(form)
    await sh(command)
    const tip = git("rev-parse", holder)
    for (const said of [await does("undo"), await does("status")]) {
      expect(said).toContain(`Taken out in part. Commits on ${holder} still hold it.`)
      expect(said).not.toContain("Undone")
    }
    expect(git("rev-parse", holder)).toBe(tip)
  })

  test("and changes nothing on a branch that lacks the work", async () => {
    const { does, sh, has, git } = await afterRun("changes")
    await sh("git add -A; git commit -qm Mine; git switch -qc other HEAD~")
    await expect(does("undo")).rejects.toThrow("do not have the work. Commits on main still hold it")
    git("switch", "main")
    await does("undo")
    expect(has("y.txt")).toEqual([false])
  })

  test("of commits that the user has reset and staged", async () => {
    const { does, git } = await afterRun("commits")
    git("reset", "--soft", "HEAD~2")
    expect([await does("undo"), git("status", "--short")]).toEqual([expect.stringContaining("Undone."), ""])
  })

  test("in the checkout, where a shell or the user may have made the change", async () => {
    const made = project({ "a.txt": "old", "b.txt": "old\r\n" }, async ({ sh, write }) => {
      await write({ "b.txt": "theirs" })
      await sh("echo x > x")
      writeFiles(made.folder, { "a.txt": "mine" })
    })
    chmodSync(join(made.folder, "b.txt"), 0o600)
    await made.spawn([{ id: "x", isolate: false }])
    for (const action of ["undo", "status"])
      expect(await made.runs({ action })).toMatch(/Taken out in part.*may be the user's own: a.txt, x\./)
    expect([made.git("status", "--short"), onDisk(made.folder)["b.txt"]]).toEqual([" M a.txt\n?? x", "600 old\r\n"])
  })
})

test("work that lacks its need is applied only when that is asked twice", async () => {
  const { does, has } = await afterRun("branch")
  await expect(does("apply", "y")).rejects.toThrow("this needs the work of x, which is not in the checkout")
  expect(has("y.txt")).toEqual([false])
  await does("apply", "y")
  expect(await does("discard")).toContain("Delete the branch ultra/x-y")
  expect(has("y.txt", "new")).toEqual([true, false])
})

test("a resume builds nothing on work that was undone, until that is back", async () => {
  const made = project({}, async ({ name, turn, sh }) => {
    await sh(name === "x" ? "echo x > x" : "cp x y")
    return name === "y" && turn === 0 && FAILED_TURN
  })
  await made.spawn([{ id: "x" }, { id: "y", needs: ["x"] }])
  await made.runs({ action: "undo" })
  expect(await made.runs({ action: "resume" })).toContain("y: skipped: it needs x (undone: apply it first)")
  expect([made.latest().status, made.git("status", "--short")]).toEqual(["unfinished", ""])
  await made.runs({ action: "apply", task: "x" })
  await made.runs({ action: "resume" })
  expect([made.latest().status, made.read("y")]).toEqual(["succeeded", "x\n"])
})

describe("a command that names no run", () => {
  const type = async (
    { app, call }: Pick<ReturnType<typeof memoryApp>, "app" | "call">,
    name: string,
    chat = call.sessionID,
  ) => {
    const command = handlingCommands.find((each) => each.name === name)
    return ((await offerCommand(command, app).execute("", chat)) as any).show
  }

  test("finds none of another worktree's", async () => {
    const { git, has, call } = await afterRun("commits")
    const linked = join(scratchFolder(), "linked")
    git("worktree", "add", linked)
    const there = memoryApp(linked, {}, async () => "Done.")
    expect(await type(there, "run-undo", call.sessionID)).toContain("no work that fits")
    await expect(drive(there).runs({ action: "undo" })).rejects.toThrow("no run that fits")
    expect(has("y.txt")).toEqual([true])
  })

  test("finds none of another chat's", async () => {
    const made = await afterRun("commits")
    expect(await type(made, "run-undo", "ses_new")).toContain("This chat has no work that fits")
    expect(made.has("y.txt")).toEqual([true])
  })

  test("drops no commit that the user made on the run's branch", async () => {
    const made = await afterRun("branch")
    await made.sh("git switch -q ultra/x-y; echo mine > mine; git add mine; git commit -qm Mine; git switch -q main")
    expect(await type(made, "run-discard")).toContain("holds commits that are not the run's")
    await type(made, "run-undo")
    expect(made.git("diff", "--name-only", "main", "ultra/x-y")).toBe("mine")
  })
})

test.each(hasReftable ? ["files", "reftable"] : ["files"])(
  "no branch in %s moves during a cherry-pick",
  async (format) => {
    const { does, git, sh } = await afterRun("commits")
    if (format === "reftable") git("refs", "migrate", "--ref-format=reftable")
    await sh("git switch -qc side HEAD~2; echo side > y.txt; git add y.txt; git commit -qm Side; git switch -q main")
    await sh("git cherry-pick side; git add y.txt")
    await expect(does("undo")).rejects.toThrow("A cherry-pick is under way")
    expect(git("rev-list", "--count", "main")).toBe("3")
  },
)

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
  expect([read("lost"), git("branch"), git("status", "--short")]).toEqual(["1\n", "* main", "?? fine\n?? lost"])
})

test("discarded work is no longer named or offered, and work applied from it can still be undone and applied", async () => {
  const { isolate, runs, read, git, latest } = project({}, async ({ write }) => {
    await write({ lost: "1\n" })
    return FAILED_TURN
  })
  await isolate({ id: "lost" })
  expect(await runs({ action: "status" })).toContain("kept for apply")
  await runs({ action: "apply" })
  await runs({ action: "discard" })
  expect(hasWorkFor("discard", latest())).toBe(false)
  await runs({ action: "undo" })
  const status = await runs({ action: "status" })
  expect([status.includes("Undone."), status.includes("kept for apply"), git("status", "--short")]).toEqual([
    true,
    false,
    "",
  ])
  await runs({ action: "apply" })
  expect(read("lost")).toBe("1\n")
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

test("apply warns of work that changed tests", async () => {
  const { isolate, runs } = project({ "a.test.js": "old\n" }, ({ write }) => write({ "a.test.js": "new\n" }))
  await isolate({ id: "bend" })
  await runs({ action: "undo" })
  expect(await runs({ action: "apply", task: "bend" })).toContain("Warning: it changes existing tests: a.test.js")
})

test("a task is found in an earlier run, its undone work is marked, and apply repeats the doubt", async () => {
  const { isolate, runs } = project({}, ({ name, write }) => write({ [name]: "1\n" }))
  await isolate({ id: "idle", check: "true" })
  await isolate({ id: "later" })
  await runs({ action: "undo", task: "idle" })
  expect(await runs({ action: "diff", task: "idle" })).toContain("# idle (undone)")
  expect(await runs({ action: "apply", task: "idle" })).toContain("Warning: idle was done, not verified")
})
