import { existsSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { z } from "zod"
import { codeOf, messageOf } from "../base/errors.ts"

export const FORMAT_VERSION = 1
export const PRIVATE_FILE = 0o600
export const PRIVATE_FOLDER = 0o700
const LONGEST_RENAME_WAIT_MS = 80

/** A session id names a folder, so it can hold no separator and no dot. */
export const sessionId = z.string().regex(/^[A-Za-z0-9][\w-]{0,127}$/, "not a session id")

const version = z.literal(FORMAT_VERSION, "written in another format version; upgrade opencode-ultra")
const time = z.number().min(0).max(4e12)
const headers = z.record(z.string(), z.string())

export const recordSchema = z.object({
  version,
  seq: z.number().int().min(1).max(999_999_999),
  agent: z.string(),
  model: z.string(),
  purpose: z.string(),
  startedAt: time,
  respondedAt: time,
  /** Absent while the response is arriving, and for ever if the host died meanwhile. */
  endedAt: time.optional(),
  /** The process that is to finish the record. */
  writer: z.string().optional(),
  cancelled: z.boolean().optional(),
  error: z.string().optional(),
  truncated: z.boolean().optional(),
  /** Within one series, parts of requests have the same number if they were the same before redaction. */
  parts: z.object({ series: z.string(), numbers: z.string() }).optional(),
  /** A body is JSON where it was a JSON object or array, and text otherwise. A stream's is in `{seq}.sse`. */
  request: z.object({ method: z.string(), url: z.string(), headers, body: z.unknown() }),
  /** The status is 0 where no response came. */
  response: z.object({ status: z.number(), headers, streamed: z.boolean(), body: z.unknown().optional() }),
})

export const metadataSchema = z.object({
  version,
  id: sessionId,
  parentID: sessionId.optional(),
  children: z.array(sessionId),
  title: z.string(),
  agent: z.string(),
  project: z.string(),
  /** The task that the session was started for. */
  task: z.object({ run: z.string(), id: z.string() }).optional(),
  createdAt: time,
})

export type TraceRecord = z.output<typeof recordSchema>
export type Metadata = z.output<typeof metadataSchema>
export type Exchange = { record: TraceRecord; stream?: string }

export const recordPath = (folder: string, seq: number): string => join(folder, `${seq}.json`)
export const streamPath = (folder: string, seq: number): string => join(folder, `${seq}.sse`)
export const metadataPath = (folder: string): string => join(folder, "metadata.json")

/** The numbers of a session's records, in order. */
export function listSequences(folder: string): number[] {
  const names = readdirSync(folder).filter((name) => /^[1-9]\d{0,8}\.json$/.test(name))
  return names.map((name) => Number.parseInt(name, 10)).sort((a, b) => a - b)
}

function readExchange(folder: string, seq: number): Exchange {
  const record = { ...readChecked(recordPath(folder, seq), recordSchema), seq }
  const stream = streamPath(folder, seq)
  return { record, stream: record.response.streamed && existsSync(stream) ? readText(stream) : undefined }
}

/** The exchange, or why it cannot be read: one damaged file must not hide the rest of a session. */
export function tryExchange(folder: string, seq: number): Exchange | { problem: string } {
  try {
    return readExchange(folder, seq)
  } catch (error) {
    return { problem: messageOf(error) }
  }
}

/** Undefined when the file is missing or damaged. */
export function readMetadata(folder: string): Metadata | undefined {
  try {
    return readChecked(metadataPath(folder), metadataSchema)
  } catch {
    return undefined
  }
}

function readText(path: string): string {
  return new TextDecoder().decode(readFileSync(path))
}

function readChecked<T>(path: string, schema: z.ZodType<T>): T {
  try {
    return schema.parse(JSON.parse(readText(path)))
  } catch (error) {
    if (codeOf(error)) throw error
    throw new Error(`${path} cannot be read: ${error instanceof z.ZodError ? firstIssue(error) : messageOf(error)}`)
  }
}

export function firstIssue({ issues: [issue] }: z.ZodError): string {
  return [issue?.path.join("."), issue?.message].filter(Boolean).join(": ")
}

export function asJson(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`
}

/** On Windows a rename fails while a reader or a virus scanner has the file open. */
export function renamePatiently(from: string, to: string, waitMs = 5): void {
  try {
    renameSync(from, to)
  } catch (error) {
    if (waitMs > LONGEST_RENAME_WAIT_MS || !["EPERM", "EBUSY"].includes(codeOf(error) ?? "")) throw error
    Bun.sleepSync(waitMs)
    renamePatiently(from, to, waitMs * 2)
  }
}

/** Unlike write-file-atomic, this never follows a link: a project's trace folder may come from someone else. */
export function replaceFile(path: string, content: string | Uint8Array): void {
  const draft = `${path}.${crypto.randomUUID()}.tmp`
  try {
    writeFileSync(draft, content, { mode: PRIVATE_FILE, flag: "wx" })
    renamePatiently(draft, path)
  } catch (error) {
    rmSync(draft, { force: true })
    throw error
  }
}
