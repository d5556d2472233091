import type { z } from "zod"
import { isTable } from "./jsonc.ts"
import type { Settings } from "./load.ts"
import { configSchema } from "./schema.ts"
import { schemaOfKey, unwrap } from "./traits.ts"

export type Explained = { key: string; value: unknown; file?: string; profile?: string }

/** The config with every secret replaced, fit to print. */
export function printableConfig({ config }: Settings): unknown {
  return withoutSecrets(configSchema, config)
}

/** Each value of the merged config, with the file and profile that set it. A default has neither. */
export function explainConfig(settings: Settings): Explained[] {
  const explain = (value: unknown, path: string[]): Explained[] => {
    const entries = isTable(value) ? Object.entries(value) : []
    if (entries.length > 0) return entries.flatMap(([key, item]) => explain(item, [...path, key]))
    const origin = settings.origins.get(path.join("."))
    return [{ key: path.join("."), value, file: origin?.file, profile: origin?.profile }]
  }
  return explain(printableConfig(settings), [])
}

function withoutSecrets(schema: z.ZodType | undefined, value: unknown): unknown {
  if (!schema) return value
  const { inner, traits } = unwrap(schema)
  if (traits.secret) return "(hidden)"
  if (!isTable(value)) return value
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, withoutSecrets(schemaOfKey(inner, key), item)]),
  )
}
