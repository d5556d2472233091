import { z } from "zod"

const ANY_OBJECT = { type: "object", additionalProperties: true } as const

/** A tool's arguments as JSON Schema. It is sent with every request, so what tells a model nothing is left out. */
export function toolSchema(input: z.ZodObject): Record<string, unknown> {
  const { $schema, ...schema } = z.toJSONSchema(input, {
    io: "input",
    override: ({ jsonSchema: node }) => {
      if (node.maximum === Number.MAX_SAFE_INTEGER) delete node.maximum
      if (node.minimum === Number.MIN_SAFE_INTEGER) delete node.minimum
      if (node.minimum === 0) delete node.minimum
      if (node.exclusiveMinimum === 0) delete node.exclusiveMinimum
      if (node.minLength === 1) delete node.minLength
      if (node.minItems === 1) delete node.minItems
      if (Bun.deepEquals(node.propertyNames, { type: "string" })) delete node.propertyNames
      fitGrammar(node)
    },
  })
  return schema
}

/** llama.cpp makes a grammar of the schemas, and its model can write nothing else. `npm run grammar` tries them there. */
function fitGrammar(node: z.core.JSONSchema.BaseSchema): void {
  // One long repetition makes it drop the grammar of every tool.
  delete node.maxLength
  // It takes an object to have only the keys that are named, and an item of no type to be an object.
  if (Bun.deepEquals(node.additionalProperties, {})) {
    if (Object.keys(node.properties ?? {}).length > 0) delete node.additionalProperties
    else node.additionalProperties = true
  }
  if (Bun.deepEquals(node.items, {})) node.items = { anyOf: [{ type: "string" }, ANY_OBJECT] }
}
