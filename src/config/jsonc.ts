import { isUtf8 } from "node:buffer"
import { readFileSync, statSync } from "node:fs"
import { type Node, type ParseError, parse, parseTree, printParseErrorCode } from "jsonc-parser"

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
  const bytes = readFileSync(path)
  if (!isUtf8(bytes)) throw new Error("it is not UTF-8 text. Save it as UTF-8")
  return new TextDecoder("utf-8", { ignoreBOM: keepMark }).decode(bytes)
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

/** As `parseJsonc`, but a block that is written twice adds to the first. `repeated` names each value that is lost to a later one. */
export function parseJoined(source: string): { table: Table; problem?: string; repeated: string[] } {
  const { table, problem } = parseJsonc(source)
  const tree = parseTree(source.replace(/^\uFEFF/, ""), [], { allowTrailingComma: true })
  const repeated: string[] = []
  const join = (nodes: Node[], path: (string | number)[]): unknown => {
    const { type, value, children = [] } = nodes.at(-1) as Node
    const blocks = type === "object" ? nodes.filter((node) => node.type === type) : []
    if (nodes.length > Math.max(1, blocks.length)) repeated.push(path.join("."))
    if (type === "array") return children.map((child, index) => join([child], [...path, index]))
    if (type !== "object") return value
    const pairs = blocks.flatMap((block) => block.children ?? []).map((property) => property.children ?? [])
    const valid = pairs.filter(([key, child]) => child && key?.value !== "__proto__") as [Node, Node][]
    return Object.fromEntries(
      [...Map.groupBy(valid, ([key]) => key.value as string)].map(([key, same]) => [
        key,
        join(
          same.map(([, child]) => child),
          [...path, key],
        ),
      ]),
    )
  }
  return { table: tree?.type === "object" ? (join([tree], []) as Table) : table, problem, repeated }
}

function describeError({ error, offset }: ParseError, text: string): string {
  const lines = text.slice(0, offset).split(/\r\n?|\n/)
  const what = printParseErrorCode(error).replace(/(?<=.)(?=[A-Z])/g, " ")
  return `${what.toLowerCase()} at line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}`
}
