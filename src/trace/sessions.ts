import { rmSync, statSync } from "node:fs"
import { codeOf } from "../base/errors.ts"
import type { Project } from "../base/project.ts"
import { FORMAT_VERSION, type Metadata, readMetadata } from "./files.ts"
import { totalsIn } from "./requests.ts"
import { type SessionFolder, sessionFolders, storesOf } from "./stores.ts"
import type { Totals } from "./timeline.ts"

/** `folders` holds all of its folders, oldest first, and `folder` is the first. The API names it by `ref`, its id. */
export type Session = SessionFolder & { ref: string; folders: string[]; metadata: Metadata; totals: Totals }

export type SessionNode = { session: Session; children: SessionNode[]; lastAt: number }

/** A viewer lists sessions all day, and nearly all of them never change again. */
const described = new Map<string, { state: string; session: Session }>()

export function allFolders(project: Project): SessionFolder[] {
  return storesOf(project).flatMap(sessionFolders)
}

export function listSessions(project: Project): Session[] {
  return [...Map.groupBy(allFolders(project), ({ id }) => id).values()].flatMap((places) => {
    try {
      return describe(places) ?? []
    } catch (error) {
      // Retention removed it just now.
      if (codeOf(error) === "ENOENT") return []
      throw error
    }
  })
}

/** A name is only ever compared with the folders that exist, and never becomes part of a path. */
export function findSession(project: Project, name: string): Session | undefined {
  // A name from the first release may end in the tag of a store.
  const [id] = name.split("@")
  return describe(allFolders(project).filter((place) => place.id === id))
}

/** Moves whenever a file in the folder is added, replaced or removed. */
export function changedAt({ folder }: SessionFolder): number {
  return statSync(folder, { throwIfNoEntry: false })?.mtimeMs ?? 0
}

function describe(places: SessionFolder[]): Session | undefined {
  const changes = places.map(changedAt)
  const state = JSON.stringify([places, changes])
  const known = described.get(places[0]?.id ?? "")
  if (known?.state === state) return known.session

  const parts = places
    .map((place) => ({ place, saved: readMetadata(place.folder) }))
    .sort((a, b) => (a.saved?.createdAt ?? Number.MAX_VALUE) - (b.saved?.createdAt ?? Number.MAX_VALUE))
  if (!parts[0]) return undefined
  const { place, saved } = parts[0]
  const folders = parts.map((part) => part.place.folder)
  const totals = totalsIn(folders)
  const blank = { title: "", agent: "", project: "", createdAt: totals.lastAt }
  const children = [...new Set(parts.flatMap((part) => part.saved?.children ?? []))]
  const metadata: Metadata = { version: FORMAT_VERSION, ...(saved ?? blank), id: place.id, children }
  const session = { ...place, ref: place.id, folders, metadata, totals }
  // A folder that changed a moment ago can change again within the same tick of the disk's clock.
  if (Date.now() - Math.max(...changes) > 2000) described.set(place.id, { state, session })
  return session
}

/** Roots by latest activity, children in the order they started. A child whose parent was not recorded is a root. */
export function sessionTree(sessions: Session[]): SessionNode[] {
  const ids = new Set(sessions.map(({ id }) => id))
  const inOrder = sessions.toSorted((a, b) => a.metadata.createdAt - b.metadata.createdAt)
  const byParent = Map.groupBy(inOrder, ({ metadata }) => metadata.parentID)
  const placed = new Set<Session>()
  const grow = (session: Session): SessionNode[] => {
    if (placed.has(session)) return []
    placed.add(session)
    const children = (byParent.get(session.id) ?? []).flatMap(grow)
    const lastAt = children.reduce((latest, child) => Math.max(latest, child.lastAt), session.totals.lastAt)
    return [{ session, children, lastAt }]
  }
  const roots = inOrder.filter(({ metadata }) => !ids.has(metadata.parentID ?? "")).flatMap(grow)
  // What is left names itself as an ancestor, which only an edited file can.
  return [...roots, ...inOrder.flatMap(grow)].sort((a, b) => b.lastAt - a.lastAt)
}

export function flatten(nodes: SessionNode[], depth = 0): (Session & { depth: number })[] {
  return nodes.flatMap(({ session, children }) => [{ ...session, depth }, ...flatten(children, depth + 1)])
}

/** The session and all its descendants, in whichever stores they are. */
export function familyOf(project: Project, { id }: Session): Session[] {
  const sessions = listSessions(project).sort((a, b) => a.metadata.createdAt - b.metadata.createdAt)
  const ids = new Set([id])
  // Iterating a set also visits what is added meanwhile.
  for (const parent of ids) {
    for (const child of sessions) if (child.metadata.parentID === parent) ids.add(child.id)
  }
  return [...ids].flatMap((member) => sessions.find((session) => session.id === member) ?? [])
}

export function deleteSessions(sessions: Session[]): void {
  for (const { id, folders } of sessions) {
    for (const folder of folders) rmSync(folder, { recursive: true, force: true })
    described.delete(id)
  }
}
