// Slow: it makes many workspaces.
import { describe, expect, test } from "bun:test"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { until } from "../../../harness/until.ts"
import { listRuns } from "../../../src/journal/runs.ts"
import { writeFiles } from "../../scratch.ts"
import { FAILED_TURN, meeting, project } from "./careless.ts"
import { drive } from "./drive.ts"
import { barrier, LINES, onDisk } from "./user.ts"

const ownFile = ({ name, write }) => write({ [name]: `${name}\n` })
const tasks = (ids: string) => [...ids].map((id) => ({ id }))
const never = () => new Promise(() => {})

describe("the line", () => {
  test("reaches the user once, when the run ends, and only a reader that needs a writer sees it before", async () => {
    const seen: Record<string, boolean[]> = {}
    const made = project({}, async (hands) => {
      const { name, directory } = hands
      if (name === "x") return ownFile(hands)
      await until(() => made.outcome("x"), 60_000)
      seen[name] = [directory === made.folder, ...[directory, made.folder].map((top) => existsSync(join(top, "x")))]
    })
    await made.spawn([{ id: "x" }, { id: "free", agent: "reader" }, { id: "after", agent: "reader", needs: ["x"] }])
    expect(seen).toEqual({ free: [true, false, false], after: [false, true, false] })
    expect([made.read("x"), made.latest().moves]).toEqual(["x\n", 1])
  })

  test("takes four writers of one file, with one mending each", async () => {
    const meet = meeting(4)
    const { spawn, read, prompts } = project({ list: "" }, async ({ name, turn, sh }) => {
      await (turn === 0 ? sh(`echo ${name} >> list`).then(meet) : sh("grep -v '^[<=>]' list > kept; mv kept list"))
    })
    expect(await spawn(tasks("abcd"))).toContain("4 done")
    expect([read("list").split("\n").sort().join(""), prompts.length]).toEqual(["abcd", 7])
  })

  test.each([
    ["", 2, "one nine"],
    ["a -merge\n", 3, "mended"],
  ])("merges two edits of a file as git would with the attributes %j", async (attributes, turns, result) => {
    const meet = meeting(2)
    const made = project({ a: LINES, ".gitattributes": attributes }, ({ name, turn, write }) =>
      turn > 0
        ? write({ a: "mended" })
        : write({ a: name === "x" ? LINES.replace("1", "one") : LINES.replace("9", "nine") }).then(meet),
    )
    await made.spawn(tasks("xy"))
    expect([
      made.prompts.length,
      made
        .read("a")
        .match(/[a-z]+/g)
        .join(" "),
    ]).toEqual([turns, result])
  })

  test("follows one task's rename with another's edit, and has a file that meets a folder mended", async () => {
    const meet = meeting(4)
    const commands = { w: "mv a moved", x: "echo 10 >> a", y: "echo 1 > d", z: "mkdir d; echo 1 > d/e" }
    const made = project({ a: LINES }, ({ name, turn, sh }) =>
      turn > 0 ? sh("rm -rf d d~*; echo mended > d") : sh(commands[name]).then(meet),
    )
    await made.spawn(tasks("wxyz"))
    expect([made.read("moved"), made.read("d"), made.prompts.length]).toEqual([`${LINES}10\n`, "mended\n", 5])
    await made.runs({ action: "undo" })
    expect(made.git("status", "--short")).toBe("")
  })

  test("is not held up by a task whose check is slow", async () => {
    const slow = barrier()
    const made = project({}, async (hands) => {
      if (hands.name === "quick") await slow.reached()
      await ownFile(hands)
    })
    await made.spawn([{ id: "slow", check: slow.command }, { id: "quick" }], { background: true })
    await until(() => made.latest().tasks.get("quick").merged, 60_000)
    slow.open()
    expect(await made.runs({ action: "wait" })).toContain("2 done")
  })

  test.each(["changes", "commits"])(
    "as %s, loses to a file of the user's only what changes or needs it",
    async (land) => {
      const made = project({}, (hands) => ownFile(hands).then(() => writeFiles(made.folder, { y: "mine" })))
      await made.spawn([...tasks("xy"), { id: "z", needs: ["y"] }], { land })
      expect([..."xyz"].map((id) => made.outcome(id).status)).toEqual(["done", "failed", "skipped"])
      expect([Object.keys(onDisk(made.folder)).sort(), made.read("y")]).toEqual([["x", "y"], "mine"])
      await made.sh("rm y")
      await made.runs({ action: "resume" })
      expect([[..."xyz"].map(made.read).join(""), made.prompts.length]).toEqual(["x\ny\nz\n", 3])
    },
  )

  test("holds no lock while it is checked, so another run can be undone", async () => {
    const check = barrier()
    const made = project({}, ownFile)
    const [run] = /run_\w+/.exec(await made.spawn([{ id: "x" }]))
    await made.spawn([{ id: "y" }], { check: `test ! -e y || ${check.command}`, background: true })
    await check.reached()
    expect(await made.runs({ action: "undo", run })).toContain("Undone.")
    check.open()
    await made.runs({ action: "wait" })
    expect(made.git("status", "--short")).toBe("?? y")
  })
})

