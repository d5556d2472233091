import { expect, test } from "bun:test"
import { treesOf } from "../../../src/git/trees.ts"
import { gatherEvidence } from "../../../src/verify/evidence.ts"
import { scratchFolder, scratchRepository, writeFiles } from "../../scratch.ts"

test.each([
  [100, ["lib.js"], "fixed", 1],
  [60_000, ["lib.js"], "covered", 0],
  [60_000, [], "fixed", 1],
])("a check of %d ms that loads %j gives %s, with %d more runs", async (ms, loaded, kind, runs) => {
  const { folder } = scratchRepository({ "lib.js": "one()\n" })
  writeFiles(folder, { "lib.js": "two()\n" })
  const trees = await treesOf(folder, scratchFolder())
  const { tree } = await trees.snapshot()
  const passed = { name: "check", passed: true, output: "", ms, loaded }
  let count = 0
  const trial = async () => ({ name: "check", passed: false, output: `run ${++count}` })
  const subject = { tree, differences: await trees.differences("HEAD", tree), commands: ["check"], passed }
  expect([(await gatherEvidence(trees, subject, trial)).kind, count]).toEqual([kind, runs] as any)
})
