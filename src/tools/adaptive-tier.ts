import { z } from "zod"
import { slotOf } from "../routing/assignment.ts"
import { isRouted } from "../routing/own-session.ts"
import { choicesOf, updateChoices } from "../routing/session-choices.ts"
import { pickedTier, TIERS, usesTiers } from "../routing/tiers.ts"
import { defineTool } from "./tool.ts"

export const adaptiveTier = defineTool({
  name: "adaptive_tier",
  description: "Choose this session's model tier, from the user's next message on.",
  input: z.object({ tier: z.enum(TIERS) }),
  when: usesTiers,
  async run({ tier }, { sessionID }, app) {
    const config = app.config()
    const choices = choicesOf(sessionID)
    if (!slotOf(sessionID).assignment?.demand.isOwn)
      throw new Error("Only the user's own session has a tier to change.")
    if (config.routing.tiers[tier].length === 0) throw new Error(`The ${tier} tier has no models. Nothing changed.`)
    if (config.routing.pin || pickedTier(choices.selected)) return "Nothing changed: the user has pinned their choice."
    updateChoices(sessionID, { askedTier: tier })
    if (isRouted(choices, config)) return `The ${tier} tier applies from the user's next message.`
    return choices.byHand
      ? "Recorded, but the user picked this session's model, and it stays."
      : "Recorded, but the user chooses this session's model. The tier applies once they pick adaptive/auto."
  },
})
