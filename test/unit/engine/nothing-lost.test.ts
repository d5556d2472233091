import { describe, expect, test } from "bun:test"
import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { scratchRepository, writeFiles } from "../../scratch.ts"
import { FAILED_TURN, meeting, project } from "./careless.ts"

const FILES = { "a.txt": "one\n", "b.txt": "two\n" }

function keptFile(report: string, path: string): string {
  return readFileSync(join(report.match(/kept in (.*?)(?: instead)?:/)[1], path), "utf8")
}

describe("files that git ignores", () => {
  const ignoring = { ...FILES, ".gitignore": "types\ndist\nnode_modules\n__pycache__\n*.log\n" }

  test("are kept and named, and caches and what a check rebuilds are not", async () => {
    const { isolate, read } = project(ignoring, async ({ sh, write }) => {
      await write({ "src/types/x.ts": "type X", "a.txt": "new", "node_modules/dep/patched.js": "patch" })
      await sh(
        "mkdir -p dist __pycache__; echo found > dist/report.md; echo 1 > 'dist/by hand.js'; touch dist/app.js dist/stats.json __pycache__/a.pyc run.log",
      )
    })
    const report = await isolate({ id: "x", check: "mkdir -p dist && echo built > dist/stats.json" })
    expect(report).toContain("instead: dist/by hand.js, dist/report.md, node_modules/dep/patched.js, src/types/x.ts.")
    expect([read("a.txt"), keptFile(report, "src/types/x.ts"), keptFile(report, "dist/report.md")]).toEqual([
      "new",
      "type X",
      "found\n",
    ])
  })

  test("arrive when the check needs them: the child is told why the merged tree fails", async () => {
    const { isolate, git, prompts } = project(ignoring, ({ turn, sh, write }) =>
      turn === 0 ? write({ "src/types/x.ts": "type X" }) : sh("git add --force src/types/x.ts"),
    )
    const report = await isolate({ id: "x", check: "test -e src/types/x.ts" })
    expect(prompts[1]).toMatch(/Git ignores these files of yours.*\nsrc\/types\/x.ts/)
    expect([git("show", "HEAD:src/types/x.ts"), report.includes("kept in")]).toEqual(["type X", false])
  })

  test("are kept when the turn fails, and a resumed child has them back", async () => {
    let found: string
    const { isolate, runs } = project(ignoring, async ({ turn, sh }) => {
      if (turn === 0) return sh("mkdir dist; echo draft > dist/report.md; echo half > a.txt").then(() => FAILED_TURN)
      found = await sh("cat dist/report.md a.txt")
    })
    expect(await isolate({ id: "x" })).toMatch(/kept on branch[\s\S]*dist\/report.md/)
    await runs({ action: "resume" })
    expect(found).toBe("draft\nhalf")
  })
})

