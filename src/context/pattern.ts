import type { NapiConfig, Range, SgNode } from "@ast-grep/napi"
import { messageOf } from "../base/errors.ts"
import type { Grammar, Parsers } from "./grammars.ts"

export type Pattern = {
  grammar: Grammar
  matcher: NapiConfig
  /** The pattern's own syntax tree, with the grammar's sigil in place of `$`. */
  tree: SgNode
  /** Text that every matching file holds, so that the others need no parsing. */
  literals: string[]
  /** Why it does not parse. The matcher tolerates some unfinished code, such as `class $A`, so it is still tried. */
  flaw?: string
}

/** `$NAME`, `$$NAME` or `$$$NAME`. One whose name is empty or starts with `_` captures nothing. */
export const VARIABLE = /\$\$\$(?:[A-Z_][A-Z0-9_]*)?(?!\w)|\$\$?[A-Z_][A-Z0-9_]*(?!\w)/g

const ERROR = { rule: { kind: "ERROR" } }

const ADVICE =
  "A pattern is one complete piece of code, such as `foo($A, $$$REST)` or `if ($COND) { $$$BODY }`, not a regex. " +
  "$NAME stands for one node and $$$NAME for several."

type Surroundings = [before: string, after: string]

const BARE: Surroundings = ["", ""]
const SCRIPT: Surroundings[] = [BARE, ["class C { ", " }"], ["({ ", " })"], ["switch (x) { ", " }"]]

/** Where to try a fragment that is not a program by itself. Alone, Go's `fmt.Println($A)` is a type conversion. */
const SURROUNDINGS: Record<string, Surroundings[]> = {
  javascript: SCRIPT,
  typescript: SCRIPT,
  tsx: SCRIPT,
  css: [BARE, ["a { ", " }"]],
  go: [["func f() {\n", "\n}"], BARE],
}

/** Throws an explanation when the matcher cannot use the pattern at all. */
export function compilePattern({ napi }: Parsers, grammar: Grammar, text: string): Pattern {
  const source = text.trim().replaceAll("\r\n", "\n")
  const code = source.replace(VARIABLE, (variable) => variable.replaceAll("$", grammar.sigil))
  // Python's `def $F():` parses as a function with an empty body, which no real one has.
  const body = grammar.name === "python" && source.endsWith(":") ? " $$$" : ""
  const compiled = (tree: SgNode, matcher: NapiConfig, flaw?: string): Pattern => {
    try {
      tree.matches(matcher)
    } catch (error) {
      throw new Error(explain(grammar, messageOf(error).split("|->").at(-1) ?? ""))
    }
    return { grammar, matcher, tree, literals: flaw ? [] : literalsOf(tree, grammar), flaw }
  }

  for (const [before, after] of SURROUNDINGS[grammar.name] ?? [BARE]) {
    const root = napi.parse(grammar.name, before + code + after).root()
    if (syntaxError(root, grammar) || (before && root.find(ERROR))) continue
    const tree = nodeSpanning(root, before.length, before.length + code.length)
    if (!tree || tree.id() === root.id()) continue
    if (!before) return compiled(tree, { rule: { pattern: source + body } })
    const selector = String(tree.kind())
    // The matcher takes the first node of the selector's kind, which must not be part of the surroundings.
    if (root.find({ rule: { kind: selector } })?.id() !== tree.id()) continue
    return compiled(tree, { rule: { pattern: { context: before + source + after, selector } } })
  }

  const root = napi.parse(grammar.name, code).root()
  const at = syntaxError(root, grammar)?.range()
  const flaw = at && explain(grammar, `It does not parse at \`${source.slice(at.start.index, at.end.index)}\`.`)
  return compiled(nodeSpanning(root, 0, code.length) ?? root, { rule: { pattern: source } }, flaw)
}

/** The variables that capture, as written, each once. */
export function capturesOf(pattern: string): string[] {
  return [...new Set(pattern.match(VARIABLE))].filter((variable) => /^\$+[A-Z]/.test(variable))
}

export function capturedNodes(match: SgNode, variable: string): SgNode[] {
  const name = variable.replaceAll("$", "")
  return variable.startsWith("$$$") ? match.getMultipleMatches(name) : [match.getMatch(name) ?? []].flat()
}

