import { existsSync } from "node:fs"
import { z } from "zod"
import { absolutePath, whyOffLimits } from "./file-paths.ts"
import { isTable, type Table } from "./jsonc.ts"
import { canonicalName, suggestName } from "./names.ts"
import { type NameKind, schemaOfKey, type Traits, unwrap } from "./traits.ts"

/** One config file, or one profile in it. */
export type Layer = {
  file: string
  profile?: string
  /** The folder that relative paths start from. */
  base: string
  /** Where a relative path that is not found from `base` is tried next. What lies there is a repository's. */
  project?: { root: string; checkout: string }
  /** Set when a repository wrote or chose this layer, which then has a repository's limits. */
  checkout?: string
  /** Added to a warning that one of those limits causes. */
  advice?: string
}

/** A name that a config uses, with the file and key that use it. */
type Reference = { kind: NameKind; name: string; where: string; profile?: string }

/** A key or a name that means nothing here, and is no slip for one that does. */
export type Stranger = { where: string; warning: string }

export type Findings = {
  warnings: string[]
  strangers: Stranger[]
  references: Reference[]
  /** The layer that last set each value, by its path joined with dots. */
  origins: Map<string, Layer>
  /** The files that a config names. The verdict on one is stale once it changes. */
  namedFiles: string[]
}

const IN_A_PROJECT = /^(?:\.[/\\])?\.opencode[/\\]/

type Place = { path: string[]; layer: Layer; findings: Findings }

export function noFindings(): Findings {
  return { warnings: [], strangers: [], references: [], origins: new Map(), namedFiles: [] }
}

/** Lays a layer's values over `earlier`, leaving out each bad one with a warning. The result satisfies `schema`. */
export function applyLayer(
  schema: z.ZodType,
  earlier: Table,
  values: unknown,
  layer: Layer,
  findings: Findings,
): Table {
  return (merge(schema, earlier, values, { path: [], layer, findings }) ?? {}) as Table
}

function merge(schema: z.ZodType, earlier: unknown, written: unknown, place: Place): unknown {
  const { inner, traits } = unwrap(schema)
  const value = traits.spelling ? traits.spelling.read(written) : written
  if (traits.narrow && place.layer.checkout) return mergeNarrowed(schema, earlier, value, place)
  if (value === null) return reset(inner, earlier, place)
  if (inner instanceof z.ZodUnion) return mergeUnion(inner, earlier, value, place)

  const hasKeys = inner instanceof z.ZodObject || inner instanceof z.ZodRecord
  if (hasKeys && isTable(value)) return checked(inner, mergeTable(inner, earlier, value, place), place) ?? earlier
  const read = inner instanceof z.ZodArray ? readList(inner, value, place) : readScalar(inner, traits, value, place)
  if (read === undefined) return earlier
  place.findings.origins.set(place.path.join("."), place.layer)
  return read
}

function mergeNarrowed(schema: z.ZodType, earlier: unknown, value: unknown, place: Place): unknown {
  const { path, layer, findings } = place
  const refuse = (reason: string, ...below: string[]): undefined =>
    ignore({ ...place, path: [...path, ...below] }, reason, layer.advice)
  if (value === null)
    return earlier === undefined ? undefined : (refuse("only your own config may reset this") ?? earlier)

  const alone = { path, layer: { ...layer, checkout: undefined }, findings: { ...findings, origins: new Map() } }
  const { secret, narrow } = unwrap(schema).traits
  // A repository's `{env:NAME}` is never looked up.
  const wanted = secret ? value : merge(schema, undefined, value, alone)
  if (wanted === undefined) return earlier
  const narrowed =
    narrow?.(wanted, earlier, { path, byDefault: schema.safeParse(undefined, { jitless: true }).data, refuse }) ??
    earlier
  noteChanges(earlier, narrowed, place)
  return narrowed
}

function noteChanges(before: unknown, after: unknown, place: Place): void {
  if (!isTable(after)) {
    if (!Bun.deepEquals(before, after)) place.findings.origins.set(place.path.join("."), place.layer)
    return
  }
  for (const key in after) noteChanges(isTable(before) ? before[key] : undefined, after[key], at(place, key))
}

/** `null` takes a key back to its default. It goes key by key, so that a repository's spares the limited ones. */
function reset(schema: z.ZodType, earlier: unknown, place: Place): unknown {
  place.findings.origins.delete(place.path.join("."))
  if (!isTable(earlier) || schema instanceof z.ZodUnion) return undefined
  const left = mergeTable(schema, earlier, Object.fromEntries(Object.keys(earlier).map((key) => [key, null])), place)
  return Object.keys(left).length > 0 ? (checked(schema, left, place) ?? earlier) : undefined
}

function mergeUnion(union: z.ZodUnion, earlier: unknown, value: unknown, place: Place): unknown {
  const options = union.options as z.ZodType[]
  const shapes = isTable(value) ? ["object", "record"] : [Array.isArray(value) ? "array" : typeof value]
  const option =
    options.find((candidate) => candidate.safeParse(value).success) ??
    options.find((candidate) => shapes.includes(unwrap(candidate).inner.def.type)) ??
    (options[0] as z.ZodType)
  // `{ model, variant }` is one choice, so it replaces the earlier one whole.
  return merge(option, option instanceof z.ZodRecord ? earlier : undefined, value, place) ?? earlier
}

