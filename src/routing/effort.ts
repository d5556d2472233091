import { proseLines } from "../base/fences.ts"
import type { ModelInfo } from "../host/port.ts"

export const LEVELS = ["low", "medium", "high", "max"] as const

export type Level = (typeof LEVELS)[number]

/** Variant names, from the least reasoning to the most. */
const LADDER = ["none", "minimal", "low", "medium", "high", "xhigh", "max"]

const MARKER = /^\[(?:codeops-)?effort: ?(low|medium|high|max)\]$/
const THINKING_TOKENS: Record<string, number> = { low: 2048, medium: 8192, high: 16_000 }

export type Effort = {
  level: string
  source: string
  /** A variant that already reasons more is kept. */
  atLeast?: boolean
}

export type Reasoning = { variant: string } | { options: Record<string, unknown> }

export function isLevel(name: unknown): name is Level {
  return LEVELS.includes(name as Level)
}

/** The first line that is exactly a marker. Lines in fenced blocks are quotations and do not count. */
export function effortMarker(text: string): Level | undefined {
  return proseLines(text)
    .map((line) => MARKER.exec(line.trim())?.[1])
    .find(isLevel)
}

/** How to get this effort from this model, or undefined when it offers no safe way. */
export function reasoningFor(model: ModelInfo, effort: Effort, current: string | undefined): Reasoning | undefined {
  if (model.variants.length === 0) {
    const options = model.reasoning ? reasoningOptions(model.adapter, effort.level) : undefined
    return options && { options }
  }
  if (effort.atLeast && current && LADDER.indexOf(current) > LADDER.indexOf(effort.level)) return { variant: current }
  const wanted = effort.level === "max" ? LADDER : [effort.level]
  const variant = wanted.findLast((name) => model.variants.includes(name))
  return variant ? { variant } : undefined
}

/** Only low, medium and high are accepted widely enough to send to a model that lists no variants. */
function reasoningOptions(adapter: string, wanted: string): Record<string, unknown> | undefined {
  const level = wanted === "max" || wanted === "xhigh" ? "high" : wanted
  const tokens = THINKING_TOKENS[level]
  if (!tokens) return undefined
  if (adapter.includes("anthropic")) return { thinking: { type: "enabled", budgetTokens: tokens } }
  if (adapter.includes("openrouter")) return { reasoning: { effort: level } }
  if (/openai|azure/.test(adapter)) return { reasoningEffort: level }
  if (adapter.includes("google")) return { thinkingConfig: { thinkingBudget: tokens } }
  return undefined
}
