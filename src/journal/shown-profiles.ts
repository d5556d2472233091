import { isAlive } from "./ownership.ts"
import { records } from "./records.ts"

export type Profiles = { profile?: string; profiles: string[] }

/** A `/profile` switch lives in the server's memory, so each server tells the terminal UI here what it applies. */
const store = records<Profiles & { pid: number }>("profiles.v1", 100)

export function publishProfiles(root: string, { profile, profiles }: Profiles): void {
  const key = `${root}\n${process.pid}`
  if (profiles.length > 0 || store.get(key)) store.put(key, { profile, profiles, pid: process.pid })
}

/** What the server with this process id applies to the project or, failing that, the live one that spoke last. */
export function publishedProfiles(root: string, serverPid?: number): Profiles {
  const all = store.list(`${root}\n`).map(({ value }) => value)
  const found =
    all.find(({ pid }) => pid === serverPid) ??
    all.find(({ pid }) => isAlive({ owner: null, pid, heartbeat: Date.now() }))
  return { profile: found?.profile, profiles: found?.profiles ?? [] }
}
