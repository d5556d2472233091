// Slow: it makes many workspaces.
// What earlier releases left behind must still resume and be undone. These cases look only at what a user can see, so
// they hold however work is stored and landed.
import { describe, expect, test } from "bun:test"
import { readdirSync, readFileSync, rmSync } from "node:fs"
import { join } from "node:path"
import { clockOf, readRun } from "../../../src/journal/runs.ts"
import { criticalPath, tasksOnPath } from "../../../src/run/critical-path.ts"
import { predecessorsOf, runMs } from "../../../src/run/state.ts"
import { restoreRuns } from "../../samples-restore.ts"
import { scratchFolder, writeFiles } from "../../scratch.ts"
import { temporaryVariables } from "../workspace/environment-place.ts"
import { project } from "./careless.ts"

const setVariables = temporaryVariables()

/** In every sample, a task's check wants "whole" in the file of its name, and `landed` also wrote THREE in the notes. */
const START = { ".gitignore": "*.local\n", "notes.txt": notes() }
const LANDED = { "landed.txt": "whole\n", "notes.txt": notes("three") }

/** Either will do in a run that was cut short, since its final tree was never checked. */
const SUCCESS = expect.stringMatching(/^(verified|done)$/)

/** With these lines in capitals. */
function notes(...changed: string[]): string {
  const lines = ["one", "two", "three", "four", "five"]
  return lines.map((line) => `${changed.includes(line) ? line.toUpperCase() : line}\n`).join("")
}

function whole(...tasks: string[]): Record<string, string> {
  return Object.fromEntries(tasks.map((task) => [`${task}.txt`, "whole\n"]))
}

function filesIn(folder: string): Record<string, string> {
  const names = readdirSync(folder).filter((name) => name !== ".git")
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(folder, name), "utf8")]))
}

