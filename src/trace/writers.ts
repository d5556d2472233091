import { asOwner, isAlive, type Owner, self } from "../journal/ownership.ts"
import { records } from "../journal/records.ts"

const RENEW_MS = 60_000

/** The processes that record. An unfinished record names its own, so that a reader can tell whether it may still grow. */
const writers = records<Owner>("trace-writer", 200)
let renewedAt = 0

/** Shows that this process is alive, and gives its name. */
export function signIn(): string {
  if (Date.now() - renewedAt > RENEW_MS) {
    renewedAt = Date.now()
    writers.put(self, { owner: asOwner(), pid: process.pid, heartbeat: renewedAt })
  }
  return self
}

export function isWriting(writer: string): boolean {
  return isAlive(writers.get(writer) ?? { owner: writer, pid: null, heartbeat: null })
}
