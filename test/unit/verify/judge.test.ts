import { expect, test } from "bun:test"
import { judge, type Trial, type TrialResult } from "../../../src/verify/judge.ts"

const OUTCOMES = { "+": "passed", "-": "failed", "~": "skipped" } as const

/** "+a,-b,~c" is a run in which a passed, b failed and c was skipped. "" is a failure that names no test. */
function ran(text: string, more: Partial<TrialResult> = {}): TrialResult {
  const tests = text
    ? text.split(",").map((each) => ({ name: each.slice(1), file: "t", outcome: OUTCOMES[each[0]] }))
    : undefined
  return {
    name: "suite",
    passed: Boolean(tests?.every(({ outcome }) => outcome !== "failed")),
    output: "",
    tests,
    ...more,
  }
}

type Runs = string | (string | TrialResult)[]

/** Each tree, from the start on, gives its runs in order, and then its last for good. */
async function judged(trees: Runs[], filesOf = (_step: number): string[] => []) {
  const left = trees.map((runs) => [runs].flat())
  const known = new Map<string, TrialResult>()
  const trial: Trial = async (tree, _commands, how) => {
    const [key, runs] = [`${tree} ${how}`, left[Number(tree)]]
    if (!known.has(key)) {
      const next = runs.length > 1 ? runs.shift() : runs[0]
      known.set(key, typeof next === "string" ? ran(next) : next)
    }
    return known.get(key)
  }
  const steps = trees.slice(1).map((_, index) => {
    const id = index + 1
    return { id, files: filesOf(id), checks: [], tree: async () => `${id}` }
  })
  const { verdicts, failures, gone, flaky } = await judge(trial, { start: "0", steps, gate: ["suite"] })
  const said = (verb: string, id: number, tests: { name: string }[]) => `${id} ${verb} ${tests.map(({ name }) => name)}`
  const findings = [
    verdicts[0].outcome,
    ...failures.map(({ culprit, tests }) => said("broke", culprit.id, tests)),
    ...[...gone].map(([{ id }, tests]) => said("lost", id, tests)),
    ...flaky.map(() => "flaky"),
  ]
  return { found: findings.join("; "), runs: known.size }
}

const LOAD_FAILURE = "-t"

/** A test of another file fails too. */
const withOther = (text: string): TrialResult =>
  ran(text, { passed: false, tests: [...ran(text).tests, { name: "c", file: "other", outcome: "failed" }] })

test.each<[string, Runs[], string]>([
  ["an old failure blocks nothing", ["-a,+b", "-a,+b"], "red"],
  ["and hides nothing", ["-a,+b", "-a,+b", "-a,-b"], "broken; 2 broke b"],
  ["nor does it hide a crash", ["-a,+b", ""], "broken; 1 broke suite"],
  ["nor a failure that its runner had stopped before", ["+a,-b", [withOther("+a,+b")]], "broken; 1 broke c"],
  ["but while it stands, a test that had not run is no news", ["+a,-b", [withOther("+a,-b")]], "red"],
  ["each failure has its own culprit", ["+a,+b", "-a,+b", "-a,+b", "-a,-b"], "broken; 1 broke a; 3 broke b"],
  ["a new test must pass", ["+a", "+a,-b"], "broken; 1 broke b"],
  ["a file that did not load for a while is no cause", ["+a", LOAD_FAILURE, "+a", "-a"], "broken; 3 broke a"],
  ["a command that names no test and was red is unusable", ["", ""], "unusable"],
  ["so is a suite that never loaded", [LOAD_FAILURE, LOAD_FAILURE], "unusable"],
  ["a failure must repeat", ["+a", ["-a", "+a"]], "passed; flaky"],
  ["a flaky failure hides no real one", ["+a,+b", ["-a", "+a,-b"]], "broken; 1 broke b; flaky"],
  ["failures that never repeat blame nobody", ["+a,+b", ["-a,+b", "+a,-b", "-a,+b"]], "passed; flaky"],
  ["a stale start blames nobody", [[ran("+a", { isRemembered: true }), "-a"], "-a"], "red"],
  ["a disturbed start excuses nobody", [[ran("", { overlapped: true }), "+a"], ""], "broken; 1 broke suite"],
  ["nor does one that hangs", [[ran("+a", { isRemembered: true }), ran("", { timedOut: true })], "-a"], "timed-out"],
  ["a test that vanishes is named", ["+a,+b", "+a,+b", "+a"], "passed; 2 lost b"],
  ["so is a red one that is skipped", ["+a,-b", "+a,~b"], "passed; 1 lost b"],
  ["or that vanishes", ["+a,-b", "+a"], "passed; 1 lost b"],
  ["a mended hook of Mocha's has not vanished", ['-a > "before all" hook for "b"', "+a > b"], "passed"],
  ["nor one of unittest's", ["-setUpClass (t.A)", "+t.A.b"], "passed"],
  ["nor a mended suite", ["-a,-a > b", "+a > b"], "passed"],
])("%s", async (_name, trees, found) => {
  expect((await judged(trees)).found).toBe(found)
})

