import { parse } from "node:path"
import { parseArgs } from "node:util"
import { defineCommand } from "citty"
import { findProject } from "../../base/project.ts"
import { findPlan, readPlan } from "../../plans/files.ts"
import { checkOf, resolveInputs, tasksOf, verifyWishOf } from "../../plans/plan.ts"
import { LAND_MODES } from "../../run/events.ts"
import { inDependencyOrder, refuseTooMany } from "../../run/graph.ts"
import { budgetFrom, driveFlags, driveRun } from "../drive-run.ts"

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
    inDependencyOrder(tasks)
    const request = {
      kind: "spawn" as const,
      title: parse(path).name,
      tasks,
      check,
      budgetUsd,
      land,
      branch,
      review: plan.review,
      verify: verifyWishOf(plan, inputs),
    }
    if (args["dry-run"]) await (await import("../dry-run.ts")).preview(project, request, args.json)
    else await driveRun(project, { action: "start", request }, args)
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
