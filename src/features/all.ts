import { context } from "./context.ts"
import { continuity } from "./continuity.ts"
import { evolve } from "./evolve.ts"
import type { Feature } from "./feature.ts"
import { profiles } from "./profiles.ts"
import { prompts } from "./prompts.ts"
import { routing } from "./routing.ts"
import { runs } from "./runs.ts"
import { trace } from "./trace.ts"

/** In hook order: routing sees the mode that a keyword chose, and a run's results come before a todo nudge. */
const others: Feature[] = [prompts, routing, runs, context, continuity, evolve, trace]

export const features: Feature[] = [profiles(others), ...others]
