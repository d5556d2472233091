// Reads the tags in a reviewer's answer, and in a writer's reply to it.
import { verdictOf } from "./answers.ts"

const CLAIM = /<(proof|opinion)(?:\s+task=["']?([^"'>]*)["']?)?\s*>([\s\S]*?)<\/\1>/gi
const DISPUTE = /<dispute(?:\s+finding=["']?(\d+)["']?)?\s*>([\s\S]*?)<\/dispute>/gi
const REMARKS = /<remarks>([\s\S]*?)<\/remarks>/gi

/** Without a `command`, it is an opinion. */
export type Claim = { text: string; task?: string; command?: string }

export type ReviewAnswer = { verdict?: "APPROVE" | "BLOCK"; claims: Claim[]; remarks: string }

/** A proof is about the paragraph before it. A block with no tag is one opinion, and an approval has none. */
export function readReview(answer: string, tasks: string[]): ReviewAnswer {
  const verdict = verdictOf(answer)
  const marked = [...answer.matchAll(REMARKS)].map(([, text = ""]) => text.trim())
  const body = (
    verdict ? answer.trimEnd().replace(/\n?.*(APPROVED?|BLOCK(ED)?)\b[*_`.!:]*(.*)$/, "\n$3") : answer
  ).replace(REMARKS, "")
  const named = (given: string | undefined, text: string): string | undefined => {
    const mentioned = tasks.filter((id) => new RegExp(`(?<![\\w./-])${RegExp.escape(id)}(?![\\w/-]|\\.\\w)`).test(text))
    return tasks.length === 1
      ? tasks[0]
      : (tasks.find((id) => id === given?.trim()) ?? (mentioned.length === 1 ? mentioned[0] : undefined))
  }
  const claims: Claim[] = []
  const rest: string[] = []
  let end = 0
  for (const { 0: whole, 1: tag = "", 2: task, 3: content = "", index } of body.matchAll(CLAIM)) {
    const paragraphs = body
      .slice(end, index)
      .replace(/(```\w*|`)\s*$/, "")
      .trim()
      .split(/\n\s*\n/)
    const isProof = tag.toLowerCase() === "proof"
    const text = (isProof ? paragraphs.pop() : content)?.replace(/^`+/, "").trim() ?? ""
    const command = isProof ? content.trim().replace(/^`([^`]*)`$/, "$1") : undefined
    rest.push(...paragraphs)
    if (isProof ? command : verdict === "BLOCK")
      claims.push({ text: text || (claims.at(-1)?.text ?? ""), task: named(task, text), command })
    else rest.push(text)
    end = index + whole.length
  }
  const others = [...rest, body.slice(end)]
    .join("\n\n")
    .replace(/^[`\s]+$/gm, "")
    .trim()
  if (verdict === "BLOCK" && claims.length === 0) {
    const text = others || marked.join("\n") || "It gave no reason."
    return { verdict, claims: [{ text, task: named(undefined, text) }], remarks: others ? marked.join("\n") : "" }
  }
  return { verdict, claims, remarks: marked.length > 0 ? marked.join("\n") : others }
}

/** The writer's reason against this finding, or against all of them. */
export function disputeOf(answer: string, number: number): string | undefined {
  const found = answer.matchAll(DISPUTE).find(([, given]) => !given || Number(given) === number)
  return found && (found[2]?.trim() || "It gave no reason.")
}

/** The numbers of the findings that the reviewer gives up. */
export function withdrawnIn(answer: string): number[] {
  return [...answer.matchAll(/<withdraw>\s*#?(\d+)\s*<\/withdraw>/gi)].map(([, number]) => Number(number))
}
