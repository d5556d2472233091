import type { Feature } from "./feature.ts"

export const evolve: Feature = {}