describe("after Esc", () => {
  /** `x` and `y`, which needs it, have ended, and `z` was at work. */
  async function stopped(land: string) {
    const made = project({ a: "1" }, async (hands) => {
      await ownFile(hands)
      if (hands.name !== "z" || hands.turn > 0) return
      void made.runs({ action: "cancel" })
      await never()
    })
    const report = await made.spawn([{ id: "x" }, { id: "y", needs: ["x"] }, { id: "z", needs: ["y"] }], { land })
    expect(report).toContain("It is kept, for resume or apply.")
    expect([made.git("status", "--short"), made.git("rev-list", "--count", "--all")]).toEqual(["", "1"])
    return { ...made, names: () => Object.keys(onDisk(made.folder)).sort().join("") }
  }

  test.each(["changes", "commits"])("nothing has arrived, and a resume brings all as %s", async (land) => {
    const { runs, names, prompts, latest } = await stopped(land)
    await runs({ action: "resume" })
    expect([names(), prompts.length, latest().status]).toEqual(["axyz", 4, "succeeded"])
  })

  test("apply brings what had ended, with a warning, and a resume the rest", async () => {
    const { runs, names, read } = await stopped("changes")
    expect(await runs({ action: "apply" })).toContain("Warning: x has not passed the gate")
    expect(names()).toBe("axy")
    await runs({ action: "resume" })
    expect([names(), read("x")]).toEqual(["axyz", "x\n"])
    await runs({ action: "undo" })
    expect(names()).toBe("a")
  })

  test("a resume hands over nothing that needs what the user has discarded", async () => {
    const { runs, names, outcome, latest } = await stopped("changes")
    await runs({ action: "discard", task: "x" })
    await runs({ action: "resume" })
    expect([names(), outcome("y").detail, latest().status]).toEqual(["a", "it needs x (discarded)", "unfinished"])
  })
})

describe("between a workspace and the checkout", () => {
  const appending = async ({ name, directory, write }) =>
    write({ log: `${await Bun.file(join(directory, "log")).text()}${name}\n`, [name]: "1" })

  test("each task sees what it needs, and undo and apply take all in order", async () => {
    const made = project({ log: "start\n" }, appending)
    const before = onDisk(made.folder)
    const chain = [..."wxyz"].map((id, at) => ({ id, isolate: at % 2 === 0, needs: at ? ["wxyz"[at - 1]] : [] }))
    expect(await made.spawn(chain)).not.toContain("also changed")
    const after = onDisk(made.folder)
    expect(made.read("log")).toBe("start\nw\nx\ny\nz\n")
    expect(await made.runs({ action: "undo" })).toContain("Undone.")
    expect(onDisk(made.folder)).toEqual(before)
    await made.runs({ action: "apply" })
    expect(onDisk(made.folder)).toEqual(after)
  })

  test("the line takes in a task's files, and nothing that the user typed elsewhere", async () => {
    const made = project({ log: "", draft: "old\n" }, async (hands) => {
      if (hands.name === "y") return hands.sh("cat log draft > y")
      writeFiles(made.folder, { draft: "typed\n" })
      await appending(hands)
    })
    await made.spawn([
      { id: "x", isolate: false },
      { id: "y", needs: ["x"] },
    ])
    expect([made.read("y"), made.read("draft")]).toEqual(["x\nold\n", "typed\n"])
  })

  test("work that fails the run's check is not handed over for a task that waits there", async () => {
    const made = project({ log: "" }, ownFile)
    await made.spawn([{ id: "x" }, { id: "y", isolate: false, needs: ["x"] }], { check: "test ! -e x" })
    expect([made.outcome("x").status, made.outcome("y").status]).toEqual(["failed", "skipped"])
    expect(made.git("status", "--short")).toBe("")
  })
})

