import { z } from "zod"
import { context } from "./sections/context.ts"
import { evolve } from "./sections/evolve.ts"
import { fleet } from "./sections/fleet.ts"
import { routing } from "./sections/routing.ts"
import { team } from "./sections/team.ts"
import { trace } from "./sections/trace.ts"

export const configSchema = z.object({ ...team, ...context, ...routing, ...evolve, ...trace, ...fleet })

export type Config = z.output<typeof configSchema>
