import { z } from "zod"
import { isTable } from "../config/jsonc.ts"
import { schemaOfKey, unwrap } from "../config/traits.ts"

/** What an argument's type does not say. None of it is sent to the model. */
export const argumentNotes = z.registry<{ emptyCounts?: true; example?: unknown }>()

/** Text with a separator or an opening bracket may be several entries, and a wrong guess would protect no file. */
const ONE_ENTRY = /^[^\s,[][^\s,]*$/

/** A call's arguments, repaired where there is only one way to read them. Throws with an example otherwise. */
export function readArguments<Input extends z.ZodObject>(input: Input, args: unknown): z.output<Input> {
  const parsed = input.strict().safeParse(withoutNulls(asMeant(input, args || {})))
  if (parsed.success) return parsed.data as z.output<Input>
  const faults = parsed.error.issues.map(({ path }) => path.filter((step) => typeof step === "string"))
  const example = JSON.stringify(exampleOf(input, faults))
  throw new Error(
    `Nothing was done. Correct these arguments and call again:\n${z.prettifyError(parsed.error)}\nA call of the right form: ${example}`,
  )
}

/** What cannot be repaired is left for the schema to refuse. */
function asMeant(schema: z.ZodType, given: unknown): unknown {
  const { inner } = unwrap(schema)
  if (inner instanceof z.ZodUnion) return asOneOf(inner.options as z.ZodType[], given)
  // A 0 in place of text may be a name or a blank.
  if (inner instanceof z.ZodString) return typeof given === "number" && given !== 0 ? String(given) : given
  if (inner instanceof z.ZodEnum) {
    return inner.options.find((option) => option === String(given).trim().toLowerCase()) ?? given
  }
  if (inner instanceof z.ZodArray) return asList(inner.element as z.ZodType, given)
  if (inner instanceof z.ZodObject) return asTable(inner, decoded(given))
  return inner instanceof z.ZodUnknown ? given : decoded(given)
}

/** Text comes last, since it would take `"false"` or a list in JSON for a name. */
function asOneOf(options: z.ZodType[], given: unknown): unknown {
  const value = decoded(given)
  if (value === null || options.some((option) => option.safeParse(value).success)) return value
  if (typeof value !== "string" || options.some((option) => option instanceof z.ZodString)) return given
  return options.map((option) => asMeant(option, value)).find(Array.isArray) ?? given
}

function asList(element: z.ZodType, given: unknown): unknown {
  const value = decoded(given)
  if (Array.isArray(value)) {
    const entries = element instanceof z.ZodString ? value.filter((entry) => entry !== "") : value
    return entries.map((entry) => asMeant(element, entry))
  }
  if (!value || (typeof value === "string" && !ONE_ENTRY.test(value))) return value
  const entry = asMeant(element, given)
  return isTable(value) || element.safeParse(entry).success ? [entry] : value
}

function asTable(schema: z.ZodObject, value: unknown): unknown {
  if (!isTable(value)) return value
  const read = Object.entries(value).flatMap(([key, given]) => {
    const field = schemaOfKey(schema, key)
    if (!field) return [[key, given]]
    const meant = asMeant(field, given)
    return isBlank(field, meant) ? [] : [[key, meant]]
  })
  return Object.fromEntries(read)
}

/** Some models fill in every optional argument. */
function isBlank(field: z.ZodType, value: unknown): boolean {
  if (!field.safeParse(undefined).success || argumentNotes.get(field)?.emptyCounts) return false
  if (value === 0) return !(unwrap(field).inner instanceof z.ZodString) && !field.safeParse(0).success
  return value === ""
}

function decoded(value: unknown): unknown {
  if (typeof value !== "string") return value
  try {
    return JSON.parse(/^(true|false)$/i.test(value) ? value.toLowerCase() : value)
  } catch {
    return value
  }
}

/** Models write null for an argument they mean to leave out. Below the second level, values are data and stay. */
function withoutNulls(value: unknown, levels = 2): unknown {
  if (Array.isArray(value)) return value.map((item) => withoutNulls(item, levels))
  if (levels === 0 || !isTable(value)) return value
  const given = Object.entries(value).filter(([, item]) => item !== null)
  return Object.fromEntries(given.map(([key, item]) => [key, withoutNulls(item, levels - 1)]))
}

/** A value with the first argument, the required ones, and those on the paths in `faults`. */
function exampleOf(schema: z.ZodType, faults: string[][]): unknown {
  const noted = argumentNotes.get(schema)?.example ?? schema.safeParse(undefined).data
  if (noted !== undefined) return noted
  const { inner } = unwrap(schema)
  if (inner instanceof z.ZodUnion) return exampleOf(inner.options[0] as z.ZodType, faults)
  if (inner instanceof z.ZodArray) return [exampleOf(inner.element as z.ZodType, faults)]
  if (inner instanceof z.ZodEnum) return inner.options[0]
  if (inner instanceof z.ZodNumber) return 3
  if (inner instanceof z.ZodBoolean) return false
  if (!(inner instanceof z.ZodObject)) return "…"
  const shown = Object.entries<z.ZodType>(inner.shape).flatMap(([key, field], index) => {
    const below = faults.filter(([first]) => first === key).map((path) => path.slice(1))
    const isShown = index === 0 || below.length > 0 || !field.safeParse(undefined).success
    return isShown ? [[key, exampleOf(field, below)]] : []
  })
  return Object.fromEntries(shown)
}
