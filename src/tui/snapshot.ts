import { existsSync } from "node:fs"
import { findProject } from "../base/project.ts"
import { hasJournal, journal } from "../journal/database.ts"
import { type FollowedRun, followRuns } from "../journal/follow.ts"
import { type Profiles, publishedProfiles } from "../journal/terminals.ts"
import { type RoutingSummary, routingSummary } from "../routing/summary.ts"

/** What the user is looking at. `sessionID` is their own session, also while they look into one of its children. */
export type Place = { directory: string; sessionID?: string; serverPid?: number }

export type Snapshot = Profiles & {
  now: number
  sessionID?: string
  /** The whole project's. */
  runs: FollowedRun[]
  routing: RoutingSummary
  problem?: string
}

export function emptySnapshot(problem?: string): Snapshot {
  return { now: Date.now(), runs: [], routing: {}, profiles: [], problem }
}

/** The server plugin runs in another thread or process, so all that is shown comes from the journal. */
export function snapshots(): (place: Place) => Snapshot {
  const projects = new Map<string, { root: string; runs(): FollowedRun[] }>()

  return ({ directory, sessionID, serverPid }) => {
    // Creating the journal is left to the server. One on another machine has its own, and its own folders.
    if (!hasJournal() || !existsSync(directory)) return emptySnapshot()
    if (journal().problem) return emptySnapshot(journal().problem)
    let project = projects.get(directory)
    if (!project) {
      const { root, repository } = findProject(directory)
      project = { root, runs: followRuns(repository) }
      projects.set(directory, project)
    }
    return {
      ...publishedProfiles(project.root, serverPid),
      now: Date.now(),
      sessionID,
      runs: project.runs(),
      routing: sessionID ? routingSummary(sessionID) : {},
    }
  }
}
