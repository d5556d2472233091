// What a server plugin and a terminal UI tell each other, beyond runs. They share no memory.
import { isAlive } from "./ownership.ts"
import { records } from "./records.ts"

export type Profiles = { profile?: string; profiles: string[] }

/** A `/profile` switch lives in one server's memory, so each server has its own entry. */
const applied = records<Profiles & { pid: number }>("profiles.v1", 100)
const mailboxes = records<{ pid: number; toasts: string[] }>("toasts.v1", 200)
const menuRequests = records<number>("menu-request.v1", 20)

/** A request that no terminal took in this time came from another kind of client. */
const MENU_REQUEST_MS = 10_000

export function publishProfiles(root: string, { profile, profiles }: Profiles): void {
  const key = `${root}\n${process.pid}`
  if (profiles.length > 0 || applied.get(key)) applied.put(key, { profile, profiles, pid: process.pid })
}

/** What the server with this process id applies to the project. Failing that, the live one that spoke last. */
export function publishedProfiles(root: string, serverPid?: number): Profiles {
  const all = applied.list(`${root}\n`).map(({ value }) => value)
  const found = all.find(({ pid }) => pid === serverPid) ?? all.find(({ pid }) => isRunning(pid))
  return { profile: found?.profile, profiles: found?.profiles ?? [] }
}

/** Whether a terminal UI takes this session's toasts. */
export function hasTerminal(sessionID: string): boolean {
  const mailbox = mailboxes.get(sessionID)
  return mailbox !== undefined && isRunning(mailbox.pid)
}

export function postToast(sessionID: string, text: string): void {
  mailboxes.update(sessionID, (mailbox) => mailbox && { ...mailbox, toasts: [...mailbox.toasts, text] })
}

/** The first call makes this process the session's terminal, unless a live one is. Writes only when it must. */
export function takeToasts(sessionID: string): string[] {
  const found = mailboxes.get(sessionID)
  if (found?.pid === process.pid ? found.toasts.length === 0 : hasTerminal(sessionID)) return []
  let taken: string[] = []
  mailboxes.update(sessionID, (mailbox) => {
    if (mailbox?.pid === process.pid) taken = mailbox.toasts
    return { pid: process.pid, toasts: [] }
  })
  return taken
}

export function askForMenu(sessionID: string): void {
  menuRequests.put(sessionID, Date.now())
}

/** Whether a bare `/adaptive` has just reached this session's server. It is told once. */
export function takeMenuRequest(sessionID: string): boolean {
  const at = menuRequests.get(sessionID)
  if (at === undefined) return false
  menuRequests.delete(sessionID)
  return Date.now() - at < MENU_REQUEST_MS
}

function isRunning(pid: number): boolean {
  return isAlive({ owner: null, pid, heartbeat: Date.now() })
}
