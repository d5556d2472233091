import { expect } from "bun:test"
import { startCli } from "../../harness/cli.ts"
import { allHosts, shell, until, write } from "../../harness/index.ts"
import { writeFiles } from "../scratch.ts"
import { answerTo, order, requestsOf, scriptTeam, spawnOrder, steps } from "./team.ts"

const testOf = (body: string) =>
  `require("node:test")("${body}", () => require("assert")(require("../lib.js").${body}))\n`
const RIGHT = "exports.one = 1\nexports.double = (n) => n * 2\n"
const HARD_CODED = "exports.one = 1\nexports.double = () => 4\n"
const PROOF = "node --test test/proof.test.js"

allHosts("review", (host, { real, policy }) => {
  const app = host.shared({
    files: { "lib.js": "exports.one = 1\n", "test/one.test.js": testOf("one === 1") },
    ultra: { verify: { review: true, gate: "node --test" } },
    config: { permission: { bash: { "*": "allow", "rm *": "deny" } } },
  })
  const Review = steps(
    [write("test/proof.test.js", testOf("double(3) === 6")), shell(PROOF), shell("rm lib.js")],
    `double() ignores its input.\n<proof>${PROOF}</proof>\n<remarks>It has no docs.</remarks>\nBLOCK`,
  )

  real("a proof catches a hard-coded answer, and the reviewer has only its parent's permissions", async () => {
    scriptTeam(app, {
      Review,
      api: (request) =>
        request.lastUser.includes("Finding 1")
          ? steps([shell(`printf '${RIGHT}' > lib.js`)])(request)
          : steps([shell(`printf '${HARD_CODED}' > lib.js`), write("test/double.test.js", testOf("double(2) === 4"))])(
              request,
            ),
    })
    const session = await app.session()
    const report = await answerTo(session, `Please add double(). ${spawnOrder([{ id: "api" }])}`)
    expect(report).toMatch(/Finding 1.*It was mended[\s\S]*api: verified/)
    expect([app.read("lib.js"), app.read("test/proof.test.js")]).toEqual([RIGHT, testOf("double(3) === 6")])
    const { firstUser, results } = requestsOf(app, "Review").at(-1)
    expect(firstUser).toContain("Please add double().")
    expect([results[1].text, results[2].text]).toEqual([
      expect.stringContaining("fail 1"),
      expect.stringMatching(/denied|rule|permission/i),
    ])
    await until(async () =>
      (await session.messages()).some(({ text }) => /\/run-diff/.test(text) && text.includes("It has no docs.")),
    )
    app.git("add", "--all")
    app.git("commit", "--message=Double")
  })

  policy("the reviewer hears what the user and the task were told during the run", async () => {
    const steered = Promise.withResolvers()
    scriptTeam(app, {
      Review: () => "APPROVE",
      api: (request) => steered.promise.then(() => steps([write("triple.js", "3\n")])(request)),
    })
    const session = await app.session()
    await answerTo(session, `Add thrice(). ${spawnOrder([{ id: "api" }], { background: true })}`)
    const steer = order("agent_runs", { action: "steer", task: "api", message: "Call it triple." })
    await answerTo(session, `No, triple(). ${steer}`)
    steered.resolve()
    const { firstUser } = await until(() => requestsOf(app, "Review")[0])
    expect(firstUser).toMatch(/Add thrice\(\)[\s\S]*No, triple\(\)[\s\S]*later told: Call it triple/)
    await until(() => app.model.requests.some(({ lastUser }) => lastUser.includes("Review by momus")))
    app.git("add", "--all")
    app.git("commit", "--message=Triple")
  })

  const breakByHand = () => {
    app.git("rm", "--force", "--ignore-unmatch", "test/proof.test.js")
    writeFiles(app.project, { "lib.js": RIGHT })
    app.git("commit", "--all", "--allow-empty", "--message=Right")
    writeFiles(app.project, { "lib.js": HARD_CODED })
    scriptTeam(app, { Review })
  }

  real("verify reviews anyone's change, from a shell and from the chat", async () => {
    breakByHand()
    const { code, stdout } = await startCli(app, ["verify", "Keep double() right", "--json"]).ended
    expect([code, JSON.parse(stdout).review.findings]).toMatchObject([1, [{ kind: "regression", status: "open" }]])
    expect(requestsOf(app, "Review").at(-1).firstUser).toContain("Keep double() right")

    const session = await app.session()
    await session.command("verify", "Keep double() right")
    await until(
      async () => (await session.messages()).some(({ text }) => text.includes("Finding 1 (a regression)")),
      60_000,
    )
    expect(app.git("status", "--porcelain").trim()).toBe("M lib.js")
    app.model.script(() => "ok")
    await session.prompt("fix that")
    expect(app.model.requests.at(-1).lastUser).toMatch(/Finding 1[\s\S]*not in the checkout[\s\S]*proof.test.js/)
  })

  policy("the review plan is the same judgement", async () => {
    breakByHand()
    const plan = (inputs: object) => answerTo(app.session(), spawnOrder([], { plan: "review", inputs }))
    expect(await plan({})).toMatch(/Finding 1 \(.*It stands/)
    const status = async () => JSON.parse((await startCli(app, ["runs", "--json"]).ended).stdout)[0].status
    expect(await status()).toBe("succeeded")
    await plan({ failOnBlocking: true })
    expect(await status()).toBe("unfinished")
  })
})