describe("a nested run", () => {
  function nesting(ending?: object) {
    const seen: boolean[] = []
    const made = project(
      { a: "1" },
      async (hands) => {
        await ownFile(hands)
        if (hands.name !== "outer") return
        await drive({ app: made.app, call: hands.call }).spawn([{ id: "inner" }], { land: "commits" })
        seen.push(...[hands.directory, made.folder].map((top) => existsSync(join(top, "inner"))))
        return ending
      },
      { agents: { worker: { permission: { spawn_agent: "allow" } } } },
    )
    const inner = () => listRuns(made.app.project.repository).find(({ parent }) => parent).id
    return { ...made, seen, inner }
  }

  test("lands on its parent's line, and goes with that work", async () => {
    const { spawn, runs, seen, git, inner } = nesting()
    await spawn([{ id: "outer" }])
    expect([seen, git("status", "--short")]).toEqual([[true, false], "?? inner\n?? outer"])
    await expect(runs({ action: "undo", run: inner() })).rejects.toThrow("Name that run instead")
    await runs({ action: "undo" })
    expect(git("status", "--short")).toBe("")
  })

  test("does not reach the user when its parent fails", async () => {
    const { spawn, git, outcome } = nesting(FAILED_TURN)
    await spawn([{ id: "outer" }])
    expect([git("status", "--short"), outcome("outer").changes.files]).toEqual(["", ["inner", "outer"]])
  })

  test("of a task in the checkout is named by the undo that leaves it", async () => {
    const { spawn, runs, git, inner } = nesting()
    await spawn([{ id: "outer", isolate: false }])
    expect(await runs({ action: "undo" })).toMatch(new RegExp(`Taken out in part.*${inner()}`))
    await runs({ action: "undo", run: inner() })
    expect([git("status", "--short"), git("ls-files")]).toEqual(["", "a"])
  })
})

test("a task that starts late sees the work that it needs, and no other's", async () => {
  let seen: string
  const made = project({ "a.txt": "1" }, async ({ name, write, sh }) => {
    if (name === "need") await until(() => made.latest().tasks.get("other").merged)
    if (name === "late") seen = await sh("ls; git log --all --name-only --format=")
    await write({ [`${name}.js`]: "1" })
  })
  await made.spawn([{ id: "other" }, { id: "need" }, { id: "late", needs: ["need"] }])
  expect([seen.includes("need.js"), seen.includes("other.js")]).toEqual([true, false])
  expect(["other", "need", "late"].map((name) => made.read(`${name}.js`))).toEqual(["1", "1", "1"])
})

test.each([
  ["is shown once what to leave out, if that is rejected", false, "good\nold\n", ["added", "removed"]],
  ["is not asked again, if that is mended", true, "good\nbad\nold\n", ["added"]],
])("a child whose conflict was with work that is sent back %s", async (_, mends, list, conflicts) => {
  const both = meeting(2)
  const seen: string[] = []
  const made = project(
    { list: "old\n" },
    async ({ name, turn, text, sh }) => {
      if (turn === 0) await both()
      if (name === "bad") {
        if (turn === 0) return sh("printf 'bad\\nold\\n' > list; touch broken")
        return sh(mends ? "rm broken" : "true")
      }
      if (turn === 0) await until(() => made.latest().tasks.get("bad").merged)
      const shown = turn > 0 ? await sh(text.match(/`(git diff [^`]*)`/)[1]) : ""
      await sh(`printf 'good\\n${shown.includes("+bad") ? "bad\\n" : ""}old\\n' > list`)
      if (turn > 0) seen.push(shown.includes("\n-bad") ? "removed" : "added")
    },
    { verify: { gate: "test ! -e broken" } },
  )
  await made.spawn([{ id: "bad" }, { id: "good" }])
  expect([made.read("list"), seen]).toEqual([list, conflicts])
})
