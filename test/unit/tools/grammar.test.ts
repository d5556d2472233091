// What `npm run grammar` showed to matter to llama.cpp, without llama.cpp.
import { expect, test } from "bun:test"
import { features } from "../../../src/features/all.ts"
import { toolSchema } from "../../../src/host/tool-schema.ts"

const MAX_REPETITIONS = 1000

function nodesBelow(node: any): any[] {
  const children = [...Object.values(node.properties ?? {}), ...(node.anyOf ?? []), ...(node.items ? [node.items] : [])]
  return children.flatMap((child) => [child, ...nodesBelow(child)])
}

const nodes = features.flatMap(({ tools = [] }) => tools).flatMap(({ input }) => nodesBelow(toolSchema(input)))

test("an object that names no keys says that it takes any", () => {
  const open = nodes.filter(({ type, properties = {} }) => type === "object" && Object.keys(properties).length === 0)
  expect(new Set(open.map((node) => node.additionalProperties))).toEqual(new Set([true]))
})

test("every value has a type", () => {
  expect(nodes.filter(({ type, anyOf }) => !type && !anyOf)).toEqual([])
})

test("no bound is too large to be spelled out as repetitions", () => {
  expect(nodes.filter(({ maxLength = 0, maxItems = 0 }) => Math.max(maxLength, maxItems) > MAX_REPETITIONS)).toEqual([])
})
