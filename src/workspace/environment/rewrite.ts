// Rewrites paths in text. It works on bytes, so whatever encoding a file has survives.
import { existsSync } from "node:fs"
import { dirname, join, sep } from "node:path"
import { pathToFileURL } from "node:url"
import type { Move } from "./moves.ts"

/** Gives nothing when the content names no path that moves. */
export type Rewrite = (content: Buffer, fileName?: string) => Buffer | undefined

const NAME = String.raw`\w.@~%+\x80-\xff-`
/** The start of a path, which may be glued to a compiler's flag or follow an escaped line break. */
const START = String.raw`(?:(?<![})*${NAME}])|(?<=(?:^|[\s"'=,])-(?:[A-Za-z]|isystem)|\\[nt]|:-))`
/** A path that climbs out again names a neighbour of the checkout, which stays where it is. */
const END = String.raw`(?![${NAME}]|/\.\.(?![${NAME}]))`
const PROGRAM = /\.([cm]?[jt]s|map|py)$/

/** The kernel cuts a `#!` line at a space, and older ones at this length. */
const MAX_SHEBANG = 127
const PYTHON_SHEBANG = /^#!(\/.*\/(?:python|pypy)[\w.]*)( -.*)?\r?\n/
const UNQUOTED_LAUNCHER = /^(#!\/bin\/sh\n'''exec' )(\/.*)( "\$0" "\$@"\n)/
/** On Windows, pip's `pytest.exe` is a program, a `#!` line and a zip archive, which it finds from its own end. */
const EXE_SHEBANG = /#!("[^"\0\r\n]+"|[^\s\0]+)(?=[^\0\n]*\n(?:\r\n)?PK\cC\cD)/

export function rewriter(moves: Move[]): Rewrite {
  const spelled = new Map<string, Move & { replacement: string }>()
  for (const move of moves) {
    const targets = spellingsOf(move.to)
    for (const [index, spelling] of spellingsOf(move.from).entries()) {
      if (!spelled.has(spelling)) spelled.set(spelling, { ...move, replacement: targets[index] as string })
    }
  }
  const spellings = [...spelled.keys()]
  const pattern = new RegExp(`${START}(?:${spellings.map(RegExp.escape).join("|")})${END}`, "g")

  const rewrite: Rewrite = (content, fileName = "") => {
    if (!spellings.some((spelling) => content.includes(spelling, 0, "latin1"))) return undefined
    if (content.includes(0)) return fileName.endsWith(".exe") ? movedLauncher(content, rewrite) : undefined
    const before = content.toString("latin1")
    const after = before.replace(pattern, (spelling: string, index: number) => {
      const { from, replacement } = spelled.get(spelling) as Move & { replacement: string }
      const rest = before.slice(index + spelling.length)
      return PROGRAM.test(fileName) && isCoincidence(from, rest) ? spelling : replacement
    })
    return after === before ? undefined : Buffer.from(mendShebang(after), "latin1")
  }
  return rewrite
}

function movedLauncher(content: Buffer, rewrite: Rewrite): Buffer | undefined {
  const before = content.toString("latin1")
  const after = before.replace(EXE_SHEBANG, (line: string, python: string) => {
    const moved = rewrite(Buffer.from(python.replaceAll('"', ""), "latin1"))?.toString("latin1")
    return moved ? `#!"${moved}"` : line
  })
  return after === before ? undefined : Buffer.from(after, "latin1")
}

function spellingsOf(path: string): string[] {
  const url = pathToFileURL(path).href
  const strictUrl = url.replace(/[!$&'()*+,;=@]/g, (sign) => `%${sign.charCodeAt(0).toString(16).toUpperCase()}`)
  const json = JSON.stringify(path).slice(1, -1)
  const asciiJson = json.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
  const spellings = [path, path.replaceAll(sep, "/"), url, strictUrl, json, asciiJson]
  return spellings.map((spelling) => Buffer.from(spelling).toString("latin1"))
}

/** Containers put checkouts at `/app` or `/src`, which libraries also have as routes and examples. */
function isCoincidence(folder: string, rest: string): boolean {
  if (dirname(dirname(folder)) !== dirname(folder)) return false
  const next = /^\/([\w.-]+)/.exec(rest)?.[1]
  return !next || !["", ".py"].some((extension) => existsSync(join(folder, next + extension)))
}

/** Falls back on the launcher that pip writes for such paths, which is both shell and Python. */
function mendShebang(script: string): string {
  const quoted = (path: string): string => `"${path.replace(/["$`\\]/g, "\\$&")}"`
  return script
    .replace(UNQUOTED_LAUNCHER, (_, start: string, python: string, end: string) => start + quoted(python) + end)
    .replace(PYTHON_SHEBANG, (line: string, python: string, flags = "") =>
      python.includes(" ") || line.length > MAX_SHEBANG
        ? `#!/bin/sh\n'''exec' ${quoted(python)}${flags} "$0" "$@"\n' '''\n`
        : line,
    )
}
