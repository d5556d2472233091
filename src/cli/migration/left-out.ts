import { listed, oneLine } from "../../base/format.ts"

const MAX_NAMED = 12

const REASONS = {
  limit: "Limits that no longer hold; set them in opencode.json",
  undelegable: "Limits on delegation that no longer hold, since spawn_agent is either on or off",
  loosening: "Permissions that would have let an agent do more than it can here",
  tightened: "Made stricter, because a repository's config may not allow or ask for these",
  secret: "Texts that seem to hold a key",
  kept: "Already set here, and left as they are",
  differs: "Not applied, because our agent of that name has another job",
  agent: "Agents with no counterpart",
  other: "Settings with no counterpart",
}

export type Reason = keyof typeof REASONS

/** What was not carried over. It names keys and never quotes their values, which may be secrets. */
export class LeftOut {
  private readonly names = new Map<Reason, Set<string>>()

  add(reason: Reason, ...names: string[]): void {
    for (const name of names) this.names.set(reason, (this.names.get(reason) ?? new Set<string>()).add(oneLine(name)))
  }

  /** One for each reason, the gravest first. Only the harmless lists are cut short. */
  lines(): string[] {
    return (Object.keys(REASONS) as Reason[]).flatMap((reason) => {
      const names = [...(this.names.get(reason) ?? [])]
      const limit = reason === "agent" || reason === "other" ? MAX_NAMED : names.length
      return names.length > 0 ? `${REASONS[reason]}: ${listed(names, limit)}.` : []
    })
  }
}
