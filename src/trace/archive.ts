import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { z } from "zod"
import { messageOf } from "../base/errors.ts"
import type { Project } from "../base/project.ts"
import {
  asJson,
  firstIssue,
  metadataPath,
  metadataSchema,
  PRIVATE_FILE,
  PRIVATE_FOLDER,
  recordPath,
  recordSchema,
  renamePatiently,
  streamPath,
  type TraceRecord,
} from "./files.ts"
import { fields } from "./formats/wire.ts"
import { ARCHIVE_LIMIT, MAX_ARCHIVE_BYTES } from "./limits.ts"
import { redactHeaders, redactUrl } from "./redact.ts"
import { entriesIn, identityOf, requestsIn } from "./requests.ts"
import { listSessions, type Session } from "./sessions.ts"
import { prepareStore, unusedFolder } from "./stores.ts"
import { storeFolder } from "./switches.ts"

const FORMAT = "opencode-ultra-trace"
const VERSION = 1

const archivedSession = z.object({
  metadata: metadataSchema,
  exchanges: z.array(z.object({ record: recordSchema, stream: z.string().optional() })),
})

type ArchivedSession = z.output<typeof archivedSession>

/**
 * An import never replaces a request. `skipped` holds the sessions that lacked none, and `restored` counts the requests
 * that were added to sessions that were there in part.
 */
export type Imported = { imported: string[]; skipped: string[]; restored?: number }

/** One JSON document, and the problems of any damaged records that it leaves out. */
export function exportSessions(family: Session[]): { text: string; leftOut: string[] } {
  const leftOut: string[] = []
  let bytes = 0
  const sessions = family.map(({ folder, folders, metadata }): ArchivedSession => {
    const requests = requestsIn(folders)
    const exchanges = requests.numbers().flatMap((seq) => {
      const exchange = requests.read(seq)
      if (exchange && "problem" in exchange) leftOut.push(exchange.problem)
      if (!exchange || "problem" in exchange) return []
      bytes += Buffer.byteLength(JSON.stringify(exchange)) + 16
      if (bytes > MAX_ARCHIVE_BYTES) throw new Error(`${ARCHIVE_LIMIT}. Export a child session, or copy ${folder}`)
      return exchange
    })
    return { metadata, exchanges }
  })
  return { text: `${JSON.stringify({ format: FORMAT, version: VERSION, sessions })}\n`, leftOut }
}

/** Checks the whole file before it writes anything. */
export async function importSessions(file: Blob, project: Project): Promise<Imported> {
  if (file.size > MAX_ARCHIVE_BYTES) throw new Error(`${ARCHIVE_LIMIT}, and this file is larger. Nothing was imported.`)
  const sessions = readArchive(new TextDecoder().decode(await file.arrayBuffer()))
  const store = storeFolder("global", project)
  prepareStore(store)
  const known = new Map(listSessions(project).map(({ id, folders }) => [id, folders]))
  const result: Imported = { imported: [], skipped: [] }
  for (const { metadata, exchanges } of sessions) {
    const folders = known.get(metadata.id)
    const held = new Map(entriesIn(folders ?? []).map((entry) => [identityOf(entry), entry]))
    const missing = exchanges.filter(({ record }) => {
      const own = held.get(identityOf({ ...record, at: record.startedAt }))
      return !own || (own.ms === undefined && record.endedAt !== undefined)
    })
    if (folders && missing.length === 0) {
      result.skipped.push(metadata.id)
      continue
    }
    writeSession({ metadata, exchanges: missing }, store)
    result.imported.push(metadata.id)
    if (folders) result.restored = (result.restored ?? 0) + missing.length
  }
  return result
}

function readArchive(text: string): ArchivedSession[] {
  try {
    const archive = fields(JSON.parse(text))
    if (archive.format !== FORMAT) throw new Error(`it lacks "format": "${FORMAT}"`)
    if (archive.version !== VERSION)
      throw new Error(`it has version ${JSON.stringify(archive.version)}; upgrade opencode-ultra`)
    const { sessions } = z.object({ sessions: z.array(archivedSession) }).parse(archive)
    if (new Set(sessions.map(({ metadata }) => metadata.id)).size < sessions.length)
      throw new Error("it repeats a session")
    for (const { metadata, exchanges } of sessions) {
      const numbers = new Set(exchanges.map(({ record }) => record.seq))
      if (numbers.size < exchanges.length) throw new Error(`${metadata.id} repeats a request number`)
    }
    return sessions
  } catch (error) {
    const cause = error instanceof z.ZodError ? firstIssue(error) : messageOf(error)
    throw new Error(`This cannot be read as a trace export (${cause}). Nothing was imported.`)
  }
}

/** Written beside its place and then moved, so that a full disk leaves no half of a session. */
function writeSession({ metadata, exchanges }: ArchivedSession, store: string): void {
  const draft = mkdtempSync(join(store, ".import-"))
  const folder = join(draft, metadata.id)
  const write = (path: string, text: string): void => writeFileSync(path, text, { mode: PRIVATE_FILE })
  try {
    mkdirSync(folder, { mode: PRIVATE_FOLDER })
    write(metadataPath(folder), asJson(metadata))
    for (const { record, stream } of exchanges) {
      write(recordPath(folder, record.seq), asJson(redacted(record)))
      if (stream !== undefined) write(streamPath(folder, record.seq), stream)
    }
    renamePatiently(folder, unusedFolder(store, metadata.id))
  } finally {
    rmSync(draft, { recursive: true, force: true })
  }
}

/** Another program may have written the file. */
function redacted({ request, response, ...record }: TraceRecord): TraceRecord {
  return {
    ...record,
    writer: undefined,
    request: { ...request, url: redactUrl(request.url), headers: redactHeaders(Object.entries(request.headers)) },
    response: { ...response, headers: redactHeaders(Object.entries(response.headers)) },
  }
}
