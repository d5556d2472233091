import { join } from "node:path"
import { dataFolder } from "../base/paths.ts"
import type { Project } from "../base/project.ts"
import { sessionState } from "../base/session-state.ts"
import { records } from "../journal/records.ts"

export type Scope = "global" | "project" | "session"
export type Storage = "global" | "local"

/** Where a question about recording is asked from. Outside OpenCode there may be no session. */
export type Place = { project: Project; sessionID?: string }

export type Recording = {
  /** The scopes that are on. Any one of them records. */
  on: Scope[]
  /** The ancestor whose switch covers this session, when it is not the session's own. */
  inheritedFrom?: string
  storage: Storage
  folder: string
}

type Switch = { on: boolean; storage?: Storage }

const SCOPES: Scope[] = ["global", "project", "session"]

/** A kind for each scope, so that many sessions' switches never push the global one out. */
const switches = {
  global: records<Switch>("trace-global"),
  project: records<Switch>("trace-project"),
  session: records<Switch>("trace-session"),
}

/** Learned from requests as they pass: asking the host would hold a response back. */
export const ancestry = sessionState<{ parentID?: string }>(() => ({}))

export function storeFolder(storage: Storage, project: Project): string {
  return storage === "local" ? join(project.root, ".opencode", "traces") : dataFolder("traces")
}

/** The scopes that flags choose. With none, it is the global one. */
export function chosenScopes(flags: { global?: boolean; local?: boolean; session?: boolean | string }): Scope[] {
  const scopes = SCOPES.filter((scope) => flags[scope === "project" ? "local" : scope])
  return scopes.length > 0 ? scopes : ["global"]
}

/** A scope remembers its storage choice until another is given. */
export function setSwitch(scope: Scope, place: Place, on: boolean, storage?: Storage): void {
  const key = { global: "", project: place.project.root, session: place.sessionID }[scope]
  if (key === undefined) throw new Error("The session scope needs a session.")
  switches[scope].update(key, (before) => ({ on, storage: storage ?? before?.storage }))
}

export function recordingAt({ project, sessionID }: Place): Recording {
  const line = lineOf(sessionID).map((id) => ({ id, ...switches.session.get(id) }))
  const holder = line.find((session) => session.on)
  const state = { global: switches.global.get(""), project: switches.project.get(project.root), session: holder }
  const storage = [...line, state.project, state.global].find((scope) => scope?.storage)?.storage ?? "global"
  return {
    on: SCOPES.filter((scope) => state[scope]?.on),
    inheritedFrom: holder?.id === sessionID ? undefined : holder?.id,
    storage,
    folder: storeFolder(storage, project),
  }
}

/** The other projects, by root, and the single sessions, by id, whose switch is on. */
export function switchesElsewhere({ root }: Project): { scope: "project" | "session"; key: string }[] {
  return (["project", "session"] as const).flatMap((scope) =>
    switches[scope].list().flatMap(({ key, value }) => (value.on && key !== root ? { scope, key } : [])),
  )
}

/** Turns off a switch that `switchesElsewhere` gave. */
export function stopSwitch(scope: Scope, key: string): void {
  switches[scope].update(key, (before) => before && { ...before, on: false })
}

/** The session, then its ancestors. */
function lineOf(sessionID: string | undefined): string[] {
  const line: string[] = []
  for (let id = sessionID; id && !line.includes(id); id = ancestry(id).parentID) line.push(id)
  return line
}

export function describeRecording({ on, inheritedFrom, folder }: Recording, justSwitchedOff = false): string {
  if (on.length === 0) return "Tracing is off."
  const names = {
    global: "globally",
    project: "for this project",
    session: inheritedFrom ? `for the parent session ${inheritedFrom}` : "for this session and its children",
  }
  const scopes = new Intl.ListFormat("en").format(on.map((scope) => names[scope]))
  return `Tracing is ${justSwitchedOff ? "still " : ""}on ${scopes}. Requests are saved in ${folder}`
}
