// jsonc-parser's own list edits delete the comments beside a removed item, and move a line's comment to a new one.
import { applyEdits, createScanner, findNodeAtLocation, type Node, parseTree } from "jsonc-parser"

/** Undefined when there is no list to add to. */
export function appendItem(text: string, path: string[], item: unknown): string | undefined {
  const list = findList(text, path)
  if (!list) return undefined
  const json = JSON.stringify(item)
  const last = list.children?.at(-1)
  if (!last) return insert(text, list.offset + 1, json)

  const indent = /\r?\n[ \t]*$/.exec(text.slice(list.offset, last.offset))?.[0]
  if (!indent) return insert(text, endOf(last), `, ${json}`)
  const lineEnd = text.slice(0, endOf(list) - 1).trimEnd().length
  if (commaAfter(text, last) !== undefined) return insert(text, lineEnd, `${indent}${json},`)
  return insert(insert(text, lineEnd, `${indent}${json}`), endOf(last), ",")
}

export function removeItem(text: string, path: string[], index: number): string {
  const items = findList(text, path)?.children ?? []
  const [item, previous] = [items[index], items[index - 1]]
  if (!item) return text
  const comma = commaAfter(text, item) ?? (previous && commaAfter(text, previous))
  const before = text.slice(0, item.offset)
  const hasOwnLine = /^[ \t]*,?[ \t]*\r?\n/.test(text.slice(endOf(item)))
  const start = item.offset - ((hasOwnLine ? /(\r?\n)?[ \t]*$/ : /[ \t]*$/).exec(before)?.[0].length ?? 0)
  return applyEdits(text, [
    { offset: start, length: endOf(item) - start, content: "" },
    ...(comma === undefined ? [] : [{ offset: comma, length: 1, content: "" }]),
  ])
}

function findList(text: string, path: string[]): Node | undefined {
  const tree = parseTree(text, [], { allowTrailingComma: true })
  const node = tree && findNodeAtLocation(tree, path)
  if (node && node.type !== "array") throw new Error(`"${path.join(".")}" must be a list. Nothing was changed.`)
  return node
}

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true)
  scanner.setPosition(endOf(node))
  scanner.scan()
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined
}

function endOf(node: Node): number {
  return node.offset + node.length
}

function insert(text: string, offset: number, content: string): string {
  return text.slice(0, offset) + content + text.slice(offset)
}
