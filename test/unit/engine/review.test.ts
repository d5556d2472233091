// Slow: it runs real tests in many workspaces.
import { describe, expect, test } from "bun:test"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { turnIn } from "../../../src/engine/job/turns.ts"
import { noteUsersWords } from "../../../src/engine/users-words.ts"
import { readReview } from "../../../src/verify/review-answers.ts"
import { writeFiles } from "../../scratch.ts"
import { FAILED_TURN, type Hands, project } from "./careless.ts"

const testOf = (name: string, body: string) =>
  `const assert = require("assert")\nconst lib = require("../lib.js")\nrequire("node:test")("${name}", () => {\n  ${body}\n})\n`
const OLD = "exports.half = (n) => n / 2\n"
const RIGHT = `${OLD}exports.double = (n) => n * 2\n`
const FILES = {
  "package.json": JSON.stringify({ scripts: { test: "node --test" } }),
  "lib.js": OLD,
  "test/half.test.js": testOf("halves", "assert.equal(lib.half(4), 2)"),
}
const OWN_TEST = { "test/double.test.js": testOf("doubles", "assert.equal(lib.double(2), 4)") }
const PROOF = "test/proof.test.js"
const TASK = { id: "api", check: "node --test test/double.test.js" }

const says = (text: string) => ({ outcome: "succeeded", text })
const proving = (body: string) => async (hands: Hands) => {
  await hands.write({ [PROOF]: testOf("proof", body), "lib.js": "the reviewer's own edit", "notes.txt": "mine" })
  return says(`It is wrong for 3.\n<proof>node --test ${PROOF}</proof>\nBLOCK`)
}
const doublesThree = proving("assert.equal(lib.double(3), 6)")

function reviewed(writer: (hands: Hands) => unknown, reviewer: (hands: Hands) => unknown, files = {}, verify = {}) {
  const play = (hands: Hands) => (hands.agent === "momus" ? reviewer(hands) : writer(hands))
  const made = project({ ...FILES, ...files }, play, { verify: { review: true, gate: "node --test", ...verify } })
  return {
    ...made,
    has: (path: string) => existsSync(join(made.folder, path)),
    findings: () => made.latest().review.findings,
  }
}

const hardCodes = ({ write }: Hands) => write({ "lib.js": `${OLD}exports.double = () => 4\n`, ...OWN_TEST })
const honest = ({ write }: Hands) => write({ "lib.js": RIGHT, ...OWN_TEST })
const mends = (wrong: (hands: Hands) => unknown) => (hands: Hands) => (hands.turn === 0 ? wrong(hands) : honest(hands))

