import { expect, test } from "bun:test"
import { symlinkSync } from "node:fs"
import { join } from "node:path"
import { memoryApp } from "../../../harness/memory-host.ts"
import { packagePath } from "../../../src/base/paths.ts"
import { budgetFrom } from "../../../src/cli/drive-run.ts"
import { liveProgress } from "../../../src/cli/live-progress.ts"
import { scratchFolder, scratchRepository } from "../../scratch.ts"
import { drive } from "../engine/drive.ts"

const CLEAR_SCREEN = "\x1b[2J"

/** A run in which a provider's error holds a terminal escape. */
async function endedRun() {
  const folder = scratchFolder()
  const refused = { outcome: "failed", text: "", error: { message: `No${CLEAR_SCREEN} credit` } } as const
  const { spawn, latest } = drive(
    memoryApp(folder, {}, async ({ text }) => (text === "good" ? "The answer" : refused)),
    "reader",
  )
  await spawn([{ id: "good", description: "Tidy up" }, { id: "bad" }])
  return { folder, run: latest() }
}

test("runs lists, shows one, gives JSON and names an unknown id, with no terminal escape", async () => {
  const { folder, run } = await endedRun()
  const runs = (...args: string[]) => {
    const command = [process.execPath, packagePath("src/cli/main.ts"), "runs", ...args]
    const { stdout, stderr } = Bun.spawnSync(command, { cwd: folder, env: process.env })
    return `${stdout}${stderr}`
  }
  expect(runs()).toMatch(new RegExp(`^${run.id} unfinished, .*: Tidy up, bad \\(1 done, 1 failed .*\\n$`))
  expect(runs(run.id)).toMatch(/\n {2}good: done .*\n {2}bad: failed .*\n {4}No credit\n$/)
  expect(JSON.parse(runs(run.id, "--json")).tasks).toMatchObject([{ report: "The answer" }, { cause: "model" }])
  expect(runs("run_none")).toContain("This project has no run run_none")
}, 60_000)

test("progress is a table redrawn in place on a terminal, and a line for each change elsewhere", async () => {
  const { run } = await endedRun()
  const shownTwice = (isTTY: boolean) => {
    const written: string[] = []
    const show = liveProgress({ isTTY, write: (text) => written.push(text) })
    show(run)
    show(run)
    return written
  }
  expect(shownTwice(false)).toEqual(["good: done\n", "bad: failed (No credit)\n"])
  const [first, second] = shownTwice(true)
  expect(Bun.stripANSI(first)).toMatch(/^good .* done\nbad {2}.* failed \(No credit\)\nrun_\w+: .* of \$25\.00\n$/)
  expect(first).not.toContain(CLEAR_SCREEN)
  expect(second).toBe(`\x1b[3F${first}`)
})

test("--dry-run shows who is isolated, the gate, the budget and how work lands, and refuses an unknown agent", () => {
  const agents = [
    { id: "look", agent: "explore" },
    { id: "edit", agent: "Hephaestus", needs: ["look"] },
    { id: "review", agent: "momus", needs: ["edit"] },
    { id: "install", agent: "hephaestus", isolate: false },
  ].map((task) => ({ ...task, prompt: "p" }))
  const files = {
    "plan.json": JSON.stringify({ agents, budgetUsd: 2 }),
    "typo.json": JSON.stringify({ agents: [{ agent: "hephastus", prompt: "p" }] }),
    "package.json": JSON.stringify({ scripts: { test: "node --test" } }),
  }
  // Keeps it from asking the developer's own OpenCode for its agents.
  const onlyGit = scratchFolder()
  symlinkSync(Bun.which("git"), join(onlyGit, "git"))
  const dryRun = (cwd: string, ...args: string[]) => {
    const command = [process.execPath, packagePath("src/cli/main.ts"), "run", "--dry-run", ...args]
    const { stdout, stderr } = Bun.spawnSync(command, { cwd, env: { ...process.env, PATH: onlyGit } })
    return `${stdout}${stderr}`
  }
  const isolated = (cwd: string) =>
    JSON.parse(dryRun(cwd, "plan.json", "--json")).tasks.flatMap(({ id, isolate }) => (isolate ? id : []))
  const { folder } = scratchRepository(files)
  expect([isolated(folder), isolated(scratchFolder(files))]).toEqual([["edit", "review"], []])
  expect(dryRun(folder, "plan.json")).toEndWith(
    "Gate: npm run test\nReview by: momus\nLands as: changes\nBudget: $2.00\n",
  )
  expect(dryRun(folder, "review")).toStartWith("Verifies the change against HEAD\nGate: npm run test\nReview by")
  expect(dryRun(folder, "typo.json")).toContain('no agent "hephastus". Did you mean "hephaestus"?')
})

test("--budget takes dollars above 0", () => {
  expect(["2.50", "$5", undefined].map(budgetFrom)).toEqual([2.5, 5, undefined])
  for (const text of ["0", "-1", "", "lots", "Infinity"]) expect(() => budgetFrom(text)).toThrow("above 0")
})