test("of two that edit a test file, the one that took a test away is named", async () => {
  expect((await judged(["+a,+b", "+a", "+a,+c"], () => ["t"])).found).toBe("passed; 1 lost b")
})

test("64 changes take two runs when all is well, and few more when one is not", async () => {
  const trees = (bad: number) => Array.from({ length: 65 }, (_, step) => (step < bad ? "+a" : "-a"))
  expect(await judged(trees(65))).toEqual({ found: "passed", runs: 2 })
  const { found, runs } = await judged(trees(41))
  expect([found, runs <= 9]).toEqual(["broken; 41 broke a", true])
})

/** A slow suite of two files. Each tree says how `a` fails in the whole suite, and how with the other file left out. With "absent", it does not exist. */
async function judgedInPart(trees: [whole: string, part: string][]) {
  const asked = new Set<string>()
  const trial: Trial = async (tree, _commands, how, skip) => {
    asked.add(`${skip ? "part" : "whole"} ${tree} ${how}`)
    const message = trees[Number(tree)][skip ? 1 : 0]
    const own = { name: "a", file: "t", outcome: message ? "failed" : "passed", message } as const
    if (message === "absent") return { ...ran("+c"), canSkip: true }
    const other = skip?.includes("other") ? [] : [{ name: "b", file: "other", outcome: "passed" } as const]
    return { name: "suite", passed: !message, output: "", tests: [own, ...other], canSkip: true, ms: 60_000 }
  }
  const steps = trees
    .slice(1)
    .map((_, index) => ({ id: index + 1, files: [], checks: [], tree: async () => `${index + 1}` }))
  const { failures } = await judge(trial, { start: "0", steps, gate: ["suite"] })
  return [failures.map(({ culprit }) => culprit.id), [...asked].filter((each) => each.startsWith("whole")).length]
}

test.each<[string, [string, string][], [culprits: number[], wholeRuns: number]]>([
  [
    "finds the culprit with no further whole run",
    [
      ["", ""],
      ["", ""],
      ["x", "x"],
      ["x", "x"],
    ],
    [[2], 2],
  ],
  [
    "also where that is the first",
    [
      ["", ""],
      ["x", "x"],
      ["x", "x"],
    ],
    [[1], 2],
  ],
  [
    "misses no failure that needs the other files",
    [
      ["", ""],
      ["", ""],
      ["x", ""],
    ],
    [[2], 4],
  ],
  [
    "blames nobody for a test that always fails by itself",
    [
      ["", "x"],
      ["", "x"],
      ["x", "x"],
    ],
    [[2], 4],
  ],
  [
    "or that then fails in other words",
    [
      ["", ""],
      ["", "no setup"],
      ["x", "no setup"],
    ],
    [[2], 4],
  ],
  [
    "or that an innocent step added",
    [
      ["absent", "absent"],
      ["", "x"],
      ["x", "x"],
    ],
    [[2], 4],
  ],
])("running only the failing file %s", async (_, trees, expected) => {
  expect(await judgedInPart(trees)).toEqual(expected)
})
