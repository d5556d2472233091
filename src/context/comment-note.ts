import fillerNote from "../../rules/comments-filler.md" with { type: "text" }
import ratioNote from "../../rules/comments-ratio.md" with { type: "text" }
import { headOf } from "../base/clip.ts"
import { fill } from "../base/template.ts"
import type { Config } from "../config/schema.ts"
import { shownPath } from "./access.ts"
import { findComments } from "./comments.ts"
import { judgeComments } from "./filler.ts"

/** In a smaller addition, one honest explanation would already exceed the ratio. */
const SIZEABLE_LINES = 20
const MAX_EXAMPLES = 3

export type Edit = { path: string; before: string; after: string }

/** One note on the comments that a tool call added, or nothing. Text moved within or between its files is not new. */
export async function commentNote(
  edits: Edit[],
  directory: string,
  limits: Config["comment_checker"],
): Promise<string | undefined> {
  const isNewLine = newAgainst(edits.flatMap(({ before }) => filledLines(before)))
  const addedLines = edits.flatMap(({ after }) => filledLines(after)).filter(isNewLine)
  // Most edits end here, without loading a parser.
  if (!addedLines.some((line) => /\/[/*]|\*\/|#|--|^\*/.test(line))) return undefined

  const existing = await Promise.all(edits.map(({ path, before }) => findComments(path, before)))
  const isNewComment = newAgainst(existing.flat().map(({ text }) => text))
  const current = await Promise.all(
    edits.map(async ({ path, after }) =>
      judgeComments(path, after, await findComments(path, after)).map((comment) => ({ ...comment, path })),
    ),
  )
  const added = current.flat().filter(({ text }) => text && isNewComment(text))

  const filler = added.filter(({ verdict }) => verdict === "filler")
  if (filler.length >= limits.slopThreshold) {
    const examples = filler
      .slice(0, MAX_EXAMPLES)
      .map(({ path, line, text }) => `${shownPath(directory, path)}:${line + 1} \`${headOf(text, 60)}\``)
    return fill(fillerNote, { count: filler.length, examples: examples.join(", ") })
  }

  const alone = added.filter(({ isAlone }) => isAlone)
  const comments = alone.filter(({ verdict }) => verdict !== "exempt").length
  const lines = addedLines.length - (alone.length - comments)
  return lines >= SIZEABLE_LINES && comments / lines > limits.maxRatio
    ? fill(ratioNote, { comments, lines })
    : undefined
}

function filledLines(text: string): string[] {
  return text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean)
}

/** Each old text excuses one copy of itself. */
function newAgainst(old: string[]): (text: string) => boolean {
  const copies = new Map<string, number>()
  for (const text of old) copies.set(text, (copies.get(text) ?? 0) + 1)
  return (text) => {
    const left = copies.get(text) ?? 0
    copies.set(text, left - 1)
    return left <= 0
  }
}
