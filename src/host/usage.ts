import type { Usage } from "./port.ts"

type Tokens = { input: number; output: number; reasoning: number; cache: { read: number; write: number } }

/** Of a session or a step, as both hosts count them. */
export function usageOf({ tokens, cost }: { tokens: Tokens; cost: number }): Usage {
  return { tokens: tokens.input + tokens.output + tokens.reasoning + tokens.cache.read + tokens.cache.write, cost }
}