describe("a child that uses git", () => {
  const commit = "echo work > c.txt; git add c.txt; git commit -qm Mine"

  test.each([
    ["checks out an older commit", "git checkout -q HEAD~1"],
    ["detaches before the user's latest commit", "git checkout -q HEAD~2; echo more > d.txt"],
    ["goes to the user's branch", "git checkout -q main"],
    ["removes .git", "rm -rf .git"],
    ["starts .git anew", "rm -rf .git; git init -q"],
  ])("and %s still has its commit land, and reverts nothing", async (_what, command) => {
    const { isolate, read, folder, commit: save } = project(FILES, ({ sh }) => sh(`${commit}; ${command}`))
    writeFiles(folder, { "b.txt": "later\n" })
    save()
    expect(await isolate({ id: "x", check: "grep later b.txt" })).toContain("x: verified")
    expect([read("c.txt"), read("b.txt")]).toEqual(["work\n", "later\n"])
  })

  test.each([
    ["a commit that it reset away", `${commit}; git reset -q --hard HEAD~1`],
    ["a branch that it deleted", `git checkout -qb try; ${commit}; git checkout -q -; git branch -D try`],
    ["a stash that it forgot", "echo work > c.txt; git add c.txt; git stash -q"],
  ])("has %s kept on a named branch", async (_what, command) => {
    const { isolate, git, read } = project(FILES, ({ sh }) => sh(`${command}; echo new > a.txt`))
    const report = await isolate({ id: "x" })
    const names = report.match(/(?<=left behind are kept on branch )\S+(?=\.)/g)
    expect([names.map((name) => git("show", `${name}:c.txt`)), read("a.txt")]).toEqual([["work"], "new\n"])
  })

  test("cannot land the markers of a conflict that it concluded with git commit -am, after a resume either", async () => {
    const meet = meeting(2)
    let mends = false
    const { isolate, runs, read, prompts } = project(FILES, async ({ turn, name, sh }) => {
      if (turn === 0) return meet().then(() => sh(`echo ${name} > a.txt`))
      await sh(mends ? "echo both > a.txt" : "git commit -qam Merged")
    })
    expect(await isolate({ id: "x" }, { id: "y" })).toContain("failed (landing)")
    expect(prompts.at(-1)).toMatch(/These files conflict[\s\S]*a.txt/)
    expect(await runs({ action: "resume" })).toContain("failed (landing)")
    expect(read("a.txt")).not.toContain("<<<<<<<")
    mends = true
    await runs({ action: "resume" })
    expect(read("a.txt")).toBe("both\n")
  })

  test("may write conflict markers in a file that no merge touched", async () => {
    const sample = "<<<<<<< HEAD\n=======\n>>>>>>> theirs\n"
    const { isolate, read } = project(FILES, ({ write }) => write({ "sample.txt": sample }))
    await isolate({ id: "x" })
    expect(read("sample.txt")).toBe(sample)
  })

  test("cannot reach the user's stash, branches or config", async () => {
    const { isolate, git, folder, read } = project(FILES, ({ sh }) =>
      sh(
        "git stash; git stash pop; git stash clear; git branch -D spare; git branch -f main HEAD; git tag v9; git config user.name Child; git config --global ultra.test yes; echo new > a.txt",
      ),
    )
    writeFiles(folder, { "b.txt": "stashed\n" })
    git("stash")
    git("branch", "spare")
    const state = () => [git("stash", "list"), git("rev-parse", "spare"), git("tag"), git("config", "--list")]
    const before = state()
    await isolate({ id: "x" })
    expect(state()).toEqual(before)
    expect([read("a.txt"), read("b.txt"), git("log", "-1", "--format=%an")]).toEqual(["new\n", "two\n", "Owner"])
  })

  test("sees the user's tags and branches", async () => {
    let described: string
    const { isolate, git } = project(FILES, async ({ sh }) => {
      described = await sh("git describe; git diff --stat main")
    })
    git("tag", "--annotate", "--message=One", "v1.0")
    await isolate({ id: "x" })
    expect(described).toBe("v1.0")
  })

  test("cannot put a listed secret into the history", async () => {
    const files = { ...FILES, ".gitignore": ".env\n", ".worktreeinclude": ".env\n" }
    const { isolate, git, folder, read } = project(files, ({ sh }) =>
      sh("echo new > a.txt; git add -f .env a.txt; git commit -qm All; echo > .gitignore"),
    )
    writeFiles(folder, { ".env": "KEY=1" })
    expect(await isolate({ id: "x", check: "grep KEY .env" })).toContain("x: verified")
    expect([git("log", "--format=%h", "main", "--", ".env"), read("a.txt")]).toEqual(["", "new\n"])
  })

  test("has the whole folder kept when it breaks the repository", async () => {
    const { isolate, outcome } = project(FILES, ({ name, sh }) =>
      sh(name === "x" ? "echo work > c.txt; echo junk > .git/HEAD" : "echo 1 > d.txt"),
    )
    const report = await isolate({ id: "x" })
    expect([outcome("x").status, keptFile(report, `${report.match(/whole-workspace-\d+/)[0]}/c.txt`)]).toEqual([
      "failed",
      "work\n",
    ])
    expect(await isolate({ id: "y" })).toContain("Files changed: d.txt\n")
  })
})

