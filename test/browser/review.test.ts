// Slow: it starts Chromium.
import { describe, expect, test } from "bun:test"
import { startCli } from "../../harness/cli.ts"
import { allHosts, inMemory, shell, until, write } from "../../harness/index.ts"
import { requestsOf, scriptTeam, spawnOrder, steps } from "../host/team.ts"
import { chromiumPath } from "./chromium.ts"
import { filesShown, newestRun, rewrite } from "./deciding.ts"
import { tabTo } from "./screen.ts"
import { useViewer } from "./visit.ts"

const view = useViewer()

const MARKUP = '<img src=x onerror="alert(1)">'
const SUM = "export function sum(a, b) {\n  return a - b\n}\n"
const FIXED = `// Adds two numbers.\nexport function sum(a, b) {\n  return a + b // ${MARKUP}\n}\n`
const files = { "src/sum.js": SUM, "test/old.sh": "false\n", "notes.txt": "one\n" }

describe.skipIf(!chromiumPath)("Reviewing a run", () => {
  allHosts("in the viewer", (host, { policy }) => {
    const app = host.shared({ files })

    test("the diff stands beside its evidence, warnings come first, and a lock file hides no source", async () => {
      const lock = `node -e "for (let n = 0; n < 4000; n++) console.log(n + ' ' + 'x'.repeat(150))" > a.lock`
      scriptTeam(app, {
        sum: steps([...rewrite("src/sum.js", FIXED), write("test/sum.sh", "true\n"), shell(lock)]),
        bend: steps(rewrite("test/old.sh", "true\n")),
        Review: () => "The sum is right.\nAPPROVE",
      })
      const check = "grep 'a + b' src/sum.js || { echo 'sum subtracts'; false; }"
      const list = [
        { id: "sum", review: true, check },
        { id: "bend", check: "sh test/old.sh" },
      ]
      await (await app.session()).prompt(spawnOrder(list, { check: "sh test/sum.sh" }))
      expect(requestsOf(app, "Review")[0].firstUser).toContain("+  return a + b")

      const visit = await view(app)
      const { page, open, press, sees, shots, get } = visit
      await open()
      await sees(/bend Not verified.*bend Warning: existing tests were changed/, ".warnings")
      await sees("passes on the final tree", ".deciding .success")
      await shots("overview")
      await press("v")
      expect(await filesShown(visit)).toEqual(["a.lock", "src/sum.js", "test/old.sh", "test/sum.sh"])
      await sees(/a\.lock\+4000 −0cut.*test\/old\.sh\+1 −1test changed/, ".file-list")
      expect(await page.locator(".review section h2 a").allTextContents()).toEqual(["bend", "sum"])
      await sees(`+  return a + b // ${MARKUP}`, '.diff .added[data-line="3"]')
      await sees("return", ".diff .added .is-kwd")
      expect(await page.locator(".diff img").count()).toBe(0)
      await shots("review")

      await press("n")
      await sees(/The last \d+ lines are not shown. opencode-ultra diff run_/, ".file")
      await press("n")
      await sees("src/sum.js", "summary:focus")
      await press("j")
      await sees("3 files", ".review")
      await sees(
        /Fails without the change.*Passes with it.*Approved.*Tests added in test\/sum.sh.*Landed as/,
        ".evidence",
      )
      for (const [label, output] of [
        ["Fails without the change", "sum subtracts"],
        ["Approved", "The sum is right."],
      ]) {
        await page.locator("summary", { hasText: label }).press("Enter")
        await sees(output, ".evidence .text")
      }
      await shots("review-task")
      await page.reload()
      await sees("3 files", ".review")

      const released = await get(`/runs/${await newestRun(visit)}/tasks/sum/diff`)
      expect(released).toMatchObject({ source: "landed", cut: true, patch: expect.stringContaining("+  return a + b") })
    })

    policy("a task that fails after the merge has only its own diff", async () => {
      const visit = await view(app)
      scriptTeam(app, {
        first: steps([write("first.txt", "1\n")]),
        late: async (request) => {
          await until(async () => (await visit.get("/runs"))[0].statuses[0] === "done")
          return request.lastUser.startsWith("late") ? steps([write("late.txt", "2\n")])(request) : "I cannot mend it."
        },
      })
      const late = { id: "late", maxIterations: 1, check: "test -e late.txt && test ! -e first.txt" }
      await (await app.session()).prompt(spawnOrder([{ id: "first" }, late]))
      const run = await newestRun(visit)
      await visit.open(`#/runs/${run}/late?tab=diff`)
      expect(await filesShown(visit)).toEqual(["late.txt"])
      await visit.open(`#/runs/${run}?view=review`)
      await visit.sees(/first\.txt\+1 −0late\.txt\+1 −0not landed/, ".file-list")
      await visit.sees(`opencode-ultra apply ${run} --task 'late'`, ".evidence")
    })

    test("attempts stand side by side, with their costs and why one won", async () => {
      scriptTeam(app, {
        greet: (request) => steps([write("greet.py", `print("hello from ${request.model}")\n`)])(request),
        Several: () => "Both work.\nThe second is plainer. PICK: 2",
      })
      const greet = { id: "greet", check: "grep hello greet.py", attempts: ["a/small", "a/big"], pick: "best" }
      await (await app.session()).prompt(spawnOrder([greet]))
      const visit = await view(app)
      const { page, open, press, sees, shots, click } = visit
      await open()
      await sees("Attempts", ".deciding")
      await press("c")
      await sees("greet#2 won: momus chose it. Both work. The second is plainer.", ".attempts")
      const [loser, winner] = ['[aria-label="greet#1"]', '[aria-label="greet#2"]']
      await sees(/Modela\/small.*Cost\$0\.0.*it passed, but greet#2 won.*not landed.*hello from .*small/s, loser)
      await sees(/won.*Modela\/big.*Cost\$0\.0.*Verified.*hello from .*big/s, winner)
      await sees(/^runner-up$/, `${loser} .badge`)
      const [left, right] = await Promise.all([loser, winner].map((card) => page.locator(card).boundingBox()))
      expect([right.y, right.x > left.x]).toEqual([left.y, true])
      await shots("attempts")

      await click("Undo task…", winner)
      await click("Undo", "dialog")
      await sees("Apply task…", winner)
      await tabTo(page.locator(loser).getByRole("button", { name: "Apply task…" }), "Shift+Tab")
      await sees("Warning: greet#1 was not chosen: it passed, but greet#2 won", "dialog .warning")
      await click("Apply", "dialog")
      await sees("Applied.", "#notices")
      expect(app.read("greet.py")).toContain("small")
      await open(`#/runs/${await newestRun(visit)}?view=review`)
      await sees(/hello from \S*small/, ".review .diffs")
      expect(await filesShown(visit)).toEqual(["greet.py", "greet.py"])
      await sees("Undone: greet#2. Applied: greet#1. That ran no checks.", ".deciding")
      await sees("Undo run…", ".deciding")
    })

    policy("a task that fails in the checkout says that its edits are still there, until they are undone", async () => {
      scriptTeam(app, { spoil: steps(rewrite("notes.txt", "two\n")) })
      await (await app.session()).prompt(
        spawnOrder([{ id: "spoil", isolate: false, check: "grep three notes.txt", maxIterations: 1 }]),
      )
      const visit = await view(app)
      await visit.open()
      await visit.sees("spoil It did not finish, and its edits are still in the checkout: notes.txt", ".warnings")
      await visit.shots("failed-in-checkout")
      await visit.click("Undo task…")
      await visit.click("Undo", "dialog")
      await visit.page.locator(".warnings", { hasText: "still in the checkout" }).waitFor({ state: "detached" })
      expect(app.read("notes.txt")).toBe("one\n")
    })
  })

  inMemory("that verified someone's change", (host) => {
    test("a finding stands beside its test and both runs, and the change can be read but not undone", async () => {
      const ultra = { verify: { review: true, gate: "true" } }
      const app = await host.sandbox({ files: { "lib.js": "exports.sum = (a, b) => a + b\n" }, ultra })
      app.write({ "lib.js": "exports.sum = (a, b) => a - b\n" })
      const proof = 'require("node:test")("adds", () => require("assert").equal(require("./lib.js").sum(1, 2), 3))\n'
      const answer = "It subtracts.\n<proof>node --test sum.test.js</proof>\nBLOCK"
      scriptTeam(app, { Review: steps([write("sum.test.js", proof)], answer) })
      await startCli(app, ["verify"]).ended
      const visit = await view(app)
      const { page, open, sees, press, get, shots } = visit
      await open()
      await page.locator(".verdict.failure summary", { hasText: "Finding 1 (a regression)" }).press("Enter")
      await sees(/sum\.test\.js.*\+require\("node:test"\)/s, "[aria-label='The test']")
      await sees(/✓.*pass 1/s, "[aria-label='At the start']")
      await sees(/✕.*fail 1/s, "[aria-label='On the result']")
      await shots("finding")
      expect(await get(`/runs/${await newestRun(visit)}/choices`)).toEqual({ actions: [] })
      await press("v")
      expect(await filesShown(visit)).toEqual(["lib.js"])

      await startCli(app, ["verify", "--no-review"]).ended
      await open(`#/runs/${await newestRun(visit)}`)
      await sees("succeeded", ".page-head")
      await sees("Gate `true` passes.", ".banners")
      await shots("verified")
    })
  })

  inMemory("as part of a job", (host) => {
    test("a chat's runs stand together, with one net diff, outdated verdicts and one undo", async () => {
      const app = await host.sandbox({ files: { "notes.txt": "one\n" }, ultra: { verify: { gate: "true" } } })
      scriptTeam(app, { two: steps(rewrite("notes.txt", "two\n")), three: steps(rewrite("notes.txt", "three\n")) })
      const session = await (await app.serve()).session()
      for (const id of ["two", "three"]) await session.prompt(spawnOrder([{ id }]))
      const { page, open, sees, click, shots } = await view(app)
      await open()
      await page.getByRole("link", { name: "One chat, 2 runs" }).click()
      await sees(/-one\n\+three/, ".diff")
      await sees("Outdated: this verdict", ".review [aria-label=two]")
      await shots("job")
      await click("Undo job…")
      await click("Undo", "dialog")
      await sees("None of this chat's work is in the checkout.", ".diffs")
      // The page may show the result before the request has its answer, and takes no other action until then.
      await page.locator("[aria-busy=true]").waitFor({ state: "detached" })
      expect(app.read("notes.txt")).toBe("one\n")
      await click("Apply job…")
      await click("Apply", "dialog")
      await sees("+three", ".diff")
    })
  })

  inMemory("that has not ended", (host) => {
    test("each task has its own diff and says where the work is, while it runs and after a crash", async () => {
      const app = await host.sandbox({ files })
      const secondFile = Promise.withResolvers<void>()
      scriptTeam(app, {
        apart: steps([write("new.txt", "new\n"), write(".env.local", "KEY=hunter2\n"), { hang: true }]),
        near: async (request) => {
          if (request.results.length === 2) await secondFile.promise
          return (
            [...rewrite("notes.txt", "two\n"), write("more.txt", "more\n")][request.results.length] ?? { hang: true }
          )
        },
      })
      const doomed = await app.serve()
      await (await doomed.session()).send(spawnOrder([{ id: "apart" }, { id: "near", isolate: false }]))
      await until(() => ["apart", "near"].map((name) => requestsOf(app, name).length).join() === "3,3")
      const visit = await view(app)
      const { page, open, sees, click, shots } = visit
      const run = await newestRun(visit)

      await open(`#/runs/${run}/near?tab=diff`)
      expect(await filesShown(visit)).toEqual(["notes.txt"])
      await sees("Its edits so far are in your checkout.", ".task-panel")
      secondFile.resolve()
      await sees("+more", ".diff")
      await open(`#/runs/${run}/apart?tab=diff`)
      await sees("Its work so far is in the workspace", ".task-panel")
      expect(await filesShown(visit)).toEqual([".env.local", "new.txt"])
      expect(await page.content()).not.toContain("hunter2")

      await doomed.kill()
      await sees("near It did not finish, and its edits are still in the checkout: notes.txt, more.txt", ".warnings")
      await (await (await app.serve()).session()).prompt("Hello")
      app.write({ "mine.txt": "mine\n" })
      await open(`#/runs/${run}?view=review`)
      await sees("Its work so far is saved, and not in your checkout.", ".evidence")
      await sees(/mine\.txt.*may be your change/, ".file")
      expect((await filesShown(visit)).slice(-4)).toEqual(["mine.txt", "more.txt", "new.txt", "notes.txt"])
      await shots("interrupted")

      await tabTo(page.getByRole("button", { name: "Give up…" }))
      await click("Give up", "dialog")
      await sees("Apply run…", ".deciding")
      await sees("its edits are still in the checkout: notes.txt, more.txt", ".warnings")
      await sees("+two", ".diff")
      await click("Undo run…")
      await sees("more.txt", "dialog")
      await click("Undo", "dialog")
      await sees("Undone.", "#notices")
      expect([app.read("notes.txt"), app.git("status", "--short")]).toEqual(["one\n", "?? mine.txt"])
    })
  })
})
