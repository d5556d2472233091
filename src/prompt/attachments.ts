import { keepFile } from "../base/overflow.ts"
import { sessionState } from "../base/session-state.ts"
import type { Attachment } from "../host/moments.ts"

const latest = sessionState((): { paths: string[] } => ({ paths: [] }))

/** A pasted image is in no file, and an attached one may be where a child may not read. Gives the copies' paths. */
export async function copyAttachments(sessionID: string, attachments: Attachment[]): Promise<string[]> {
  const copies = attachments.flatMap(({ type, url }) => {
    const [, ending] = /^(?:image|application)\/(png|jpeg|gif|webp|pdf)$/.exec(type) ?? []
    return ending && /^(data|file):/.test(url) ? [copy(url, ending)] : []
  })
  const paths = await Promise.all(copies)
  if (paths.length > 0) latest(sessionID).paths = paths
  return paths
}

export function latestAttachments(sessionID: string): string[] {
  return latest(sessionID).paths
}

async function copy(url: string, ending: string): Promise<string> {
  return keepFile(await (await fetch(url)).bytes(), ending)
}
