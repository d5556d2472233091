import type { Settings } from "../../config/load.ts"
import type { ModelChoice, ModelInfo } from "../../host/port.ts"
import { toChoice } from "../../routing/candidates.ts"
import { priceOf, servesAgents } from "../../routing/coding-models.ts"
import { proposeTiers } from "../../routing/proposal.ts"
import { modelLabel } from "../../routing/route.ts"
import { saveLists, spotOf } from "../../routing/saving.ts"
import { hasTiers, isAdaptive, TIERS, type Tier } from "../../routing/tiers.ts"
import type { Terminal } from "../terminal.ts"
import { printable } from "../text.ts"
import { browse, type Item, pick, type Scene } from "./scene.ts"

/** The tiers as they would be saved. */
type Draft = Record<Tier, ModelChoice[]>

/** With no tiers set, it starts from a proposal. Only "Save", once confirmed, writes anything. */
export async function editTiers(scene: Scene): Promise<void> {
  const { terminal, settings } = scene
  const models = (await terminal.models()).filter(({ id }) => !isAdaptive(id))
  const proposal = (): Draft => draftOf(proposeTiers(models))
  const opened = settings().config
  const before = draftOf(opened.routing.tiers)
  let draft = hasTiers(opened) ? draftOf(before) : proposal()
  let isSaved = false
  const changed = (): Tier[] => TIERS.filter((tier) => labels(draft[tier]) !== labels(before[tier]))

  async function saveAndClose(): Promise<"close" | undefined> {
    isSaved = await save(scene, draft, changed())
    return isSaved ? "close" : undefined
  }

  await browse(terminal, hasTiers(opened) ? "Tiers" : "No tiers are set. Proposed by price and age:", () => [
    ...TIERS.map((tier) => ({
      title: tier,
      description: labels(draft[tier]),
      choose: () => editTier(terminal, tier, draft[tier], models),
    })),
    { title: "Propose", description: "start over from the connected models", choose: () => (draft = proposal()) },
    ...(changed().length > 0 ? [{ title: "Save", description: "asks first", choose: saveAndClose }] : []),
  ])
  if (!isSaved && changed().length > 0) terminal.toast("Nothing was saved. /adaptive opens the tiers again.", "info")
}

function draftOf(tiers: Record<Tier, (string | ModelChoice)[]>): Draft {
  const copy = (tier: Tier): ModelChoice[] => tiers[tier].map(toChoice)
  return { quick: copy("quick"), standard: copy("standard"), advanced: copy("advanced") }
}

function labels(entries: ModelChoice[]): string {
  return entries.map(modelLabel).join(", ") || "(the session's model)"
}

function editTier(terminal: Terminal, tier: Tier, entries: ModelChoice[], models: ModelInfo[]): Promise<void> {
  async function add(): Promise<void> {
    const unused = models.filter((model) => servesAgents(model) && !entries.some((entry) => entry.model === model.id))
    if (unused.length === 0) throw new Error("No other connected model can call tools. Connect a provider in OpenCode.")
    const options = unused.map((model) => ({ title: model.id, footer: priceOf(model), model: model.id }))
    const chosen = await pick(terminal, `Add to ${tier}`, options)
    if (chosen) entries.push({ model: chosen.model })
  }

  return browse(terminal, `The ${tier} tier, best first`, () => [
    ...entries.map((entry, index): Item => {
      const known = models.find(({ id }) => id === entry.model)
      const footer = known ? priceOf(known) : "not connected"
      return { title: modelLabel(entry), footer, choose: () => editEntry(terminal, entries, index, known?.variants) }
    }),
    { title: "Add a model", choose: add },
    { title: "Back", choose: () => "close" },
  ])
}

async function editEntry(
  terminal: Terminal,
  entries: ModelChoice[],
  index: number,
  variants: string[] = [],
): Promise<void> {
  const entry = entries[index] as ModelChoice
  const { model } = entry
  const otherVariants = [...variants, undefined].filter((variant) => variant !== entry.variant)
  const actions: Item[] = [
    ...(index > 0
      ? [{ title: "Move up", choose: () => entries.splice(index - 1, 0, ...entries.splice(index, 1)) }]
      : []),
    { title: "Remove", choose: () => entries.splice(index, 1) },
    ...otherVariants.map((variant) => ({
      title: variant ? `Use the variant ${variant}` : "Use no fixed variant",
      choose: () => entries.splice(index, 1, { model, variant }),
    })),
  ]
  const action = await pick(terminal, modelLabel(entry), actions)
  action?.choose()
}

async function save({ terminal, settings }: Scene, draft: Draft, changed: Tier[]): Promise<boolean> {
  const before = settings()
  const lists = changed.map((tier) => ({ ...spotOf(before, "tiers", tier), tier, entries: draft[tier] }))
  const summary = [
    ...Map.groupBy(lists, ({ file, path }) => (path[0] === "profiles" ? `${file}, profile ${path[1]}` : file)),
  ].flatMap(([place, own]) => [`In ${place}:`, ...own.map(({ tier, entries }) => `${tier}: ${labels(entries)}`)])
  if (!(await terminal.confirm("Save these tiers?", summary.map(printable).join("\n")))) return false

  await saveLists(lists)
  terminal.toast(outlook(before, settings(), lists), "info")
  return true
}

function outlook(before: Settings, { config }: Settings, saved: { tier: Tier; entries: ModelChoice[] }[]): string {
  const now = draftOf(config.routing.tiers)
  if (saved.some(({ tier, entries }) => labels(now[tier]) !== labels(entries))) {
    return 'Saved, but other tiers apply. "opencode-ultra config" shows which.'
  }
  if (config.routing.mode === "off") return "Saved. The tiers apply once the mode is no longer off."
  const tools = hasTiers(before.config) ? "" : " Agents can ask for a higher tier once OpenCode has restarted."
  return `Saved. The tiers apply from the next message.${tools}`
}
