import {
  appendFileSync,
  closeSync,
  existsSync,
  lstatSync,
  openSync,
  readFileSync,
  readSync,
  statSync,
  utimesSync,
} from "node:fs"
import { join } from "node:path"
import { codeOf } from "../base/errors.ts"
import { type Entry, entryOf, unreadableEntry } from "./entry.ts"
import { listSequences, PRIVATE_FILE, recordPath, replaceFile, tryExchange } from "./files.ts"
import { fields, parseBody } from "./formats/wire.ts"
import { isWriting } from "./writers.ts"

/** The index caches what the parsers made of each record. Raise this when they change, and it is rebuilt. */
const INDEX_VERSION = 3
export const INDEX_NAME = "timeline.ndjson"
/** About a hundred requests. */
const PAGE_BYTES = 64 * 1024
const LAST_LINE_BYTES = 4 * 1024
const NEWLINE = 10

export type Totals = {
  requests: number
  failed: number
  input: number
  output: number
  cacheRead: number
  lastSeq: number
  lastAt: number
}

export type TimelinePage = {
  entries: Entry[]
  totals: Totals
  /** The cursor of the page before this one. A request at a page's edge can be on both; the later page is right. */
  older?: number
}

/**
 * A request gets a line when it starts and another when it ends. Each line holds its own offset and the totals so far,
 * so that the file's tail alone shows whether it is whole, and a session opens in the same time at any length.
 */
type Line = { version: number; offset: number; stamp: string; entry: Entry; totals: Totals }

type Stamped = Pick<Line, "stamp" | "entry">

/** The bytes of the index from `start`, which may fall inside a line. */
type Slice = { start: number; bytes: Buffer }

const NO_TOTALS: Totals = { requests: 0, failed: 0, input: 0, output: 0, cacheRead: 0, lastSeq: 0, lastAt: 0 }

/** The newest page, or the one that ends at `cursor`. An index that is missing, torn or stale is rebuilt first. */
export function readTimeline(folder: string, cursor?: number): TimelinePage {
  const head = headIfFresh(folder)
  if (head) {
    const slice = readSlice(folder, Math.min(cursor ?? head.size, head.size), PAGE_BYTES)
    const lines = linesIn(slice)
    // On an older page, a line may be outdated by one on a later page.
    const current = (line: Line): boolean =>
      isCurrent(folder, line) || (cursor !== undefined && line.entry.ms === undefined)
    if (lines && latestOf(lines).every(current)) return pageOf(lines, head.totals)
  }
  const { bytes, totals } = rebuild(folder)
  const end = Math.min(cursor ?? bytes.length, bytes.length)
  const start = Math.max(0, end - PAGE_BYTES)
  return pageOf(linesIn({ start, bytes: bytes.subarray(start, end) }) ?? [], totals)
}

export function readTotals(folder: string): Totals {
  return (headIfFresh(folder) ?? rebuild(folder)).totals
}

export function readAllEntries(folder: string): Entry[] {
  const head = headIfFresh(folder)
  const lines = head && linesIn(readSlice(folder, head.size, head.size))
  if (lines && latestOf(lines).every((line) => isCurrent(folder, line))) return pageOf(lines, head.totals).entries
  return rebuild(folder).entries
}

export function sumUp(entries: Entry[]): Totals {
  return entries.reduce(withEntry, NO_TOTALS)
}

/**
 * Runs `write`, which changes the session's files, and notes the entry that it returns. An index that was stale stays
 * stale: rebuilding is left to readers, so that the host never waits for it.
 */
export function writeIndexed(folder: string, write: () => Entry | undefined): void {
  const head = headIfFresh(folder)
  const entry = write()
  if (!head) return
  const path = join(folder, INDEX_NAME)
  if (!entry) touch(path)
  else {
    const line = lineOf({ entry, stamp: stampOf(folder, entry.seq) }, head.size, head.totals)
    appendFileSync(path, `${JSON.stringify(line)}\n`, { mode: PRIVATE_FILE })
  }
}

function headIfFresh(folder: string): { size: number; totals: Totals } | undefined {
  const index = lstatSync(join(folder, INDEX_NAME), { throwIfNoEntry: false })
  // Adding, replacing or removing a file moves the folder's time past that of the index.
  if (!index?.isFile() || statSync(folder).mtimeMs > index.mtimeMs) return undefined
  const slice = readSlice(folder, index.size, LAST_LINE_BYTES)
  const last = linesIn(slice)?.at(-1)
  if (last && isOrphaned(last.entry)) return undefined
  const totals = index.size === 0 ? NO_TOTALS : last?.totals
  const whole = totals && (index.size === 0 || slice.bytes.at(-1) === NEWLINE)
  return whole && !existsSync(recordPath(folder, totals.lastSeq + 1)) ? { size: index.size, totals } : undefined
}

