// Slow: it makes many workspaces.
import { expect, test } from "bun:test"
import { withLock } from "../../../src/git/lock.ts"
import { scratchRepository } from "../../scratch.ts"
import { inAnotherProcess } from "../engine/another-process.ts"

test("four processes land on one branch at once, and no commit is lost", async () => {
  const { folder, git } = scratchRepository({})
  const reports = await Promise.all(
    ["a", "b", "c", "d"].map((name) =>
      inAnotherProcess(
        folder,
        `const { spawn } = team((directory) => Bun.write(directory + "/" + crypto.randomUUID(), ""))
        console.log(await spawn([{ id: "${name}1" }, { id: "${name}2" }], { land: "commits" }))`,
      ),
    ),
  )
  expect(reports.join().match(/(?<=## \w+: )\w+/g)).toEqual(Array(8).fill("done"))
  expect(git("ls-tree", "--name-only", "main").split("\n")).toHaveLength(8)
  expect([git("status", "--short"), git("branch")]).toEqual(["", "* main"])
}, 180_000)

test("a wait for the lock can be cancelled, and ends when its holder is killed", async () => {
  const { folder } = scratchRepository({})
  const script = `
    const { withLock } = require(${JSON.stringify(Bun.resolveSync("../../../src/git/lock.ts", import.meta.dir))})
    await withLock(".", () => (console.log("held"), Bun.stdin.text()))`
  const holder = Bun.spawn([process.execPath, "-e", script], { cwd: folder, stdin: "pipe" })
  await holder.stdout.getReader().read()
  await expect(withLock(folder, async () => "ran", AbortSignal.timeout(100))).rejects.toThrow("timed out")
  const waiting = withLock(folder, async () => "ran")
  holder.kill("SIGKILL")
  expect(await waiting).toBe("ran")
}, 180_000)
