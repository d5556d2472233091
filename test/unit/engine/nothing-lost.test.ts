// Slow: it makes many workspaces.
import { describe, expect, test } from "bun:test"
import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { memoryApp } from "../../../harness/memory-host.ts"
import { storeFolder } from "../../../src/base/paths.ts"
import { workspaceBounds } from "../../../src/hooks/workspace-bounds.ts"
import { scratchFolder, scratchRepository, writeFiles } from "../../scratch.ts"
import { FAILED_TURN, meeting, project as projectWith } from "./careless.ts"
import { drive } from "./drive.ts"

const FILES = { "a.txt": "one\n", "b.txt": "two\n" }
const IDENTITY = "-c user.name=C -c user.email=c@example.com"

/** It lands commits, which show all that is taken for work, and in which no ignored file can arrive. */
function project(files: Record<string, string>, child: Parameters<typeof projectWith>[1]) {
  return projectWith(files, child, { landing: { default: "commits" } })
}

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
      turn === 0 ? write({ "src/types/x.ts": "type X", "a.txt": "new" }) : sh("git add --force src/types/x.ts"),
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
    expect(await isolate({ id: "x" })).toMatch(/kept for apply[\s\S]*dist\/report.md/)
    await runs({ action: "resume" })
    expect(found).toBe("draft\nhalf")
  })

  test("that the child wrote by name are still its work after a resume", async () => {
    const { isolate, runs } = project(ignoring, ({ turn, sh, write }) =>
      turn === 0 ? write({ "dist/x.js": "draft" }).then(() => FAILED_TURN) : sh("echo final > y; mv y dist/x.js"),
    )
    await isolate({ id: "x" })
    expect(keptFile(await runs({ action: "resume" }), "dist/x.js")).toBe("final\n")
  })

  test("are never kept by way of a link that was kept before", async () => {
    const theirs = scratchFolder({ "rows.csv": "the user's" })
    const { isolate } = project({ ...FILES, ".gitignore": "data\n" }, ({ turn, sh }) =>
      sh(turn === 0 ? `ln -s '${theirs}' data` : "rm data; mkdir data; echo sample > data/rows.csv; echo ok > a.txt"),
    )
    const report = await isolate({ id: "x", check: "grep ok a.txt" })
    expect([readFileSync(join(theirs, "rows.csv"), "utf8"), keptFile(report, "data/rows.csv")]).toEqual([
      "the user's",
      "sample\n",
    ])
  })

  test("are never restored by way of a link that the project has got since", async () => {
    const theirs = scratchFolder({ "rows.csv": "the user's" })
    const { isolate, runs, sh, commit } = project({ ...FILES, ".gitignore": "*.csv\n" }, ({ turn, write }) =>
      turn === 0 ? write({ "data/rows.csv": "sample" }).then(() => FAILED_TURN) : undefined,
    )
    await isolate({ id: "x" })
    await sh(`ln -s '${theirs}' data`)
    commit()
    expect(await runs({ action: "resume" })).toContain("x: done")
    expect(readFileSync(join(theirs, "rows.csv"), "utf8")).toBe("the user's")
  })

  test("are not taken for compiled output in a build folder among the sources", async () => {
    const { isolate } = project({ "src/index.ts": "", "web/package.json": "{}", ".gitignore": "build\n" }, ({ sh }) =>
      sh("mkdir src/build web/build; touch web/build/app.js; cd src/build && echo plan > plan.ts"),
    )
    expect(await isolate({ id: "x" })).toContain("instead: src/build/plan.ts.")
  })

  test("include a repository with commits of its own among the packages, but not a mere clone", async () => {
    const library = scratchRepository({ "lib.txt": "v1\n" })
    const clone = (name: string) => `git clone -q '${library.folder}' vendor/${name}`
    const { isolate, sh } = project({ ...FILES, ".gitignore": "vendor\n" }, ({ sh }) =>
      sh(`${clone("plain")}; ${clone("fork")}; cd vendor/fork; echo fix > lib.txt; git ${IDENTITY} commit -qam Fix`),
    )
    const folder = (await isolate({ id: "x" })).match(/kept in (.*) instead: vendor\/fork\./)[1]
    expect(await sh(`git -C '${folder}/vendor/fork' log -1 --format=%s`)).toBe("Fix")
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
    expect(await isolate({ id: "x", check: "grep later b.txt && grep work c.txt" })).toContain("x: verified")
    expect([read("c.txt"), read("b.txt")]).toEqual(["work\n", "later\n"])
  })

  test.each([
    ["a commit that it reset away", `${commit}; git reset -q --hard HEAD~1`],
    ["a branch that it deleted", `git checkout -qb try; ${commit}; git checkout -q -; git branch -D try`],
    ["a stash that it forgot", "echo work > c.txt; git add c.txt; git stash -q"],
  ])("has %s kept on a named branch", async (_what, command) => {
    const { isolate, git, read } = project(FILES, ({ sh }) => sh(`${command}; echo new > a.txt`))
    const report = await isolate({ id: "x" })
    const kept = [...report.matchAll(/left behind are kept on branch (\S+) in (.*)\./g)]
    const texts = kept.map(([, name, store]) => git("-C", store, "show", `${name}:c.txt`))
    expect([texts, read("a.txt"), git("branch")]).toEqual([["work"], "new\n", "* main"])
  })

  test("leaves no branch behind for a commit that it amended", async () => {
    const { isolate, read } = project(FILES, ({ sh }) =>
      sh(`${commit}; echo better > c.txt; git commit -qa --amend -m Mine`),
    )
    expect(await isolate({ id: "x" })).not.toContain("left behind")
    expect(read("c.txt")).toBe("better\n")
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

  test.each([
    ["commits it", "echo > .gitignore", 0],
    ["commits it and checks out another commit", "git checkout -q --detach HEAD~1", 0],
    ["commits it and resets", "git reset -q --hard HEAD~1; echo new > a.txt", 1],
    ["stashes it", "git reset -q HEAD~1; git stash -q --all; git stash apply -q", 2],
  ])("cannot put a listed secret on any branch when it %s", async (_how, command, leftBranches) => {
    const files = { ...FILES, ".gitignore": ".env\n", ".worktreeinclude": ".env\n" }
    const { isolate, git, folder, read, latest } = project(files, ({ sh }) =>
      sh(`echo new > a.txt; git add -f .env a.txt; git commit -qm All; ${command}`),
    )
    writeFiles(folder, { ".env": "KEY=1" })
    const report = await isolate({ id: "x", check: "grep new a.txt" })
    expect(report).toContain("x: verified")
    expect(report.match(/left behind/g) ?? []).toHaveLength(leftBranches)
    for (const repository of [folder, storeFolder(latest().id)])
      expect(git("-C", repository, "rev-list", "--all", "--objects")).not.toContain(".env")
    expect(read("a.txt")).toBe("new\n")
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
    const task = (id: string) => ({ id, check: `cmp vendor/lib/lib.txt ${id}.txt && touch vendor/lib/litter` })
    expect(await isolate(task("x"), task("y"))).toContain("2 verified")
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

  describe("a submodule that the child initialises", () => {
    async function afterInitialising(command: string) {
      const initialise = "git -c protocol.file.allow=always submodule update --init"
      const made = withSubmodule(({ turn, sh }) => turn === 0 && sh(`${initialise}; echo new > a.txt; ${command}`))
      await made.sh("git submodule deinit --force vendor/lib; rm -rf .git/modules")
      return { ...made, report: await made.isolate({ id: "x" }) }
    }

    test("is no obstacle while it is unchanged", async () => {
      const { report, read } = await afterInitialising("true")
      expect([read("a.txt"), report.includes("kept")]).toEqual(["new\n", false])
    })

    test.each([
      ["an edit", "echo fix > vendor/lib/lib.txt"],
      ["a commit", `cd vendor/lib; echo fix > lib.txt; git ${IDENTITY} commit -qam Fix`],
    ])("has %s kept, and no pointer to it is saved", async (_what, command) => {
      const { report, outcome, sh } = await afterInitialising(command)
      const copy = join(report.match(/repositories are kept in (.*): vendor\/lib/)[1], "vendor/lib")
      expect(outcome("x")).toMatchObject({ cause: "landing", changes: { files: ["a.txt"] } })
      expect(await sh(`git -C '${copy}' show HEAD:lib.txt`)).toBe("fix")
    })
  })

  test("a move to a submodule's published commit lands", async () => {
    const { isolate, git, library } = withSubmodule(({ sh }) =>
      sh("cd vendor/lib; git fetch -q; git checkout -q origin/main"),
    )
    writeFiles(library.folder, { "lib.txt": "v2\n" })
    library.git("commit", "--all", "--message=Two")
    expect(await isolate({ id: "x", check: "grep v2 vendor/lib/lib.txt" })).toMatch(
      /run: git submodule update[\s\S]*x: verified/,
    )
    expect(git("rev-parse", "HEAD:vendor/lib")).toBe(library.git("rev-parse", "HEAD"))
  })

  test.each([[""], ["git add -A; git commit -qm All"]])(
    "a nested repository that stays is kept with its history, and no pointer lands (%s)",
    async (after) => {
      const make = `git init -q app; cd app; echo 1 > x; git add x; git ${IDENTITY} commit -qm Inner; cd ..; ${after}`
      const { isolate, git, outcome, sh } = project(FILES, ({ turn, sh }) => turn === 0 && sh(make))
      const report = await isolate({ id: "x" })
      const copy = join(report.match(/repositories are kept in (.*): app/)[1], "app")
      expect([outcome("x").cause, git("ls-files", "app")]).toEqual(["landing", ""])
      expect(await sh(`git -C '${copy}' log --format=%s`)).toBe("Inner")
    },
  )
})

test("a new file lands in a folder that was copied but is not ignored", async () => {
  const { isolate, folder, git } = project({ ".gitignore": ".yarn/*\n!.yarn/patches\n" }, ({ sh }) =>
    sh("mkdir -p .yarn/patches; echo diff > .yarn/patches/dep.patch; git add -f .yarn"),
  )
  writeFiles(folder, { ".yarn/install-state.gz": "state", ".yarn/patches/uncommitted.patch": "" })
  await isolate({ id: "x" })
  expect(git("ls-files", ".yarn")).toBe(".yarn/patches/dep.patch")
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

  test("is refused from a linked worktree too", async () => {
    const main = scratchRepository(FILES)
    const [linked, other] = ["linked", "other"].map((name) => join(scratchFolder(), name))
    for (const folder of [linked, other]) main.git("worktree", "add", folder)
    const refusals: unknown[] = []
    const host = memoryApp(linked, {}, async ({ session: { id: sessionID, directory } }) => {
      for (const folder of [linked, main.folder, other]) {
        const input = { command: `cd '${folder}' && git stash` }
        const use = { sessionID, callID: "", directory, tool: "bash", input, reads: [], writes: [] }
        refusals.push((await workspaceBounds.beforeTool(use, host.app))?.refusal)
      }
      return "Done."
    })
    await drive(host).spawn([{ id: "x", isolate: true }])
    expect(refusals).toEqual(Array(3).fill(expect.stringContaining("Refused")))
  })

  test("keeps its uncommitted skills, of which a child has a copy beside the committed ones", async () => {
    let seen: string
    const { isolate, folder, read, outcome } = project({ ".opencode/skills/ours/SKILL.md": "ours" }, async ({ sh }) => {
      seen = await sh(
        "cd .opencode/skills; cat mine/*; ls -A mine; rm -rf mine/*; touch mine/new; echo new > ours/SKILL.md",
      )
    })
    writeFiles(folder, { ".opencode/skills/mine/SKILL.md": "mine\n", ".opencode/skills/mine/.env": "KEY=1" })
    await isolate({ id: "x" })
    expect([seen, read(".opencode/skills/mine/SKILL.md")]).toEqual(["mine\nSKILL.md", "mine\n"])
    expect(outcome("x").changes.files).toEqual([".opencode/skills/ours/SKILL.md"])
  })
})
