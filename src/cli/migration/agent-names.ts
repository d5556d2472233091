import { HOST_AGENTS } from "../../config/names.ts"
import { isShippedAgent } from "../../config/shipped-agents.ts"

/** Their agents that do the job of one of ours under another name. */
const RENAMED = new Map([
  ["omo", "sisyphus"],
  ["orchestrator", "sisyphus"],
  ["orchestrator-sisyphus", "atlas"],
  ["plan-consultant", "metis"],
  ["explorer", "explore"],
  ["fixer", "hephaestus"],
  ["observer", "multimodal-looker"],
])

/** These come close to one of ours, and lend it their models unless it has settings under its own name. */
export const STAND_INS = new Map([
  ["sisyphus-junior", "hephaestus"],
  ["opencode-builder", "build"],
  ["prometheus", "plan"],
  ["planner-sisyphus", "plan"],
  ["omo-plan", "plan"],
])

/** Ours of these names do another job than theirs, so a prompt or a description written for theirs would mislead. */
export const OTHER_JOBS = ["hephaestus", "atlas", "metis", "momus"]

/** Writers for one kind of work. Here that is Hephaestus on a category's model. */
export const SPECIALISTS = new Map([
  ["designer", "User interfaces and visual design"],
  ["frontend-ui-ux-engineer", "User interfaces and visual design"],
  ["document-writer", "Documentation"],
])

/** Some of their releases add a title, as in "Sisyphus (Ultraworker)". An agent of the user's own keeps its spelling. */
export function ourName(theirs: string): string {
  const plain = theirs.replace(/ [(-].*/, "").toLowerCase()
  const isKnown = isShippedAgent(plain) || HOST_AGENTS.includes(plain) || STAND_INS.has(plain) || SPECIALISTS.has(plain)
  return RENAMED.get(plain) ?? (isKnown ? plain : theirs)
}
