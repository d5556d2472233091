import { headOf } from "../base/clip.ts"
import { oneLine, plural } from "../base/format.ts"
import type { Project } from "../base/project.ts"
import { PROPOSALS_FILE } from "./location.ts"
import { type Mark, readMarks } from "./marks.ts"
import { DEFAULT_MIN_SCORE, type Numbered, numberProposals } from "./numbering.ts"
import { filesOf, type Proposal, rankProposals, readProposals } from "./proposals.ts"

const MAX_NOTES = 30

/** Has no numbers, so that the only numbers a user ever sees are those that evolve_exe takes. */
export async function scoreReport(project: Project, given?: unknown[]): Promise<string> {
  const { proposals, notes } = given?.length ? rankProposals(given) : await readProposals(project.root)
  return paragraphs([
    [
      `${plural(proposals.length, "proposal")}, best first. Score = priority (P0 10, P1 5, P2 1) × effort (Low 3, Medium 2, High 1).`,
    ],
    proposals.map((proposal) => `- ${headline(proposal)}`),
    listNotes(notes),
  ])
}

export async function scanReport(project: Project, minScore = DEFAULT_MIN_SCORE): Promise<string> {
  const { proposals, notes } = await readProposals(project.root)
  const marks = await readMarks(project, proposals)
  const numbered = numberProposals(project.root, proposals, minScore)
  const accepted = numbered.filter((proposal) => proposal.accepted)
  const advice =
    'Show the user this list with these same numbers. evolve_exe takes the numbers they choose, or "all" for the accepted ones that have not landed.'
  return paragraphs([
    [
      `${PROPOSALS_FILE}: ${plural(numbered.length, "proposal")}, ${accepted.length} accepted (score ${minScore} or more).`,
    ],
    numbered.flatMap((proposal) => describe(proposal, marks.get(proposal.id))),
    listNotes(notes),
    numbered.length > 0 ? [advice] : [],
  ])
}

/** `#3`, because Markdown renumbers a list written `3.` when it is shown. */
function describe(proposal: Numbered, mark: Mark | undefined): string[] {
  const { number, accepted, why, how, inspiration, currentState } = proposal
  const files = filesOf(proposal).join(", ")
  const fields = { inspiration, current_state: currentState, why, how: how.length > 0 }
  const missing = Object.entries(fields).flatMap(([name, value]) => (value ? [] : [name]))
  const details = Object.entries({ why, files, missing: missing.join(", ") }).filter(([, text]) => text)
  return [
    `#${number} ${headline(proposal)} [${accepted ? "accepted" : "below the minimum"}]${mark ? ` ${markText(mark)}` : ""}`,
    ...details.map(([name, text]) => `   ${name}: ${headOf(oneLine(text), 200)}`),
  ]
}

export function markText({ state, detail, warning }: Mark): string {
  return `[${state}: ${detail}${warning ? `; not verified: ${warning}` : ""}]`
}

export function headline({ title, priority, effort, score }: Proposal): string {
  return `${title} (${priority}, ${effort}, score ${score})`
}

function listNotes(notes: string[]): string[] {
  return notes.length > MAX_NOTES ? [...notes.slice(0, MAX_NOTES), `And ${notes.length - MAX_NOTES} more.`] : notes
}

export function paragraphs(groups: string[][]): string {
  return groups
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n")
}
