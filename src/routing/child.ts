import type { App } from "../app.ts"
import type { Moments } from "../host/moments.ts"
import type { ModelChoice } from "../host/port.ts"
import { audienceOf, slotOf } from "./assignment.ts"
import { autoEffortLevel } from "./auto-effort.ts"
import type { Demand } from "./candidates.ts"
import { agentFacts, decide, needsOf } from "./decide.ts"
import { type Effort, effortMarker } from "./effort.ts"
import { isDecision, keepReceipt, receiptFor } from "./receipts.ts"
import { isAdaptive } from "./tiers.ts"

type Message = Moments["message"]

/** A task of a run, or a call of the host's own task tool. */
type Delegation = {
  agent: string
  prompt: string
  model?: string
  category?: string
  effort?: string
  avoid?: string[]
  runID?: string
  parentID: string
  parentModel?: ModelChoice
}

export async function childDemand(app: App, delegation: Delegation): Promise<Demand> {
  const { agent, prompt, model, category, avoid, parentID, parentModel } = delegation
  return {
    ...(await agentFacts(app, agent)),
    scope: "tiers",
    model,
    category,
    avoid,
    inherited: inheritedFrom(parentID, parentModel),
    needs: needsOf(agent, prompt),
    effort: effortOf(delegation),
  }
}

/** The parent's model with the variant that the user picked. Effort that routing gave the parent is the parent's alone. */
function inheritedFrom(parentID: string, parentModel: ModelChoice | undefined): ModelChoice | undefined {
  const { assignment } = slotOf(parentID)
  const real = parentModel && !isAdaptive(parentModel.model) ? parentModel : undefined
  if (!assignment) return real
  const { model } = real ?? assignment.choice.model
  const variant = assignment.demand.inherited?.variant
  return variant ? { model, variant } : { model }
}

function effortOf({ agent, effort, prompt, parentID, runID }: Delegation): Effort | undefined {
  // Read first, because this is also when a run takes its level from the session.
  const runLevel = autoEffortLevel(parentID, agent, runID)
  if (effort) return { level: effort, source: "the task" }
  const marked = effortMarker(prompt)
  if (marked) return { level: marked, source: "a marker" }
  return runLevel && { level: runLevel, source: "--auto-effort" }
}

/** Chooses the model for a child that the host's own task tool started. */
export async function routeHostChild(app: App, message: Message): Promise<Partial<Message> | undefined> {
  const { sessionID, agent, text, selected } = message
  const { parentID } = await app.host.session(sessionID)
  if (!parentID) return undefined

  const parentModel = (await app.host.session(parentID)).model ?? selected.model
  const demand = await childDemand(app, { agent, prompt: text, parentID, parentModel })
  // Where the host gave the child a model that is neither its agent's nor its parent's, the call itself named it.
  const expected = [demand.hostModel, demand.inherited, { model: slotOf(parentID).selected }, await app.host.defaults()]
  const isNamed = message.isFirst && !expected.some((choice) => choice?.model === selected.model?.model)
  if (isNamed && !isAdaptive(selected.model?.model)) demand.model = selected.model?.model

  const found = await decide(app, demand)
  const audience = audienceOf(parentID)
  if (isDecision(found)) keepReceipt(app, audience, receiptFor("routed", agent, found))
  if (found.kind === "refused") return { refusal: found.reason }
  slotOf(sessionID).assignment = { demand, choice: found, audience, isHeld: found.kind === "unavailable", setbacks: 0 }
  return { model: found.model }
}
