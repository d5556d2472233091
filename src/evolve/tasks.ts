import { posix } from "node:path"
import briefing from "../../rules/evolve-task.md" with { type: "text" }
import { fill } from "../base/template.ts"
import type { Config } from "../config/schema.ts"
import type { Check, Task } from "../run/task.ts"
import { TRAILER } from "./marks.ts"
import type { Numbered } from "./numbering.ts"
import { filesOf, type Proposal, type Step } from "./proposals.ts"

/** One task a proposal, in the same order. Those that name the same file take turns, so that they do not conflict. */
export function toTasks(proposals: Numbered[], commands: string[], config: Config["evolve_exe"]): Task[] {
  const checks: Check[] = commands.map((command) => ({ kind: "command", command }))
  if (!config.skipReview) checks.push({ kind: "review", agent: config.reviewAgent })
  const lastToName = new Map<string, string>()
  return proposals.map((proposal) => {
    const id = `proposal-${proposal.number}`
    const files = filesOf(proposal).map((file) => posix.normalize(file.replaceAll("\\", "/")).toLowerCase())
    const after = [...new Set(files.flatMap((file) => lastToName.get(file) ?? []))]
    for (const file of files) lastToName.set(file, id)
    return {
      id,
      agent: config.implementAgent,
      description: proposal.title,
      prompt: promptFor(proposal),
      needs: [],
      after,
      checks,
      maxIterations: config.maxIterations,
      iterationTimeoutMs: config.iterationTimeoutMs,
      totalTimeoutMs: config.totalTimeoutMs,
      isolate: {
        message: `evolve: ${proposal.title}\n\n${TRAILER}: ${proposal.id}`,
        noFastForward: true,
      },
    }
  })
}

function promptFor({ title, inspiration, currentState, why, how }: Proposal): string {
  const fields = { Title: title, Inspiration: inspiration, "Current state": currentState, Why: why }
  const given = Object.entries(fields).filter(([, text]) => text)
  const lines = [...given.map(([name, text]) => `${name}: ${text}`), ...how.map(stepLine)]
  // Its text must not be able to end the tag that marks it as outside material.
  return fill(briefing, { proposal: lines.join("\n").replace(/<(?=\s*\/\s*proposal)/gi, "&lt;") })
}

function stepLine(step: Step): string {
  const place = [step.file, step.function].filter(Boolean).join(", ")
  return `Change${place ? ` in ${place}` : ""}: ${step.change ?? "as the title says"}`
}
