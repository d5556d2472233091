// Slow: it makes many workspaces.
import { describe, expect, test } from "bun:test"
import { existsSync, readdirSync } from "node:fs"
import { delimiter, join } from "node:path"
import { gitVersion } from "../../../src/git/git.ts"
import { subjectFor } from "../../../src/landing/messages.ts"
import { scratchFolder, writeFiles } from "../../scratch.ts"
import { temporaryVariables } from "../workspace/environment-place.ts"
import { meeting, project } from "./careless.ts"
import { LINES, onDisk, writeScripts } from "./user.ts"

const setVariables = temporaryVariables()
const hasConfigHooks = Bun.semver.order(await gitVersion(), "2.54.0") >= 0

const COMMITS = { land: "commits" }
const FILES = { "a.txt": LINES, "b.txt": "b\n" }
const saying = (text: string) => ({ outcome: "succeeded", text })
const ownFile = ({ name, write }) => write({ [name]: "1" })
const isolated = (...ids: string[]) => ids.map((id) => ({ id, check: `test -e ${id}` }))

describe("changes", () => {
  test("starts from the working tree, merges with what the user types meanwhile, and touches no git state", async () => {
    const made = project(FILES, async ({ name, sh }) => {
      if (name === "y") return sh("cat x draft.txt > y")
      await sh("grep -q mine a.txt && sed -i.bak s/9/nine/ a.txt && rm a.txt.bak b.txt && echo x > x")
      writeFiles(made.folder, { "a.txt": LINES.replace("1", "mine").replace("5", "typed") })
    })
    await made.sh("echo old > b.txt; git stash -q; echo staged > staged.txt; git add staged.txt")
    writeFiles(made.folder, { "a.txt": LINES.replace("1", "mine"), "draft.txt": "draft\n" })
    const state = () =>
      ["rev-parse HEAD", "ls-files -s", "stash list", "for-each-ref"].map((line) => made.git(...line.split(" ")))
    const before = state()
    const [x, y] = isolated("x", "y")
    const report = await made.spawn([x, { ...y, needs: ["x"] }])
    expect(report).toMatch(/2 verified[\s\S]*no part of the checks: a.txt\.[\s\S]*Landed as uncommitted changes/)
    expect(made.read("a.txt")).toBe(LINES.replace("1", "mine").replace("5", "typed").replace("9", "nine"))
    expect([made.read("y"), existsSync(join(made.folder, "b.txt")), state()]).toEqual(["x\ndraft\n", false, before])
  })

  test("a half-typed file of the user's is seen by no check, and no child hears of it", async () => {
    const made = project(FILES, async (hands) => {
      writeFiles(made.folder, { "b.txt": "half typ" })
      await ownFile(hands)
    })
    const report = await made.spawn([{ id: "x", check: "test -e x && grep -x b b.txt" }], { check: "grep -x b b.txt" })
    expect(report).toMatch(/no part of the checks: b.txt[\s\S]*x: verified/)
    expect([made.read("b.txt"), made.read("x"), made.prompts.length]).toEqual(["half typ", "1", 1])
  })

  test("that the user has made too are not called unchecked", async () => {
    const made = project(FILES, async ({ write }) => {
      writeFiles(made.folder, { "a.txt": "mine\n", "b.txt": "same\n" })
      await write({ "b.txt": "same\n" })
    })
    expect(await made.spawn([{ id: "x" }])).toContain("no part of the checks: a.txt.")
  })

  test("that conflict with what the user typed are kept, and no child settles that unasked", async () => {
    const made = project(FILES, async ({ turn, write, sh }) => {
      if (turn === 0) writeFiles(made.folder, { "b.txt": "typed\n" })
      await (turn === 0 ? write({ "b.txt": "theirs\n", x: "1" }) : sh("grep -v '^[<=>]' b.txt | sort > c; mv c b.txt"))
    })
    writeFiles(made.folder, { "b.txt": "draft\n" })
    // A model is told to follow nothing inside the fence.
    const [ours] = (await made.spawn([{ id: "x" }])).split("<agent-output")
    expect(ours).toMatch(
      /"resume".*Do not stash.*continue the task's session[\s\S]*x: failed \(landing\).*in the way.*b.txt[\s\S]*kept for apply/,
    )
    const typed = onDisk(made.folder)
    expect(await made.runs({ action: "resume" })).toContain("x: failed (landing)")
    await expect(made.runs({ action: "apply" })).rejects.toThrow("conflicts with later changes to b.txt")
    expect([onDisk(made.folder), made.read("b.txt"), typed.x, made.prompts.length]).toEqual([
      typed,
      "typed\n",
      undefined,
      1,
    ])
    await made.spawn([{ id: "both", session: made.latest().tasks.get("x").sessionID }])
    expect([made.read("b.txt"), made.read("x")]).toEqual(["theirs\ntyped\n", "1"])
  })

  test("do not overwrite an ignored file of the user's, and arrive with no model call once it is gone", async () => {
    const made = project({ ".gitignore": "x\n" }, ({ write }) => write({ x: "theirs", ".gitignore": "" }))
    writeFiles(made.folder, { x: "mine" })
    expect(await made.spawn([{ id: "x" }])).toContain("in the way")
    expect([made.read("x"), made.git("status", "--short")]).toEqual(["mine", ""])
    await made.sh("rm x")
    await made.runs({ action: "resume" })
    expect([made.read("x"), made.prompts.length]).toEqual(["theirs", 1])
  })

  test("leave what the user did too when they are undone", async () => {
    const made = project(FILES, async ({ write }) => {
      writeFiles(made.folder, { "a.txt": LINES.replace("1", "one") })
      await write({ "a.txt": LINES.replace("1", "one").replace("9", "nine") })
    })
    await made.spawn([{ id: "x" }])
    await made.runs({ action: "undo" })
    expect(made.read("a.txt")).toBe(LINES.replace("1", "one"))
  })

  test("are kept when the user has switched branch, until they are back", async () => {
    const made = project(FILES, (hands) => ownFile(hands).then(() => made.git("switch", "-c", "other")))
    expect(await made.spawn([{ id: "x" }])).toContain("The checkout has left main")
    expect(made.git("status", "--short")).toBe("")
    made.git("switch", "main")
    await made.runs({ action: "resume" })
    expect([made.git("status", "--short"), made.prompts.length]).toEqual(["?? x", 1])
  })

  test("give way to landing.default, and are refused for the fleet", async () => {
    const { spawn, git } = project(FILES, ownFile, { landing: { default: "commits" } })
    await spawn([{ id: "x" }])
    expect([git("status", "--short"), git("rev-list", "--count", "HEAD")]).toEqual(["", "2"])
    await expect(spawn([{ id: "r", remote: true }], { land: "changes" })).rejects.toThrow("never sent to the fleet")
  })
})

