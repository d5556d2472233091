import { homedir } from "node:os"
import { posix, win32 } from "node:path"

/** A word, or a bracket of a subshell. Quotes end with the line, so an apostrophe in a here-document hides nothing. */
const TOKEN = /(?:"(?:\\.|[^"\\\n])*"|'[^'\n]*'|\\.|[^\s"'\\;&|<>()`,[\]])+|[()]/g
const QUOTING = /"((?:\\.|[^"\\])*)"|'([^']*)'|\\(.)/g
/** What stands before the path in `--git-dir=x`, `DIR=x`, `-C/x`, `-Path:x` and `file:///x`. */
const LABEL = /^(?:[\w.-]+=|-[a-zA-Z](?=\/)|-\w+:)?(?:file:\/\/)?/
/** What ends the unknown start of a path, as in `$(pwd)/src` and `[id]/src`. */
const COMPUTED_START = /\S[)`\]]$/
/** A quoted path may go on after a space, so its first part is not a path of its own. */
const START_OF_PATH = /^(?:[/~$.]|\w:\/)[^\s;&|]* /
const HOLDS_WORDS = /[\s"';&|<>(),]/
const HOME = /^(?:~|\$HOME|\$\{HOME\}|\$env:USERPROFILE|%USERPROFILE%)(?=\/|$)/
/** With PowerShell's names. */
const ENTERS = /^(?:cd|pushd|sl|set-location|push-location)$/i

/** Every word of a command line as the absolute path that it would be, with the words of scripts quoted inside it. */
export function namedPaths(written: string, start: string, platform = process.platform): string[] {
  // In PowerShell and cmd.exe, a backslash escapes nothing.
  const command = platform === "win32" ? written.replaceAll("\\", "/") : written
  const paths: string[] = []
  const outerDirectories: string[] = []
  let directory = start
  let previous = ""
  for (const { 0: token, index } of command.matchAll(TOKEN)) {
    if (token === "(") outerDirectories.push(directory)
    else if (token === ")") directory = outerDirectories.pop() ?? directory
    else if (token === "popd") directory = start
    else if (!(token.startsWith("/") && COMPUTED_START.test(command.slice(Math.max(0, index - 2), index)))) {
      const word = unquoted(token)
      paths.push(...pathsInWord(word, directory, platform))
      if (ENTERS.test(previous)) directory = word === "-" ? start : absolutePath(word, directory, platform)
    }
    previous = token
  }
  return paths
}

export function absolutePath(word: string, directory: string, platform = process.platform): string {
  const expanded = word.replace(HOME, () => homedir()).replace(/^(?:\$PWD|\$\{PWD\})(?=\/|$)/, ".")
  if (platform !== "win32") return posix.resolve(directory, expanded)
  // Git's bash writes `/c/x`, and a URL `/C:/x`.
  return win32.resolve(directory, expanded.replace(/^\/([a-z]):?\//i, "$1:/"))
}

function pathsInWord(word: string, directory: string, platform: NodeJS.Platform): string[] {
  const value = word.replace(LABEL, "")
  const paths = /^\w*PATH=/.test(word) ? value.split(platform === "win32" ? ";" : ":") : [value]
  const own = paths.map((path) => absolutePath(path, directory, platform))
  return HOLDS_WORDS.test(value) ? [...own, ...namedPaths(value.replace(START_OF_PATH, ""), directory, platform)] : own
}

function unquoted(token: string): string {
  return token.replace(
    QUOTING,
    (_, double?: string, single?: string, escaped?: string) =>
      double?.replace(/\\(["\\$`])/g, "$1") ?? single ?? escaped ?? "",
  )
}
