import { join } from "node:path"
import { cancel, confirm, intro, isCancel, log, note, outro, select, text } from "@clack/prompts"
import { defineCommand } from "citty"
import { findProject } from "../../base/project.ts"
import { configFile, readConfigFile } from "../../config/host-config.ts"
import { currentSettings } from "../../config/settings.ts"
import type { ModelChoice, ModelInfo } from "../../host/port.ts"
import { toChoice } from "../../routing/candidates.ts"
import { codingModels, priceOf, servesAgents } from "../../routing/coding-models.ts"
import { proposeTiers } from "../../routing/proposal.ts"
import { modelLabel } from "../../routing/route.ts"
import { saveLists } from "../../routing/saving.ts"
import { TIERS, type Tier } from "../../routing/tiers.ts"
import { connectedModels } from "../opencode.ts"

/** Each entry as it is typed: `provider/model`, or `provider/model#variant`. */
type Tiers = Record<Tier, string[]>

export default defineCommand({
  meta: { name: "tiers", description: "Propose model tiers from the connected models, edit them and save them" },
  args: {
    project: { type: "boolean", description: "Save in this project's config instead of your own" },
    yes: { type: "boolean", alias: "y", description: "Save the proposal without asking" },
  },
  async run({ args }) {
    const project = findProject(process.cwd())
    const file = configFile("opencode-ultra", args.project ? join(project.root, ".opencode") : undefined)
    // An unparsable file is refused before the user has spent time on editing.
    readConfigFile(file)
    const models = await connectedModels(project.directory)
    if (codingModels(models).length === 0)
      throw new Error("No connected model can call tools and do coding work. Connect a provider in OpenCode.")

    intro("Model tiers")
    const { tiers: current } = currentSettings(project).config.routing
    if (TIERS.some((tier) => current[tier].length > 0)) {
      note(
        listing(models, (tier) => current[tier].map(toChoice)),
        "Configured now",
      )
    }
    const proposal = proposeTiers(models)
    note(
      listing(models, (tier) => proposal[tier].map(toChoice)),
      "Proposed by price and age. Prices are for a million tokens",
    )
    if (!args.yes && !process.stdin.isTTY) return outro("Nothing was saved. Use a terminal to edit, or --yes to save.")

    const tiers = args.yes ? proposal : await review(proposal, models, file)
    if (!tiers) return cancel("Nothing was saved.")
    await saveLists(
      TIERS.map((tier) => ({
        file,
        path: ["routing", "tiers", tier],
        entries: tiers[tier].map(toEntry).map(toChoice),
      })),
    )
    outro(`Saved in ${file}. Restart OpenCode so that agents can ask for a higher tier.`)
  },
})

async function review(proposal: Tiers, models: ModelInfo[], file: string): Promise<Tiers | undefined> {
  const tiers = { ...proposal }
  for (;;) {
    const edits = TIERS.map((tier) => ({ value: tier, label: `Edit ${tier}`, hint: tiers[tier].join(", ") }))
    const next = await select<Tier | "save">({
      message: "What next?",
      options: [{ value: "save", label: "Save" }, ...edits],
    })
    if (isCancel(next)) return undefined
    if (next === "save") {
      note(
        listing(models, (tier) => tiers[tier].map(toEntry).map(toChoice)),
        "To save",
      )
      return (await confirm({ message: `Write these to ${file}?`, initialValue: false })) === true ? tiers : undefined
    }
    log.message(models.filter(servesAgents).map(describeModel).join("\n"))
    const typed = await text({
      message: `Models for ${next}, best first, separated by commas. Add #variant to fix a variant.`,
      initialValue: tiers[next].join(", "),
      validate: (value) => entriesIn(value).flatMap((entry) => problemWith(entry, models) ?? [])[0],
    })
    if (isCancel(typed)) return undefined
    tiers[next] = entriesIn(typed)
  }
}

function listing(models: ModelInfo[], entriesOf: (tier: Tier) => ModelChoice[]): string {
  const describe = (entry: ModelChoice): string => {
    const known = models.find(({ id }) => id === entry.model)
    return `${modelLabel(entry)}  ${known ? priceOf(known) : "not connected"}`
  }
  const margin = " ".repeat(9)
  const rows = (tier: Tier): string => entriesOf(tier).map(describe).join(`\n${margin}`) || "(inherits)"
  return TIERS.map((tier) => tier.padEnd(margin.length) + rows(tier)).join("\n")
}

function describeModel(model: ModelInfo): string {
  return `${model.id}  ${Math.round(model.context / 1000)}k context  ${priceOf(model)}  ${model.variants.join(" ")}`
}

function entriesIn(typed = ""): string[] {
  return [...new Set(typed.split(",").map((entry) => entry.trim()))].filter(Boolean)
}

function toEntry(typed: string): string | { model: string; variant: string } {
  const [model = "", variant] = typed.split("#")
  return variant ? { model, variant } : model
}

function problemWith(typed: string, models: ModelInfo[]): string | undefined {
  const { model, variant } = toChoice(toEntry(typed))
  const known = models.find(({ id }) => id === model)
  if (!known) return `${model} is not a connected model`
  return variant && !known.variants.includes(variant) ? `${model} has no variant "${variant}"` : undefined
}
