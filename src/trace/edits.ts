import { diffArrays } from "diff"

/** How much unchanged text stays on each side of a change. */
const CONTEXT = 120
const LONGEST_CHANGE = 2000
/** Beyond these, two texts have too little in common to be worth aligning, and one replaces the other. */
const MAX_EDITS = 500
const MAX_WORDED_LENGTH = 50_000

/** Unchanged text, or what stood before and what stands in its place. */
export type Piece = { same: string } | { before: string; after: string }

/** A stretch that two lists share, or one in which they differ. */
type Stretch = { same: string[] } | { before: string[]; after: string[] }

const words = new Intl.Segmenter("en", { granularity: "word" })

export function align(before: string[], after: string[]): Stretch[] {
  const changes = diffArrays(before, after, { maxEditLength: MAX_EDITS })
  if (!changes) return [{ before, after }]
  const stretches: Stretch[] = []
  for (const { added, removed, value } of changes) {
    const last = stretches.at(-1)
    if (!added && !removed) stretches.push({ same: value })
    else if (added && last && "after" in last) last.after = value
    else stretches.push({ before: removed ? value : [], after: added ? value : [] })
  }
  return stretches
}

/** The words that differ. Lines are matched first, so that a new line is not pieced together from its neighbours. */
export function diffText(before: string, after: string): Piece[] {
  const linesOf = (text: string): string[] => text.split(/(?<=\n)/)
  const wordsOf = (text: string): string[] => Array.from(words.segment(text), ({ segment }) => segment)
  const pieces = align(linesOf(before), linesOf(after))
    .map(asPiece)
    .flatMap((piece) =>
      "same" in piece || piece.before.length + piece.after.length > MAX_WORDED_LENGTH
        ? piece
        : align(wordsOf(piece.before), wordsOf(piece.after)).map(asPiece),
    )
  return joined(pieces)
}

function asPiece(stretch: Stretch): Piece {
  if ("same" in stretch) return { same: stretch.same.join("") }
  return { before: stretch.before.join(""), after: stretch.after.join("") }
}

/** Changes with only a space between them read better as one. */
function joined(pieces: Piece[]): Piece[] {
  const result: Piece[] = []
  for (const piece of pieces) {
    const [earlier, last] = [result.at(-2), result.at(-1)]
    const gap = last && "same" in last ? last : undefined
    if (gap && "same" in piece) gap.same += piece.same
    else if (gap?.same === " " && earlier && "after" in earlier && "after" in piece) {
      result.splice(-2, 2, { before: `${earlier.before} ${piece.before}`, after: `${earlier.after} ${piece.after}` })
    } else result.push(piece)
  }
  return result
}

/** Leaves out what is far from any change, and the end of a very long one. */
export function excerpt(pieces: Piece[]): Piece[] {
  const clip = (text: string): string => (text.length > LONGEST_CHANGE ? `${text.slice(0, LONGEST_CHANGE)}…` : text)
  return pieces.map((piece, index) => {
    if (!("same" in piece)) return { before: clip(piece.before), after: clip(piece.after) }
    const start = index === 0 ? "" : piece.same.slice(0, CONTEXT)
    const end = index === pieces.length - 1 ? "" : piece.same.slice(-CONTEXT)
    if (start.length + end.length >= piece.same.length) return piece
    const inWholeWords = [start.replace(/\s\S{0,20}$/, ""), "…", end.replace(/^\S{0,20}\s/, "")]
    return { same: inWholeWords.filter(Boolean).join("\n").toWellFormed() }
  })
}
