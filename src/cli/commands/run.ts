import { parse } from "node:path"
import { parseArgs } from "node:util"
import { defineCommand } from "citty"
import { findProject } from "../../base/project.ts"
import { listedItems } from "../../engine/fan-out.ts"
import { findPlan, readPlan } from "../../plans/files.ts"
import { checkOf, resolveInputs, tasksOf } from "../../plans/plan.ts"
import { LAND_MODES } from "../../run/events.ts"
import { itemTasks } from "../../run/fan-out.ts"
import { inDependencyOrder, refuseTooMany } from "../../run/graph.ts"
import { commandsOf, type Task } from "../../run/task.ts"
import { budgetFrom, driveFlags, driveRun } from "../drive-run.ts"
import { printable } from "../live-progress.ts"

export default defineCommand({
  meta: { name: "run", description: "Run a plan with no orchestrating model" },
  args: {
    plan: { type: "positional", required: true, description: "A plan's name or file" },
    input: { type: "string", valueHint: "name=value", description: "One of the plan's inputs; repeat it for each" },
    land: { type: "enum", options: [...LAND_MODES], description: "How isolated work arrives" },
    branch: { type: "string", valueHint: "name", description: "The branch to land on" },
    "dry-run": { type: "boolean", description: "Show the tasks, and run nothing" },
    ...driveFlags,
  },
  async run({ args, rawArgs }) {
    const project = findProject(process.cwd())
    const { path } = findPlan(project, project.directory, args.plan)
    const plan = readPlan(path)
    const inputs = await resolveInputs(plan, inputsFrom(rawArgs), project.directory)
    const [tasks, check] = [tasksOf(plan, inputs), checkOf(plan, inputs)]
    const budgetUsd = budgetFrom(args.budget) ?? plan.budgetUsd
    const { land, branch } = args.land || args.branch ? args : plan
    refuseTooMany(tasks)
    const ordered = inDependencyOrder(tasks)
    if (args["dry-run"]) return preview(ordered, check, project.directory, args.json)
    await driveRun(
      project,
      { action: "start", request: { kind: "spawn", title: parse(path).name, tasks, check, budgetUsd, land, branch } },
      args,
    )
  },
})

/** citty keeps only the last of a repeated flag. */
function inputsFrom(args: string[]): Record<string, string> {
  const { input = [] } = parseArgs({
    args,
    strict: false,
    options: { input: { type: "string", multiple: true } },
  }).values
  const pairs = input.map((text) => {
    const [, name, value] = /^([^=]+)=(.*)$/s.exec(String(text)) ?? []
    if (name === undefined) throw new Error(`--input takes name=value, not "${text}".`)
    return [name, value]
  })
  return Object.fromEntries(pairs)
}

async function preview(
  ordered: Task[],
  check: string | undefined,
  directory: string,
  json: boolean | undefined,
): Promise<void> {
  const expanded = ordered.map(async (task) => {
    const { each } = task
    // What other tasks will produce cannot be listed yet.
    if (!each || "task" in each || ("glob" in each && task.needs.length > 0)) return [task]
    return itemTasks(task, await listedItems(each, directory))
  })
  const tasks = (await Promise.all(expanded)).flat().map((task) => {
    const { id, agent, model, needs, prompt, each, remote, protect, files, attempts, pick } = task
    const source = each && ("task" in each ? each.task : "glob" in each ? each.glob : undefined)
    return {
      id,
      agent,
      model,
      needs,
      each: source,
      check: commandsOf(task)[0],
      isolate: Boolean(task.isolate),
      remote,
      protect,
      files,
      review: task.checks.find((each) => each.kind === "review")?.agent,
      mustApprove: task.checks.some(({ kind }) => kind === "approval") || undefined,
      attempts: attempts?.length,
      pick,
      prompt,
    }
  })
  if (json) return console.log(JSON.stringify({ tasks, check }, null, 2))
  for (const { id, prompt, ...facts } of tasks) {
    const lines = Object.entries({ ...facts, prompt: prompt.split("\n")[0] }).filter(
      ([, value]) => value && String(value),
    )
    console.log(printable([id, ...lines.map(([name, value]) => `  ${name}: ${value}`)].join("\n")))
  }
  if (check) console.log(printable(`At the end: ${check}`))
}
