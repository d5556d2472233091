import type { Reported } from "./observed.ts"

const MAX_LINE = 10_000
const MAX_GATHERED = 4000

/** Reads one runner's results from a command's output as it comes. `finish` gives nothing if that runner never spoke. */
export type LineReader = { read(line: string): void; finish(): Promise<Reported[] | undefined> }

/** Turns pieces of output into whole lines without colour. */
export function lineSplitter(read: (line: string) => void): (text: string) => void {
  let open = ""
  return (text) => {
    const lines = (open + text).split("\n")
    open = (lines.pop() ?? "").slice(0, MAX_LINE)
    for (const line of lines) read(Bun.stripANSI(line.slice(0, MAX_LINE)).trimEnd())
  }
}

/** Gathers the start of a failure's message. */
export class MessageLines {
  text = ""

  add(line: string): void {
    if (this.text.length < MAX_GATHERED && line) this.text += `${line}\n`
  }
}
