// biome-ignore-all lint/suspicious/noTemplateCurlyInString: plans use this syntax for their inputs
import { expect, test } from "bun:test"
import { join } from "node:path"
import fc from "fast-check"
import { memoryApp } from "../../../harness/memory-host.ts"
import { readPlan } from "../../../src/plans/files.ts"
import { tasksOf } from "../../../src/plans/plan.ts"
import { fillTask } from "../../../src/run/placeholders.ts"
import { scratchFolder } from "../../scratch.ts"
import { drive } from "../engine/drive.ts"

function planFrom(text: string, name = "plan.yaml") {
  return readPlan(join(scratchFolder({ [name]: text }), name))
}

function commandFrom(command: string, values: object): string {
  return fillTask({ agent: "", prompt: "", checks: [{ kind: "command", command }] }, values).checks[0].command
}

test("an input reaches a command as the same text, however it is quoted there", () => {
  const hostile = fc.string({
    unit: fc.constantFrom(..."'\"`$\\;&|<>(){}*!# \n\t~-a日", "$(id)", "${x}"),
    maxLength: 12,
  })
  const command = `printf '%s|' \${x} '<\${x}>' "<\${x}>" "$(printf %s \${x}.)"`
  fc.assert(
    fc.property(hostile, (x) => {
      const { stdout } = Bun.spawnSync(["sh", "-c", commandFrom(command, { x })])
      expect(stdout.toString()).toBe(`${x}|<${x}>|<${x}>|${x}.|`)
    }),
    { seed: 11, numRuns: 150 },
  )
})

test.each(["echo `echo ${x}`", "cat <<END\n${x}\nEND", "true # ${x}", "echo $((${x}))"])(
  "%p refuses a value that needs quoting",
  (command) => {
    expect(() => commandFrom(command, { x: "a; b" })).toThrow("cannot be quoted safely")
  },
)

test("JSONC and YAML give the same tasks, with a byte-order mark and Windows line ends too", () => {
  const yaml =
    "\ufeff# Mine\r\nagents:\r\n  - agent: oracle\r\n    prompt: |-\r\n      Ask ${q}\r\n      for $${literal} in ${HOME}\r\n"
  const jsonc =
    '\ufeff// Mine\r\n{ "agents": [{ "agent": "oracle", "prompt": "Ask ${q}\\nfor $${literal} in ${HOME}", },], }'
  const tasks = tasksOf(planFrom(yaml), { q: "${q}" })
  expect(tasks[0].prompt).toBe("Ask ${q}\nfor ${literal} in ${HOME}")
  expect(tasksOf(planFrom(jsonc, "plan.json"), { q: "${q}" })).toEqual(tasks)
})

test.each([
  ["agents:\n  - { agent: a, prompt: b, chek: c }", /"chek"[\s\S]*agents\[0\]/],
  ["agents: [", /plan.yaml/],
  ["version: 2\nagents: [{ agent: a, prompt: b }]", /upgrade/],
  ["#".repeat(1_000_001), /limit of 1 MB/],
])("a bad plan is refused with its cause (%#)", (text, cause) => {
  expect(() => planFrom(text)).toThrow(cause)
})

test("a missing or unknown input is named", () => {
  const plan = planFrom("inputs: { q: { description: The question } }\nagents: [{ agent: a, prompt: '${q}' }]")
  expect(() => tasksOf(plan, {})).toThrow("q: The question")
  expect(() => tasksOf(plan, { q: "", z: "" })).toThrow('no input "z"')
})

test("each fans out over a list, a glob and a result, and a resume reruns only the failed item", async () => {
  const prompts: string[] = []
  let broken = true
  const folder = scratchFolder({ "a b.js": "", "-c.js": "", "d.txt": "", "ignored.js": "", ".gitignore": "ignored.js" })
  const { spawn, runs, outcome } = drive(
    memoryApp(folder, {}, async ({ text }) => {
      prompts.push(text.split("\n")[0])
      if (text.startsWith("find")) return '{"bugs": [{"at": "x"}, {"at": "y"}]}'
      return text.startsWith("fix y") && broken ? "" : `did ${text}`
    }),
    "reader",
  )
  const report = await spawn([
    { id: "list", each: [1, "two"], prompt: "count ${item}" },
    { id: "files", each: "*.js", prompt: "edit ${item}", check: "ls ${item}" },
    { id: "find", schema: { type: "object" } },
    { id: "fix", each: "find.bugs", prompt: "fix ${item.at}" },
    { id: "sum", needs: ["fix"] },
  ])
  expect(prompts.sort()).toEqual(["count 1", "count two", "edit ./-c.js", "edit a b.js", "find", "fix x", "fix y"])
  expect(["files", "fix", "sum"].map((id) => outcome(id).status)).toEqual(["done", "failed", "skipped"])
  expect(report.match(/## files\[\d\]: done, not verified: `ls .*` passed, .*nothing changed/g)).toHaveLength(2)

  broken = false
  prompts.length = 0
  await runs({ action: "resume" })
  expect(prompts).toEqual([expect.stringContaining("was interrupted"), "sum"])
  expect(outcome("sum").report).toMatch(/did fix x[\s\S]*did Your work/)
})

test("a fan-out past the limit, or over nothing, is refused with its cause", async () => {
  const { spawn } = drive(memoryApp(scratchFolder(), {}, async () => "ok"))
  await expect(spawn([{ id: "many", each: Array(1001).fill("x") }])).rejects.toThrow("at most 1000 items")
  expect(await spawn([{ id: "none", each: "*.rs" }])).toContain("matches no file")
})
