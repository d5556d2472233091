import type { ModelInfo, Usage } from "../host/port.ts"
import { estimateTokens } from "../routing/decide.ts"
import { joinParts, parseBody } from "./formats/wire.ts"
import { parseTraffic } from "./parse.ts"

/**
 * What a request has cost, from as much of its response as arrived. The provider's own figures are used where they
 * came; otherwise the text is measured, and none of it is taken to be cached.
 */
export function estimateUsage(
  url: string,
  request: string,
  response: string,
  prices: ModelInfo["cost"] = { input: 0, output: 0 },
): (Usage & { isMeasured: boolean }) | undefined {
  const { usage, finish, error, reply = [] } = parseTraffic(url, parseBody(request), parseBody(response)) ?? {}
  // The model never began.
  if (error && !usage && reply.length === 0) return undefined
  const input = usage?.input || estimateTokens(request)
  const output = (finish && usage?.output) || Math.max(usage?.output ?? 0, estimateTokens(joinParts(reply)))
  const cached = usage?.cacheRead ?? 0
  const cost = (input - cached) * prices.input + cached * (prices.cacheRead ?? prices.input) + output * prices.output
  return { tokens: input + output, cost: cost / 1e6, isMeasured: Boolean(finish && usage?.input) }
}
