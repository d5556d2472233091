import { constants } from "node:fs"
import { access, readFile } from "node:fs/promises"
import { setImmediate } from "node:timers/promises"
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff"
import writeAtomically from "write-file-atomic"
import { headOf } from "../base/clip.ts"
import { messageOf } from "../base/errors.ts"
import { plural } from "../base/format.ts"
import type { ToolCall } from "../host/port.ts"
import { shownPath } from "./access.ts"
import { loadParsers } from "./grammars.ts"
import { syntaxError } from "./pattern.ts"
import { checkTemplate, type Rewritten, rewriteFile } from "./rewrite.ts"
import { MAX_FILES, MAX_MATCHES, type MatchedFile, type Query, search } from "./search.ts"
import { caveatsOf, countOf } from "./search-report.ts"

const DIFF_TIMEOUT_MS = 200
const MAX_NAMED = 5

/** Is told which files are about to be written, and rejects to stop them all. Then it is told of each that was. */
export type WriteGuard = { before(paths: string[]): Promise<void>; after(path: string): Promise<void> }

/** `breaks` is true when a file that parsed would no longer do so. */
type Change = Rewritten & { path: string; name: string; source: string; diff: string; breaks: boolean }

/** The diff of a rewrite, within `limit` characters. With `apply` it is also written, if the host permits. */
export async function rewriteMatches(
  query: Query & { rewrite: string; apply?: boolean },
  call: ToolCall,
  limit: number,
  guard: WriteGuard,
): Promise<string> {
  checkTemplate(query.rewrite, query.pattern)
  const findings = await search(query, call, MAX_MATCHES)
  const { total } = findings
  if (!total.isComplete || total.matches > MAX_MATCHES) {
    const most = `One rewrite takes at most ${MAX_MATCHES} matches in ${MAX_FILES} files`
    throw new Error(`${countOf(findings)}. ${most}; narrow it with path or globs. Nothing was written.`)
  }

  const files: Change[] = []
  for (const file of findings.files) {
    files.push(await changeOf(file, query.rewrite, findings.directory))
    await setImmediate()
  }
  const changes = files.filter(({ text, source }) => text !== source)
  const caveats = [...caveatsOf(findings), ...leftAlone(files)]
  if (changes.length === 0) return [`${countOf(findings)}. Nothing to change.`, ...caveats].join("\n")

  const broken = changes.filter(({ breaks }) => breaks).map(({ name }) => name)
  if (broken.length > 0) {
    const problem = `The result would not parse in ${broken.slice(0, MAX_NAMED).join(", ")}`
    if (query.apply) throw new Error(`${problem}. Nothing was written; preview it without apply to see why.`)
    caveats.push(`[${problem}]`)
  }
  const diff = changes.map((change) => change.diff).join("")
  if (query.apply) await write(changes, diff, call, guard)
  const replaced = changes.reduce((sum, change) => sum + change.replaced, 0)
  const extent = `${plural(replaced, "replacement")} in ${plural(changes.length, "file")}`
  const shown = headOf(diff, Math.max(200, limit - caveats.join("\n").length - 200))
  return [
    query.apply ? `Wrote ${extent}.` : `Preview of ${extent}. Nothing is written until you call with apply: true.`,
    shown.trimEnd(),
    ...(shown === diff ? [] : [`[The diff is cut: ${diff.length - shown.length} more characters]`]),
    ...caveats,
  ].join("\n")
}

async function changeOf(file: MatchedFile, template: string, directory: string): Promise<Change> {
  const { path, source, pattern } = file
  const rewritten = rewriteFile(file, template)
  const name = shownPath(directory, path)
  const { napi } = await loadParsers()
  const parses = async (text: string): Promise<boolean> =>
    !syntaxError((await napi.parseAsync(pattern.grammar.name, text)).root(), pattern.grammar)
  const breaks = !(await parses(rewritten.text)) && (await parses(source))
  return { ...rewritten, path, name, source, breaks, diff: diffOf(name, source, rewritten.text) }
}

function leftAlone(files: Change[]): string[] {
  const nested = files.reduce((sum, file) => sum + file.nested, 0)
  const unsaid = files.flatMap(({ name, unsaid }) =>
    unsaid.map((keyword) => `\`${keyword.text()}\` at ${name}:${keyword.range().start.line + 1}`),
  )
  const examples = unsaid.slice(0, MAX_NAMED).join(", ")
  return [
    ...(nested > 0 ? [`[${nested} more inside other matches stay as they are]`] : []),
    ...(unsaid.length > 0
      ? [`[${unsaid.length} left alone, having a keyword that the pattern lacks: ${examples}]`]
      : []),
  ]
}

function diffOf(name: string, before: string, after: string): string {
  const options = { context: 1, headerOptions: FILE_HEADERS_ONLY, timeout: DIFF_TIMEOUT_MS }
  const patch = createTwoFilesPatch(name, name, before, after, undefined, undefined, options)
  return patch ?? `--- ${name}\n+++ ${name}\n[Too many changes to show]\n`
}

/** Every file is checked before the first is written, since a permission prompt may have been open for long. */
async function write(changes: Change[], diff: string, call: ToolCall, guard: WriteGuard): Promise<void> {
  const patterns = changes.map(({ path }) => path)
  await call.permit({ permission: "edit", patterns, metadata: { filepath: patterns.join(", "), diff } })
  await guard.before(patterns)
  for (const { path, name, source } of changes) {
    if ((await readFile(path, "utf8")) !== source) {
      throw new Error(`${name} changed after it was searched. Nothing was written; call again.`)
    }
    // An atomic write replaces the file, which would succeed even for one that is read-only.
    await access(path, constants.W_OK).catch(() => {
      throw new Error(`${name} is read-only. Nothing was written; leave it out with globs.`)
    })
  }
  call.signal.throwIfAborted()
  for (const [written, { path, name, text }] of changes.entries()) {
    await writeAtomically(path, text).catch((error) => {
      const done = changes.slice(0, written).map((change) => change.name)
      throw new Error(`Could not write ${name}: ${messageOf(error)}. Already written: ${done.join(", ") || "none"}.`)
    })
    await guard.after(path)
  }
}
