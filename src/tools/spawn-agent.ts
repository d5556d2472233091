import { z } from "zod"
import { runTasks } from "./run-tasks.ts"
import { budgetUsd, taskInput, titleOf, toTasks } from "./task-input.ts"
import { defineTool } from "./tool.ts"

export const spawnAgent = defineTool({
  name: "spawn_agent",
  description:
    "Run child agents in parallel and get all their results. Status `verified` means its check passed; `done` means nothing was checked.",
  input: z.object({
    agents: z.array(taskInput).min(1),
    budgetUsd: budgetUsd.optional(),
    background: z.boolean().optional().describe("Return at once; a message brings the results"),
  }),
  run({ agents, ...options }, call, app) {
    const tasks = toTasks(agents)
    const title = titleOf(tasks.map((task) => task.description ?? task.id).join(", "))
    return runTasks({ kind: "spawn", title, tasks, ...options }, call, app)
  },
})
