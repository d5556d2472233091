import type { Feature } from "./feature.ts"

export const prompts: Feature = {}
