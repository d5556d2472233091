import type { Feature } from "./feature.ts"

export const context: Feature = {}
