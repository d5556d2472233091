// biome-ignore-all lint/suspicious/noTemplateCurlyInString: plans use this syntax for their inputs
import { expect, test } from "bun:test"
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import fc from "fast-check"
import { findPlan, readPlan } from "../../../src/plans/files.ts"
import { tasksOf } from "../../../src/plans/plan.ts"
import { scratchFolder } from "../../scratch.ts"

const folder = scratchFolder()
const TASK = "agents:\n  - agent: a\n    prompt: p\n"

function planFrom(text: string, name = "plan.yaml") {
  writeFileSync(join(folder, name), text)
  return readPlan(join(folder, name))
}

test.each([
  ["id: 1", { id: "1" }],
  ["id: 007", { id: "007" }],
  ["needs: b, c", { needs: ["b", "c"] }],
  ["needs: 1", { needs: ["1"] }],
  ["needs: [1, b]", { needs: ["1", "b"] }],
  ["needs:", {}],
  ["check: true", { check: "true" }],
  ["check: '! grep x y' # none left", { check: "! grep x y" }],
  ["isolate: Yes", { isolate: true }],
  ["isolate: no", { isolate: false }],
  ["maxIterations: '2'", { maxIterations: 2 }],
  ["effort: High", { effort: "high" }],
  ["each: [1.10, 2]", { each: ["1.10", 2] }],
  ["schema: { minimum: 1.0, const: null }", { schema: { minimum: 1, const: null } }],
  ["<<: { model: a/b }", { model: "a/b" }],
])("%p is read as meant", (line, meant) => {
  expect(planFrom(`${TASK}    ${line}\n`).agents).toEqual([{ agent: "a", prompt: "p", ...meant }])
})

test("so are a plan's own keys, in JSON too", () => {
  const yaml = planFrom(`version: "1"\nbudgetUsd: 2.50\ninputs: { v: { default: 1.10 } }\n${TASK}    check: use \${v}`)
  expect([yaml.budgetUsd, tasksOf(yaml, {})[0].checks[0].command]).toEqual([2.5, "use 1.10"])
  const json = '{\n\t"budgetUsd": "$5",\n\t"inputs": ["x"],\n\t"agents": { "id": 1, "agent": "a", "prompt": "p" }\n}'
  expect(planFrom(json, "plan.json")).toEqual({
    budgetUsd: 5,
    inputs: { x: null },
    agents: [{ id: "1", agent: "a", prompt: "p" }],
  })
})

