import { z } from "zod"
import { arrival, budgetUsd, spawnedTask, titleOf, toTasks } from "../plans/task-input.ts"
import { defineTool } from "./tool.ts"

export const spawnAgent = defineTool({
  name: "spawn_agent",
  description:
    "Run child agents in parallel and get all their results. Work arrives once the project's own tests and linters pass on it. `verified`: tests show it. `done`: unproved.",
  input: z.object({
    agents: z.array(spawnedTask).optional(),
    check: z.string().optional().describe("Extra command that must pass at the end"),
    review: z.boolean().optional().describe("false only if the user wants no review"),
    ...arrival,
    plan: z.string().optional().describe("Run this saved plan instead, such as review, migrate or council"),
    inputs: z.looseObject({}).optional().describe("For the plan"),
    saveAs: z.string().optional().describe("Only save agents as a plan of this name"),
    budgetUsd: budgetUsd.optional(),
    background: z.boolean().optional().describe("Return at once; a message brings the results"),
  }),
  async run({ agents = [], plan, inputs = {}, saveAs, check, ...others }, call, app) {
    const options = check?.trim() ? { ...others, check } : others
    if (agents.length > 0 === Boolean(plan)) throw new Error("Give either `agents`, with at least one task, or `plan`.")
    const { runTasks } = await import("./run-tasks.ts")
    if (plan || saveAs) {
      const { openPlan, savePlan } = await import("../plans/tool-calls.ts")
      if (plan) return runTasks({ ...(await openPlan(plan, inputs, call, app)), ...options }, call, app)
      if (saveAs) return savePlan(saveAs, { agents, ...options }, call, app)
    }
    const tasks = toTasks(agents)
    const title = titleOf(tasks.map((task) => task.description ?? task.id).join(", "))
    return runTasks({ kind: "spawn", title, tasks, ...options }, call, app)
  },
})