function mergeTable(schema: z.ZodType, earlier: unknown, values: Table, place: Place): Table {
  const merged = new Map(Object.entries(isTable(earlier) ? earlier : {}))
  for (const [written, value] of Object.entries(values)) {
    const key = schema instanceof z.ZodRecord ? readKey(schema, written, at(place, written)) : written
    if (key === undefined) continue
    const child = schemaOfKey(schema, key)
    if (!child) {
      ignoreUnknown(key, schema as z.ZodObject, at(place, key))
      continue
    }
    const result = merge(child, merged.get(key), value, at(place, key))
    if (result === undefined) merged.delete(key)
    else merged.set(key, result)
  }
  return Object.fromEntries(merged)
}

function ignoreUnknown(key: string, parent: z.ZodObject, place: Place): void {
  const keys = Object.keys(parent.shape)
  const sections = keys.filter((name) => {
    const { inner } = unwrap(parent.shape[name])
    return inner instanceof z.ZodObject && Object.hasOwn(inner.shape, key)
  })
  const misplaced = sections.length > 0 && `It belongs inside ${sections.map((name) => `"${name}"`).join(" or ")}.`
  const hint = misplaced || suggestName(key, keys)
  ignore(place, "unknown key", hint)
  if (!hint) place.findings.strangers.push({ where: where(place), warning: place.findings.warnings.at(-1) as string })
}

function readKey(record: z.ZodRecord, key: string, place: Place): string | undefined {
  // With such a key, zod would refuse the whole table.
  if (key === "constructor") return ignore(place, "that name is reserved")
  const { inner, traits } = unwrap(record.keyType as z.ZodType)
  return readScalar(inner, traits, key, place) as string | undefined
}

function readList(list: z.ZodArray, value: unknown, place: Place): unknown {
  const given = Array.isArray(value) ? value : [value]
  const items = given
    .map((item, index) => merge(list.element as z.ZodType, undefined, item, given === value ? at(place, index) : place))
    .filter((item) => item !== undefined)
  return items.length === 0 && given.length > 0 ? undefined : checked(list, items, place)
}

function readScalar(schema: z.ZodType, traits: Traits, written: unknown, place: Place): unknown {
  if (typeof written !== "string") return checked(schema, written, place)
  if (traits.file) return readPath(written.trim(), place)
  const variable = traits.secret ? /^\{env:(\w+)\}$/.exec(written)?.[1] : undefined
  if (variable && !process.env[variable]) return ignore(place, `the environment variable ${variable} is not set`)

  const text = variable ? (process.env[variable] as string) : written
  const value = checked(schema, traits.names ? canonicalName(traits.names, text.trim()) : asMeant(schema, text), place)
  if (traits.names && typeof value === "string") {
    place.findings.references.push({
      kind: traits.names,
      name: value,
      where: where(place),
      profile: place.layer.profile,
    })
  }
  return value
}

/** Reads `"8"`, `"true"` and `"XML"` as a number, a boolean and a choice. */
function asMeant(schema: z.ZodType, text: string): unknown {
  const word = text.trim().toLowerCase()
  if (schema instanceof z.ZodNumber && /^(0|[1-9]\d*)(\.\d+)?$/.test(word)) return Number(word)
  if (schema instanceof z.ZodBoolean && (word === "true" || word === "false")) return word === "true"
  if (schema instanceof z.ZodEnum) return schema.options.find((option) => `${option}`.toLowerCase() === word) ?? text
  return text
}

function readPath(written: string, place: Place): string | undefined {
  if (!written) return ignore(place, "expected the path of a file")
  const { base, project, advice } = place.layer
  const own = absolutePath(written, base)
  const inProject = project ? absolutePath(written, project.root) : own
  place.findings.namedFiles.push(own, inProject)
  const isProjects = !existsSync(own) && inProject !== own && (existsSync(inProject) || IN_A_PROJECT.test(written))
  const [path, checkout] = isProjects ? [inProject, project?.checkout] : [own, place.layer.checkout]
  const reason = checkout && whyOffLimits(path, checkout)
  if (!reason) return path
  if (!isProjects) return ignore(place, reason, advice)
  return ignore(place, "in this project it leads outside the repository, or to a .env or .git file")
}

/** Never quotes the value: it may be a key in the wrong place. */
function checked(schema: z.ZodType, value: unknown, place: Place): unknown {
  const [issue] = schema.safeParse(value, { jitless: true }).error?.issues ?? []
  if (!issue) return value
  const choices = schema instanceof z.ZodEnum && typeof value === "string" ? schema.options.map(String) : []
  const problem = issue.message.replace(/^(Invalid (input|option)|Too (big|small)): /, "").replace("record", "object")
  return ignore(place, [...issue.path, problem].join(": "), suggestName(String(value), choices))
}

function ignore(place: Place, reason: string, hint = ""): undefined {
  place.findings.warnings.push(`${where(place)} is ignored: ${reason}. ${hint}`.trim())
}

function at(place: Place, key: string | number): Place {
  return { ...place, path: [...place.path, String(key)] }
}

function where({ layer, path }: Place): string {
  return `${layer.file}: ${[...(layer.profile === undefined ? [] : ["profiles", layer.profile]), ...path].join(".")}`
}