describe("another repository inside the workspace", () => {
  function withSubmodule(child: Parameters<typeof project>[1]) {
    const library = scratchRepository({ "lib.txt": "v1\n" })
    const made = project(FILES, child)
    made.git("-c", "protocol.file.allow=always", "submodule", "add", library.folder, "vendor/lib")
    made.git("config", "submodule.recurse", "true")
    made.commit()
    return { ...made, library }
  }

  test("a submodule is there for the child and the checks, with submodule.recurse set", async () => {
    const { isolate, read, git } = withSubmodule(({ name, sh }) => sh(`cp vendor/lib/lib.txt ${name}.txt`))
    const check = "grep v1 vendor/lib/lib.txt && touch vendor/lib/litter"
    expect(await isolate({ id: "x", check }, { id: "y", check })).toContain("2 verified")
    expect([read("x.txt"), git("status", "--short")]).toEqual(["v1\n", ""])
  })

  test.each([
    ["edits", "echo mine > vendor/lib/lib.txt"],
    ["commits", "echo mine > vendor/lib/lib.txt; git -C vendor/lib commit -qam Mine; git commit -qam Bump"],
  ])("a child that %s in a submodule fails, and both parts of its work are kept", async (_what, command) => {
    let seen: string
    const { isolate, runs, git, read, outcome } = withSubmodule(async ({ turn, sh }) => {
      if (turn === 0) await sh(`echo new > a.txt; ${command}`)
      seen = await sh("cat vendor/lib/lib.txt")
    })
    const report = await isolate({ id: "x" })
    const kept = report.match(/submodule vendor\/lib are kept on branch (\S+) there/)[1]
    expect(outcome("x")).toMatchObject({ cause: "landing", changes: { files: ["a.txt"] } })
    expect([git("-C", "vendor/lib", "show", `${kept}:lib.txt`), read("vendor/lib/lib.txt"), read("a.txt")]).toEqual([
      "mine",
      "v1\n",
      "one\n",
    ])
    seen = ""
    await runs({ action: "resume" })
    expect([seen, outcome("x").status]).toEqual(["mine", "failed"])
  })

  test("a child that takes its submodule edit back lands the rest", async () => {
    const { isolate, read } = withSubmodule(({ turn, text, sh }) =>
      sh(turn === 0 ? "echo new > a.txt; echo x > vendor/lib/lib.txt" : text.match(/take them back with `(.*?)`/)[1]),
    )
    expect(await isolate({ id: "x" })).toContain("x: done")
    expect(read("a.txt")).toBe("new\n")
  })

  test("a move to a submodule's published commit lands", async () => {
    const { isolate, git, library } = withSubmodule(({ sh }) =>
      sh("cd vendor/lib; git fetch -q; git checkout -q origin/main"),
    )
    writeFiles(library.folder, { "lib.txt": "v2\n" })
    library.git("commit", "--all", "--message=Two")
    expect(await isolate({ id: "x", check: "grep v2 vendor/lib/lib.txt" })).toMatch(
      /x: verified[\s\S]*run: git submodule update/,
    )
    expect(git("rev-parse", "HEAD:vendor/lib")).toBe(library.git("rev-parse", "HEAD"))
  })

  test.each([[""], ["git add -A; git commit -qm All"]])(
    "a nested repository that stays is kept with its history, and no pointer lands (%s)",
    async (after) => {
      const identity = "-c user.name=C -c user.email=c@example.com"
      const make = `git init -q app; cd app; echo 1 > x; git add x; git ${identity} commit -qm Inner; cd ..; ${after}`
      const { isolate, git, outcome, sh } = project(FILES, ({ turn, sh }) => turn === 0 && sh(make))
      const report = await isolate({ id: "x" })
      const copy = join(report.match(/repositories are kept in (.*): app/)[1], "app")
      expect([outcome("x").cause, git("ls-files", "app")]).toEqual(["landing", ""])
      expect(await sh(`git -C '${copy}' log --format=%s`)).toBe("Inner")
    },
  )
})

test("work outside a sparse cone lands whole", async () => {
  const { isolate, git, folder } = project(
    { "in/a.txt": "1", "out/old.txt": "old", "out/other.txt": "" },
    ({ write }) => write({ "in/a.txt": "2", "out/old.txt": "changed", "out/new.txt": "new" }),
  )
  git("sparse-checkout", "set", "--cone", "in")
  expect(await isolate({ id: "x", check: "grep changed out/old.txt && test ! -e out/other.txt" })).toContain(
    "x: verified",
  )
  expect(git("show", "HEAD:out/old.txt", "HEAD:out/new.txt")).toBe("changednew")
  expect([git("ls-tree", "-r", "--name-only", "HEAD").split("\n").length, existsSync(join(folder, "out"))]).toEqual([
    4,
    false,
  ])
})

test("an edit that the child hid from git lands", async () => {
  const { isolate, read } = project(FILES, ({ sh }) =>
    sh("git update-index --assume-unchanged a.txt; echo new > a.txt"),
  )
  await isolate({ id: "x" })
  expect(read("a.txt")).toBe("new\n")
})

describe("the user's checkout", () => {
  test("is refused to a command that names it", async () => {
    let answer: string
    const { isolate, folder, read } = project(FILES, async ({ sh }) => {
      answer = await sh(`cd "${folder}" && echo theirs > a.txt`)
    })
    writeFiles(folder, { "a.txt": "mine" })
    await isolate({ id: "x" })
    expect([answer, read("a.txt")]).toEqual([expect.stringContaining("Refused"), "mine"])
  })

  test("has its version saved and the report says so, when a command reaches it all the same", async () => {
    const { isolate, folder } = project(FILES, ({ sh }) =>
      sh('echo theirs > "$(cat .git/objects/info/alternates)/../../a.txt"'),
    )
    writeFiles(folder, { "a.txt": "mine" })
    const saved = (await isolate({ id: "x" })).match(/checkout changed.*a.txt was changed \(before: (.*)\)/)[1]
    expect(readFileSync(saved, "utf8")).toBe("mine")
  })
})
