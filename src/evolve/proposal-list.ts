import { findNodeAtLocation, getNodeValue, type ParseError, parseTree } from "jsonc-parser"
import { withPlainSpaces } from "../base/pasted.ts"
import { parseJsonc } from "../config/jsonc.ts"

type Item = { line: number; value: unknown }

/**
 * The proposals of a file that is one JSON document, as models often write it: a list, a `{ "proposals": […] }` or one
 * indented object. A string is the syntax error of a file that starts like one; undefined is any other file.
 */
export function documentItems(text: string): Item[] | string | undefined {
  const bare = text.replace(/^\uFEFF/, "").replace(/^[ \t]*(?:#|```).*/gm, "")
  if (!/^[ \t]*(?:\[|\{[ \t]*$|\{\s*"proposals")/m.test(bare)) return undefined
  try {
    const spaced = withPlainSpaces(bare)
    return itemsOf(bare) ?? itemsOf(spaced) ?? parseJsonc(spaced).problem
  } catch {
    // Nested too deeply for the parser. Read line by line, the rest of the file still counts.
    return undefined
  }
}

function itemsOf(json: string): Item[] | undefined {
  const errors: ParseError[] = []
  const tree = parseTree(json, errors, { allowTrailingComma: true })
  if (!tree || errors.length > 0) return undefined
  const list = findNodeAtLocation(tree, ["proposals"]) ?? tree
  let [line, offset] = [1, 0]
  return (list.type === "array" ? (list.children ?? []) : [list]).map((node) => {
    line += json.slice(offset, node.offset).split(/\r\n?|\n/).length - 1
    offset = node.offset
    return { line, value: getNodeValue(node) }
  })
}
