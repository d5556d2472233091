export type Clipped = { head: string; tail: string; omitted: number }

/** The first `limit` characters, ending at a line break when one is near. */
export function headOf(text: string, limit: number): string {
  if (text.length <= limit) return text
  const lineEnd = text.lastIndexOf("\n", limit)
  return text.slice(0, lineEnd > limit / 2 ? lineEnd : characterBoundary(text, limit))
}

/** The same, with a mark where it was cut. */
export function excerpt(text: string, limit: number): string {
  return text.length > limit ? `${headOf(text, limit)}…` : text
}

/** The last `limit` characters, starting at a line when one is near. */
export function tailOf(text: string, limit: number): string {
  if (text.length <= limit) return text
  const cut = text.length - limit
  const lineStart = text.indexOf("\n", cut - 1) + 1
  return text.slice(lineStart > 0 && lineStart - cut < limit / 2 ? lineStart : characterBoundary(text, cut))
}

/** Keeps 40% of `limit` from each end, which leaves room for a note about the gap. */
export function clipEnds(text: string, limit: number): Clipped {
  const share = Math.floor(limit * 0.4)
  const head = headOf(text, share)
  const tail = tailOf(text, share)
  return { head, tail, omitted: text.length - head.length - tail.length }
}

/** For a name: paths and ids tend to differ at their ends, so the middle goes. */
export function shortened(name: string, limit: number): string {
  if (name.length <= limit) return name
  const head = headOf(name, Math.floor(limit / 3))
  return `${head}…${tailOf(name, limit - head.length - 1)}`
}

function characterBoundary(text: string, index: number): number {
  const start = Math.max(0, index - 64)
  const nearby = new Intl.Segmenter().segment(text.slice(start, index + 64))
  return start + (nearby.containing(index - start)?.index ?? 0)
}
