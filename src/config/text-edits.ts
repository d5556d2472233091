// jsonc-parser's own edits delete the comments beside a removed item, and move a line's comment to a new one.
import { applyEdits, createScanner, findNodeAtLocation, type Node, parseTree } from "jsonc-parser"

/** Undefined when there is no list to add to. */
export function appendItem(text: string, path: string[], item: unknown): string | undefined {
  const list = findList(text, path)
  if (!list) return undefined
  const json = JSON.stringify(item)
  return appendTo(list, text, () => json) ?? insert(text, list.offset + 1, json)
}

/** Undefined when there is no item at `index` to put it before. */
export function insertItem(text: string, path: string[], index: number, item: unknown): string | undefined {
  const next = findList(text, path)?.children?.[index]
  if (!next) return undefined
  const gap = /\r?\n[ \t]*$/.exec(text.slice(0, next.offset))?.[0] ?? " "
  return insert(text, next.offset, `${JSON.stringify(item)},${gap}`)
}

/** Undefined unless the key is new and there is an object with other keys to add it to. */
export function appendKey(text: string, path: (string | number)[], value: unknown): string | undefined {
  const parent = findNode(text, path.slice(0, -1))
  if (parent?.type !== "object") return undefined
  if (findNode(text, path)) return undefined
  const json = (indent?: string): string =>
    indent ? JSON.stringify(value, null, indentStep(text)).replaceAll("\n", indent) : JSON.stringify(value)
  return appendTo(parent, text, (indent) => `${JSON.stringify(path.at(-1))}: ${json(indent)}`)
}

/** `indent` starts with the line break, and is absent when the container is on one line. */
function appendTo(container: Node, text: string, write: (indent?: string) => string): string | undefined {
  const last = container.children?.at(-1)
  if (!last) return undefined
  const indent = /\r?\n[ \t]*$/.exec(text.slice(container.offset, last.offset))?.[0]
  if (!indent) return insert(text, endOf(last), `, ${write()}`)
  const lineEnd = text.slice(0, endOf(container) - 1).trimEnd().length
  if (commaAfter(text, last) !== undefined) return insert(text, lineEnd, `${indent}${write(indent)},`)
  return insert(insert(text, lineEnd, indent + write(indent)), endOf(last), ",")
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

export function indentStep(text: string): string {
  return /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  "
}

function findNode(text: string, path: (string | number)[]): Node | undefined {
  const tree = parseTree(text, [], { allowTrailingComma: true })
  return tree && findNodeAtLocation(tree, path)
}

function findList(text: string, path: string[]): Node | undefined {
  const node = findNode(text, path)
  if (node && node.type !== "array") throw new Error(`"${path.join(".")}" must be a list`)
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
