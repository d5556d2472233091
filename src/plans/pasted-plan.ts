import { markdownLines } from "../base/fences.ts"

const AGENTS_KEY = /(?:^|[{,])\s*["']?agents["']?\s*:/

/**
 * A plan that was saved with the chat's code fence, and perhaps its words, around it. The other lines are emptied, so
 * that errors keep their line numbers. A plan outside any fence is left alone: its prompts may hold fences.
 */
export function outOfFence(text: string): string {
  const lines = markdownLines(text)
  let block = 0
  const blocks = lines.map(({ role }) => {
    if (role === "opening") block += 1
    return role === "fenced" ? block : 0
  })
  const plans = new Set(blocks.filter((_, index) => AGENTS_KEY.test(lines[index]?.text ?? "")))
  if (plans.has(0) || (plans.size === 0 && lines[0]?.role !== "opening")) return text
  if (plans.size > 1) throw new Error(`it holds ${plans.size} plans in code fences. Keep one.`)
  const [wanted = 1] = plans
  return lines.map((line, index) => (blocks[index] === wanted ? line.text : "")).join("\n")
}