/** Undefined for a `$$$NAME` that matched nothing. */
export function capturedSpan(match: SgNode, variable: string): Range | undefined {
  const nodes = capturedNodes(match, variable)
  const [first, last] = [nodes[0], nodes.at(-1)]
  return first && last ? { start: first.range().start, end: last.range().end } : undefined
}

/**
 * Where the part of a match that the pattern spells out ends. A match may run on, with a semicolon, an `else` or a
 * body that the pattern never mentioned, and a rewrite must leave that in place.
 */
export function matchedEnd(pattern: SgNode, match: SgNode, grammar: Grammar): number {
  const parts = partsOf(pattern)
  const last = parts.at(-1)
  if (!last || isVariable(pattern, grammar) || isEllipsis(last, grammar)) return match.range().end.index
  const children = match.children().filter((child) => !isComment(child))

  let counterpart: SgNode | undefined
  if (parts.some((part) => isEllipsis(part, grammar)))
    counterpart = children.findLast((child) => standsFor(last, child, grammar))
  else {
    const remaining = children.values()
    for (const part of parts) counterpart = remaining.find((child) => standsFor(part, child, grammar))
  }
  return counterpart ? matchedEnd(last, counterpart, grammar) : match.range().end.index
}

/** The matcher passes over keywords that the pattern lacks, such as `async` or `type`. This finds one before `end`. */
export function unsaidKeyword(pattern: SgNode, match: SgNode, end: number, grammar: Grammar): SgNode | undefined {
  const parts = partsOf(pattern)
  if (isVariable(pattern, grammar) || parts.some((part) => isEllipsis(part, grammar))) return undefined
  for (const child of partsOf(match).filter((each) => each.range().start.index < end)) {
    const [next] = parts
    if (next && standsFor(next, child, grammar)) {
      parts.shift()
      const inner = unsaidKeyword(next, child, end, grammar)
      if (inner) return inner
    } else if (!child.isNamed() && !/^[,;]$/.test(child.text())) return child
  }
  return undefined
}

export function isComment(node: SgNode): boolean {
  return String(node.kind()).includes("comment")
}

function standsFor(part: SgNode, node: SgNode, grammar: Grammar): boolean {
  if (!isVariable(part, grammar)) return node.kind() === part.kind()
  // `$$NAME` takes operators and keywords too.
  return node.isNamed() || (part.text().startsWith(grammar.sigil.repeat(2)) && !isEllipsis(part, grammar))
}

function explain(grammar: Grammar, reason: string): string {
  return `The pattern is not valid ${grammar.name}. ${reason.trim()} ${ADVICE}`
}

/** A variable may stand where the grammar allows no name. A bracket that the parser had to close is an error. */
export function syntaxError(root: SgNode, grammar: Grammar): SgNode | undefined {
  const invented = root.findAll({ rule: { regex: "^$" } }).find((node) => /^[)\]}]$/.test(String(node.kind())))
  return root.findAll(ERROR).find((node) => !isVariable(node, grammar)) ?? invented?.parent() ?? undefined
}

/** The innermost node that is exactly this stretch of text. */
function nodeSpanning(node: SgNode, from: number, to: number): SgNode | undefined {
  const { start, end } = node.range()
  if (start.index > from || end.index < to) return undefined
  const inner = node.namedChildren().flatMap((child) => nodeSpanning(child, from, to) ?? [])
  return inner[0] ?? (start.index === from && end.index === to ? node : undefined)
}

function literalsOf(node: SgNode, grammar: Grammar): string[] {
  if (isVariable(node, grammar)) return []
  if (!node.isLeaf()) return partsOf(node).flatMap((part) => literalsOf(part, grammar))
  // Names and operators. Keywords are left out, since some languages take them in any case.
  return (node.isNamed() ? /^\w+$/ : /^[^\w\s]{2,}$/).test(node.text()) ? [node.text()] : []
}

/** Without comments, and without the empty tokens that the parser makes up to finish a statement. */
function partsOf(node: SgNode): SgNode[] {
  return node.children().filter((child) => child.text() !== "" && !isComment(child))
}

function isVariable(node: SgNode, { sigil }: Grammar): boolean {
  const text = node.text()
  return text.startsWith(sigil) && /^[A-Z0-9_]*$/.test(text.replaceAll(sigil, ""))
}

function isEllipsis(node: SgNode, grammar: Grammar): boolean {
  return isVariable(node, grammar) && node.text().startsWith(grammar.sigil.repeat(3))
}
