import type { App } from "../app.ts"
import type { Command } from "../commands/command.ts"
import type { Config } from "../config/schema.ts"
import type { Hook } from "../hooks/hook.ts"
import type { Offer } from "../host/offer.ts"
import type { Rule } from "../host/port.ts"
import type { Tool } from "../tools/tool.ts"

/** The list of what one part of the product adds to the host. Hooks run in the order listed. */
export type Feature = {
  tools?: Tool[]
  hooks?: Hook[]
  commands?: Command[]
  defaultRules?: Rule[]
  virtualModels?(config: Config): Offer["virtualModels"]
  /** Called once the host is up, so it may call the host. */
  start?(app: App): void | Promise<void>
  /** Called when the host closes this instance. */
  stop?(app: App): void
}
