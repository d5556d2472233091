import { constants } from "node:fs"
import { access, readFile } from "node:fs/promises"
import { setImmediate } from "node:timers/promises"
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff"
import writeAtomically from "write-file-atomic"
import { headOf } from "../base/clip.ts"
import { messageOf } from "../base/errors.ts"
import { plural } from "../base/format.ts"
import { noteWritten } from "../engine/file-versions.ts"
import type { ToolCall } from "../host/port.ts"
import { shownPath } from "./access.ts"
import { checkTemplate, type Rewritten, rewriteFile } from "./rewrite.ts"
import { MAX_FILES, MAX_MATCHES, type Query, search } from "./search.ts"
import { caveatsOf, countOf } from "./search-report.ts"

const DIFF_TIMEOUT_MS = 200

/** Told which files are about to be written. It rejects to stop them all. */
type WriteGuard = (paths: string[]) => Promise<void>

type Change = Rewritten & { path: string; name: string; source: string; diff: string }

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

  const changes: Change[] = []
  for (const file of findings.files) {
    const rewritten = rewriteFile(file, query.rewrite)
    const name = shownPath(findings.directory, file.path)
    const diff = diffOf(name, file.source, rewritten.text)
    if (rewritten.text !== file.source) changes.push({ ...rewritten, path: file.path, name, source: file.source, diff })
    await setImmediate()
  }
  const caveats = caveatsOf(findings)
  if (changes.length === 0) return [`${countOf(findings)}. Nothing to change.`, ...caveats].join("\n")

  const diff = changes.map((change) => change.diff).join("")
  if (query.apply) await write(changes, diff, call, guard)
  const sum = (key: "replaced" | "nested"): number => changes.reduce((count, change) => count + change[key], 0)
  if (sum("nested") > 0) caveats.push(`[${sum("nested")} more inside other matches stay as they are]`)
  const extent = `${plural(sum("replaced"), "replacement")} in ${plural(changes.length, "file")}`
  const shown = headOf(diff, Math.max(200, limit - caveats.join("\n").length - 200))
  return [
    query.apply ? `Wrote ${extent}.` : `Preview of ${extent}. Nothing is written until you call with apply: true.`,
    shown.trimEnd(),
    ...(shown === diff ? [] : [`[The diff is cut: ${diff.length - shown.length} more characters]`]),
    ...caveats,
  ].join("\n")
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
  await guard(patterns)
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
    noteWritten(call.sessionID, [path])
  }
}