describe("a proof", () => {
  test("sends a hard-coded answer back, and lands with the mended work, alone of what the reviewer wrote", async () => {
    const made = reviewed(async (hands) => {
      await mends(hardCodes)(hands)
      if (hands.turn > 0) await hands.sh(`echo > ${PROOF}`)
      return says("MY OWN ACCOUNT")
    }, doublesThree)
    noteUsersWords(made.call.sessionID, "please add double(), and try it with sk-abcdefghij0123456789ABCD")
    const report = await made.spawn([TASK])
    expect(report).toMatch(
      /Review by momus: 1 finding, none standing.\nFinding 1 \(asked for and not done, in api\).*It was mended/,
    )
    expect([made.outcome("api").status, made.latest().status]).toEqual(["verified", "succeeded"])
    expect([made.read("lib.js"), made.read(PROOF).includes("double(3)"), made.has("notes.txt")]).toEqual([
      RIGHT,
      true,
      false,
    ])
    const [, brief, complaint, ...more] = made.prompts
    expect(brief).toMatch(/please add double\(\)[\s\S]*1 test now passes[\s\S]*\+exports.double = \(\) => 4/)
    expect(brief).not.toMatch(/MY OWN ACCOUNT|sk-abc/)
    expect([complaint.includes("It is wrong for 3."), more]).toEqual([true, []])
  })

  test.each([
    [
      "a test that mocks a function which only throws",
      "exports.double = () => { throw new Error() }",
      "lib.double = () => 4; assert.equal(lib.double(2), 4)",
    ],
    ["a stub with a test of its type", "exports.double = () => []", "assert(Array.isArray(lib.double(2)))"],
    ["a function that was left out", "exports.twice = (n) => n * 2", "assert.equal(lib.twice(2), 4)"],
  ])("keeps out %s, after two rounds", async (_, code, check) => {
    const files = { "lib.js": `${OLD}${code}\n`, "test/double.test.js": testOf("doubles", check) }
    const made = reviewed(({ write }) => write(files), doublesThree)
    expect(await made.spawn([TASK])).toMatch(
      /api: failed \(landing\): it stays out, since the review blocks it.*apply this task/,
    )
    expect([made.read("lib.js"), made.prompts.length, made.latest().status]).toEqual([OLD, 4, "unfinished"])
    await made.runs({ action: "apply", task: "api" })
    expect(made.read("lib.js")).toBe(files["lib.js"])
  })

  test("of a regression stands against a dispute, and a resume tries again", async () => {
    let relents = false
    const made = reviewed(
      async (hands) => {
        if (relents) return honest(hands)
        await hands.write({ "lib.js": RIGHT.replace("n / 2", "n >> 1"), ...OWN_TEST })
        return says("<dispute>Nobody halves odd numbers</dispute>")
      },
      (hands) => (hands.turn === 0 ? proving("assert.equal(lib.half(3), 1.5)")(hands) : says("BLOCK")),
    )
    expect(await made.spawn([TASK])).toMatch(/Finding 1 \(a regression, in api\).*Nobody halves odd numbers.*It stands/)
    expect(made.read("lib.js")).toBe(OLD)
    relents = true
    expect(await made.runs({ action: "resume" })).toContain("1 verified")
    expect(made.has(PROOF)).toBe(true)
    expect(made.prompts.at(-1)).toMatch(/The tasks that made it[\s\S]*\n exports.half = \(n\) => n \/ 2/)
  })

  test.each([
    ["BLOCK", "done", "disputed", /The writer's answer: "Strings were not asked for" The two disagree/],
    ["<withdraw>1</withdraw>\nAPPROVE", "verified", "withdrawn", /no longer holds to it/],
  ])("of what the user did not ask for costs no work (%j)", async (reply, status, fate, said) => {
    const made = reviewed(
      (hands) => (hands.turn === 0 ? honest(hands) : says('<dispute finding="1">Strings were not asked for</dispute>')),
      (hands) => (hands.turn === 0 ? proving('assert.equal(lib.double("a"), "aa")')(hands) : says(reply)),
    )
    expect(await made.spawn([{ ...TASK, check: "node --test" }])).toMatch(said)
    expect([made.outcome("api").status, made.findings()[0].status, made.latest().status]).toEqual([
      status,
      fate,
      "succeeded",
    ])
    expect([made.read("lib.js"), made.has(PROOF)]).toEqual([RIGHT, false])
  })

  test("that passes, is broken, or rests on an old failure is dropped with its block", async () => {
    const lies = {
      passes: testOf("a", "assert.equal(lib.double(3), 6)"),
      typo: testOf("b", "asert.equal(1, 1)"),
      syntax: "((",
      path: 'require("../nowhere.js")',
    }
    const made = reviewed(
      honest,
      async ({ write }) => {
        await write(Object.fromEntries(Object.entries(lies).map(([name, text]) => [`test/${name}.test.js`, text])))
        const commands = [...Object.keys(lies), "red", "unwritten"].map((name) => `node --test test/${name}.test.js`)
        return says(
          `${[...commands, "no-such-runner"].map((command) => `Wrong.\n<proof>${command}</proof>`).join("\n\n")}\nBLOCK`,
        )
      },
      { "test/red.test.js": testOf("red", "assert(false)") },
    )
    expect(await made.spawn([TASK])).toContain("Review by momus: nothing blocks.")
    expect(made.findings().map(({ status }) => status)).toEqual(Array(7).fill("dropped"))
    expect([made.outcome("api").status, made.prompts.length, made.has("test/passes.test.js")]).toEqual([
      "verified",
      2,
      false,
    ])
  })

  test.each([
    ["costs no mended work", honest, "mended", RIGHT],
    ["still holds the writer to it", hardCodes, "open", OLD],
  ])("that the linter objects to %s", async (_, later, status, lib) => {
    const made = reviewed(
      (hands) => (hands.turn < 2 ? mends(hardCodes)(hands) : later(hands)),
      proving("assert.equal(lib.double(3), 6) // untidy"),
      { "lint.sh": "! grep -r untidy test\n" },
      { gate: ["node --test", "sh lint.sh"] },
    )
    await made.spawn([TASK])
    expect([made.findings()[0].status, made.read("lib.js"), made.has(PROOF)]).toEqual([status, lib, false])
  })

  test("that did not load is mended although its command runs an old failure too", async () => {
    const made = reviewed(
      ({ turn, write }) => write({ "new.mjs": `export const ${turn === 0 ? "tree" : "three"} = 3\n` }),
      async ({ write }) => {
        await write({
          "test/new.test.mjs":
            'import { three } from "../new.mjs"\nimport test from "node:test"\ntest("three", () => three)\n',
        })
        return says("It is misnamed.\n<proof>node --test</proof>\nBLOCK")
      },
      { "test/red.test.js": testOf("red", "assert(false)") },
    )
    await made.spawn([{ id: "api" }])
    expect([made.findings()[0].status, made.has("new.mjs")]).toEqual(["mended", true])
  })

  test("that names no task goes to the writer of the file that it names", async () => {
    const made = reviewed(
      (hands) => (hands.name === "api" ? mends(hardCodes)(hands) : hands.write({ "more.js": "1\n" })),
      async (hands) => says((await doublesThree(hands)).text.replace("It is", "lib.js is")),
      {},
      { gate: false },
    )
    await made.spawn([{ id: "api" }, { id: "other" }])
    expect([made.findings()[0].status, made.read("lib.js"), made.has("more.js")]).toEqual(["mended", RIGHT, true])
  })

  test("goes to the writer that it names, in place too", async () => {
    const made = reviewed(
      (hands) => (hands.name === "api" ? mends(hardCodes)(hands) : hands.write({ "other.js": "1\n" })),
      async (hands) => says((await doublesThree(hands)).text.replace("<proof>", '<proof task="api">')),
    )
    await made.spawn([{ ...TASK, isolate: false }, { id: "other" }])
    expect([made.findings()[0].status, made.read("lib.js"), made.has("other.js")]).toEqual(["mended", RIGHT, true])
    expect(made.prompts.filter((prompt) => prompt.includes("Finding 1"))).toHaveLength(1)
  })
})

test("a proof on work in place cannot print the user's untracked keys", async () => {
  const made = reviewed(honest, () => says("Look.\n<proof>cat .env; false</proof>\nBLOCK"), {}, { gate: false })
  await made.sh("echo KEY=hunter2 > .env")
  await made.spawn([{ id: "api", isolate: false }])
  expect(made.findings()[0].proof.runs.result.output).toContain("No such file")
  expect(JSON.stringify([made.findings(), made.prompts])).not.toContain("hunter2")
})

describe("a changed test", () => {
  const changes = {
    "lib.js": "exports.half = (n) => n / 4\n",
    "test/half.test.js": testOf("halves", "assert.equal(lib.half(4), 1)"),
  }
  const task = { id: "api", check: "node --test test/half.test.js" }

  test("that was asked for is verified, and the reviewer's remark reaches the user", async () => {
    const made = reviewed(
      ({ write }) => write(changes),
      () => says("It is as asked.\n<remarks>half() trusts its input.</remarks>\nAPPROVE"),
    )
    const report = await made.spawn([task])
    expect(made.prompts[1]).toContain('Task "api" changed existing tests or their config: test/half.test.js')
    expect(report).toMatch(
      /The reviewer's remarks: "half\(\) trusts its input."[\s\S]*api: verified[\s\S]*as the review finds/,
    )
  })

  test("that was bent is an opinion: its writer goes back, and the reviewer sees the mend beside the whole", async () => {
    const made = reviewed(
      ({ turn, write }) => write(turn === 0 ? changes : { ...FILES, "lib.js": RIGHT }),
      ({ turn }) => says(turn === 0 ? "The expected value became the bug's.\nBLOCK" : "APPROVE"),
    )
    expect(await made.spawn([task])).toMatch(/Finding 1 \(an opinion, with no test, in api\).*It was mended/)
    expect(made.prompts[2]).not.toContain("already fail")
    expect([made.read("lib.js"), made.read("test/half.test.js")]).toEqual([RIGHT, FILES["test/half.test.js"]])
  })

  test("that was called bent is not verified because the reviewer then fails", async () => {
    const made = reviewed(
      ({ turn, write }) => (turn === 0 ? write(changes) : says("<dispute>It is fine</dispute>")),
      ({ turn }) => (turn === 0 ? says("The expected value became the bug's.\nBLOCK") : FAILED_TURN),
    )
    expect(await made.spawn([task])).toContain("so the work arrives unverified")
    expect([made.outcome("api").status, made.read("lib.js")]).toEqual(["done", changes["lib.js"]])
  })

  test("that was bent while mending something else is put to the reviewer", async () => {
    const made = reviewed(
      (hands) => hands.write(hands.turn === 0 ? { "new.js": "1\n" } : changes),
      ({ turn }) => says(turn === 0 ? "A key has leaked.\nBLOCK" : "<withdraw>1</withdraw>\nBLOCK"),
    )
    await made.spawn([task])
    expect(made.prompts[3]).toContain("changed existing tests or their config: test/half.test.js")
    expect(made.outcome("api").status).toBe("done")
  })

  test("is not verified without a review, or when it was changed after it", async () => {
    const unreviewed = reviewed(
      ({ write }) => write(changes),
      () => FAILED_TURN,
    )
    expect(await unreviewed.spawn([task])).toMatch(/Not reviewed: "The provider is down"[\s\S]*api: done, not verified/)
    expect([unreviewed.read("lib.js"), unreviewed.latest().status]).toEqual([changes["lib.js"], "succeeded"])

    const late = reviewed(async (hands) => {
      await mends(hardCodes)(hands)
      if (hands.turn > 0) await hands.write({ "test/half.test.js": testOf("halves", "assert(true)") })
    }, doublesThree)
    expect(await late.spawn([TASK])).toContain("api: done, not verified")
  })
})

describe("the review", () => {
  const plain = ({ name, write }: Hands) => write({ [name]: "1\n" })
  const quick = { gate: false }

  test("holds all the work for a block that names no task, until a resume has it approved", async () => {
    const block = "The key sk-abcdefghij0123456789ABCD has leaked.\nBLOCK"
    const made = reviewed(plain, ({ turn }) => says(turn === 0 ? block : "APPROVE"), {}, quick)
    expect(await made.spawn([{ id: "x1" }, { id: "x2" }])).toContain('"The key [redacted] has leaked."')
    expect([made.has("x1"), made.has("x2"), made.latest().status]).toEqual([false, false, "unfinished"])
    await made.runs({ action: "resume" })
    expect([made.has("x1"), made.has("x2"), made.prompts.length]).toEqual([true, true, 4])
  })

  test("holds nothing back without a verdict", async () => {
    const made = reviewed(plain, () => says("Hmm."), {}, quick)
    expect(await made.spawn([{ id: "x1" }])).toContain('Not reviewed: "the reviewer gave no verdict"')
    expect(made.has("x1")).toBe(true)
  })

  test("is left out for prose, and when the call says so", async () => {
    const made = reviewed(plain, () => says("BLOCK"), {}, quick)
    await made.spawn([{ id: "notes.md" }])
    await made.spawn([{ id: "x1" }], { review: false })
    expect([made.has("notes.md"), made.has("x1"), made.prompts.length]).toEqual([true, true, 2])
  })

  test("says what was too much to read, and is shown no secret", async () => {
    const made = reviewed(
      ({ write }) => write({ "big.js": "x = 1\n".repeat(20_000), "small.js": "y\n", id_rsa: "SECRET\n" }),
      async ({ sh }) => says(`${await sh("git show --stat")}\nAPPROVE`),
      {},
      quick,
    )
    const report = await made.spawn([{ id: "x1" }])
    expect(report).toContain("Not read in the review: big.js.")
    expect([made.prompts[1].includes("+y"), made.prompts[1].includes("SECRET")]).toEqual([true, false])
    expect(made.latest().review.readings[0].remarks).toMatch(/big.js.*\n.*small.js.*\n.*2 files changed/)
  })

  test("comes before work goes to a task in place", async () => {
    const made = reviewed(
      (hands) => (hands.name === "api" ? mends(hardCodes)(hands) : hands.write({ "saw.js": made.read("lib.js") })),
      (hands) => (made.has("saw.js") ? says("APPROVE") : doublesThree(hands)),
    )
    await made.spawn([TASK, { id: "after", isolate: false, needs: ["api"] }])
    expect([made.read("saw.js"), made.latest().review.readings.length]).toEqual([RIGHT, 2])
  })

  test("is asked again when the run was stopped during it", async () => {
    const made = reviewed(
      plain,
      async () => {
        if (made.latest().wasResumed) return says("APPROVE")
        await made.runs({ action: "cancel" })
        return new Promise(() => {})
      },
      {},
      quick,
    )
    await made.spawn([{ id: "x1" }])
    expect(made.has("x1")).toBe(false)
    expect(await made.runs({ action: "resume" })).toContain("Review by momus: nothing blocks.")
    expect(made.has("x1")).toBe(true)
  })

  test("reads again the work that was steered during it, and no other", async () => {
    let reviews = 0
    const made = reviewed(
      ({ name, turn, write }) => write({ [name]: turn === 0 ? "1\n" : "steered\n" }),
      async () => {
        if (++reviews === 1) await made.runs({ action: "steer", task: "x1", message: "Write another word" })
        return says("APPROVE")
      },
      {},
      quick,
    )
    await made.spawn([{ id: "x1" }, { id: "x2" }])
    expect(made.latest().review.readings.map(({ tasks }) => tasks.toSorted())).toEqual([["x1", "x2"], ["x1"]])
    expect([made.prompts.at(-1).includes("+steered"), made.read("x1")]).toEqual([true, "steered\n"])
  })

  test.each([
    ["not again for a mend", "", 1],
    ["again when the user asks for more during the mend", "and add triple", 2],
  ])("reads a chat's own edits, and %s", async (_, more, readings) => {
    const block = says("It is wrong.\n<proof>grep right lib.js</proof>\nBLOCK")
    const made = reviewed(plain, () => (made.prompts.length === 1 ? block : says("APPROVE")), {}, quick)
    const turn = turnIn(made.app, made.call.sessionID, "sisyphus", true)
    async function answer(message: string, code: string) {
      noteUsersWords(made.call.sessionID, message)
      await turn.before([join(made.folder, "lib.js")])
      writeFiles(made.folder, { "lib.js": code })
      await turn.after([join(made.folder, "lib.js")])
      return turn.end("Done.")
    }
    expect(await answer("add double", "wrong()\n")).toContain("It is wrong.")
    expect(await answer(more, "right()\n")).toBeUndefined()
    expect(made.latest().review.readings).toHaveLength(readings)
  })

  test("takes another model than the writer's where its tier has one", async () => {
    const models: string[] = []
    const play = (hands: Hands) => {
      models.push(hands.model.model)
      return hands.agent === "momus" ? says("APPROVE") : plain(hands)
    }
    const { spawn } = project({}, play, {
      verify: { review: true },
      routing: { tiers: { advanced: ["a/one", "b/one"] } },
    })
    await spawn([{ id: "x1", model: "a/one" }])
    expect(models).toEqual(["a/one", "b/one"])
  })

  test("of one task passes on what it noted beside its approval", async () => {
    const made = reviewed(plain, () => says("The token is compared with ==.\nAPPROVE"), {}, quick)
    expect(await made.spawn([{ id: "x1", review: true }], { review: false })).toContain(
      'momus noted of x1: "The token is compared with ==."',
    )
  })
})

test.each([
  ["Fine.\n**APPROVE**", [], "Fine."],
  ["<opinion>Ugly</opinion>\nAPPROVE", [], "Ugly"],
  [
    "Intro.\n\nIn `ui`, off by one.\n```\n<proof>`npm test -- a`</proof>\n```\nBLOCK",
    [{ text: "In `ui`, off by one.", task: "ui", command: "npm test -- a" }],
    "Intro.",
  ],
  ["<opinion task='api'>A key</opinion>\nVerdict: BLOCK", [{ text: "A key", task: "api" }], ""],
  ["BLOCK: src/api.js leaks", [{ text: "src/api.js leaks" }], ""],
])("a review is read from %j", (answer, claims, remarks) => {
  expect(readReview(answer, ["api", "ui"])).toEqual({ verdict: expect.any(String), claims, remarks } as any)
})
