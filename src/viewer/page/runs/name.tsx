import type { VNode } from "preact"

const KEPT_AT_THE_END = 8

/** Where there is no room, it loses its middle: ids and paths that begin alike tend to differ at the end. */
export function Name({ text }: { text: string }): VNode {
  const characters = [...text]
  return (
    <span class="name">
      <span>{characters.slice(0, -KEPT_AT_THE_END).join("")}</span>
      <span>{characters.slice(-KEPT_AT_THE_END).join("")}</span>
    </span>
  )
}
