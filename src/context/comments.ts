import { extname } from "node:path"
import type { SgNode } from "@ast-grep/napi"
import { lineMarkerOf } from "../base/source-lines.ts"
import { grammarOfFile, loadParsers, type Parsers } from "./grammars.ts"

/** One line of a comment. */
export type CommentLine = {
  /** Counted from 0. */
  line: number
  /** As written, without indentation. */
  text: string
  /** False when it shares the line with code. */
  isAlone: boolean
}

const COMMENT_KINDS = ["comment", "line_comment", "block_comment", "multiline_comment"]

/** Prose, data and configuration have no comments worth checking, even when the user has added a grammar for them. */
const NOT_CODE = /^\.(md|markdown|mdx|txt|json|jsonc|ya?ml|toml|ini|lock|svg)?$/i

export function mayBeCode(path: string): boolean {
  return !NOT_CODE.test(extname(path))
}

export async function findComments(path: string, source: string): Promise<CommentLine[]> {
  const lines = source.split(/\r?\n/)
  // `doctor` reports a native module that does not load. Here, line markers are good enough.
  const parsers = await loadParsers().catch(() => undefined)
  const grammar = parsers && grammarOfFile(parsers.grammars, path)
  if (!grammar) return byMarker(path, lines)
  const nodes = await commentNodes(parsers, grammar.name, source)
  return nodes.flatMap((node) => {
    const first = node.range().start.line
    const parts = node.text().trimEnd().split(/\r?\n/)
    return parts.map((part, offset) => {
      const text = part.trim()
      // JSX wraps its comments in braces.
      return { line: first + offset, text, isAlone: /^[\s{}]*$/.test(lines[first + offset]?.replace(text, "") ?? "") }
    })
  })
}

async function commentNodes({ napi }: Parsers, language: string, source: string): Promise<SgNode[]> {
  const kinds = COMMENT_KINDS.filter((kind) => napi.kind(language, kind) !== 0)
  if (kinds.length === 0) return []
  const tree = await napi.parseAsync(language, source)
  return tree.root().findAll({ rule: { any: kinds.map((kind) => ({ kind })) } })
}

/** For languages without a grammar, and for all of them when the native module is missing. */
function byMarker(path: string, lines: string[]): CommentLine[] {
  const marker = lineMarkerOf(path)
  if (!marker) return []
  return lines.flatMap((text, line) =>
    text.trim().startsWith(marker) ? [{ line, text: text.trim(), isAlone: true }] : [],
  )
}
