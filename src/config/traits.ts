import { z } from "zod"

export type NameKind = "agent" | "hook" | "tool" | "mcp" | "model"

/** Gives what may stand of a repository's value, given the value so far, and calls `refuse` for what may not. */
export type Narrowing<T = unknown> = (
  value: T,
  earlier: T | undefined,
  at: { path: string[]; byDefault?: T; refuse(reason: string, ...below: string[]): void },
) => T | undefined

/** What the config's reader knows about a key beyond its type. */
export type Traits = {
  narrow?: Narrowing
  /** The limit on a repository's config, in the words of the reference. */
  limit?: string
  secret?: boolean
  file?: boolean
  names?: NameKind
  /** Another way to write the value. `read` gives the usual one for it, and any other value unchanged. */
  spelling?: { schema: z.ZodType; read(written: unknown): unknown }
}

// A trait survives `.describe()`, `.optional()` and `.default()`, but not a later check such as `.min()`.
const registry = z.registry<object>()

function withTraits<Schema extends z.ZodType>(schema: Schema, traits: Traits): Schema {
  const copy = schema.clone()
  registry.add(copy as z.ZodType, traits)
  return copy
}

/** A repository's config may set this key only as far as `narrow` lets it. */
export function limited<Schema extends z.ZodType>(
  schema: Schema,
  limit: string,
  narrow: Narrowing<NonNullable<z.input<Schema>>>,
): Schema {
  return withTraits(schema, { limit, narrow: narrow as Narrowing })
}

/** A repository's config may set this key to anything that is no looser than the user's value, or else the default. */
export function noLooser<Schema extends z.ZodType>(
  schema: Schema,
  limit: string,
  isLooser: (value: NonNullable<z.input<Schema>>, standing?: NonNullable<z.input<Schema>>) => boolean,
): Schema {
  return limited(schema, limit, (value, earlier, { byDefault, refuse }) => {
    if (!isLooser(value, earlier ?? byDefault)) return value
    refuse(`a repository's config ${limit}`)
    return earlier
  })
}

/** A limit that a repository's config may only lower. `unlimited` is the value that stands for no limit. */
export function ceiling(schema: z.ZodNumber, unlimited?: number): z.ZodNumber {
  const height = (value = unlimited): number => (value === unlimited || value === undefined ? Infinity : value)
  return noLooser(schema, "may only lower it", (value, standing) => height(value) > height(standing))
}

/** A switch that a repository's config may only move to its `safe` side, which is also its default. */
export function safeguard(safe: boolean): z.ZodDefault<z.ZodBoolean> {
  const limit = `may not switch it ${safe ? "off" : "on"}`
  return noLooser(z.boolean(), limit, (value, standing) => value !== safe && value !== standing).default(safe)
}

/** Only the user's own config may set this key, or anything below it. */
export function userOnly<Schema extends z.ZodType>(schema: Schema): Schema {
  return limited(schema, "may not set it", (_value, earlier, { refuse }) => {
    refuse("only your own config may set this")
    return earlier
  })
}

/** A key, or an address that may hold one: `userOnly`, never printed, and may be written as `{env:NAME}`. */
export function secret<Schema extends z.ZodType>(schema: Schema): Schema {
  return withTraits(userOnly(schema), { secret: true })
}

/** A config may also write this key as `other`, which editors then accept too. */
export function alsoWritten<Schema extends z.ZodType>(
  schema: Schema,
  other: z.ZodType,
  read: (written: unknown) => unknown,
): Schema {
  return withTraits(schema, { spelling: { schema: other, read } })
}

/** Comes out absolute. A repository's config may name only files inside the repository. */
export const filePath = withTraits(z.string().min(1), { file: true })

/** A name that is checked against those that exist, as a value or as a record's key. */
export function nameOf(kind: NameKind, schema: z.ZodString = z.string().min(1)): z.ZodString {
  return withTraits(schema, { names: kind })
}

/** Looks through `optional`, `default` and the like, gathering the traits on the way. */
export function unwrap(schema: z.ZodType): { inner: z.ZodType; traits: Traits } {
  const traits = registry.get(schema) as Traits | undefined
  if (!("innerType" in schema.def)) return { inner: schema, traits: traits ?? {} }
  const below = unwrap(schema.def.innerType as z.ZodType)
  return { inner: below.inner, traits: { ...below.traits, ...traits } }
}

/** The schema of one key of an object or a record. */
export function schemaOfKey(parent: z.ZodType, key: string): z.ZodType | undefined {
  if (parent instanceof z.ZodRecord) return parent.valueType as z.ZodType
  return parent instanceof z.ZodObject && Object.hasOwn(parent.shape, key) ? parent.shape[key] : undefined
}
