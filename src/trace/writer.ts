import { appendFileSync, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { codeOf } from "../base/errors.ts"
import { sessionState } from "../base/session-state.ts"
import { entryOf } from "./entry.ts"
import {
  asJson,
  type Exchange,
  FORMAT_VERSION,
  listSequences,
  type Metadata,
  metadataPath,
  PRIVATE_FILE,
  PRIVATE_FOLDER,
  readMetadata,
  recordPath,
  replaceFile,
  sessionId,
  streamPath,
  type TraceRecord,
} from "./files.ts"
import { gistOf, parseExchange } from "./parse.ts"
import { prepareStore } from "./stores.ts"
import { INDEX_NAME, writeIndexed } from "./timeline.ts"
import { signIn } from "./writers.ts"

export type Owner = { store: string; id: string; parentID?: string; project: string; task?: Metadata["task"] }

export type OpenRecord = {
  appendStream(text: string): void
  replaceStream(text: string): void
  /** Gives the number of bytes that the record takes. */
  finish(lastFields: Partial<TraceRecord>): number
}

const counter = sessionState<{ folder?: string; seq: number }>(() => ({ seq: 0 }))
/** When recording starts in the middle of a run, children are saved before their parent has a folder to name them in. */
const orphans = sessionState(() => new Set<string>())

/**
 * Writes a request whose response is still arriving, so that a hung or killed turn leaves its trace. The calls are
 * synchronous because `opencode run` exits as soon as it has its answer, and would drop pending writes.
 */
export function openRecord(owner: Owner, start: Omit<TraceRecord, "version" | "seq">): OpenRecord {
  const folder = sessionFolder(owner)
  const record: TraceRecord = { version: FORMAT_VERSION, seq: 0, ...start, writer: signIn() }
  let stream = ""
  writeIndexed(folder, () => {
    introduce(folder, owner, record)
    claimSequence(folder, owner.id, record)
    return entryOf({ record })
  })
  if (owner.parentID) adopt(owner.store, owner.parentID, owner.id)

  return {
    appendStream(text) {
      stream += text
      // Deleted meanwhile, by the user or by retention.
      if (!existsSync(recordPath(folder, record.seq))) return
      appendFileSync(streamPath(folder, record.seq), text, { mode: PRIVATE_FILE })
    },
    replaceStream(text) {
      if (text === stream || !existsSync(recordPath(folder, record.seq))) return
      stream = text
      writeIndexed(folder, () => void replaceFile(streamPath(folder, record.seq), stream))
    },
    finish(lastFields) {
      if (!existsSync(recordPath(folder, record.seq))) return 0
      const exchange: Exchange = {
        record: { ...record, writer: undefined, ...lastFields },
        stream: start.response.streamed ? stream : undefined,
      }
      const text = asJson(exchange.record)
      writeIndexed(folder, () => {
        replaceFile(recordPath(folder, record.seq), text)
        const entry = entryOf(exchange)
        const metadata = record.purpose === "title" && entry.gist ? readMetadata(folder) : undefined
        if (metadata) replaceFile(metadataPath(folder), asJson({ ...metadata, title: entry.gist }))
        return entry
      })
      return Buffer.byteLength(text) + Buffer.byteLength(stream)
    },
  }
}

function sessionFolder({ store, id, parentID }: Owner): string {
  for (const name of [id, parentID ?? id]) {
    if (!sessionId.safeParse(name).success) throw new Error(`${JSON.stringify(name)} cannot name a trace folder`)
  }
  prepareStore(store)
  const folder = join(store, id)
  const created = mkdirSync(folder, { recursive: true, mode: PRIVATE_FOLDER })
  if (created) writeFileSync(join(folder, INDEX_NAME), "", { mode: PRIVATE_FILE, flag: "a" })
  return folder
}

/** A title request may come first, so the agent and a stand-in title wait for an agent's request. */
function introduce(folder: string, { id, parentID, project, task }: Owner, record: TraceRecord): void {
  const known = readMetadata(folder)
  if (known && (known.agent || record.purpose !== "agent")) return
  const blank = {
    id,
    parentID,
    children: [...orphans(id)],
    title: task?.id ?? "",
    agent: "",
    project,
    task,
    createdAt: record.startedAt,
  }
  const metadata: Metadata = known ?? { version: FORMAT_VERSION, ...blank }
  if (record.purpose === "agent") {
    const opening = parseExchange({ record })?.messages.find((message) => message.role === "user")
    metadata.agent = record.agent
    metadata.title ||= gistOf(opening?.parts ?? [])
  }
  replaceFile(metadataPath(folder), asJson(metadata))
}

/** Exclusive creation settles which of two processes gets a number. */
function claimSequence(folder: string, id: string, record: TraceRecord): void {
  const last = counter(id)
  if (last.folder !== folder) Object.assign(last, { folder, seq: listSequences(folder).at(-1) ?? 0 })
  for (;;) {
    record.seq = ++last.seq
    try {
      writeFileSync(recordPath(folder, record.seq), asJson(record), { mode: PRIVATE_FILE, flag: "wx" })
      break
    } catch (error) {
      if (codeOf(error) === "EEXIST") continue
      rmSync(recordPath(folder, record.seq), { force: true })
      throw error
    }
  }
  if (!record.response.streamed) return
  // Made now, because a file that appears later would make the index look stale.
  rmSync(streamPath(folder, record.seq), { force: true })
  writeFileSync(streamPath(folder, record.seq), "", { mode: PRIVATE_FILE, flag: "wx" })
}

function adopt(store: string, parentID: string, childID: string): void {
  const parentFolder = join(store, parentID)
  const parent = readMetadata(parentFolder)
  if (!parent) orphans(parentID).add(childID)
  if (!parent || parent.children.includes(childID)) return
  writeIndexed(parentFolder, () => {
    replaceFile(metadataPath(parentFolder), asJson({ ...parent, children: [...parent.children, childID] }))
    return undefined
  })
}
