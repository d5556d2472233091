import type { App } from "../app.ts"
import { messageOf } from "../base/errors.ts"
import type { CommandOffer, CommandReply } from "../host/offer.ts"

export type Command = {
  name: string
  description: string
  /** Throw an error whose message tells the user what to type instead. */
  run(text: string, sessionID: string, app: App): CommandReply | Promise<CommandReply>
}

export function offerCommand(command: Command, app: App): CommandOffer {
  return {
    name: command.name,
    description: command.description,
    async execute(text, sessionID) {
      try {
        return await command.run(text.trim(), sessionID, app)
      } catch (error) {
        return { show: `/${command.name}: ${messageOf(error)}` }
      }
    },
  }
}
