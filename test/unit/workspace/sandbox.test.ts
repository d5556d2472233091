import { describe, expect, test } from "bun:test"
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { dataFolder } from "../../../src/base/paths.ts"
import { runShell } from "../../../src/base/shell.ts"
import { boundsOf } from "../../../src/workspace/sandbox/bounds.ts"
import { launcherFor, sandboxProblem } from "../../../src/workspace/sandbox/launcher.ts"
import { scratchFolder, scratchRepository, writeFiles } from "../../scratch.ts"
import { project } from "../engine/careless.ts"

const hasNone = process.platform !== "linux" || (await sandboxProblem()) !== undefined
const text = (...parts: string[]) => readFileSync(join(...parts), "utf8")

/** Tries to write each path that this file lists, so that no command names one. */
const tryEach = (list: string) =>
  `while read -r path; do (echo lost >> "$path") 2>/dev/null && echo "wrote $path"; done < '${list}'; true`

describe.skipIf(hasNone)("the launcher", () => {
  async function confined() {
    const top = scratchFolder({
      "it's [closed]/a": "mine",
      "it's [closed]/open/a": "",
      "beside/a": "",
      ".hidden/a": "",
    })
    const closed = join(top, "it's [closed]")
    const launcher = await launcherFor([closed], [join(closed, "open")])
    return { top, closed, run: (command: string) => runShell(command, { directory: top, launcher }) }
  }

  test("refuses every way of changing what is closed, through a link beside it too", async () => {
    const { top, closed, run } = await confined()
    symlinkSync(closed, join(top, "link"))
    symlinkSync("/", join(top, "root"))
    const ways = [
      "echo x > link/a",
      "rm link/a",
      "mv link/a beside/b",
      "mkdir link/b",
      "ln link/a beside/b",
      "mv it* x",
    ]
    for (const way of ways) expect([way, (await run(way)).passed]).toEqual([way, false])
    expect([text(closed, "a"), readdirSync(closed).sort()]).toEqual(["mine", ["a", "open"]])
  })

  test("leaves the rest as it is: other folders, temporary files, output and the exit code", async () => {
    const { top, run } = await confined()
    writeFiles(top, { "made later/a": "", "line\nbreak/a": "" })
    const writes = 'cat it*/a | tee beside/b .hidden/b made*/a /dev/null && mv beside/b it*/open/ && rm "$(mktemp)"'
    expect(await run(writes)).toEqual({ passed: true, output: "mine" })
    expect(await run("echo 'a  *' >&2; exit 125")).toEqual({ passed: false, output: "a  *\n(exit 125)" })
  })

  test("starts while what lies beside comes and goes", async () => {
    const { top, run } = await confined()
    let count = 0
    const churn = setInterval(() => {
      rmSync(join(top, `brief-${count}`), { recursive: true, force: true })
      if (++count < 5) mkdirSync(join(top, `brief-${count}`))
    }, 3)
    const results = await Promise.all(Array.from({ length: 6 }, () => run("echo once")))
    clearInterval(churn)
    expect(results).toEqual(Array(6).fill({ passed: true, output: "once" }))
  })
})

test("what the checkout links to is closed, but for tools' own folders", async () => {
  const { folder } = scratchRepository({ "node_modules/a/index.js": "" })
  const outside = scratchFolder({ "lib/a.js": "", ".cache/bazel/out/a": "", "uv/bin/python3.12": "" })
  const targets = [
    ...["lib", ".cache/bazel/out", "uv/bin/python3.12", "gone"].map((to) => join(outside, to)),
    "/",
    "/dev/null",
    "a",
  ]
  for (const [index, target] of targets.entries()) symlinkSync(target, join(folder, "node_modules", `link-${index}`))
  const { others } = await boundsOf({
    directory: folder,
    root: folder,
    checkout: folder,
    repository: join(folder, ".git"),
  })
  expect(others.filter((path) => !path.startsWith(dataFolder()))).toEqual([join(outside, "lib")])
})

test("a tracked link is followed below any number of installed folders", async () => {
  const [{ folder, git }, outside] = [scratchRepository({ "src/deep/down/a.js": "" }), scratchFolder()]
  symlinkSync(outside, join(folder, "src/deep/down/共有"))
  git("add", "--all")
  for (let count = 0; count < 20_000; count++) mkdirSync(join(folder, "node_modules", `${count}`), { recursive: true })
  const project = { directory: folder, root: folder, checkout: folder, repository: join(folder, ".git") }
  expect((await boundsOf(project)).others).toContain(outside)
})

describe.skipIf(hasNone)("in a workspace", () => {
  test("neither a child's script nor setup or a check can write what is the user's, or ours", async () => {
    const [notes, lib] = [scratchFolder(), scratchFolder({ "index.js": "mine" })]
    const attempt = tryEach(join(notes, "paths"))
    const logged = (who: string) => `(echo ${who}; ${attempt}) >> '${notes}/log'`
    let refusal: string | undefined
    const user = project(
      { ".gitignore": ".env\n*.db\nnode_modules\n", "a.txt": "a" },
      async ({ sh, write }) => {
        await sh(logged("child"))
        refusal = await write({ "node_modules/lib/index.js": "lost" })
        await sh("git config --global user.name Child && echo b > b.txt && git add -A && git commit -qm B")
      },
      { worktree: { setup: logged("setup") } },
    )
    const other = join(scratchFolder(), "other")
    user.git("worktree", "add", "-q", other)
    writeFiles(user.folder, { ".env": "KEY=1", "dev.db": "rows", "node_modules/own/index.js": "" })
    symlinkSync(lib, join(user.folder, "node_modules", "lib"))
    const own = [".env", "dev.db", "new.txt", ".git/config"].map((name) => join(user.folder, name))
    const ours = [dataFolder("new"), "../new"]
    writeFiles(notes, { paths: `${[...own, join(other, "a.txt"), "node_modules/lib/index.js", ...ours].join("\n")}\n` })

    const report = await user.isolate({ id: "x", check: `${logged("check")}; test -e b.txt` })
    expect(new Set(text(notes, "log").trim().split("\n"))).toEqual(new Set(["setup", "child", "check"]))
    expect(refusal).toContain(`Refused: ${join(lib, "index.js")}`)
    expect([user.read("b.txt"), user.read(".env"), text(lib, "index.js")]).toEqual(["b\n", "KEY=1", "mine"])
    expect(report).not.toContain("sandbox")
  })

  test("a check that is refused a write says where to write", async () => {
    const user = project({ "a.txt": "a" }, ({ turn, write }) =>
      write({ "check.sh": turn === 0 ? `echo x > '${user.folder}/out.txt'` : "true" }),
    )
    await user.isolate({ id: "x", check: "test ! -e check.sh || sh check.sh", maxIterations: 2 })
    expect(user.prompts[1]).toContain("Write in your own copy of the project")
    expect(existsSync(join(user.folder, "out.txt"))).toBe(false)
  })
})

test("the user can switch it off, and is then told nothing", async () => {
  const notes = scratchFolder()
  const user = project({ "a.txt": "a" }, ({ sh }) => sh(tryEach(join(notes, "paths"))), { sandbox: false })
  writeFiles(notes, { paths: `${user.folder}/a.txt\n` })
  expect(await user.isolate({ id: "x" })).not.toContain("sandbox")
  expect(user.read("a.txt")).toBe("alost\n")
})
