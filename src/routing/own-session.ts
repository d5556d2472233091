import type { App } from "../app.ts"
import type { Config } from "../config/schema.ts"
import type { Moments } from "../host/moments.ts"
import { activeModes } from "../prompt/modes.ts"
import { type Assignment, demandNow, isManaged, selectionsOf, slotOf } from "./assignment.ts"
import { ownAutoEffort } from "./auto-effort.ts"
import type { Demand } from "./candidates.ts"
import { agentFacts, currentWorld, decide, needsOf } from "./decide.ts"
import { type Effort, effortMarker } from "./effort.ts"
import { isDecision, keepReceipt, receiptFor } from "./receipts.ts"
import { type Route, route } from "./route.ts"
import { choicesOf, type SessionChoices, updateChoices } from "./session-choices.ts"
import { hasTiers, isAdaptive, pickedTier, TIERS, type Tier, usesTiers } from "./tiers.ts"

type Message = Moments["message"]

/** Whether tiers and the pin choose this session's model, or it is only told what they would choose. */
export function isRouted({ selected, byHand, observe }: SessionChoices, { routing }: Config): boolean {
  if (routing.mode === "off") return false
  return isAdaptive(selected) || (!byHand && observe === undefined && routing.mode === "active")
}

/** Chooses the model for a turn of a user's own session. */
export async function routeOwnTurn(app: App, message: Message): Promise<Partial<Message> | undefined> {
  const slot = slotOf(message.sessionID)
  const selected = message.selected.model?.model
  const ongoing = message.fromUser || isNewPick(message.sessionID, selected) ? undefined : slot.assignment
  const wanted = ongoing ? await demandNow(message.sessionID, ongoing) : await ownDemand(app, message)
  const isRepicked = !ongoing && selected !== slot.selected
  if (!ongoing) slot.selected = selected

  const { demand, found } = await routeOrKeep(app, message.sessionID, wanted)
  if (found.kind === "refused") {
    slot.assignment = undefined
    return isAdaptive(message.model?.model) ? { refusal: `${found.reason}. Pick another model.` } : undefined
  }

  // A change that the user made is no news to them.
  const isAsPicked = isRepicked && found.model.model === selected
  const before = isAsPicked ? selected : (slot.assignment?.choice.model.model ?? demand.inherited?.model)
  const assignment: Assignment = {
    demand,
    choice: found,
    audience: message.sessionID,
    setbacks: ongoing?.setbacks ?? 0,
  }
  slot.assignment = { ...assignment, isHeld: found.kind === "unavailable" && isManaged(assignment) }
  const moved = found.model.model !== before
  if (moved || (!ongoing && isDecision(found))) {
    keepReceipt(app, message.sessionID, receiptFor("routed", demand.agent, found), moved)
  }
  noteRouted(message.sessionID, assignment)
  return { model: found.model }
}

/** OpenCode 2 changes a session's model as soon as it is picked, so a continuation may be the first to see it. */
function isNewPick(sessionID: string, selected: string | undefined): boolean {
  return selected !== undefined && !selectionsOf(sessionID).includes(selected)
}

export function noteRouted(sessionID: string, { choice }: Assignment): void {
  const isInherited = choice.candidates.inherits && choice.model.model === slotOf(sessionID).selected
  const routed = isInherited ? undefined : { model: choice.model.model, tier: choice.candidates.tier }
  if (routed || choicesOf(sessionID).routed) updateChoices(sessionID, { routed })
}

/** A configured model that cannot be used must not break the chat: the session keeps its own, with a warning. */
async function routeOrKeep(app: App, sessionID: string, demand: Demand): Promise<{ demand: Demand; found: Route }> {
  const config = app.config()
  if (demand.inherited && !demand.effort && !hasSettings(demand, config)) {
    // With nothing to weigh, the host is not even asked for its models.
    return { demand, found: route(demand, { config, models: [], outages: new Map() }) }
  }
  const found = await decide(app, demand)
  if (found.kind !== "refused" || !demand.inherited) return { demand, found }

  const slot = slotOf(sessionID)
  const warning = `${found.reason}. The session stays on ${demand.inherited.model}.`
  if (slot.warned !== warning) void app.host.show(sessionID, warning, "warning")
  slot.warned = warning
  keepReceipt(app, sessionID, receiptFor("refused", demand.agent, found))
  const kept: Demand = { ...demand, scope: "picked" }
  return { demand: kept, found: await decide(app, kept) }
}

function hasSettings({ agent, hostModel }: Pick<Demand, "agent" | "hostModel">, config: Config): boolean {
  const { pin, roles } = config.routing
  return Boolean(hostModel || config.agents[agent] || roles[agent] || pin || usesTiers(config))
}

