import { isTable, type Table } from "../../config/jsonc.ts"

/** Tables merge key by key, and any other value of `top` wins. */
export function laidOver(bottom: Table, top: Table): Table {
  const merged = new Map(Object.entries(bottom))
  for (const [key, value] of Object.entries(top)) {
    const below = merged.get(key)
    merged.set(key, isTable(below) && isTable(value) ? laidOver(below, value) : (value ?? below))
  }
  return Object.fromEntries(merged)
}

/** Without the keys that hold nothing. A profile stays even when empty, so that it can still be picked. */
export function pruned(table: Table, keepsEmpty = false): Table {
  const entries = Object.entries(table).map(([key, value]) => {
    return [key, isTable(value) ? pruned(value, key === "profiles") : value] as const
  })
  const isEmpty = (value: unknown): boolean =>
    value === undefined || value === null || (typeof value === "object" && Object.keys(value).length === 0)
  return Object.fromEntries(entries.filter(([, value]) => keepsEmpty || !isEmpty(value)))
}
