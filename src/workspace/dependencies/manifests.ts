import { posix } from "node:path"
import { z } from "zod"
import type { Files } from "./types.ts"

export type Table = Record<string, unknown>

const table = z.record(z.string(), z.unknown()).catch({})

const DEPENDENCY_FIELDS = ["dependencies", "devDependencies", "optionalDependencies", "peerDependencies"]

/** A task may leave a manifest broken, which is for the package manager to tell it. */
export function parseManifest(path: string, text: string): Table | undefined {
  const parse = path.endsWith(".json") ? JSON.parse : path.endsWith(".yaml") ? Bun.YAML.parse : Bun.TOML.parse
  try {
    return table.parse(parse(text))
  } catch {
    return undefined
  }
}

export async function readManifest(files: Files, folder: string, name = "package.json"): Promise<Table> {
  const text = await files(posix.join(folder, name))
  return (text && parseManifest(name, text)) || {}
}

/** The table under these keys, or an empty one. */
export function tableAt(value: unknown, ...keys: string[]): Table {
  return keys.reduce((outer, key) => table.parse(outer[key]), table.parse(value))
}

/** Every string in a value, however deep. */
export function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value]
  return value && typeof value === "object" ? Object.values(value).flatMap(stringsIn) : []
}

export function dependencyNames(manifest: Table): string[] {
  return DEPENDENCY_FIELDS.flatMap((field) => Object.keys(tableAt(manifest, field)))
}