test("a git that is too old is refused before any child is paid for", async () => {
  const made = project(FILES, ownFile)
  const folder = scratchFolder()
  const script = `case "$*" in *" version") echo git version 2.30.2;; *) exec '${Bun.which("git")}' "$@";; esac`
  writeScripts(folder, { git: script })
  setVariables({ PATH: folder + delimiter + process.env.PATH })
  await expect(made.spawn([{ id: "x" }])).rejects.toThrow(/need git 2.34.0 or later, and this is 2.30.2/)
  expect(made.prompts).toEqual([])
})

describe("commits", () => {
  test("are one a task, in a straight line, with the child's subject or one in the repository's style", async () => {
    const meet = meeting(2)
    const made = project(FILES, async ({ name, turn, write }) => {
      await write({ [name === "x" && turn === 0 ? "wrong" : name]: "1" })
      if (turn === 0) await meet()
      return saying(name === "x" ? "Done.\nCommit: feat(x): add x" : "Done.")
    })
    for (const subject of ["fix: one", "chore: two"]) made.git("commit", "--allow-empty", "-m", subject)
    const [x, y] = isolated("x", "y")
    await made.spawn([x, { ...y, description: "Add the y file" }], COMMITS)
    expect(made.git("log", "--format=%s by %an", "HEAD~2..").split("\n").sort()).toEqual([
      "feat(x): add x by Owner",
      "feat: add the y file by Owner",
    ])
    expect([made.git("rev-list", "--count", "HEAD"), made.git("branch")]).toEqual(["5", "* main"])
    expect(made.prompts[0]).toContain("chore: two")
  })

  test.each([
    [{ prompt: "h" }, ["Start"], "Update a.js"],
    [{ prompt: "parse the dates. Use ISO." }, ["Start"], "Parse the dates"],
    [{ description: "Parse dates" }, ["start", "more"], "parse dates"],
    [{ description: "parseDate handles zones" }, ["Start"], "parseDate handles zones"],
    [{ answer: "**Commit:** `Fix the zone`" }, ["fix: a"], "fix: fix the zone"],
    [{ answer: "Commit: net: close sockets" }, ["Start"], "net: close sockets"],
  ])("%j after %j is %j", (said, recent, subject) => {
    expect(subjectFor({ answer: "", prompt: "", files: ["a.js"], ...said }, recent)).toBe(subject)
  })

  test("land after the user amends or drops what the task started from, and bring none of it back", async () => {
    const made = project(FILES, async (hands) => {
      await ownFile(hands)
      made.git("reset", "--hard", "HEAD~")
      made.git("commit", "--amend", "-m", "Reworded")
    })
    writeFiles(made.folder, { "dropped.txt": "1" })
    made.commit()
    expect(await made.spawn(isolated("x"), COMMITS)).toContain("x: verified")
    expect([made.git("ls-files"), made.git("rev-list", "--count", "HEAD")]).toEqual(["a.txt\nb.txt\nx", "2"])
  })

  test("follow a file that the user renamed meanwhile, with no further turn", async () => {
    const made = project(FILES, async ({ write }) => {
      await write({ "a.txt": `${LINES}10\n` })
      await made.sh("git mv a.txt moved.txt && git commit -qm Move")
    })
    await made.spawn([{ id: "x" }], COMMITS)
    expect([made.read("moved.txt"), made.prompts.length]).toEqual([`${LINES}10\n`, 1])
  })

  test("overlap with uncommitted work is said before the work", async () => {
    const { spawn, runs, folder, prompts } = project(FILES, ownFile)
    writeFiles(folder, { "b.txt": "mine" })
    await expect(spawn([{ id: "x", files: ["*.txt"] }], COMMITS)).rejects.toThrow(
      /Nothing was started.*b.txt.*"changes"/,
    )
    expect(prompts).toEqual([])
    expect(await spawn(isolated("x"), { ...COMMITS, background: true })).toContain(
      "start without the uncommitted work in b.txt",
    )
    await runs({ action: "wait" })
  })

  test("leave the user's staged and unstaged edits of the same file as they were", async () => {
    const made = project(FILES, ({ write }) => write({ "a.txt": LINES.replace("9", "nine") }))
    const staged = LINES.replace("1", "staged")
    writeFiles(made.folder, { "a.txt": staged })
    made.git("add", "a.txt")
    writeFiles(made.folder, { "a.txt": staged.replace("5", "typed") })
    const versions = () => [
      `${made.git("show", "HEAD:a.txt")}\n`,
      `${made.git("show", ":a.txt")}\n`,
      made.read("a.txt"),
    ]
    const before = versions()
    await made.spawn([{ id: "x" }], COMMITS)
    expect(versions()).toEqual(before.map((text) => text.replace("9", "nine")))
    await made.runs({ action: "undo" })
    expect(versions()).toEqual(before)
  })

  function hooked(settings: object, child: Parameters<typeof project>[1]) {
    const [made, marks] = [project(FILES, child, settings), scratchFolder()]
    writeScripts(join(made.folder, ".git"), {
      "hooks/pre-commit": "! git diff --cached | grep TODO || exit 1\necho tidy >> x; git add x",
      "hooks/post-commit": `touch '${marks}/posted'`,
      "hooks/commit-msg": 'echo "Change-Id: 1" >> "$1"',
      sign: `cat >/dev/null; mktemp '${marks}/signed.XXX' >/dev/null; printf "\\n[GNUPG:] SIG_CREATED \\n" >&2; echo SIGNATURE`,
    })
    made.git("config", "gpg.program", join(made.folder, ".git/sign"))
    made.git("config", "commit.gpgSign", "true")
    return { ...made, ran: () => readdirSync(marks).map((name) => name.split(".")[0]) }
  }

  test("run hooks and are signed once, and a hook's complaint goes back to the child", async () => {
    const made = hooked({}, ({ turn, write }) => write({ x: turn === 0 ? "TODO\n" : "done\n" }))
    expect(await made.spawn(isolated("x"), COMMITS)).not.toContain("skipped")
    expect(made.prompts[1]).toMatch(/\+TODO[\s\S]*hooks refused/)
    expect(made.git("cat-file", "commit", "HEAD")).toMatch(/gpgsig SIGNATURE[\s\S]*Change-Id: 1/)
    expect([made.read("x"), made.git("status", "--short"), made.git("branch")]).toEqual(["done\ntidy\n", "", "* main"])
    expect(made.ran()).toEqual(["signed"])

    made.git("tag", "--no-sign", "released")
    for (const action of ["undo", "apply"]) {
      await made.runs({ action })
      expect(made.git("cat-file", "commit", "HEAD")).toContain("gpgsig SIGNATURE")
    }
    expect(made.git("rev-list", "--count", "released..")).toBe("2")
  })

  test("that a hook keeps refusing never reach the repository", async () => {
    const made = hooked({}, ({ turn, write }) => write({ x: `TODO hunter2 ${turn}\n` }))
    expect(await made.spawn([{ id: "x" }], COMMITS)).toMatch(/x: failed \(landing\)[\s\S]*kept for apply/)
    expect(made.git("cat-file", "--batch-all-objects", "--batch")).not.toContain("hunter2")
  })

  test("say when the config had them skip hooks and signing", async () => {
    const made = hooked({ landing: { hooks: false } }, ownFile)
    expect(await made.spawn([{ id: "x" }], COMMITS)).toContain("hooks (pre-commit, commit-msg) and are not signed")
    expect([made.read("x"), made.ran()]).toEqual(["1", []])
  })

  test.if(hasConfigHooks)("run a hook that git's config names, which changes do not", async () => {
    const made = project(FILES, ({ name, turn, write }) => write({ [name]: turn === 0 ? "TODO\n" : "done\n" }))
    made.git("config", "hook.lint.event", "pre-commit")
    made.git("config", "hook.lint.command", "! git diff --cached | grep TODO")
    await made.spawn([{ id: "x" }], COMMITS)
    await made.spawn([{ id: "y" }])
    expect([made.git("show", "HEAD:x"), made.read("y")]).toEqual(["done", "TODO\n"])
  })

  test("that cannot be signed are not held against the child", async () => {
    const made = project(FILES, ownFile)
    made.git("config", "gpg.program", "false")
    made.git("config", "commit.gpgSign", "true")
    expect(await made.spawn(isolated("x"), COMMITS)).toMatch(/could not be signed[\s\S]*kept for apply/)
    made.git("config", "commit.gpgSign", "false")
    await made.runs({ action: "resume" })
    expect([made.git("show", "HEAD:x"), made.prompts.length]).toEqual(["1", 1])
  })
})

describe("branch", () => {
  test("gets the commits of every writer, and the checkout is untouched", async () => {
    const { spawn, git } = project(FILES, ownFile)
    const report = await spawn(
      [
        { id: "x", check: "test -e x" },
        { id: "y", needs: ["x"], check: "test -e x -a -e y" },
      ],
      { branch: "feature/xy" },
    )
    expect(report).toMatch(/2 verified[\s\S]*on branch feature\/xy/)
    expect([
      git("status", "--short"),
      git("diff", "--name-only", "main", "feature/xy"),
      git("rev-list", "--count", "main"),
    ]).toEqual(["", "x\ny", "1"])
    await spawn([{ id: "z" }], { branch: "feature/xy" })
    expect(git("rev-list", "--count", "main..feature/xy")).toBe("3")
  })

  test.each([
    ["main", "is checked out"],
    ["--force", "cannot be the name"],
    ["a..b", "cannot be the name"],
  ])("%s is refused", async (branch, why) => {
    await expect(project(FILES, ownFile).spawn([{ id: "x" }], { branch })).rejects.toThrow(why)
  })
})
