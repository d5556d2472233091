import { expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { prCommand } from "../../../src/commands/pr.ts"
import { diffOfJob } from "../../../src/engine/job/actions.ts"
import { jobOf } from "../../../src/engine/job/job.ts"
import { beginOwnEdits } from "../../../src/engine/job/own-edits.ts"
import { scratchFolder, writeFiles } from "../../scratch.ts"
import { temporaryVariables } from "../workspace/environment-place.ts"
import { project } from "./careless.ts"

const setVariables = temporaryVariables()

/** A chat whose turn is these steps: a file tool's write, or a shell command. */
function chat(settings = {}) {
  const made = project({ "lib.js": "1\n" }, () => {}, settings)
  const { sessionID } = made.call
  async function turn(...steps: (Record<string, string> | string)[]) {
    const edits = await beginOwnEdits(made.app, sessionID, "sisyphus", false)
    for (const step of steps) {
      const paths = typeof step === "string" ? [] : Object.keys(step).map((path) => join(made.folder, path))
      await edits.before(paths)
      await (typeof step === "string" ? made.sh(step) : writeFiles(made.folder, step))
      await edits.after(paths)
    }
    await edits.pause()
  }
  const pr = async (text: string): Promise<string> => ((await prCommand.run(text, sessionID, made.app)) as any).show
  return { ...made, turn, pr }
}

test("a scratch file that the shell removed again is not published", async () => {
  const { turn, pr, git } = chat()
  await turn({ "lib.js": "2\n", "debug.js": "scratch\n" }, "rm debug.js")
  await pr("--no-push --branch work --yes")
  expect(git("ls-tree", "--name-only", "work").trim()).toBe("lib.js")
})

test("what a formatter did to a written file is listed apart, and comes with --others", async () => {
  const { turn, pr, git } = chat()
  await turn({ "lib.js": "2\n" }, "echo '2;' > lib.js")
  expect(await pr("--no-push")).toContain("by a shell or by your hand: lib.js")
  await turn("echo '2 ;' > lib.js", { "lib.js": "3 ;\n" }, "echo '3;' > lib.js")
  await expect(pr("--no-push")).rejects.toThrow("--others includes")
  await pr("--no-push --branch work --others --yes")
  expect(git("show", "work:lib.js").trim()).toBe("3;")
})

test("a yes is only for what was shown, and keeps its options", async () => {
  const { turn, pr, git } = chat()
  await turn({ "lib.js": "2\n" })
  expect(await pr("--no-push --branch work")).toContain("/pr --no-push --branch work --yes goes ahead")
  await turn({ "more.js": "3\n" })
  expect(await pr("--yes")).toMatch(/more.js[\s\S]*Nothing has been done yet/)
  expect(git("branch", "--list", "work").trim()).toBe("")
  expect(await pr("--yes")).toBe("Made the branch work.")
})

test("it never pushes onto a branch that the remote has", async () => {
  const { turn, pr, git } = chat()
  const remote = scratchFolder()
  git("init", "--bare", remote)
  git("remote", "add", "origin", remote)
  git("push", "origin", "main", "main:release")
  await turn({ "lib.js": "2\n" })
  await expect(pr("--branch release")).rejects.toThrow("origin has a branch release already")
})

test("a turn is undone although its shell removed a file that it wrote", async () => {
  const { turn, runs, latest, git } = chat()
  await turn({ "lib.js": "2\n", "debug.js": "scratch\n" }, "rm debug.js")
  expect(await runs({ action: "undo", run: latest().id })).toContain("Undone")
  expect(git("status", "--short").trim()).toBe("")
})

test("a tracked secret file is published, unless the job put a key into it", async () => {
  const { turn, pr, git, folder, commit } = chat()
  writeFiles(folder, { ".env": "KEY=\n", ".npmrc": "fund=true\n" })
  commit()
  await turn({ ".env": "KEY=sk-abcdefghij0123456789ABCD\n", ".npmrc": "fund=false\n" })
  expect(await pr("--no-push --branch work --yes")).toContain("may hold keys: .env.")
  expect(git("diff", "--name-only", "main", "work").trim()).toBe(".npmrc")
})

test("a job's diff takes no more git processes for more files", async () => {
  async function processesFor(files: number) {
    const { turn, app, call } = chat()
    await turn(Object.fromEntries(Array.from({ length: files }, (_, n) => [`file${n}.js`, `line ${n}\n`])))
    const trace = join(scratchFolder(), "trace")
    setVariables({ GIT_TRACE: trace })
    expect(await diffOfJob(jobOf(app.project, call.sessionID))).toContain(`+line ${files - 1}`)
    return readFileSync(trace, "utf8").match(/built-in: git/g).length
  }
  expect(await processesFor(6)).toBe(await processesFor(2))
})
