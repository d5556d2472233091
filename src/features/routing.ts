import { adaptive } from "../commands/adaptive.ts"
import { modelRouting } from "../hooks/model-routing.ts"
import { personaInjection } from "../hooks/persona-injection.ts"
import { pickerEntries } from "../routing/tiers.ts"
import { rearm } from "../routing/waking.ts"
import { adaptiveEscalate } from "../tools/adaptive-escalate.ts"
import { adaptiveTier } from "../tools/adaptive-tier.ts"
import { devRouterMode } from "../tools/dev-router-mode.ts"
import { devRouterStatus } from "../tools/dev-router-status.ts"
import type { Feature } from "./feature.ts"

export const routing: Feature = {
  // In this order, a persona's turn stays on the model of the user's usual agent.
  hooks: [modelRouting, personaInjection],
  tools: [adaptiveEscalate, adaptiveTier, devRouterMode, devRouterStatus],
  commands: [adaptive],
  virtualModels: (config) =>
    config.routing.mode === "off" || config.disabled_hooks.includes(modelRouting.name) ? [] : pickerEntries(config),
  start: (app) => rearm(app, async (...args) => (await import("../engine/start.ts")).wakeRun(...args)),
}
