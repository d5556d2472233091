// Tells added tests from changed ones, by where each new line stands. Indentation says what a line is part of.
import { IN_STRING, type SourceLine, sourceLines } from "./source-lines.ts"

export type DiffLine = { sign: " " | "+" | "-"; text: string }

type Line = SourceLine & Pick<DiffLine, "sign">
/** `isApart`: it is in a new test or helper, where nothing can reach the old ones. */
type Placed = Line & { depth: number; parent?: Placed; isApart: boolean }

/** A longer line was generated, and patterns would be slow on it. */
const MAX_LINE = 2000

const IMPORT = /^(import|from|use|using|#include)\b(?!\()|^(const|let|var) [^=]+= require\(""\)[\w.]*;?$/
const ANNOTATION = /^(@\w|#\[|\[[A-Z]\w*[\](])/
const NAMED = /^(?:(?:export|pub|async) )*(?:def|class|function|func|fn|fun|mod) (\w+)/
const OPENS_TEST =
  /^(await )?((t|Deno)\.)?(x?(it|test|describe|context|suite|specify)\b[^=]*?["(`]|(TEST|SECTION|SCENARIO)\w*\(|Run\(|exports\[|func |((public|private|protected|static|async) )*(void|Task|function) |\{$)/
/** A test that a project's own wrapper declares, or a helper. */
const OPENS_FUNCTION = /^([\w.]+\("", |(export )?const \w+(: .*)? = )(.*=>|(async )?function\b)/
const HOOK =
  /^(\w+\.)?(before|after)(Each|All)?\b|\b(def|func|void|function) (set_?up|tear_?down|TestMain|init\b|pytest_|load_tests)|autouse|^@(Before|After)/i
const FOCUS = /\.only\b|\bonly: true|^f(it|describe)\(/
const SILENCER =
  /\b(skip|skipif|skipf|skipTest|SkipNow|importorskip|GTEST_SKIP|xfail|todo|pending|pytestmark|collect_ignore\w*|__test__|return|continue|break|exit|assume\w*|mock\w*(?=[.(])|patch|monkeypatch|setattr|stub|spyOn|del)\b|^#(if|define|undef|!\[)|^=begin|^if\b.*\)$/i
const ASSIGNMENT = /^(?:(?:const|let|var) )?([\w$]+)[\w$.[\]"]* *[-+*/|]?=(?![=>])/
const TABLE = /\.(each|for)\b|parametrize|^\} ?\{$|(tests|cases|table)\w*\b.*=.*[[{(]$/i

/** The text of one side of a diff. */
export function sideOf(lines: DiffLine[], sign: "+" | "-"): string {
  return lines.map((line) => (line.sign === " " || line.sign === sign ? `${line.text}\n` : "")).join("")
}

/** Whether the tests that were there still run as they did. `testsIn` blanks the lines of a file that are not tests. */
export function keepsTests(path: string, diff: DiffLine[], testsIn = (text: string) => text): boolean {
  const lines = withoutComments(path.replace(/\.snap$/, ".js"), diff, testsIn)
  if (lines.some(({ shape }) => shape.length > MAX_LINE)) return false
  const [old, current] = [placed(lines, "-"), placed(lines, "+")]
  const [oldWords, imported] = [wordsIn(old), wordsIn(current.filter(isImport))]
  const defined = new Set(old.map(definitionOf))
  const isStillImported = (line: Placed): boolean => isImport(line) && wordsIn([line]).isSubsetOf(imported)

  function isHarmless(line: Placed, index: number): boolean {
    const { shape, parent, sign } = line
    if (sign === " ") return !parent?.isApart || isCloser(line)
    if (FOCUS.test(shape)) return false
    if (parent?.isApart || isImport(line) || isCloser(line)) return true
    if (HOOK.test(shape) || shape.startsWith(IN_STRING)) return false
    if (ANNOTATION.test(shape)) return /[\w")] \{\}?$/.test(shape) || annotatedBy(current, index)?.sign === "+"
    // A second definition replaces the first.
    const name = NAMED.exec(shape)?.[1]
    if (name) return !defined.has(definitionOf(line)) && !imported.has(name)
    // One more element changes an expected value, but is one more test in a table.
    if (parent?.sign === " " && /[[(,]$|[([,=:] ?\{$|[\w\]}]\{$/.test(parent.shape)) return isTable(parent)
    if (OPENS_TEST.test(shape)) return true
    const assigned = ASSIGNMENT.exec(shape)?.[1] ?? ""
    if (oldWords.has(assigned) || imported.has(assigned)) return false
    return !SILENCER.test(shape) && !(parent?.sign === " " && /^[.|&?]|,$/.test(shape))
  }

  return (
    old.every((line) => line.sign === " " || isStillImported(line)) && current.every(isHarmless) && isWhole(current)
  )
}

/** A line that a new comment or string encloses has changed, though its text has not. */
function withoutComments(path: string, diff: DiffLine[], testsIn: (text: string) => string): Line[] {
  const read = (sign: "+" | "-"): Iterator<SourceLine, undefined> =>
    sourceLines(path, testsIn(sideOf(diff, sign))).values()
  const [before, after] = [read("-"), read("+")]
  const lines: Line[] = []
  for (const { sign } of diff) {
    const old = sign === "+" ? undefined : before.next().value
    const current = sign === "-" ? undefined : after.next().value
    if (old?.code) lines.push({ ...old, sign: "-" })
    if (!current?.code) continue
    // A line may also have gained just a comment, its line break, or the comma before a new row.
    const last = lines.at(-1)
    const isSame = last?.sign === "-" && last.code.replace(/,?\r?$/, "") === current.code.replace(/,?\r?$/, "")
    if (isSame) lines.pop()
    lines.push({ ...current, sign: isSame ? " " : "+" })
  }
  return lines
}

/** The lines of one side, each with the line that it hangs from. */
function placed(lines: Line[], side: "+" | "-"): Placed[] {
  let last: Placed | undefined
  return lines
    .filter(({ sign }) => sign === " " || sign === side)
    .map((line) => {
      const depth = line.shape.startsWith(IN_STRING) ? Infinity : line.code.search(/\S/)
      let [parent, isApart] = [last, false]
      while (parent && parent.depth >= depth) {
        // `) {` goes on with the line that it closes.
        isApart = parent.isApart && parent.depth === depth && isCloser(line)
        parent = parent.parent
      }
      const opens = [NAMED, OPENS_TEST, OPENS_FUNCTION, ANNOTATION].some((pattern) => pattern.test(line.shape))
      isApart ||= Boolean(parent?.isApart) || (line.sign === "+" && (opens || isTable(parent)))
      last = { ...line, depth, parent, isApart }
      return last
    })
}

/** New brackets close before the next old line, or they would enclose it. */
function isWhole(lines: Placed[]): boolean {
  let open = 0
  for (const { sign, shape } of lines) {
    if (sign === "+") open += shape.replace(/[^([{]/g, "").length - shape.replace(/[^)\]}]/g, "").length
    else if (open !== 0) return false
  }
  return open === 0
}

function annotatedBy(lines: Placed[], index: number): Placed | undefined {
  const depth = lines[index]?.depth ?? 0
  let next = lines[++index]
  while (next && (next.depth > depth || isCloser(next))) next = lines[++index]
  return next
}

function isCloser({ shape }: Line): boolean {
  return /^[)\]}]/.test(shape)
}

function isTable(line: Placed | undefined): boolean {
  const head = line && /^[[(]$/.test(line.shape) ? line.parent : line
  return Boolean(head && line && /[[({]$/.test(line.shape) && TABLE.test(head.shape))
}

function isImport({ shape, parent }: Placed): boolean {
  return IMPORT.test(shape) || /^\} from ""/.test(shape) || IMPORT.test(parent?.shape ?? "")
}

function definitionOf({ shape, parent }: Placed): string {
  return `${parent?.code} ${NAMED.exec(shape)?.[1]}`
}

function wordsIn(lines: Line[]): Set<string> {
  return new Set(lines.flatMap(({ code }) => code.match(/["'][^"']*["']|[\w$]+/g) ?? []))
}
