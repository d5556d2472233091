import { afterEach, expect, mock, spyOn, test } from "bun:test"
import { mkdirSync, rmSync } from "node:fs"
import { join } from "node:path"
import { until } from "../../../harness/until.ts"
import { writeFiles } from "../../scratch.ts"
import { project } from "./careless.ts"

afterEach(() => mock.restore())

function oneWriter(meanwhile = () => {}) {
  return project({ "a.txt": "one" }, ({ write }) => write({ "a.txt": "two" }).then(meanwhile))
}

/** Has the user act just before, or just after, the first git command of ours that has this argument. */
function around(argument: string, user: { before?(): void; after?(): void }) {
  const { spawn } = Bun
  const spy = spyOn(Bun, "spawn").mockImplementation(((command: string[], options: object) => {
    if (!command.some((each) => each.endsWith(argument))) return spawn(command, options)
    spy.mockRestore()
    user.before?.()
    const child = spawn(command, options)
    return { stdout: child.stdout, stderr: child.stderr, exited: child.exited.finally(user.after) }
  }) as any)
}

test("a switch to the branch as it moves leaves the user with its new files", async () => {
  const { isolate, git, read } = oneWriter(() => void git("switch", "--create", "side"))
  // The last step of a switch that has read the branch's old commit.
  around(":refs/heads/main", { after: () => git("symbolic-ref", "HEAD", "refs/heads/main") })
  expect(await isolate({ id: "x" })).toContain("Landed as")
  expect([git("branch", "--show-current"), git("status", "--short"), read("a.txt")]).toEqual(["main", "", "two"])
})

test("a switch away as the branch moves leaves the other branch as it was, and the work lands", async () => {
  const { isolate, git, read, sh } = oneWriter()
  const start = git("rev-parse", "HEAD")
  await sh("echo mine > staged.txt; git add staged.txt")
  around("--no-overwrite-ignore", { before: () => git("switch", "--create", "side") })
  expect(await isolate({ id: "x" })).toContain("Landed as")
  expect([git("rev-parse", "side"), git("status", "--short"), read("a.txt")]).toEqual([start, "A  staged.txt", "one"])
  expect(git("show", "main:a.txt")).toBe("two")
})

test("the removal of a landed branch waits for the lock of the packed refs", async () => {
  const { isolate, git, folder, latest } = oneWriter(() => writeFiles(folder, { ".git/packed-refs.lock": "" }))
  const running = isolate({ id: "x" })
  await until(() => latest()?.tasks.get("x").landed)
  await Bun.sleep(1500)
  rmSync(join(folder, ".git/packed-refs.lock"))
  expect(await running).toContain("Landed as")
  expect(git("branch")).toBe("* main")
})

test("a landed branch that cannot be removed is named, and the landing stands", async () => {
  const { isolate, folder, latest } = oneWriter()
  const lockBranch = () => writeFiles(folder, { [`.git/refs/heads/ultra/${latest().id}/x.lock`]: "" })
  around("--no-overwrite-ignore", { after: lockBranch })
  const report = await isolate({ id: "x" })
  expect(report).toContain("Landed as")
  expect(report).toMatch(/The spare branch ultra\S+ could not be removed.*x\.lock/s)
})

test("a folder that was cut short while it was kept whole is not taken for work that deletes every file", async () => {
  const list = () => join(made.latest().tasks.get("x").workspace.keptFolder, "kept.json")
  const made = project({ "a.txt": "one" }, async ({ sh }) => {
    // The list of what is kept cannot be written, as on a full disk.
    mkdirSync(list(), { recursive: true })
    await sh("echo work > b.txt; echo junk > .git/HEAD")
  })
  expect(await made.isolate({ id: "x" })).toMatch(/## x: failed \(error\): git \w+/)
  rmSync(list(), { recursive: true })
  expect(await made.runs({ action: "resume" })).toMatch(/whole-workspace-\d+/)
  expect(made.git("ls-tree", "--name-only", "main")).toBe("a.txt")
})