test.each([
  ["    check: ! grep x y", /line 4: .*reverse a check/],
  ["    description: Fix issue #12", /line 4: .*from the #/],
  ["    description: Fix this: now", /line 4: .*in quotes/],
  ["    each: **/*.js", /line 4: .*in quotes/],
  ["    each: [${x}, b]", /line 4: .*in quotes/],
  ["    prompt: again", /line 4: .*unique/],
  ["\tcheck: a", /line 4: Tabs/],
  ["---\nagents: []", /line 4: .*one document/],
  ["    schema: &s { a: *s }", /cyclic|alias/],
  ["inputs: { x: src }", /default: …[\s\S]*inputs.x/],
])("%p is refused with its place", (line, cause) => {
  expect(() => planFrom(`${TASK}${line}\n`)).toThrow(cause)
})

test("an extension may be in capitals", () => {
  const root = scratchFolder({ ".opencode/plans/mine.YML": TASK })
  expect(readPlan(findPlan({ root }, root, "mine").path).agents).toHaveLength(1)
})

test("aliases that multiply, and nesting without end, are refused", () => {
  const levels = Array.from({ length: 12 }, (_, n) => `      - &a${n + 1} [${Array(9).fill(`*a${n}`).join(", ")}]`)
  expect(() => planFrom(`${TASK}    each:\n      - &a0 [x]\n${levels.join("\n")}`)).toThrow("alias count")
  expect(() => planFrom(`agents: ${"[".repeat(20_000)}`)).toThrow("Cannot use the plan")
})

test("whatever is typed for a check is that text, or an error that names the file", () => {
  const typed = fc.string({ unit: fc.constantFrom(..."ab1.0 !*$:{}[],-=%@`;日"), maxLength: 8 })
  fc.assert(
    fc.property(typed, (text) => {
      fc.pre(text.trim() !== "")
      let check: string | undefined
      try {
        check = planFrom(`${TASK}    check: ${text}\n`).agents[0].check
      } catch (error) {
        return void expect(error.message).toStartWith("Cannot use the plan")
      }
      expect(check).toBe(text.trim())
    }),
    { seed: 5, numRuns: 600 },
  )
})

const WITH_FENCE =
  "agents:\n  - agent: a\n    check: npm test\n    prompt: |\n      Run:\n      ```sh\n      ls\n      ```\n"
const AS_JSON = JSON.stringify({ agents: [{ agent: "a", check: "npm test", prompt: "p" }] }, null, 2)

test.each([
  ["a fence", (text: string) => `\`\`\`yaml\n${text}\n\`\`\`\n`],
  [
    "a chat's words and another block",
    (text: string) => `Here it is:\n\n~~~\n${text}\n~~~\nRun:\n\`\`\`\n/plan x\n\`\`\``,
  ],
  ["no-break spaces", (text: string) => text.replaceAll(" ", "\u00a0")],
  [
    "wide spaces in a fence, with CRLF",
    (text: string) => `\`\`\`\n${text}\n\`\`\``.replaceAll(" ", "\u3000").replaceAll("\n", "\r\n"),
  ],
])("a plan pasted with %s is the same plan", (_name, paste) => {
  expect(planFrom(paste(WITH_FENCE))).toEqual(planFrom(WITH_FENCE))
  expect(planFrom(paste(AS_JSON), "plan.json")).toEqual(planFrom(AS_JSON, "plan.json"))
})

test("a no-break space in a plan that is otherwise right is kept", () => {
  expect(planFrom(`${TASK}    check: grep "1\u00a0km"`).agents[0].check).toBe('grep "1\u00a0km"')
})

test("a fault in a fenced plan is named with the file's line, and so is a second plan", () => {
  expect(() => planFrom(`Plan:\n\`\`\`yaml\n${TASK}    prompt: again\n\`\`\``)).toThrow(/line 6: .*unique/)
  expect(() => planFrom(`\`\`\`\n${TASK}\`\`\`\n`.repeat(2))).toThrow("2 plans in code fences")
})

test.each([
  [
    "a check that YAML would cut at #",
    `${TASK}    check: ./repro.sh --issue #12 && npm test`,
    "a.yaml",
    "from the # on",
  ],
  ["an item that YAML would cut at #", `${TASK}    each:\n      - Fix issue #12`, "a.yaml", "from the # on"],
  ["a request that YAML would cut at #", "verify:\n  request: Fix issue #12 only", "a.yaml", "from the # on"],
  ["an empty file", "\n", "a.yaml", "it is empty"],
  ["Windows-1252", Buffer.from(`${TASK}    description: café`, "latin1"), "a.yaml", "not UTF-8"],
  ["UTF-16", Buffer.from(`\ufeff${TASK}`, "utf16le"), "a.yaml", "not UTF-8"],
  ["a key given twice", '{"agents": [{"check": "a", "check": "b"}]}', "a.json", "agents.0.check is given twice"],
])("%s is refused with its cause", (_name, text, file, cause) => {
  expect(() => planFrom(text as string, file)).toThrow(cause)
})

test("a plan's own review is switched off by no, as a task's is", () => {
  expect(planFrom(`review: no\n${TASK}`).review).toBe(false)
})

test("CR line ends, and one check that 1,000 tasks share, are read as meant", () => {
  expect(planFrom(TASK.replaceAll("\n", "\r"))).toEqual(planFrom(TASK))
  const others = "  - { agent: a, prompt: p, check: *suite }\n".repeat(999)
  const { agents } = planFrom(`${TASK}    check: &suite npm test\n${others}`)
  expect(agents.map(({ check }) => check)).toEqual(Array(1000).fill("npm test"))
})
