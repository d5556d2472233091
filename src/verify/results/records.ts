import { join } from "node:path"
import { z } from "zod"
import type { Reported } from "./observed.ts"
import { paced } from "./pacing.ts"

const text = z
  .string()
  .nullish()
  .transform((value) => value || undefined)
const entrySchema = z.union([
  z.object({ outcome: z.enum(["passed", "failed", "skipped"]), name: text, file: text, message: text }),
  z.object({ loaded: z.array(z.string()), outside: z.boolean().optional() }),
  z.object({ runner: z.literal(true) }),
])

/** What one test file or process loaded. `outside` is a script that no runner started. */
export type Loads = { files: string[]; outside?: boolean }

/** Reads what the observers wrote in Node, Bun and Python. */
export async function readRecords(folder: string): Promise<{ tests?: Reported[]; loads: Loads[] }> {
  let tests: Reported[] | undefined
  const loads: Loads[] = []
  for (const name of (await Array.fromAsync(new Bun.Glob("*.jsonl").scan(folder))).sort()) {
    const own: Loads = { files: [] }
    await paced((await Bun.file(join(folder, name)).text()).split("\n"), (line) => {
      const entry = parse(line)
      if (!entry) return
      if ("loaded" in entry) {
        for (const file of entry.loaded) own.files.push(file)
        own.outside = entry.outside
        return
      }
      tests ??= []
      if ("outcome" in entry) tests.push(entry)
    })
    if (own.files.length > 0) loads.push(own)
  }
  return { tests, loads }
}

function parse(line: string): z.infer<typeof entrySchema> | undefined {
  try {
    return line ? entrySchema.parse(JSON.parse(line)) : undefined
  } catch {
    // A process that is killed leaves half a line.
    return undefined
  }
}
