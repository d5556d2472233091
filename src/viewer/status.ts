import { basename } from "node:path"
import type { Project } from "../base/project.ts"
import { journal } from "../journal/database.ts"
import { readMetadata } from "../trace/files.ts"
import { allFolders } from "../trace/sessions.ts"
import { type Recording, recordingAt, switchesElsewhere } from "../trace/switches.ts"

/** `name` is the title of a session's trace, or else the key: a session's id or a project's root. */
export type OtherSwitch = { scope: "project" | "session"; key: string; name: string }
export type Status = { project: string; recording: Recording; elsewhere: OtherSwitch[]; problem?: string }

export function statusOf(project: Project): Status {
  const others = switchesElsewhere(project)
  const folders = Map.groupBy(others.length > 0 ? allFolders(project) : [], ({ id }) => id)
  const elsewhere = others.map((other) => {
    const [place] = folders.get(other.key) ?? []
    return { ...other, name: (place && readMetadata(place.folder)?.title) || other.key }
  })
  return { project: basename(project.root), recording: recordingAt({ project }), elsewhere, problem: journal().problem }
}
