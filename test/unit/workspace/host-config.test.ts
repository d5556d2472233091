import { expect, test } from "bun:test"
import { writeFiles } from "../../scratch.ts"
import { project } from "../engine/careless.ts"

test("work that lands as commits has the uncommitted instructions and agents, from a subfolder up, and commits none", async () => {
  let seen: string
  const tracked = { "pkg/a.txt": "", ".opencode/agent/ours.md": "ours\n" }
  const user = project(
    tracked,
    async ({ sh }) => {
      seen = await sh("echo new > a.txt; git add -A ..; cat ../AGENTS.md CLAUDE.md ../.opencode/agent/* opencode.js?n")
    },
    {},
    "pkg",
  )
  const own = { "AGENTS.md": "top\n", "pkg/CLAUDE.md": "inner\n", ".opencode/agent/mine.md": "mine\n" }
  writeFiles(user.folder, { ...own, "pkg/opencode.json": "{}" })
  await user.spawn([{ id: "x" }], { land: "commits" })
  expect(seen).toBe("top\ninner\nmine\nours\n{}")
  expect(user.git("diff", "--name-only", "HEAD~", "HEAD")).toBe("pkg/a.txt")
})
