import { expect, test } from "bun:test"
import { readdirSync } from "node:fs"
import { findProject } from "../../../src/base/project.ts"
import { intend } from "../../../src/engine/actions/actions.ts"
import { openStore } from "../../../src/git/store.ts"
import { differencesOfEach } from "../../../src/git/trees.ts"
import { releaseRun } from "../../../src/journal/ownership.ts"
import { appendEvent, createRun, readRun } from "../../../src/journal/runs.ts"
import { readWork } from "../../../src/viewer/task-diff.ts"
import { scratchRepository, writeFiles } from "../../scratch.ts"
import { gitCommandsIn } from "./user.ts"

/** An ended run with a task for each path, which landed that file as a commit. */
function landedRun(paths: string[]) {
  const { folder, git } = scratchRepository({ "README.md": "Start\n" })
  const commits = paths.map(
    (path, at) =>
      `commit refs/heads/main\ncommitter T <t@example.com> 1 +0000\ndata <<.\nAdd ${at}\n.\n` +
      `${at === 0 ? "from main^0\n" : ""}M 644 inline ${path}\ndata <<.\n${at}\n.\n`,
  )
  Bun.spawnSync(["git", "fast-import", "--quiet"], { cwd: folder, stdin: Buffer.from(commits.join("")) })
  git("reset", "--hard")
  const history = git("rev-list", "--reverse", "main").split("\n")
  const landing = { checkout: folder, target: "refs/heads/main" }
  const tasks = paths.map((_, at) => ({ id: `t${at}`, agent: "w", prompt: "", needs: [], checks: [], isolate: true }))
  const plan = { kind: "spawn", title: "Many", sessionID: "ses", directory: folder, depth: 1, landing, tasks }
  const run = createRun(findProject(folder).repository, { ...plan, budget: { usd: 1, tokens: 1 } } as any)
  for (const [at, { id: task }] of tasks.entries()) {
    const landed = { from: history[at], to: history[at + 1] }
    const changes = { files: [paths[at]], alteredTests: [], landed }
    appendEvent(run, { type: "workspace", task, workspace: { ...landing, branch: task, base: landed.from } as any })
    appendEvent(run, { type: "finished", task, outcome: { status: "done", report: "", changes } })
  }
  appendEvent(run, { type: "ended" })
  releaseRun(run.id)
  return { folder, git, run: readRun(run.id) }
}

test("the work of 1,000 tasks is reviewed and reverted with a few git commands", async () => {
  const { folder, git, run } = landedRun(Array.from({ length: 1000 }, (_, at) => `src/file${at % 998}.ts`))
  git("commit", "--allow-empty", "--message=Mine")
  const review = async () => {
    const { files } = await readWork(run)
    expect([files.length, files[0].tasks, files[0].source]).toEqual([998, ["t0", "t998"], "landed"])
  }
  expect(await gitCommandsIn(review)).toBeLessThan(20)
  expect(await gitCommandsIn(async () => (await intend("undo", run)).carryOut())).toBeLessThan(120)
  expect(git("log", "-1", "--format=%s")).toBe('Revert "Add 0" and 999 more')
  expect(readdirSync(folder).sort()).toEqual([".git", "README.md"])
})

test("a conflict names only the task that has it", async () => {
  const { folder, git, run } = landedRun(["a", "b", "c"])
  writeFiles(folder, { b: "mine\n" })
  git("commit", "--all", "--message=Mine")
  await expect(intend("undo", run)).rejects.toThrow("The work of t1 conflicts with later changes to b.")
})

test("pairs that are compared together give what each gives alone, and a lost one nothing", async () => {
  const { folder, git, run } = landedRun(['"a b\\n:c d\\n"', "ü/x"])
  const [first, second, third] = git("rev-list", "--reverse", "main").split("\n")
  const pairs = [
    { from: first, to: second },
    { from: second, to: second },
    { from: git("rev-parse", `${third}^{tree}`), to: first },
    { from: first, to: second },
    { from: third, to: third },
  ]
  const store = await openStore(folder, run.id)
  const alone = await Promise.all(pairs.map(({ from, to }) => store.differences(from, to)))
  expect(alone.map(({ length }) => length)).toEqual([1, 0, 2, 1, 0])
  expect(await differencesOfEach(store, [{ from: first, to: "1".repeat(40) }, ...pairs])).toEqual([undefined, ...alone])
})
