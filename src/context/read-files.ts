import { existsSync } from "node:fs"
import { stat } from "node:fs/promises"
import { dirname, join, relative, sep } from "node:path"
import { headOf } from "../base/clip.ts"
import { codeOf, messageOf } from "../base/errors.ts"
import { plural } from "../base/format.ts"
import { isInside } from "../base/paths.ts"
import { sessionState } from "../base/session-state.ts"
import { fairShares } from "../base/share.ts"
import { noteRead } from "../engine/task/file-versions.ts"
import type { ToolCall } from "../host/port.ts"
import { type Access, accessFor, resolvePath } from "./access.ts"

const MAX_MEGABYTES = 10
const MAX_LINE = 2000
/** Set aside for each file's heading and closing note, beside its name in both. */
const FRAME = 90

/** `a.ts:10-40`, `a.ts:10-`, `a.ts:10`, a search result's `a.ts:10:5`, and a link's `a.ts#L10-L40`. */
const RANGE = /^(.+?)(?::|#L)(\d+)(?::\d+|-L?(\d+)?)?$/s

const instructionsGiven = sessionState(() => new Set<string>())

type Request = { name: string; from: number; to: number }
type Excerpt = { name: string; from: number; total: number; wanted: number; lines: string[]; note?: string }

/** Numbered lines of each file, within `limit` characters in all. A file that cannot be read gets a note. */
export async function readFiles(paths: string[], call: ToolCall, limit: number): Promise<string> {
  const access = accessFor(call)
  const excerpts = await Promise.all(
    [...new Set([...paths, ...newInstructions(paths, call)])].map((path) => {
      const request = parseRequest(path, call.directory)
      return readExcerpt(request, call, access, limit).catch((error) => unread(request, error))
    }),
  )
  const frames = excerpts.reduce((sum, { name, note = "" }) => sum + FRAME + 2 * name.length + note.length, 0)
  const needs = excerpts.map((excerpt) => numbered(excerpt).join("\n").length + 1)
  const shares = fairShares(needs, Math.max(0, limit - frames))
  return excerpts.map((excerpt, index) => render(excerpt, shares[index] ?? 0)).join("\n\n")
}

/** A subfolder's own AGENTS.md comes with the first file that is read there, as with the hosts' `read`. */
function newInstructions(paths: string[], { directory, sessionID }: ToolCall): string[] {
  const given = instructionsGiven(sessionID)
  const found: string[] = []
  for (const path of paths) {
    let folder = dirname(resolvePath(directory, parseRequest(path, directory).name))
    for (; folder !== directory && isInside(directory, folder); folder = dirname(folder)) {
      const file = join(folder, "AGENTS.md")
      const name = relative(directory, file).replaceAll(sep, "/")
      if (given.has(file) || name.split("/").includes("node_modules") || !existsSync(file)) continue
      given.add(file)
      found.push(name)
    }
  }
  return found
}

/** Splits a path from the line range that it may end in. */
export function parseRequest(text: string, directory: string): Request {
  const [, name, from, to] = RANGE.exec(text) ?? []
  if (!name || existsSync(resolvePath(directory, text))) return { name: text, from: 1, to: Infinity }
  return { name, from: Math.max(1, Number(from)), to: to ? Number(to) : Infinity }
}

async function readExcerpt(request: Request, call: ToolCall, access: Access, limit: number): Promise<Excerpt> {
  const { name, from, to } = request
  if (to < from) throw new Error(`the range ${from}-${to} ends before it starts`)
  const given = resolvePath(call.directory, name)
  const path = await access.read(given)
  const text = await readText(path)
  noteRead(call.sessionID, [given, path])
  const all = text ? text.replace(/\r?\n$/, "").split(/\r?\n/) : []
  if (from > Math.max(1, all.length)) throw new Error(`there is no line ${from}, only ${plural(all.length, "line")}`)
  const wanted = Math.min(to, all.length) - from + 1
  // No numbered line is shorter than four characters, so more than this could never be shown.
  const lines = all.slice(from - 1, from - 1 + Math.min(wanted, Math.ceil(limit / 4)))
  return { name, from, total: all.length, wanted, lines }
}

async function readText(path: string): Promise<string> {
  const info = await stat(path)
  if (!info.isFile()) throw new Error(info.isDirectory() ? "it is a folder" : "it is not a regular file")
  if (info.size > MAX_MEGABYTES * 1e6) {
    throw new Error(`it is too large (${info.size} bytes, over ${MAX_MEGABYTES} MB); use grep, or read with an offset`)
  }
  const text = await Bun.file(path).text()
  if (text.includes("\0")) throw new Error(`it is a binary file (${info.size} bytes)`)
  return text
}

function unread({ name, from }: Request, error: unknown): Excerpt {
  const reason = codeOf(error) === "ENOENT" ? "there is no such file" : cut(messageOf(error), 300)
  return { name, from, total: 0, wanted: 0, lines: [], note: `Not read: ${reason}` }
}

function render(excerpt: Excerpt, share: number): string {
  const { name, from, total, wanted, lines, note } = excerpt
  if (total === 0) return `==> ${name} <==\n[${note ?? "Empty file"}]`
  let used = 0
  const fitting = numbered(excerpt).filter((line) => {
    used += line.length + 1
    return used <= share
  })
  const shown = fitting.length > 0 ? fitting : [`${from}: ${cut(lines[0] ?? "", Math.max(share - 40, 20))}`]
  const last = from + shown.length - 1
  const rest = shown.length < wanted ? [`[Cut to fit. The rest is ${name}:${last + 1}-${from + wanted - 1}]`] : []
  return [`==> ${name} (lines ${from}-${last} of ${total}) <==`, ...shown, ...rest].join("\n")
}

function numbered({ from, lines }: Excerpt): string[] {
  return lines.map((line, offset) => `${from + offset}: ${cut(line, MAX_LINE)}`)
}

function cut(line: string, limit: number): string {
  const head = headOf(line, limit)
  return head === line ? line : `${head}… [${line.length - head.length} more characters]`
}
