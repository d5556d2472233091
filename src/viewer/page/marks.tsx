import { createContext, type VNode } from "preact"
import { useContext } from "preact/hooks"

/** A single letter can occur a million times. */
const MAX_MARKS = 500

/** The phrase that a search led to. Text below it is marked, and what holds the phrase starts open. */
export const Sought = createContext<RegExp | undefined>(undefined)

export function Marked({ text }: { text: string }): VNode {
  const sought = useContext(Sought)
  // Splitting at a group keeps what it matched, at the odd places.
  const pieces = sought ? text.split(new RegExp(`(${sought.source})`, sought.flags), 2 * MAX_MARKS) : []
  return (
    <>
      {pieces.map((piece, at) => (at % 2 === 1 ? <mark key={at}>{piece}</mark> : piece))}
      {text.slice(pieces.join("").length)}
    </>
  )
}
