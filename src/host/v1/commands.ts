import type { Hooks } from "@opencode-ai/plugin"
import type { CommandOffer } from "../offer.ts"
import type { Instance } from "./api.ts"
import { forModel, tagged } from "./parts.ts"

/**
 * Expands to nothing. With `$ARGUMENTS`, or with no placeholder at all, the host would put the user's text into the
 * template and run any !`command` in it.
 */
const EMPTY_TEMPLATE = "$999999"

type SlashCommands = { register(config: any): void; execute: NonNullable<Hooks["command.execute.before"]> }

export function slashCommands({ offer }: Instance): SlashCommands {
  const ours = new Map<string, CommandOffer>()
  return {
    register(config) {
      for (const command of offer.commands) {
        if (config.command?.[command.name]) continue
        const { name, description } = command
        config.command = { ...config.command, [name]: { description, template: EMPTY_TEMPLATE, subtask: false } }
        ours.set(name, command)
      }
    },
    async execute(input, output) {
      const reply = await ours.get(input.command)?.execute(input.arguments, input.sessionID)
      if (!reply) return
      const parts: any[] = output.parts
      const attached = parts.splice(0).filter((part) => part.type !== "text")
      if ("show" in reply) parts.push(tagged({ kind: "output" }, { type: "text", text: reply.show }))
      else {
        const prompt = tagged({ kind: "command", agent: reply.agent }, { type: "text", text: reply.send })
        parts.push(prompt, ...attached, ...(reply.notes ?? []).map(forModel))
      }
    },
  }
}
