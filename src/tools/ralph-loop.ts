import { z } from "zod"
import {
  arrival,
  budgetUsd,
  commandChecks,
  iterations,
  promptText,
  safeguarded,
  safeguards,
  titleOf,
} from "../plans/task-input.ts"
import type { Task } from "../run/task.ts"
import { argumentNotes } from "./arguments.ts"
import { defineTool } from "./tool.ts"

/** The note of the `ralph` keyword matches too. */
export const isLoopWanted = (said: string): boolean => /ralph|\bloop\b/i.test(said)

export const ralphLoop = defineTool({
  name: "ralph_loop",
  description: "Have an agent repeat work on one goal until it declares it done and the check passes.",
  input: z.object({
    prompt: promptText.describe("The whole goal"),
    agent: z.string().optional().describe("Default hephaestus"),
    check: z.string().optional().describe("Shell command that must pass"),
    maxIterations: iterations.optional().describe("Default 10"),
    iterationTimeoutMs: z.number().positive().optional().register(argumentNotes, { example: 600_000 }),
    fresh: z.boolean().optional().describe("A new session each iteration"),
    isolate: z.boolean().optional(),
    // spawn_agent has described them.
    ...(Object.fromEntries(
      Object.entries(safeguards).map(([name, field]) => [name, field.unwrap().optional()]),
    ) as typeof safeguards),
    land: arrival.land.unwrap().optional(),
    branch: arrival.branch,
    budgetUsd: budgetUsd.optional(),
    background: z.boolean().optional(),
  }),
  wanted: isLoopWanted,
  async run(args, call, app) {
    const { prompt, agent, check, maxIterations = 10, iterationTimeoutMs, fresh, isolate } = args
    const { land, branch, budgetUsd, background } = args
    const title = titleOf(prompt)
    const task: Task = {
      id: "loop",
      agent: agent || "hephaestus",
      prompt,
      description: title,
      needs: [],
      checks: [{ kind: "promise" }, ...commandChecks(check)],
      maxIterations,
      iterationTimeoutMs,
      fresh,
      isolate: isolate ? {} : undefined,
      inPlace: isolate === false || undefined,
    }
    const { runTasks } = await import("./run-tasks.ts")
    return runTasks(
      { kind: "loop", title, tasks: [safeguarded(task, args)], land, branch, budgetUsd, background },
      call,
      app,
    )
  },
})
