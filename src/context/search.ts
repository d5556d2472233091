import { stat } from "node:fs/promises"
import { dirname, extname, join, posix } from "node:path"
import { messageOf } from "../base/errors.ts"
import { realPathOf } from "../base/paths.ts"
import { listFiles } from "../git/files.ts"
import { isRefusal } from "../host/errors.ts"
import type { ToolCall } from "../host/port.ts"
import { type Access, accessFor, resolvePath, shownPath } from "./access.ts"
import { globFilter } from "./glob-filter.ts"
import { type Grammar, grammarNamed, grammarOfFile, loadParsers, type Parsers } from "./grammars.ts"
import { compilePattern, type Pattern } from "./pattern.ts"
import { type Candidate, type FileMatches, type Skipped, scan } from "./scan.ts"

/** A search stops here. Each file with a match holds its syntax tree, which is later freed on the host's thread. */
export const MAX_FILES = 200
export const MAX_MATCHES = 10_000

export type Query = { pattern: string; lang?: string; path?: string; globs?: string[] }

export type MatchedFile = FileMatches & { source: string }

export type Findings = {
  /** The first files with matches, all of which the agent may read. */
  files: MatchedFile[]
  total: { matches: number; files: number; isComplete: boolean }
  searched: { files: number; languages: string[] }
  skipped: Skipped[]
  /** How many files were left out because the host refused to let them be read. */
  refused: number
  /** The session's folder, with symlinks resolved. */
  directory: string
}

/** Keeps files until they hold `keep` matches, and only counts the rest. */
export async function search(query: Query, call: ToolCall, keep: number): Promise<Findings> {
  const parsers = await loadParsers()
  const access = accessFor(call)
  const directory = await realPathOf(call.directory)
  const files = await filesToSearch(parsers, query, directory, access)
  const { patterns, flaw } = compileForEach(parsers, new Set(files.map(({ grammar }) => grammar)), query)
  const candidates = files.flatMap(({ path, grammar }): Candidate[] => {
    const pattern = patterns.get(grammar)
    return pattern ? [{ path, pattern }] : []
  })

  const total = { matches: 0, files: 0, isComplete: true }
  const kept: FileMatches[] = []
  const skipped: Skipped[] = []
  for await (const result of scan(parsers, candidates, call.signal)) {
    if ("reason" in result) skipped.push(result)
    else if (total.files >= MAX_FILES || total.matches >= MAX_MATCHES) {
      total.isComplete = false
      break
    } else {
      if (total.matches < keep) kept.push(result)
      total.matches += result.nodes.length
      total.files++
    }
  }
  if (total.matches === 0 && flaw) throw new Error(flaw)

  const permitted = await Promise.all(kept.map(({ path }) => mayRead(access, path)))
  const refused = kept.filter((_, index) => !permitted[index])
  total.files -= refused.length
  total.matches -= refused.reduce((sum, { nodes }) => sum + nodes.length, 0)
  const searched = { files: candidates.length, languages: [...patterns.keys()].map(({ name }) => name) }
  const readable = kept
    .filter((file) => !refused.includes(file))
    .map((file) => ({ ...file, source: file.bytes.toString() }))
  return { files: readable, total, searched, skipped, refused: refused.length, directory }
}

function mayRead(access: Access, path: string): Promise<boolean> {
  return access.read(path).then(
    () => true,
    (error) => (isRefusal(error) ? false : Promise.reject(error)),
  )
}

async function filesToSearch(
  parsers: Parsers,
  { lang, path = ".", globs = [] }: Query,
  directory: string,
  access: Access,
): Promise<{ path: string; grammar: Grammar }[]> {
  const named = lang?.trim() ? grammarNamed(parsers, lang) : undefined
  // Whoever asks for TypeScript means the .tsx files too, which need a grammar of their own.
  const grammars = parsers.grammars.filter(
    (grammar) => !named || grammar === named || (named.name === "typescript" && grammar.name === "tsx"),
  )
  const root = await realPathOf(resolvePath(directory, path))
  const info = await stat(root).catch(async (error) => {
    await access.enter(dirname(root))
    throw new Error(`Cannot search ${path}: ${messageOf(error)}`)
  })
  if (!info.isDirectory()) {
    const grammar = grammarOfFile(grammars, root) ?? named ?? grammarNamed(parsers, extname(root) || path)
    return [{ path: await access.read(resolvePath(directory, path)), grammar }]
  }

  await access.enter(root)
  const passes = globFilter(globs)
  const prefix = shownPath(directory, root)
  return (await listFiles(root, directory)).flatMap((file) => {
    const grammar = grammarOfFile(grammars, file)
    const isWanted = grammar && (globs.length === 0 || passes([file, posix.join(prefix, file)]))
    return isWanted ? [{ path: join(root, file), grammar }] : []
  })
}

/** A pattern need only suit one of the languages at hand. `flaw` explains one that suits none. */
function compileForEach(
  parsers: Parsers,
  grammars: Set<Grammar>,
  query: Query,
): { patterns: Map<Grammar, Pattern>; flaw?: string } {
  const patterns = new Map<Grammar, Pattern>()
  const flaws = new Map<Grammar, string>()
  for (const grammar of grammars) {
    try {
      const pattern = compilePattern(parsers, grammar, query.pattern)
      patterns.set(grammar, pattern)
      if (pattern.flaw) flaws.set(grammar, pattern.flaw)
    } catch (error) {
      flaws.set(grammar, messageOf(error))
    }
  }
  // Nearly any text is valid HTML, so that says nothing in favour of a pattern that other languages reject.
  const judges = [...grammars].filter(
    ({ name }) => name !== "html" || grammars.size === 1 || query.pattern.includes("<"),
  )
  const verdicts = judges.map((grammar) => flaws.get(grammar))
  return { patterns, flaw: verdicts.every(Boolean) ? verdicts[0] : undefined }
}
