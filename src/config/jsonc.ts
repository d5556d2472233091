import { readFileSync, statSync } from "node:fs"
import { type ParseError, parse, printParseErrorCode } from "jsonc-parser"

const MAX_BYTES = 1_000_000

export type Table = Record<string, unknown>

export function isTable(value: unknown): value is Table {
  return typeof value === "object" && value !== null && !Array.isArray(value)
}

/** Undefined when there is no such file. `keepMark` leaves a byte-order mark in, for text that is written back. */
export function readConfigText(path: string, { keepMark = false } = {}): string | undefined {
  const stats = statSync(path, { throwIfNoEntry: false })
  if (!stats) return undefined
  if (!stats.isFile()) throw new Error("it is not a regular file")
  if (stats.size > MAX_BYTES) throw new Error("it is larger than the limit of 1 MB")
  return new TextDecoder("utf-8", { ignoreBOM: keepMark }).decode(readFileSync(path))
}

/** With a syntax error, `table` is what could be read around it. The problem never quotes the text, which has keys. */
export function parseJsonc(source: string): { table: Table; problem?: string } {
  const text = source.replace(/^\uFEFF/, "")
  if (text.includes("\0")) return { table: {}, problem: "it is not UTF-8 text" }
  const errors: ParseError[] = []
  const value = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true })
  const table = isTable(value) ? value : {}
  const [error] = errors
  if (error) return { table, problem: describeError(error, text) }
  return value === undefined || value === table ? { table } : { table, problem: "it must hold one { … } object" }
}

function describeError({ error, offset }: ParseError, text: string): string {
  const lines = text.slice(0, offset).split(/\r\n?|\n/)
  const what = printParseErrorCode(error).replace(/(?<=.)(?=[A-Z])/g, " ")
  return `${what.toLowerCase()} at line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}`
}
