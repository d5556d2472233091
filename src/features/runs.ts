import type { Feature } from "./feature.ts"

export const runs: Feature = {}
