// A file of its own, since a process probes only once.
import { expect, test } from "bun:test"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { sandboxProblem } from "../../../src/workspace/sandbox/launcher.ts"
import { scratchFolder } from "../../scratch.ts"
import { project } from "../engine/careless.ts"

test("where the probe fails, a run goes on and says so once, and a command that names the checkout is refused", async () => {
  const usual = tmpdir()
  process.env.TMPDIR = join(scratchFolder(), "missing")
  expect(await sandboxProblem()).toBeString()
  process.env.TMPDIR = usual

  const refusals: string[] = []
  const user = project({ "a.txt": "a" }, async ({ name, sh }) => {
    refusals.push(await sh(`rm '${user.folder}/a.txt'`))
    await sh(`echo new > ${name}.txt`)
  })
  const report = await user.spawn(["x", "y"].map((id) => ({ id, check: `test -e ${id}.txt` })))
  expect(report.match(/without a sandbox/g)).toHaveLength(1)
  expect(refusals).toEqual(Array(2).fill(expect.stringContaining("Work in your own copy")))
  expect(["a.txt", "x.txt", "y.txt"].map(user.read)).toEqual(["a", "new\n", "new\n"])
})
