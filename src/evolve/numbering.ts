import { records } from "../journal/records.ts"
import { digest, type Proposal } from "./proposals.ts"

export const DEFAULT_MIN_SCORE = 5
const MAX_REMEMBERED = 2000

export type Numbered = Proposal & { number: number; accepted: boolean }

/** What scans of one project have shown. A number is never given out twice. */
type Shown = {
  version: 1
  next: number
  entries: { id: string; number: number; content: string; accepted: boolean }[]
}

const scans = records<Shown>("evolve-scan")

export function numberProposals(root: string, proposals: Proposal[], minScore: number): Numbered[] {
  let numbered: Numbered[] = []
  scans.update(root, (shown) => {
    const earlier = new Map(shown?.entries.map((entry) => [entry.id, entry]))
    let next = shown?.next ?? 1
    numbered = proposals.map((proposal) => ({
      ...proposal,
      number: earlier.get(proposal.id)?.number ?? next++,
      accepted: proposal.score >= minScore,
    }))
    // Proposals that left the file keep their numbers, because switching branches can bring them back.
    for (const { id } of proposals) earlier.delete(id)
    const absent = [...earlier.values()].map((entry) => ({ ...entry, accepted: false }))
    const present = numbered.map(({ number, accepted, ...proposal }) => {
      return { id: proposal.id, number, accepted, content: contentOf(proposal) }
    })
    return { version: 1, next, entries: [...absent, ...present].slice(-MAX_REMEMBERED) }
  })
  return numbered
}

/** The proposals that `choice` means. Refuses any that is not, word for word, what the last scan showed. */
export function chooseProposals(root: string, proposals: Proposal[], choice: number[] | "all"): Numbered[] {
  if (choice === "all" && !scans.get(root)) numberProposals(root, proposals, DEFAULT_MIN_SCORE)
  const entries = scans.get(root)?.entries ?? []
  const numbers = choice === "all" ? entries.filter((entry) => entry.accepted).map((entry) => entry.number) : choice
  return numbers.map((number) => {
    const refusal = (why: string): Error =>
      new Error(`Nothing was run: ${why}. Call evolve_scan and let the user choose from its report.`)
    const entry = entries.find((each) => each.number === number)
    if (!entry) throw refusal(`no scan has shown a proposal ${number}`)
    const proposal = proposals.find((each) => each.id === entry.id)
    if (!proposal) throw refusal(`proposal ${number} is no longer in the file`)
    if (contentOf(proposal) !== entry.content) throw refusal(`proposal ${number} was edited after the last scan`)
    return { ...proposal, number, accepted: entry.accepted }
  })
}

export function parseChoice(text: string): number[] | "all" {
  const plain = text.normalize("NFKC").trim().toLowerCase()
  if (plain === "all") return "all"
  const parts = plain.split(/[\s,;、]+/).filter(Boolean)
  const numbers = parts.flatMap((part) => {
    const [, from, to = from] = part.match(/^#?(\d{1,6})(?:-(\d{1,6}))?$/) ?? []
    const length = Number(to) - Number(from) + 1
    return length >= 1 && length <= MAX_REMEMBERED ? Array.from({ length }, (_, step) => Number(from) + step) : [NaN]
  })
  if (numbers.length === 0 || numbers.includes(NaN)) {
    throw new Error('proposals must be "all" or numbers from evolve_scan, such as "1,3" or "2-4".')
  }
  return [...new Set(numbers)]
}

function contentOf({ title, priority, effort, inspiration, currentState, why, how }: Proposal): string {
  return digest(JSON.stringify([title, priority, effort, inspiration, currentState, why, how]))
}
