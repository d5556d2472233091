import { isUtf8 } from "node:buffer"
import { lstat, readFile } from "node:fs/promises"
import type { SgNode } from "@ast-grep/napi"
import { codeOf } from "../base/errors.ts"
import type { Parsers } from "./grammars.ts"
import type { Pattern } from "./pattern.ts"

const MAX_MEGABYTES = 2
/** Small enough that one batch's results never hold up the host, and that a stop is noticed soon. */
const BATCH = 100
/** Some are read while others are parsed, so that no thread waits. */
const BATCHES_AT_ONCE = 3

export type Candidate = { path: string; pattern: Pattern }
export type FileMatches = Candidate & { nodes: SgNode[]; bytes: Buffer }
export type Skipped = { path: string; reason: string }
type Results = (FileMatches | Skipped)[]

/** Yields, in the candidates' order, each file that has matches and each that could not be searched. */
export async function* scan(
  parsers: Parsers,
  candidates: Candidate[],
  signal: AbortSignal,
): AsyncGenerator<FileMatches | Skipped> {
  const running: Promise<Results>[] = []
  for (let at = 0; at < candidates.length || running.length > 0; ) {
    signal.throwIfAborted()
    for (; at < candidates.length && running.length < BATCHES_AT_ONCE; at += BATCH) {
      running.push(scanBatch(parsers, candidates.slice(at, at + BATCH)))
    }
    // The caller may stop early, and a batch that fails after that must not be an unhandled rejection.
    void Promise.allSettled(running)
    yield* (await running.shift()) ?? []
  }
}

async function scanBatch(parsers: Parsers, batch: Candidate[]): Promise<Results> {
  const verdicts = await Promise.all(batch.map(screen))
  const promising = batch.filter((_, index) => Buffer.isBuffer(verdicts[index]))
  const found = new Map<string, SgNode[]>()
  const byPattern = [...Map.groupBy(promising, ({ pattern }) => pattern)]
  await Promise.all(byPattern.map(([pattern, files]) => match(parsers, pattern, files, found)))
  return batch.flatMap((candidate, index): Results => {
    const [verdict, nodes] = [verdicts[index], found.get(candidate.path)]
    if (typeof verdict === "string") return [{ path: candidate.path, reason: verdict }]
    return nodes && verdict ? [{ ...candidate, nodes, bytes: verdict }] : []
  })
}

/** The bytes of a file worth parsing, or why it cannot be parsed, of which the native module would say nothing. */
async function screen({ path, pattern }: Candidate): Promise<Buffer | string | undefined> {
  try {
    const info = await lstat(path)
    if (!info.isFile()) return undefined
    if (info.size > MAX_MEGABYTES * 1e6) return `over ${MAX_MEGABYTES} MB`
    const bytes = await readFile(path)
    if (!pattern.literals.every((literal) => bytes.includes(literal))) return undefined
    return isUtf8(bytes) ? bytes : "not UTF-8"
  } catch (error) {
    // Git still lists a tracked file that was deleted.
    return codeOf(error) === "ENOENT" ? undefined : `unreadable, ${codeOf(error)}`
  }
}

/** The native promise gives the number of files with matches, and may do so before their callbacks have run. */
async function match(
  { napi }: Parsers,
  { grammar, matcher }: Pattern,
  files: Candidate[],
  found: Map<string, SgNode[]>,
): Promise<void> {
  const allHeard = Promise.withResolvers<void>()
  let outstanding = 0
  const paths = files.map(({ path }) => path)
  const expected = await napi.findInFiles(grammar.name, { paths, matcher }, (_, nodes) => {
    if (nodes?.[0]) found.set(nodes[0].getRoot().filename(), nodes)
    if (--outstanding === 0) allHeard.resolve()
  })
  outstanding += expected
  if (outstanding > 0) await allHeard.promise
}
