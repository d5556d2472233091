import { createHash } from "node:crypto"
import { readFile, stat } from "node:fs/promises"
import { join } from "node:path"
import { z } from "zod"
import { codeOf, messageOf } from "../base/errors.ts"
import { oneLine } from "../base/format.ts"
import { withPlainSpaces } from "../base/pasted.ts"
import { isTable, parseJsonc } from "../config/jsonc.ts"
import { PROPOSALS_FILE } from "./location.ts"
import { documentItems } from "./proposal-list.ts"

const MAX_FILE_BYTES = 1_000_000
const MAX_LINES = 500
const MAX_LINE_LENGTH = 20_000
const MAX_TITLE_LENGTH = 200

/** A blank line, a comment, or the fence or brackets that come along when a list is pasted from a chat. */
const NO_PROPOSAL = /^(?:$|#|\/\/|```|[[\]]$)/

/** The path in a step such as `src/a.ts:parse — accept tabs`. */
const FILE_IN_TEXT = /(?<![^\s,;`])[^\s,;:`./]*[./][^\s,;:`]+(?=`?(?::|\s+[—–-]\s))/g

const PRIORITY_WEIGHT = { P0: 10, P1: 5, P2: 1 }
const EFFORT_WEIGHT = { Low: 3, Medium: 2, High: 1 }

export type Step = { file?: string; function?: string; change?: string }

export type Proposal = {
  /** Comes from the title alone, so that it outlives edits to the other fields and to the file's order. */
  id: string
  title: string
  priority: keyof typeof PRIORITY_WEIGHT
  effort: keyof typeof EFFORT_WEIGHT
  score: number
  inspiration: string
  currentState: string
  why: string
  how: Step[]
}

/** `proposals` is best first. `notes` names what was skipped, merged or incomplete. */
export type Ranking = { proposals: Proposal[]; notes: string[] }

const prose = z.union([z.string(), z.array(z.string()).transform((lines) => lines.join("; "))], "must be text")
const step = z.union([
  z.string().transform((change): Step => ({ change })),
  z.preprocess(
    withPlainKeys,
    z.strictObject({ file: prose.optional(), function: prose.optional(), change: prose.optional() }),
  ),
])

const fields = z.object(
  {
    version: z.literal(1, "is not 1, the only format this opencode-ultra reads").optional(),
    title: z
      .string({ error: ({ input }) => (input === undefined ? "is missing" : "must be text") })
      .transform(oneLine)
      .pipe(z.string().min(1, "is empty").max(MAX_TITLE_LENGTH, `is over ${MAX_TITLE_LENGTH} characters`)),
    priority: oneOf(["P0", "P1", "P2"]),
    effort: oneOf(["Low", "Medium", "High"]),
    inspiration: prose.default(""),
    currentstate: prose.default(""),
    why: prose.default(""),
    how: z
      .union(
        [z.array(step), step.transform((only) => [only])],
        "must be text, {file, function, change} or a list of those",
      )
      .default([]),
  },
  "not a JSON object",
)

export async function readProposals(root: string): Promise<Ranking> {
  const path = join(root, PROPOSALS_FILE)
  const info = await stat(path).catch((error) => {
    if (codeOf(error) !== "ENOENT") throw error
    throw new Error(`${path} does not exist. /evolve researches the project and writes it.`)
  })
  if (!info.isFile()) throw new Error(`${path} is not a file.`)
  if (info.size > MAX_FILE_BYTES) throw new Error(`${PROPOSALS_FILE} is over the limit of 1 MB. Remove old proposals.`)
  return parseProposals(await readFile(path, "utf8"))
}

export function parseProposals(text: string): Ranking {
  const items = documentItems(text)
  if (Array.isArray(items)) {
    refuseTooMany(items.length, "proposals")
    return rank(
      items.map(({ line, value }, index) => ({ place: `item ${index + 1} (line ${line})`, read: toProposal(value) })),
    )
  }
  const lines = text
    .split(/\r\n?|\n/)
    .map((line, index) => ({ place: `line ${index + 1}`, text: line.trim() }))
    .filter((line) => !NO_PROPOSAL.test(line.text))
  refuseTooMany(lines.length, "lines")
  const ranking = rank(lines.map((line) => ({ place: line.place, read: parseLine(line.text) })))
  if (!items || ranking.proposals.length > 0) return ranking
  return { proposals: [], notes: [`The file is neither one JSON list nor one proposal on each line: ${items}.`] }
}

function refuseTooMany(count: number, what: string): void {
  if (count <= MAX_LINES) return
  throw new Error(`${PROPOSALS_FILE} has ${count} ${what}, over the limit of ${MAX_LINES}. Remove old proposals.`)
}

export function rankProposals(given: unknown[]): Ranking {
  return rank(given.map((value, index) => ({ place: `item ${index + 1}`, read: toProposal(value) })))
}

/** A string says what is wrong. It never quotes the line, because the file may be a link to a secret. */
function parseLine(line: string): Proposal | string {
  if (line.length > MAX_LINE_LENGTH) return `over ${MAX_LINE_LENGTH} characters`
  if (/[\0\uFFFD]/.test(line)) return "not UTF-8 text; save the file as UTF-8"
  try {
    const json = line.replace(/,$/, "")
    const read = [json, withPlainSpaces(json)].map(parseJsonc).find(({ problem }) => !problem)
    return read ? toProposal(read.table) : "not one valid JSON object on one line"
  } catch (error) {
    return `not readable (${messageOf(error)})`
  }
}

function toProposal(value: unknown): Proposal | string {
  const parsed = fields.safeParse(withPlainKeys(value))
  if (!parsed.success) return parsed.error.issues.map((issue) => [...issue.path, issue.message].join(" ")).join("; ")
  const { title, priority, effort, inspiration, currentstate: currentState, why, how } = parsed.data
  const id = digest(fold(title))
  const score = PRIORITY_WEIGHT[priority] * EFFORT_WEIGHT[effort]
  const steps = how.filter((each) => Object.values(each).some((text) => text?.trim()))
  return { id, title, priority, effort, score, inspiration, currentState, why, how: steps }
}

function rank(entries: { place: string; read: Proposal | string }[]): Ranking {
  const kept = new Map<string, { place: string; proposal: Proposal }>()
  const notes: string[] = []
  for (const { place, read } of entries) {
    if (typeof read === "string") {
      notes.push(`Skipped ${place}: ${read}.`)
      continue
    }
    const earlier = kept.get(read.id)
    if (earlier) notes.push(`Merged ${place} into ${earlier.place}: same title.`)
    kept.set(read.id, { place: earlier?.place ?? place, proposal: earlier ? merge(earlier.proposal, read) : read })
  }
  return { proposals: [...kept.values()].map(({ proposal }) => proposal).sort((a, b) => b.score - a.score), notes }
}

/** The better score leads. The other fills its gaps and adds its steps. */
function merge(first: Proposal, second: Proposal): Proposal {
  const [lead, other] = second.score > first.score ? [second, first] : [first, second]
  const known = new Set(lead.how.map((each) => fold(JSON.stringify(each))))
  return {
    ...lead,
    inspiration: lead.inspiration || other.inspiration,
    currentState: lead.currentState || other.currentState,
    why: lead.why || other.why,
    how: [...lead.how, ...other.how.filter((each) => !known.has(fold(JSON.stringify(each))))],
  }
}

export function filesOf({ how }: Proposal): string[] {
  const named = how.flatMap(({ file, change }) => file?.split(/[,;]/) ?? change?.match(FILE_IN_TEXT) ?? [])
  return [...new Set(named.map((file) => file.trim().replace(/:[^\\/]*$/, "")).filter(Boolean))]
}

export function digest(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 12)
}

function fold(text: string): string {
  return text
    .normalize("NFKC")
    .toLowerCase()
    .trim()
    .replace(/[.。]$/, "")
}

function oneOf<const Name extends string>(names: Name[]): z.ZodType<Name> {
  const spelled = (value: unknown): unknown =>
    names.find((name) => typeof value === "string" && fold(name) === fold(value))
  return z.preprocess(spelled, z.enum(names, `must be one of ${names.join(", ")}`))
}

/** `Current State`, `currentState` and `current_state` are one key, and null is the same as leaving a key out. */
function withPlainKeys(value: unknown): unknown {
  if (!isTable(value)) return value
  const given = Object.entries(value).filter(([, item]) => item !== null)
  return Object.fromEntries(given.map(([key, item]) => [fold(key).replace(/[\s_-]/g, ""), item]))
}
