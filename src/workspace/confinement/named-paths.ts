import { homedir } from "node:os"
import { resolve } from "node:path"

/** A word, or a bracket of a subshell. Quotes end with the line, so an apostrophe in a here-document hides nothing. */
const TOKEN = /(?:"(?:\\.|[^"\\\n])*"|'[^'\n]*'|\\.|[^\s"'\\;&|<>()`,[\]])+|[()]/g
const QUOTING = /"((?:\\.|[^"\\])*)"|'([^']*)'|\\(.)/g
/** What stands before the path in `--git-dir=x`, `DIR=x`, `-C/x` and `file:///x`. */
const LABEL = /^(?:[\w.-]+=|-[a-zA-Z](?=\/))?(?:file:\/\/)?/
/** What ends the unknown start of a path, as in `$(pwd)/src` and `[id]/src`. */
const COMPUTED_START = /\S[)`\]]$/
/** A quoted path may go on after a space, so its first part is not a path of its own. */
const START_OF_PATH = /^[/~$.][^\s;&|]* /
const HOLDS_WORDS = /[\s"';&|<>(),]/

/** Every word of a command line as the absolute path that it would be, with the words of scripts quoted inside it. */
export function namedPaths(command: string, start: string): string[] {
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
      paths.push(...pathsInWord(word, directory))
      if (previous === "cd" || previous === "pushd") directory = word === "-" ? start : absolutePath(word, directory)
    }
    previous = token
  }
  return paths
}

export function absolutePath(word: string, directory: string): string {
  const expanded = word
    .replace(/^(?:~|\$HOME|\$\{HOME\})(?=\/|$)/, () => homedir())
    .replace(/^(?:\$PWD|\$\{PWD\})(?=\/|$)/, ".")
  return resolve(directory, expanded)
}

function pathsInWord(word: string, directory: string): string[] {
  const value = word.replace(LABEL, "")
  const own = (/^\w*PATH=/.test(word) ? value.split(":") : [value]).map((path) => absolutePath(path, directory))
  return HOLDS_WORDS.test(value) ? [...own, ...namedPaths(value.replace(START_OF_PATH, ""), directory)] : own
}

function unquoted(token: string): string {
  return token.replace(
    QUOTING,
    (_, double?: string, single?: string, escaped?: string) =>
      double?.replace(/\\(["\\$`])/g, "$1") ?? single ?? escaped ?? "",
  )
}
