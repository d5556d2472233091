// The gate's results, kept so that a run need not judge a start that an earlier run ended on.
import { mkdir } from "node:fs/promises"
import { join } from "node:path"
import writeFileAtomic from "write-file-atomic"
import { resultsFolder } from "../base/paths.ts"
import type { TrialResult } from "./judge.ts"

export function recall(subject: string): Promise<TrialResult | undefined> {
  return Bun.file(fileOf(subject))
    .json()
    .catch(() => undefined)
}

/** It only saves time, so a failure to write is no fault. */
export async function remember(subject: string, result: TrialResult): Promise<void> {
  if (result.timedOut || result.isUnready) return
  await mkdir(resultsFolder(), { recursive: true, mode: 0o700 })
    .then(() => writeFileAtomic(fileOf(subject), JSON.stringify({ ...result, isRemembered: true }), { fsync: false }))
    .catch(() => undefined)
}

function fileOf(subject: string): string {
  return join(resultsFolder(), `${Bun.CryptoHasher.hash("sha256", subject, "hex")}.json`)
}
