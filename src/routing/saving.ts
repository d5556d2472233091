import { diffArrays } from "diff"
import { configFile, type Edit, editConfigFile, readConfigFile } from "../config/host-config.ts"
import { isTable } from "../config/jsonc.ts"
import type { Settings } from "../config/load.ts"
import { joinEntry, modelEntry } from "../config/sections/team.ts"
import type { ModelChoice } from "../host/port.ts"
import { toChoice } from "./candidates.ts"
import { modelLabel } from "./route.ts"

/** Where in a config file a key stands. */
export type Spot = { file: string; path: string[] }

/** A key under `routing` is changed where it is set now, since anywhere earlier that would override the change. */
export function spotOf({ origins }: Settings, ...key: string[]): Spot {
  const path = ["routing", ...key]
  const { file = configFile("opencode-ultra"), profile } = origins.get(path.join(".")) ?? {}
  return { file, path: profile === undefined ? path : ["profiles", profile, ...path] }
}

/** Each file is written once, and none if any of them cannot be parsed. */
export async function saveLists(lists: (Spot & { entries: ModelChoice[] })[]): Promise<void> {
  const byFile = [...Map.groupBy(lists, ({ file }) => file)]
  const changes = byFile.map(([file, own]) => ({ file, edits: own.flatMap((list) => listEdits(list, list.entries)) }))
  for (const { file, edits } of changes) await editConfigFile(file, edits)
}

/** Item by item, so that the comments in the list stay, and so does an entry that the config's reader passes over. */
function listEdits({ file, path }: Spot, entries: ModelChoice[]): Edit[] {
  const written = path.reduce<unknown>((table, key) => (isTable(table) ? table[key] : undefined), readConfigFile(file))
  const wanted = entries.map((entry) => (entry.variant ? entry : entry.model))
  if (!Array.isArray(written)) return [{ path, set: wanted }]

  const edits: Edit[] = []
  let index = 0
  const comparator = (a: unknown, b: unknown): boolean => labelOf(a) === labelOf(b)
  for (const { value: items, added, removed } of diffArrays<unknown>(written, wanted, { comparator })) {
    for (const item of items) {
      if (added) edits.push({ path, insert: item, before: index++ })
      else if (removed && labelOf(item)) edits.push({ path, removeAt: index })
      else index++
    }
  }
  return edits
}

function labelOf(written: unknown): string | undefined {
  const { data } = modelEntry.safeParse(joinEntry(written))
  return data && modelLabel(toChoice(data))
}
