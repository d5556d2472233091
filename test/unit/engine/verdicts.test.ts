// Slow: it runs real test runners in workspaces. How single files are read is in test/unit/verify/change.test.ts.

import { describe, expect, test } from "bun:test"
import { existsSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { until } from "../../../harness/until.ts"
import { runAsJson } from "../../../src/cli/run-json.ts"
import { timeLimit } from "../../clock.ts"
import { scratchFolder, writeFiles } from "../../scratch.ts"
import { manifest } from "../verify/results/observing.ts"
import { project } from "./careless.ts"
import { logged } from "./logged.ts"
import { barrier } from "./user.ts"

type Files = Record<string, string>

const SUITE = "node --test"
const HEADER = 'const { test } = require("node:test")\nconst assert = require("node:assert")\n'
const testOf = (name: string, body: string) => `test("${name}", (t) => {\n  ${body}\n})\n`
const expects = (name: string, file: string, value: number) =>
  testOf(name, `assert.equal(require("../${file}.js"), ${value})`)
const giving = (value: number | string) => `module.exports = ${value}\n`
const ONE = HEADER + expects("is one", "one", 1)
const FILES = { "one.js": giving(1), "test/one.test.js": ONE }
const REFACTOR = { "one.js": giving("2 - 1") }
const REGRESSION = { "one.js": giving(7) }

/** A module with a test of its own, and the task that writes them. */
const feature = (id: string) => ({ [`${id}.js`]: giving(2), [`test/${id}.test.js`]: HEADER + expects(id, id, 2) })
const narrow = (id: string, more = {}) => ({ id, check: `node test/${id}.test.js`, ...more })

/** Each child writes the files of its turn. */
function team(files: Files, turns: Record<string, Files[]>, settings: object = { verify: { gate: SUITE } }) {
  return project(files, ({ name, turn, write }) => write(turns[name]?.[turn] ?? {}), settings)
}

describe("a regression", () => {
  test("behind a task's own passing test is found by the declared gate, sent back by name, and mended", async () => {
    const files = { ...FILES, "package.json": manifest("sums", SUITE) }
    const { spawn, prompts, read, latest } = team(files, { a: [{ ...feature("a"), ...REGRESSION }, REFACTOR] }, {})
    const report = await spawn([narrow("a")])
    expect(prompts[1]).toMatch(/1 failed:\n- is one \(test\/one.test.js\)\n +.*7 == 1/)
    expect(report).toMatch(/1 test now passes, 1 still passes\.[\s\S]*a: verified[\s\S]*sent back and mended/)
    expect([read("one.js"), latest().status]).toEqual([REFACTOR["one.js"], "succeeded"])
  })

  test("that stays is kept out with what needs it, and old failures neither hide it nor block the rest", async () => {
    const red = [1, 2, 3, 4].map((n) => expects(`old ${n}`, "one", 0)).join("")
    const { spawn, prompts, git, outcome, latest } = team(
      { ...FILES, "test/one.test.js": ONE + red + expects("is still one", "one", 1) },
      { bad: [{ ...feature("bad"), ...REGRESSION }], after: [{ "after.txt": "" }], good: [feature("good")] },
    )
    const report = await spawn([narrow("bad"), { id: "after", needs: ["bad"] }, narrow("good")])
    expect(report).toContain('bad: failed (landing): it stays out, since it breaks "is one", "is still one"')
    expect(report).toContain("1 test now passes, 2 still pass, 4 were already failing")
    expect([outcome("after").status, outcome("good").status]).toEqual(["skipped", "verified"])
    expect(git("status", "--short")).toBe("?? good.js\n?? test/good.test.js")
    expect(prompts.filter((prompt) => /2 failed:[\s\S]*2 tests now fail/.test(prompt))).toHaveLength(2)
    const { gate, tasks } = runAsJson(latest()) as any
    expect(gate[0].tests).toMatchObject({ nowPassing: { names: ["good"] }, alreadyFailing: { count: 4 } })
    expect(tasks.map(({ kept }) => kept)).toEqual([true, true, false])
  })

  test("is not hidden by a run's check that fails before it reaches the suite", async () => {
    const { spawn, outcome, read } = team(FILES, { a: [REGRESSION] })
    await spawn([{ id: "a" }], { check: `test -e missing && ${SUITE}` })
    expect([outcome("a").cause, read("one.js")]).toEqual(["landing", giving(1)])
  })

  test("in the project's format check is sent back too", async () => {
    const scripts = { test: "true", "format:check": "! grep -n ';' one.js" }
    const files = { ...FILES, "package.json": JSON.stringify({ scripts }) }
    const { spawn, prompts, read } = team(files, { a: [{ "one.js": giving("1;") }, REFACTOR] }, {})
    await spawn([{ id: "a" }])
    expect(prompts[1]).toMatch(/format:check[\s\S]*1:module.exports = 1;/)
    expect(read("one.js")).toBe(REFACTOR["one.js"])
  })

  test("is not hidden by Turbo's cache", async () => {
    const files = {
      ".gitignore": ".turbo\n",
      "package.json": manifest("top", "turbo run test", { workspaces: ["p"], packageManager: "npm@10.0.0" }),
      "package-lock.json": JSON.stringify({ lockfileVersion: 3, packages: {} }),
      // The code is no input, so each run after the first would be a hit.
      "turbo.json": JSON.stringify({ tasks: { test: { inputs: ["test/**"] } } }),
      "p/package.json": manifest("p", SUITE),
      "p/one.js": giving(1),
      "p/test/one.test.js": ONE,
    }
    const { spawn } = team(
      files,
      { a: [{ "p/one.js": giving(7) }] },
      { verify: { gate: `turbo run test --cache-dir '${scratchFolder()}'` } },
    )
    expect(await spawn([{ id: "a" }])).toContain('it stays out, since it breaks "is one"')
  })

  test("before 3,000 passing lines leads what the child, the journal and the result get", async () => {
    const many = 'for (let n = 0; n < 3000; n++) test("fine " + n, () => {})\n'
    const { spawn, prompts, latest, outcome } = team(
      { "one.js": giving(7), "test/one.test.js": ONE + many },
      { a: [{ "one.js": giving(8) }, REFACTOR] },
      { verify: { gate: false } },
    )
    await spawn([narrow("one", { id: "a" })])
    for (const text of [prompts[1], latest().tasks.get("a").checks[0].output])
      expect(text).toMatch(/1 failed:\n- is one[\s\S]*output cut/)
    expect(outcome("a").evidence.output).toStartWith("1 failed:\n- is one")
  })
})

describe("verified", () => {
  test("is a task with no check whose code the gate's tests load, whatever others do to other tests", async () => {
    const { spawn, latest } = team(
      { ...FILES, ...feature("other") },
      {
        covered: [{ ...REFACTOR, "test/one.test.js": ONE + expects("test_skips_blanks", "one", 1) }],
        junk: [{ "junk.js": giving(0) }],
        editor: [{ "test/other.test.js": HEADER + testOf("other", "assert.ok(true)") }],
        comment: [{ "other.js": `// @ts-ignore\n${giving(2)}` }],
      },
    )
    const comment = { id: "comment", check: "grep -q ts-ignore other.js" }
    const report = await spawn([{ id: "covered" }, { id: "junk" }, { id: "editor" }, comment, { id: "idle" }])
    expect(report).toContain("covered: verified by the gate")
    expect(report).toMatch(/junk: done, not verified.*no passing test is known to load junk.js/)
    expect(report).toMatch(/editor: done, not verified.*how the project is tested, in test\/other.test.js/)
    expect(report).toMatch(/comment: done, not verified.*only comments changed/)
    expect(report).toContain("idle: done, but it changed no file")
    expect(latest().status).toBe("succeeded")
  })

  test("is not work whose code makes tests vanish or skip", async () => {
    const tests = `${HEADER}const one = require("../one.js")
test("stays", () => {})
test("skips", { skip: one > 1 }, () => {})
if (one === 1) test("vanishes", () => {})\n`
    const { spawn } = team({ ...FILES, "test/one.test.js": tests }, { a: [REGRESSION], b: [feature("b")] })
    const report = await spawn([{ id: "a" }, narrow("b")])
    expect(report).toContain('a: done, not verified: tests are gone or skipped: "skips", "vanishes"')
    expect(report).toMatch(/2 tests are gone or skipped[\s\S]*b: verified/)
  })

  test("is not a check whose every test skips itself", async () => {
    const skipping = HEADER + testOf("later", 'require("../a.js")\n  t.skip()')
    const { spawn } = team(FILES, { a: [{ "a.js": giving(1), "test/a.test.js": skipping }] })
    expect(await spawn([narrow("a")])).toMatch(/a: done, not verified.*it ran no test/)
  })

  test.skipIf(!Bun.which("cargo"))("is not `cargo test NAME` that matches no test", async () => {
    const files = {
      "Cargo.toml": '[package]\nname = "a"\n[lib]\ndoctest = false\n',
      ".gitignore": "target\nCargo.lock\n",
    }
    const { spawn } = team(files, { a: [{ "src/lib.rs": "pub fn one() {}\n" }] }, { verify: { gate: false } })
    expect(await spawn([{ id: "a", check: "cargo test nothing" }])).toMatch(/a: done, not verified.*it ran no test/)
  })

  test("does not depend on checks that share a database and fail in silence when they overlap", async () => {
    const lock = join(scratchFolder(), "lock")
    const shared = (command: string) => `mkdir '${lock}' 2>/dev/null && { sleep 0.2; rmdir '${lock}'; ${command}; }`
    const ids = ["a", "b", "c"]
    const turns = { junk: [{ "junk.js": giving(0) }], ...Object.fromEntries(ids.map((id) => [id, [{ [id]: "" }]])) }
    const { spawn, outcome, prompts } = team(FILES, turns, { verify: { gate: shared("true") } })
    await spawn([{ id: "junk", check: shared("true") }, ...ids.map((id) => ({ id, check: shared(`test -e ${id}`) }))])
    expect(["junk", ...ids].map((id) => outcome(id).status)).toEqual(["done", "verified", "verified", "verified"])
    expect(prompts).toHaveLength(4)
  })

  test("is reached by a resume after Esc while the evidence was being gathered", async () => {
    const [reached, open] = ["reached", "open"].map((name) => join(scratchFolder(), name))
    const { spawn, runs, prompts, folder, abort, call } = team(FILES, { a: [{ a: "" }] }, {})
    const check = `test -e a || { test -e '${open}' || { touch '${reached}'; sleep 600; }; false; }`
    const stopped = spawn([{ id: "a", check }]).catch(() => {})
    await until(() => existsSync(reached))
    abort()
    await stopped
    expect(existsSync(join(folder, "a"))).toBe(false)
    writeFileSync(open, "")
    call.signal = new AbortController().signal
    expect(await runs({ action: "resume" })).toContain("a: verified")
    expect([prompts.length, existsSync(join(folder, "a"))]).toEqual([1, true])
  })
})

describe("the gate", () => {
  const task = { id: "a", check: "test -e a" }
  const work = { a: [{ a: "" }] }

  test("is none with verify.gate: false", async () => {
    const { check, places } = logged("false")
    const { spawn } = team({ "package.json": manifest("a", check) }, work, { verify: { gate: false } })
    const report = await spawn([task])
    expect([report.includes("a: verified"), report.includes("Gate"), places()]).toEqual([true, false, []])
  })

  test("that is refused does not run, and the work arrives unverified", async () => {
    const { check, places } = logged("true")
    const { spawn, call, read } = team({}, work, { verify: { gate: check } })
    call.permit = async ({ patterns }) => {
      if (patterns.includes("true")) throw new Error("The user said no.")
    }
    const report = await spawn([task])
    expect(report).toMatch(/was not permitted, so nothing is verified[\s\S]*a: done, not verified: the gate was not/)
    expect([places(), read("a")]).toEqual([[], ""])
  })

  test("names an unusable command, and goes by the others", async () => {
    const stub = 'echo "Error: no test specified" && exit 1'
    const { spawn, latest } = team(FILES, { a: [REFACTOR] }, { verify: { gate: [stub, SUITE] } })
    expect(await spawn([{ id: "a" }])).toMatch(/exit 1` is unusable[\s\S]*1 test still passes[\s\S]*a: verified/)
    expect(latest().status).toBe("succeeded")
  })

  test("past its time limit runs once, gives no verdict, and says how to narrow it", async () => {
    using limit = timeLimit()
    const { check, places } = logged("sleep 600")
    const child = async ({ write }) => {
      await until(() => places().length)
      limit.reach()
      await write({ a: "" })
    }
    const { spawn, read } = project({}, child, { verify: { gate: check }, safety: { checkTimeoutMs: limit.ms } })
    expect(await spawn([task])).toMatch(/no verdict.*verify.gate to a narrower[\s\S]*a: done, not verified/)
    expect([places().length, read("a")]).toEqual([1, ""])
  })

  test("holds back work that makes it hang", async () => {
    using limit = timeLimit()
    const hang = barrier()
    const settings = { verify: { gate: `! test -e a || ${hang.command}` }, safety: { checkTimeoutMs: limit.ms } }
    const { spawn, git, latest } = team({}, work, settings)
    const report = spawn([{ id: "a" }])
    await hang.reached()
    limit.reach()
    expect(await report).toMatch(/the work may hang it[\s\S]*was not handed over/)
    expect([git("status", "--short"), latest().status]).toEqual(["", "unfinished"])
  })

  test("does not wait in the watch mode that Create React App starts outside CI", async () => {
    const files = {
      ...FILES,
      "package.json": manifest("app", "sh react-scripts.sh"),
      "react-scripts.sh": 'if [ -n "$CI" ]; then jest; else jest --watchAll; fi',
      "test/one.test.js": 'test("is one", () => expect(require("../one.js")).toBe(1))\n',
    }
    expect(await team(files, { a: [REFACTOR] }, {}).spawn([{ id: "a" }])).toContain("a: verified by the gate")
  })

  test("says what to rebuild, where the checkout's ignored output is now stale", async () => {
    const files = {
      ".gitignore": "dist\n",
      "package.json": JSON.stringify({ workspaces: ["p"] }),
      "p/package.json": JSON.stringify({
        name: "p",
        main: "dist/index.js",
        scripts: { build: "cp src.js dist/index.js" },
      }),
      "p/src.js": giving(1),
    }
    const { spawn, folder } = team(files, { a: [{ "p/src.js": giving(2) }] }, {})
    writeFiles(folder, { "p/dist/index.js": giving(1) })
    const report = await spawn([{ id: "a", check: "grep -q 2 p/dist/index.js" }])
    expect(report).toMatch(/In the checkout, run: npm run build \(in p\)[\s\S]*a: verified/)
  })
})

describe("speed", () => {
  test("the gate runs twice for eight tasks and once for the next run, and a task's check three times", async () => {
    const ids = [..."abcdefgh"]
    const [gate, checks] = [logged("true"), ids.map((id) => logged(`test -e ${id}`))]
    const turns = Object.fromEntries([...ids, "next"].map((id) => [id, [{ [id]: "" }]]))
    const { spawn } = team({}, turns, { verify: { gate: gate.check } })
    const tasks = ids.map((id, index) => ({ id, check: checks[index].check }))
    expect(await spawn(tasks, { check: gate.check })).toContain("8 verified")
    expect([gate, ...checks].map(({ places }) => places().length)).toEqual([2, ...ids.map(() => 3)])
    await spawn([{ id: "next" }])
    expect(gate.places()).toHaveLength(3)
  })

  test("tasks whose check is the gate share its runs on the start and on the result", async () => {
    const ids = [..."abcd"]
    const { check, places } = logged("true")
    const turns = Object.fromEntries(ids.map((id) => [id, [{ [id]: "" }]]))
    await team({}, turns, { verify: { gate: check } }).spawn(ids.map((id) => ({ id, check })))
    expect(places().length).toBeLessThanOrEqual(2 + ids.length)
  })

  test("a failing suite that mentions EADDRINUSE runs no more often than any other", async () => {
    const { check, places } = logged("echo 'ok 1 - retries on EADDRINUSE'; false")
    await team({}, { a: [{ a: "" }] }, {}).spawn([{ id: "a", check, maxIterations: 1 }])
    expect(places()).toHaveLength(3)
  })
})
