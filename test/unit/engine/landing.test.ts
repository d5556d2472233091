// Slow: it makes many workspaces.
import { describe, expect, test } from "bun:test"
import { chmodSync, existsSync } from "node:fs"
import { join } from "node:path"
import { until } from "../../../harness/until.ts"
import { subjectFor } from "../../../src/landing/messages.ts"
import { scratchFolder, writeFiles } from "../../scratch.ts"
import { meeting, project } from "./careless.ts"

const LINES = "1\n2\n3\n4\n5\n6\n7\n8\n9\n"
const FILES = { "a.txt": LINES, "b.txt": "b\n" }
const saying = (text: string) => ({ outcome: "succeeded", text })
const ownFile = ({ name, write }) => write({ [name]: "1" })
const isolated = (...ids: string[]) => ids.map((id) => ({ id, isolate: true, check: `test -e ${id}` }))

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
    const report = await made.spawn([x, { ...y, needs: ["x"] }], { land: "changes" })
    expect(report).toMatch(/2 verified[\s\S]*Landed as uncommitted changes/)
    expect(made.read("a.txt")).toBe(LINES.replace("1", "mine").replace("5", "typed").replace("9", "nine"))
    expect([made.read("y"), existsSync(join(made.folder, "b.txt")), state()]).toEqual(["x\ndraft\n", false, before])
  })

  test("a conflict with what the user typed goes to the child, and never into the user's file", async () => {
    const made = project(FILES, async ({ turn, write, sh }) => {
      if (turn === 0) writeFiles(made.folder, { "b.txt": "typed\n" })
      else expect([made.read("b.txt"), await sh("grep -c -e typed -e theirs b.txt")]).toEqual(["typed\n", "2"])
      await write({ "b.txt": turn === 0 ? "theirs\n" : "both\n" })
    })
    writeFiles(made.folder, { "b.txt": "draft\n", "other.txt": "mine\n" })
    expect(await made.spawn([{ id: "x", isolate: true }], { land: "changes" })).toContain("Files changed: b.txt\n")
    expect(made.read("b.txt")).toBe("both\n")
  })

  test("an ignored file of the user's is not overwritten", async () => {
    const made = project({ ".gitignore": "x\n" }, ({ write }) => write({ x: "theirs", ".gitignore": "" }))
    writeFiles(made.folder, { x: "mine" })
    expect(await made.spawn([{ id: "x", isolate: true }], { land: "changes" })).toContain("is in the way")
    expect([made.read("x"), made.git("status", "--short")]).toEqual(["mine", ""])
  })

  test("can be the default, and is refused for the fleet", async () => {
    const { spawn, git } = project(FILES, ownFile, { landing: { default: "changes" } })
    await spawn(isolated("x"))
    expect(git("status", "--short")).toBe("?? x")
    await expect(spawn([{ id: "r", remote: true }])).rejects.toThrow("never sent to the fleet")
  })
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
    await made.spawn([x, { ...y, description: "Add the y file" }])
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
    expect(await made.spawn(isolated("x"))).toContain("x: verified")
    expect([made.git("ls-files"), made.git("rev-list", "--count", "HEAD")]).toEqual(["a.txt\nb.txt\nx", "2"])
  })

  test("follow a file that the user renamed meanwhile, with no further turn", async () => {
    const made = project(FILES, async ({ write }) => {
      await write({ "a.txt": `${LINES}10\n` })
      await made.sh("git mv a.txt moved.txt && git commit -qm Move")
    })
    await made.spawn([{ id: "x", isolate: true }])
    expect([made.read("moved.txt"), made.prompts.length]).toEqual([`${LINES}10\n`, 1])
  })

  test("overlap with uncommitted work is said before the work", async () => {
    const { spawn, runs, folder, prompts } = project(FILES, ownFile)
    writeFiles(folder, { "b.txt": "mine" })
    await expect(spawn([{ id: "x", isolate: true, files: ["*.txt"] }])).rejects.toThrow(
      /Nothing was started.*b.txt.*"changes"/,
    )
    expect(prompts).toEqual([])
    expect(await spawn(isolated("x"), { background: true })).toContain("start without the uncommitted work in b.txt")
    await runs({ action: "wait" })
  })

  function hooked(settings: object, child: Parameters<typeof project>[1]) {
    const made = project(FILES, child, settings)
    const hooks = {
      ".git/hooks/pre-commit": "#!/bin/sh\n! git diff --cached | grep TODO || exit 1\necho tidy >> x; git add x\n",
      ".git/hooks/post-commit": '#!/bin/sh\ntouch "$0.ran"\n',
      ".git/hooks/commit-msg": '#!/bin/sh\necho "Change-Id: 1" >> "$1"\n',
    }
    writeFiles(made.folder, hooks)
    for (const hook of Object.keys(hooks)) chmodSync(join(made.folder, hook), 0o755)
    return made
  }

  test("say when they skipped hooks", async () => {
    expect(await hooked({}, ownFile).spawn(isolated("x"))).toContain(
      "skipped the repository's hooks (pre-commit, commit-msg)",
    )
  })

  test("run hooks and are signed on request, and a hook's complaint goes back to the child", async () => {
    const made = hooked({ landing: { hooks: true } }, ({ turn, write }) =>
      write({ x: turn === 0 ? "TODO\n" : "done\n" }),
    )
    const signer = join(
      scratchFolder({ sign: '#!/bin/sh\ncat >/dev/null; printf "\\n[GNUPG:] SIG_CREATED \\n" >&2; echo SIGNATURE\n' }),
      "sign",
    )
    chmodSync(signer, 0o755)
    made.git("config", "gpg.program", signer)
    made.git("config", "commit.gpgSign", "true")
    expect(await made.spawn(isolated("x"))).not.toContain("skipped")
    expect(existsSync(join(made.folder, ".git/hooks/post-commit.ran"))).toBe(false)
    expect(made.prompts[1]).toMatch(/\+TODO[\s\S]*hooks refused/)
    expect(made.git("cat-file", "commit", "HEAD")).toMatch(/gpgsig SIGNATURE[\s\S]*Change-Id: 1/)
    expect([made.read("x"), made.git("status", "--short"), made.git("branch")]).toEqual(["done\ntidy\n", "", "* main"])
  })

  test("that cannot be signed are not held against the child", async () => {
    const made = project(FILES, ownFile, { landing: { hooks: true } })
    made.git("config", "gpg.program", "false")
    made.git("config", "commit.gpgSign", "true")
    expect(await made.spawn(isolated("x"))).toMatch(/could not be signed[\s\S]*kept on branch/)
    expect(made.prompts).toHaveLength(1)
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

describe("the merge queue", () => {
  const quick = { verify: { evidence: false } }
  const ids = [..."abcdefgh"]

  /** Eight candidates that are all ready at once, since the first to land is held until then. */
  async function crowd(check: string, child: Parameters<typeof project>[1]) {
    const gate = join(scratchFolder(), "open")
    const made = project({}, child, quick)
    const held = `git symbolic-ref -q HEAD || until test -e '${gate}'; do sleep 0.05; done; ${check}`
    await made.spawn(
      ids.map((id) => ({ id, isolate: true, maxIterations: 1, check: held })),
      { background: true },
    )
    await until(() => [...made.latest().tasks.values()].every(({ spans }) => spans.at(-1)?.phase === "landing"))
    await Bun.write(gate, "")
    await made.runs({ action: "wait" })
    return made
  }

  test("checks ready candidates together, and a shared check once", async () => {
    const { latest, git } = await crowd("true", ownFile)
    const finished = latest().batches.filter(({ tasks }) => tasks.length > 0)
    expect([latest().status, git("rev-list", "--count", "--no-merges", "HEAD")]).toEqual(["succeeded", "9"])
    expect(finished.every(({ checks }) => checks <= 1)).toBe(true)
    expect(Math.max(...finished.map(({ tasks }) => tasks.length))).toBeGreaterThanOrEqual(4)
  })

  test("lands the innocent, and sends back only the culprit", async () => {
    const meet = meeting(8)
    const { latest, prompts, git } = await crowd("test ! -e c -o ! -e f -o -e glue", ({ name, turn, write }) =>
      turn > 0 ? write({ glue: "1" }) : write({ [name]: "1" }).then(meet),
    )
    const sentBack = latest().batches.flatMap((batch) => batch.sentBack)
    expect([latest().status, prompts.length, git("ls-files").split("\n").length]).toEqual(["succeeded", 9, 9])
    expect([["c"], ["f"]]).toContainEqual(sentBack)
  })

  test("six writers on one file all get through, with one mending each", async () => {
    const meet = meeting(6)
    const { isolate, read, prompts } = project({ list: "" }, async ({ name, turn, sh }) => {
      await (turn === 0 ? sh(`echo ${name} >> list`).then(meet) : sh("grep -v '^[<=>]' list > kept; mv kept list"))
    })
    expect(await isolate(...ids.slice(0, 6).map((id) => ({ id })))).toContain("6 done")
    expect([read("list").split("\n").sort().join(""), prompts.length]).toEqual(["abcdef", 11])
  })

  test("a slow candidate holds up no other", async () => {
    const gate = join(scratchFolder(), "open")
    const made = project(
      {},
      async (hands) => {
        if (hands.name === "quick") await until(() => existsSync(`${gate}.reached`))
        await ownFile(hands)
      },
      quick,
    )
    const slow = `git symbolic-ref -q HEAD || { touch '${gate}.reached'; until test -e '${gate}'; do sleep 0.05; done; }`
    await made.spawn([{ id: "slow", isolate: true, check: slow }, ...isolated("quick")], { background: true })
    await until(() => made.latest().tasks.get("quick").outcome)
    expect(made.git("ls-files")).toBe("quick")
    await Bun.write(gate, "")
    expect(await made.runs({ action: "wait" })).toContain("2 done")
  })

  test("a file of the user's holds back only the task that changes it", async () => {
    const meet = meeting(3)
    const made = project({}, (hands) => ownFile(hands).then(meet), quick)
    writeFiles(made.folder, { y: "mine" })
    await made.spawn(isolated("x", "y", "z"))
    expect(["x", "y", "z"].map((id) => made.outcome(id).status)).toEqual(["done", "failed", "done"])
  })
})