function readSlice(folder: string, end: number, length: number): Slice {
  const start = Math.max(0, end - length)
  const bytes = Buffer.alloc(end - start)
  const file = openSync(join(folder, INDEX_NAME), "r")
  try {
    return { start, bytes: bytes.subarray(0, readSync(file, bytes, 0, bytes.length, start)) }
  } finally {
    closeSync(file)
  }
}

/** The whole lines of a slice, or undefined when one is damaged, out of place or of another version. */
function linesIn({ start, bytes }: Slice): Line[] | undefined {
  const lines: Line[] = []
  let from = start === 0 ? 0 : bytes.indexOf(NEWLINE) + 1
  for (let to = bytes.indexOf(NEWLINE, from); to >= 0; to = bytes.indexOf(NEWLINE, from)) {
    const line = parseLine(bytes.toString("utf8", from, to))
    if (line?.offset !== start + from) return undefined
    lines.push(line)
    from = to + 1
  }
  return lines
}

function parseLine(text: string): Line | undefined {
  const line = fields(parseBody(text))
  const sound = Number.isInteger(fields(line.entry).seq) && Number.isInteger(fields(line.totals).lastSeq)
  return sound && line.version === INDEX_VERSION ? (line as Line) : undefined
}

function latestOf(lines: Line[]): Line[] {
  return [...new Map(lines.map((line) => [line.entry.seq, line])).values()]
}

function pageOf(lines: Line[], totals: Totals): TimelinePage {
  const entries = latestOf(lines).map((line) => line.entry)
  return { entries: entries.sort((a, b) => a.seq - b.seq), totals, older: lines[0]?.offset || undefined }
}

function stampOf(folder: string, seq: number): string {
  const file = statSync(recordPath(folder, seq), { throwIfNoEntry: false })
  return file ? `${file.size}-${Math.floor(file.mtimeMs)}` : ""
}

function isCurrent(folder: string, { entry, stamp }: Line): boolean {
  return stamp === stampOf(folder, entry.seq) && !isOrphaned(entry)
}

/** A host that is killed changes no file, yet its open request is then over. */
function isOrphaned({ writer }: Entry): boolean {
  return writer !== undefined && !isWriting(writer)
}

function lineOf({ entry, stamp }: Stamped, offset: number, before: Totals): Line {
  return { version: INDEX_VERSION, offset, stamp, entry, totals: withEntry(before, entry) }
}

function withEntry(before: Totals, entry: Entry): Totals {
  return {
    requests: before.requests + (entry.seq > before.lastSeq ? 1 : 0),
    failed: before.failed + (entry.problem ? 1 : 0),
    input: before.input + (entry.usage?.input ?? 0),
    output: before.output + (entry.usage?.output ?? 0),
    cacheRead: before.cacheRead + (entry.usage?.cacheRead ?? 0),
    lastSeq: Math.max(before.lastSeq, entry.seq),
    lastAt: Math.max(before.lastAt, entry.at + (entry.ms ?? 0)),
  }
}

/** Parses only the records that the old index does not describe as they are now. */
function rebuild(folder: string): { bytes: Buffer; totals: Totals; entries: Entry[] } {
  const path = join(folder, INDEX_NAME)
  const old = existsSync(path) ? readFileSync(path, "utf8").split("\n") : []
  const known = new Map(old.flatMap((text) => parseLine(text) ?? []).map((line) => [line.entry.seq, line]))
  const stamped = listSequences(folder).map((seq): Stamped => {
    const line = known.get(seq)
    if (line && isCurrent(folder, line)) return line
    const stamp = stampOf(folder, seq)
    const exchange = tryExchange(folder, seq)
    return { stamp, entry: "problem" in exchange ? unreadableEntry(seq, 0, exchange.problem) : entryOf(exchange) }
  })

  let totals = NO_TOTALS
  let offset = 0
  const lines = stamped.map((item) => {
    const line = lineOf(item, offset, totals)
    const bytes = Buffer.from(`${JSON.stringify(line)}\n`)
    totals = line.totals
    offset += bytes.length
    return bytes
  })
  const bytes = Buffer.concat(lines)
  try {
    replaceFile(path, bytes)
    touch(path)
  } catch (error) {
    // On a full or read-only disk the session still opens, from memory.
    if (!codeOf(error)) throw error
  }
  return { bytes, totals, entries: stamped.map((item) => item.entry) }
}

/** Marks the index as no older than its folder. It goes by the folder's own time, as the disk's clock may differ. */
function touch(path: string): void {
  const seconds = (Math.floor(statSync(join(path, "..")).mtimeMs) + 1) / 1000
  utimesSync(path, seconds, seconds)
}
