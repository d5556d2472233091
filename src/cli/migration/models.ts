import { isTable, type Table } from "../../config/jsonc.ts"

type Entry = { model: unknown; variant?: unknown }

/** `model` and `fallback_models` each hold a name, an entry with a variant, or a list of those. */
export function modelsOf({
  model,
  variant,
  fallback_models: fallbacks,
}: Table): Partial<Entry> & { spares?: unknown[] } {
  const [first, ...others] = [model ?? []].flat().map(entryOf)
  const spares = [...others, ...[fallbacks ?? []].flat().map(entryOf)].map((entry) =>
    entry.variant ? entry : entry.model,
  )
  return { model: first?.model, variant: first?.variant ?? variant, spares: spares.length > 0 ? spares : undefined }
}

function entryOf(given: unknown): Entry {
  if (isTable(given)) return { model: given.model ?? given.id, variant: given.variant ?? effortOf(given) }
  const [, model, variant] = /^(\S+?) ?\((\w+)\)$/.exec(String(given)) ?? []
  return model ? { model, variant } : { model: given }
}

export function toCategory(theirs: Table): Table {
  const { model, variant, spares } = modelsOf(theirs)
  return { description: theirs.description, model, variant: variant ?? effortOf(theirs), models: spares }
}

export function effortOf({ reasoning, reasoningEffort }: Table): unknown {
  return reasoningEffort ?? (typeof reasoning === "string" ? reasoning : undefined)
}