async function ownDemand(app: App, message: Message): Promise<Demand> {
  const { sessionID, agent, text, attachments } = message
  const config = app.config()
  const slot = slotOf(sessionID)
  const facts = await agentFacts(app, agent)
  const fresh = needsOf(
    agent,
    text,
    attachments.map(({ type }) => type),
  )
  const needs = {
    ...fresh,
    tokens: fresh.tokens + ((await slot.tokens) ?? 0),
    // Earlier attachments are still in the history.
    inputs: [...new Set([...fresh.inputs, ...(slot.assignment?.demand.needs.inputs ?? [])])],
  }
  const plain = { ...facts, isOwn: true, needs, effort: turnEffort(message), inherited: message.selected.model }
  const selected = plain.inherited?.model
  if (slot.selected && slot.selected !== selected && !choicesOf(sessionID).selected) {
    // A session with nothing to route stores no choices until its model changes. Tiers may be set later.
    updateChoices(sessionID, { selected: slot.selected, lastReal: slot.selected, agent: slot.assignment?.demand.agent })
  }
  const isUnrouted = !hasSettings(facts, config) && !isAdaptive(selected)
  if (isUnrouted && (slot.selected ?? selected) === selected) return { ...plain, scope: "agent" }

  const usual = (await app.host.defaults()).model
  const choices = noteSelection(message, facts.hostModel?.model, usual)
  const inherited = await inheritedModel(app, message, choices, usual)
  if (isAdaptive(selected) && selected !== slot.selected && !hasTiers(config)) await offerTiers(app, sessionID)
  const picked = pickedTier(choices.selected)
  const asked = picked ?? choices.askedTier
  const routed: Demand = {
    ...plain,
    scope: "tiers",
    inherited,
    tier: asked && { name: asked, pinned: picked !== undefined },
    shippedTier: usualTier(facts.shippedTier ?? "standard", inherited !== undefined, config),
  }
  if (isRouted(choices, config)) return routed
  if (usesTiers(config) && message.fromUser && choices.observe !== false) {
    keepReceipt(app, sessionID, receiptFor("observed", agent, route(routed, await currentWorld(app))))
  }
  return { ...plain, inherited, scope: choices.byHand ? "picked" : "agent" }
}

async function offerTiers(app: App, sessionID: string): Promise<void> {
  const { describeProposal } = await import("./proposal.ts")
  const proposal = describeProposal((await currentWorld(app)).models)
  void app.host.show(sessionID, `No tiers are set, so the adaptive models have nothing to choose from. ${proposal}`)
}

/** Hosts do not say why a session is on a model, so a pick by hand is told from the changes they make themselves. */
function noteSelection(message: Message, hostModel: string | undefined, usual: string | undefined): SessionChoices {
  const { sessionID, selected } = message
  const old = choicesOf(sessionID)
  const model = selected.model?.model
  // A session that is opened again comes back on the model we gave it.
  const isOurs = slotOf(sessionID).selected === undefined && model === old.routed?.model
  if (!model || isOurs || model === old.selected) return updateChoices(sessionID, { agent: selected.agent })

  const isHostsDoing = model === hostModel || (selected.agent !== old.agent && model === (usual ?? model))
  return updateChoices(sessionID, {
    selected: model,
    agent: selected.agent,
    lastReal: isAdaptive(model) ? old.lastReal : model,
    byHand: !isAdaptive(model) && (!isHostsDoing || isAdaptive(old.selected)),
    askedTier: undefined,
  })
}

/** The session's own model: the selected one if it is real and connected, else the last such, else the default. */
async function inheritedModel(
  app: App,
  { selected }: Message,
  choices: SessionChoices,
  usual: string | undefined,
): Promise<Demand["inherited"]> {
  const connected = (await app.host.models()).map(({ id }) => id).filter((id) => !isAdaptive(id))
  const own = [choices.selected, choices.lastReal, usual].find((id) => id && connected.includes(id))
  if (own === selected.model?.model || (choices.byHand && choices.selected === selected.model?.model)) {
    return selected.model
  }
  return own ? { model: own } : undefined
}

/** With no real model to inherit, an empty tier would leave `adaptive/auto` with nothing. */
function usualTier(own: Tier, canInherit: boolean, { routing }: Config): Tier | undefined {
  return canInherit ? own : [own, ...TIERS.toReversed()].find((tier) => routing.tiers[tier].length > 0)
}

function turnEffort({ sessionID, fromUser, text }: Message): Effort | undefined {
  const marked = fromUser ? effortMarker(text) : undefined
  if (marked) return { level: marked, source: "a marker" }
  const flagged = ownAutoEffort(sessionID)
  if (flagged) return { level: flagged, source: "--auto-effort" }
  const modes = activeModes(sessionID)
  if (modes.includes("ultrawork")) return { level: "max", source: "ultrawork" }
  return modes.includes("think") ? { level: "high", source: "think", atLeast: true } : undefined
}
