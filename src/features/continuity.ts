import type { Feature } from "./feature.ts"

export const continuity: Feature = {}
