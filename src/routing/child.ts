import type { App } from "../app.ts"
import type { ModelChoice } from "../host/port.ts"
import { autoEffortLevel } from "./auto-effort.ts"
import type { Demand } from "./candidates.ts"
import { agentFacts, needsOf } from "./decide.ts"
import { type Effort, effortMarker } from "./effort.ts"
import { isAdaptive } from "./tiers.ts"
import { slotOf } from "./work.ts"

/** A task of a run, or a call of the host's own task tool. */
type Delegation = {
  agent: string
  prompt: string
  model?: string
  category?: string
  effort?: string
  runID?: string
  parentID: string
  parentModel?: ModelChoice
}

export async function childDemand(app: App, delegation: Delegation): Promise<Demand> {
  const { agent, prompt, model, category, parentID, parentModel } = delegation
  const isReal = parentModel && !isAdaptive(parentModel.model)
  return {
    ...(await agentFacts(app, agent)),
    scope: "tiers",
    model,
    category,
    inherited: isReal ? parentModel : slotOf(parentID).work?.choice.model,
    needs: needsOf(agent, prompt),
    effort: effortOf(delegation),
  }
}

function effortOf({ effort, prompt, parentID, runID }: Delegation): Effort | undefined {
  // Read first, because this is also when a run takes its level from the session.
  const runLevel = autoEffortLevel(parentID, runID)
  if (effort) return { level: effort, source: "the task" }
  const marked = effortMarker(prompt)
  if (marked) return { level: marked, source: "a marker" }
  return runLevel && { level: runLevel, source: "--auto-effort" }
}