/** A child that is asked finishes its task. */
function restore(sample: string, run: string) {
  const dataHome = scratchFolder()
  setVariables({ XDG_DATA_HOME: dataHome })
  const found: Record<string, Record<string, string>> = {}
  const asked: string[] = []
  const made = project({}, async ({ name, directory, write }) => {
    asked.push(name)
    found[name] ??= filesIn(directory)
    await write(whole(name))
  })
  const { folder, git } = made
  rmSync(join(folder, ".git"), { recursive: true })
  restoreRuns(sample, folder, dataHome)
  git("config", "user.name", "Test")
  git("config", "user.email", "test@example.com")
  git("fsck", "--full")

  const act = (action: string, task?: string): Promise<string> => made.runs({ action, run, task })
  return {
    ...made,
    act,
    /** What each child had in its folder when it was first asked. */
    found,
    asked: () => asked.toSorted(),
    files: () => filesIn(folder),
    head: () => git("rev-parse", "HEAD"),
    branches: () => git("branch", "--format=%(refname:short)").split("\n"),
    commitsTo: (file: string) => Number(git("rev-list", "--count", "HEAD", "--", file)),
    async statuses() {
      const headings = (await act("status")).matchAll(/^## (\w+): (\w+)/gm)
      return Object.fromEntries(headings.map(([, task, status]) => [task, status]))
    },
  }
}

describe("1bc7f16, killed while landing changes over uncommitted files", () => {
  const killed = () => restore("1bc7f16-changes", "run_9b93f0ae8f")
  const OWN = { ...START, "notes.txt": notes("one"), "draft.txt": "untracked\n" }
  // The child wrote the ignored file by name, so it is part of its work.
  const RESUMED = { ...OWN, ...whole("landed", "failed", "cut", "later"), "failed.local": "ignored\n" }

  test("resume goes on from each task's work, and undo leaves just the user's own", async () => {
    const { act, asked, found, files, statuses, git, head, branches } = killed()
    const start = head()
    expect(await statuses()).toMatchObject({ landed: SUCCESS, failed: "failed", cut: "interrupted" })

    await act("resume")
    expect(await statuses()).toEqual({ landed: "verified", failed: "verified", cut: "verified", later: "verified" })
    expect(asked()).toEqual(["cut", "failed", "later"])
    expect(found.failed).toMatchObject({ "failed.txt": "half\n", "failed.local": "ignored\n" })
    expect(found.cut).toMatchObject({ "cut.txt": "half\n", "notes.txt": expect.stringContaining("FIVE") })
    expect(found.later).toMatchObject({ ...whole("landed", "cut"), "draft.txt": "untracked\n" })
    const all = { ...RESUMED, "notes.txt": notes("one", "three", "five") }
    expect(files()).toEqual(all)
    expect([head(), git("diff", "--cached"), branches()]).toEqual([start, "", ["main"]])

    await act("undo")
    expect(files()).toEqual(OWN)
    await act("apply")
    expect(files()).toEqual(all)
  })

  test("resume does not bring back landed work that the user has since taken out", async () => {
    const { act, files, folder } = killed()
    writeFiles(folder, { "notes.txt": notes("one") })
    await act("resume")
    expect(files()).toEqual({ ...RESUMED, "notes.txt": notes("one", "five") })
  })

  test("once cancelled, what had landed can be undone, and what had not can be applied", async () => {
    const { act, asked, files, statuses } = killed()
    await act("cancel")
    expect(await statuses()).toEqual({ landed: SUCCESS, failed: "failed", cut: "cancelled", later: "cancelled" })
    expect(files()).toEqual({ ...OWN, ...LANDED, "notes.txt": notes("one", "three") })
    const diff = await act("diff", "landed")
    expect(diff).toContain("+THREE")
    expect(diff).not.toMatch(/\+ONE|draft/)

    await act("undo")
    expect(files()).toEqual(OWN)
    await act("apply", "cut")
    await act("apply", "failed")
    expect(files()).toEqual({ ...OWN, "cut.txt": "half\n", "failed.txt": "half\n", "notes.txt": notes("one", "five") })
    expect(asked()).toEqual([])
  })
})

// `landed` had ended, `moved` had moved the branch but not said so, and `checked` was waiting to land.
describe("1bc7f16, killed while landing commits", () => {
  const killed = () => restore("1bc7f16-commits", "run_39e703c81e")

  test("resume commits the rest with no child asked and nothing twice, and undo removes it all", async () => {
    const { act, asked, files, statuses, git, head, branches, commitsTo } = killed()
    const [before, start] = [head(), git("rev-parse", "HEAD~2")]
    await act("resume")
    expect(await statuses()).toEqual({ landed: "verified", moved: "verified", checked: "verified" })
    expect(asked()).toEqual([])
    expect(files()).toEqual({ ...START, ...LANDED, ...whole("moved", "checked") })
    expect([git("rev-parse", "HEAD~"), commitsTo("checked.txt")]).toEqual([before, 1])
    expect([git("status", "--short"), branches()]).toEqual(["", ["main"]])

    await act("undo")
    expect([files(), head(), git("status", "--short")]).toEqual([START, start, ""])
  })

  test("a commit that the user has made since outlives the resume and the undo", async () => {
    const { act, files, git, folder, commit, commitsTo } = killed()
    writeFiles(folder, { "mine.txt": "mine\n" })
    commit()
    await act("resume")
    expect(["landed.txt", "moved.txt", "mine.txt", "checked.txt"].map(commitsTo)).toEqual([1, 1, 1, 1])
    await act("undo")
    expect([files(), git("status", "--short")]).toEqual([{ ...START, "mine.txt": "mine\n" }, ""])
  })

  test("once cancelled, the task that had moved the branch counts as landed", async () => {
    const { act, files, statuses, head, git } = killed()
    const [before, start] = [head(), git("rev-parse", "HEAD~2")]
    await act("cancel")
    expect(await statuses()).toEqual({ landed: SUCCESS, moved: SUCCESS, checked: "cancelled" })
    expect(head()).toBe(before)

    await act("undo")
    expect([files(), head()]).toEqual([START, start])
    await act("apply", "checked")
    expect(files()).toEqual({ ...START, ...whole("checked") })
  })
})

describe("1bc7f16, after a run on a branch and one in the shared checkout", () => {
  const onBranch = () => restore("1bc7f16-ended", "run_bfd299fee0")
  const shared = () => restore("1bc7f16-ended", "run_2da8525110")
  const CHECKOUT = { ...START, ...whole("shared"), "notes.txt": notes("one") }

  test("resume adds the failed task to the branch, and leaves the checkout alone", async () => {
    const { act, asked, found, files, statuses, git, branches } = onBranch()
    const before = git("rev-parse", "feature")
    expect(await statuses()).toEqual({ landed: "verified", failed: "failed" })
    await act("resume")
    expect(await statuses()).toEqual({ landed: "verified", failed: "verified" })
    expect(asked()).toEqual(["failed"])
    expect(found.failed).toMatchObject({ "failed.txt": "half\n", "failed.local": "ignored\n" })
    expect([git("rev-parse", "feature~"), git("show", "feature:failed.txt")]).toEqual([before, "whole"])
    expect([files(), branches()]).toEqual([CHECKOUT, ["feature", "main"]])
  })

  test("the branch's work and the kept work can be seen, applied and undone", async () => {
    const { act, files } = onBranch()
    expect(await act("diff")).toContain("+THREE")
    expect(await act("diff", "failed")).toContain("+half")
    await act("apply")
    await act("apply", "failed")
    expect(files()).toEqual({ ...CHECKOUT, ...LANDED, "failed.txt": "half\n", "notes.txt": notes("one", "three") })
    await act("undo")
    expect(files()).toEqual(CHECKOUT)
  })

  test("undo takes the commit off the branch", async () => {
    const { act, files, git } = onBranch()
    await act("undo")
    expect([git("diff", "main", "feature"), files()]).toEqual(["", CHECKOUT])
  })

  test("discard deletes the kept branch, and then the run's", async () => {
    const { act, files, branches } = onBranch()
    await act("discard", "failed")
    expect(branches()).toEqual(["feature", "main"])
    await act("discard")
    expect([branches(), files()]).toEqual([["main"], CHECKOUT])
  })

  test("edits in the shared checkout can be undone and applied again, after a newer run", async () => {
    const { act, files, spawn } = shared()
    await spawn([{ id: "newer" }])
    expect(await act("diff")).toContain("+ONE")
    await act("undo")
    expect(files()).toEqual({ ...START, ...whole("newer") })
    await act("apply")
    expect(files()).toEqual({ ...CHECKOUT, ...whole("newer") })
  })
})

describe("824d39c, killed while a task worked in its git worktree", () => {
  const killed = () => restore("824d39c-worktree", "run_dded7943e2")

  test("resume goes on from the worktree's files, and undo takes out the old work or all", async () => {
    const { act, asked, found, files, statuses, git, head, branches } = killed()
    const before = head()
    expect(await statuses()).toEqual({ landed: SUCCESS, cut: "interrupted" })
    await act("resume")
    expect(await statuses()).toEqual({ landed: "verified", cut: "verified" })
    expect(asked()).toEqual(["cut"])
    expect(found.cut).toMatchObject({ "cut.txt": "half\n", "notes.txt": expect.stringContaining("FIVE") })
    expect(files()).toEqual({ ...START, ...whole("landed", "cut"), "notes.txt": notes("three", "five") })
    expect([git("rev-parse", "HEAD~"), git("status", "--short"), branches()]).toEqual([before, "", ["main"]])
    expect(git("worktree", "list").split("\n")).toHaveLength(1)

    await act("undo", "landed")
    expect(files()).toEqual({ ...START, ...whole("cut"), "notes.txt": notes("five") })
    await act("undo")
    expect([files(), git("status", "--short")]).toEqual([START, ""])
  })

  test("once cancelled, its commit can be undone, and the worktree's files applied", async () => {
    const { act, files, git, head } = killed()
    const start = git("rev-parse", "HEAD~")
    await act("cancel")
    expect(git("worktree", "list").split("\n")).toHaveLength(1)
    expect(await act("diff", "landed")).toContain("+THREE")
    await act("undo")
    expect([files(), head()]).toEqual([START, start])
    await act("apply", "cut")
    expect(files()).toEqual({ ...START, "cut.txt": "half\n", "notes.txt": notes("five") })
  })
})

test.each([
  ["1bc7f16-commits", "run_39e703c81e"],
  ["1bc7f16-ended", "run_bfd299fee0"],
  ["824d39c-worktree", "run_dded7943e2"],
])("the critical path of %s adds up, and follows only needs", (sample, id) => {
  restore(sample, id)
  const run = readRun(id)
  const parts = criticalPath(run, clockOf(run))
  expect(parts.reduce((sum, { ms }) => sum + ms, 0)).toBe(runMs(run, clockOf(run)))
  const [last, ...before] = tasksOnPath(run, parts).reverse()
  const needs = predecessorsOf(run, run.tasks.get(last)).map(({ task }) => task.id)
  expect(before.filter((task) => !needs.includes(task))).toEqual([])
})
