// Writes the JSON Schemas of the config and of plans, and the reference tables in the docs.
import { z } from "zod"
import { packagePath } from "../src/base/paths.ts"
import { fileKeys } from "../src/config/load.ts"
import { configSchema } from "../src/config/schema.ts"
import { unwrap } from "../src/config/traits.ts"
import { planSchema } from "../src/plans/plan.ts"
import { referencePage, table } from "./reference.ts"

const TABLE = /(<!-- keys: written by npm run schema -->\n).*(<!-- end of keys -->)/s

/** What each generated file should hold, by path. */
export async function generatedFiles(): Promise<Record<string, string>> {
  const manual = packagePath("docs", "configuration.md")
  const text = await Bun.file(manual).text()
  const keys = table(["Key", "Type", "Default", "Meaning"], rowsOf(configSchema, []))
  return {
    [packagePath("docs", "reference.md")]: await referencePage(),
    [packagePath("schema", "opencode-ultra.schema.json")]: `${JSON.stringify(jsonSchema(), null, 2)}\n`,
    [packagePath("schema", "plan.schema.json")]: `${JSON.stringify(planJsonSchema(), null, 2)}\n`,
    [manual]: text.replace(TABLE, (_table, start, end) => `${start}${keys}\n${end}`),
  }
}

function asJsonSchema(schema: z.ZodType): z.core.JSONSchema.BaseSchema {
  return z.toJSONSchema(schema, {
    io: "input",
    target: "draft-7",
    override({ zodSchema, jsonSchema: node }) {
      // The reader passes over an unknown key with a warning; an editor should underline it.
      if (node.properties) node.additionalProperties = false
      if (node.maximum === Number.MAX_SAFE_INTEGER) delete node.maximum
      const { inner, traits } = unwrap(zodSchema as z.ZodType)
      if (inner === zodSchema && traits.spelling) acceptToo(node, traits.spelling.schema)
    },
  })
}

function acceptToo(node: z.core.JSONSchema.BaseSchema, spelling: z.ZodType): void {
  const { $schema, ...other } = asJsonSchema(spelling)
  const usual = node.anyOf ?? [{ ...node }]
  for (const key of Object.keys(node)) delete node[key]
  node.anyOf = [...usual, other]
}

function jsonSchema(): object {
  const { $schema, ...body } = asJsonSchema(configSchema.extend(fileKeys))
  const keys = Object.keys(configSchema.shape).map((key) => [key, { $ref: `#/properties/${key}` }])
  const profile = { type: "object", properties: Object.fromEntries(keys), additionalProperties: false }
  const profiles = { ...(body.properties?.profiles as object), additionalProperties: profile }
  return { $schema, ...forEditors("opencode-ultra config"), ...body, properties: { ...body.properties, profiles } }
}

function planJsonSchema(): object {
  return { ...z.toJSONSchema(planSchema, { io: "input", target: "draft-7" }), ...forEditors("opencode-ultra plan") }
}

function forEditors(title: string): object {
  return { title, allowComments: true, allowTrailingCommas: true }
}

function rowsOf(schema: z.ZodType, path: string[], inheritedLimit?: string): string[][] {
  const { inner, traits } = unwrap(schema)
  const limit = traits.limit ?? inheritedLimit
  if (inner instanceof z.ZodObject) {
    return Object.entries(inner.shape).flatMap(([key, child]) => rowsOf(child, [...path, key], limit))
  }
  if (inner instanceof z.ZodRecord && unwrap(inner.valueType as z.ZodType).inner instanceof z.ZodObject) {
    return rowsOf(inner.valueType as z.ZodType, [...path, "NAME"], limit)
  }
  const fallback = schema.safeParse(undefined).data
  const shown = JSON.stringify(fallback) ?? ""
  const meaning = [descriptionOf(schema), limit && `*A repository ${limit}.*`].filter(Boolean).join(" ")
  return [[`\`${path.join(".")}\``, typeOf(schema), ["", "{}", "[]"].includes(shown) ? "" : `\`${shown}\``, meaning]]
}

function descriptionOf(schema: z.ZodType): string | undefined {
  const text = schema.description ?? ("innerType" in schema.def ? descriptionOf(schema.def.innerType as z.ZodType) : "")
  return text?.replace(/[^.]$/, "$&.")
}

function typeOf(schema: z.core.$ZodType): string {
  const { inner, traits } = unwrap(schema as z.ZodType)
  if (traits.names) return traits.names
  if (traits.file) return "path"
  if (inner instanceof z.ZodEnum) return inner.options.map((option) => `\`${option}\``).join(", ")
  if (inner instanceof z.ZodLiteral) return `\`${inner.value}\``
  if (inner instanceof z.ZodArray) return `list of ${typeOf(inner.element)}`
  if (inner instanceof z.ZodUnion) return inner.options.map(typeOf).join(" or ")
  if (inner instanceof z.ZodObject) return `\`{ ${Object.keys(inner.shape).join(", ")} }\``
  if (!(inner instanceof z.ZodRecord)) return inner.def.type
  return inner.valueType instanceof z.ZodUnion ? "map" : `map to ${typeOf(inner.valueType)}`
}

if (import.meta.main) {
  for (const [path, text] of Object.entries(await generatedFiles())) await Bun.write(path, text)
}
