import { z } from "zod"

/** A tool's arguments as JSON Schema. It is sent with every request, so what tells a model nothing is left out. */
export function toolSchema(input: z.ZodObject): Record<string, unknown> {
  const { $schema, ...schema } = z.toJSONSchema(input, {
    io: "input",
    override: ({ jsonSchema: node }) => {
      if (node.maximum === Number.MAX_SAFE_INTEGER) delete node.maximum
      if (node.minimum === Number.MIN_SAFE_INTEGER) delete node.minimum
      if (node.minLength === 1) delete node.minLength
      if (Bun.deepEquals(node.propertyNames, { type: "string" })) delete node.propertyNames
      if (Bun.deepEquals(node.additionalProperties, {})) delete node.additionalProperties
    },
  })
  return schema
}
