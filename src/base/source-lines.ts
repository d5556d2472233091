// Reads source without its comments. It needs no grammar, so it serves any language that is listed here.
import { extname } from "node:path"

/** `code` lacks comments and suppressions. `shape` also lacks what strings hold, so its words and brackets are syntax. */
export type SourceLine = { code: string; shape: string }

const LINE_MARKERS: [marker: string, extensions: string][] = [
  ["//", "js jsx mjs cjs ts mts cts tsx go rs java c h cc cpp hpp cs kt kts swift scala dart php zig scss vue svelte"],
  ["#", "py rb sh bash bats zsh fish pl r ex exs jl nix tf ps1"],
  ["--", "sql lua hs elm"],
]

const COMMENTS: Record<string, RegExp> = {
  // What `//go:build` and `/// <reference` say is code.
  "//": /\/\*[\s\S]*?(?:\*\/|$) *|(?<!:)\/\/(?!go:| \+build|\/ <reference)[^\r\n]*|(?:#!?\[(?:allow|expect)|@(?:file:)?Suppress\w*)\([^()]{0,500}\)\]? */,
  "#": /(?<![^\s)\]:])#(?!!)[^\r\n]*/,
  "--": /--[^\r\n]*/,
}
/** A string that opens a file, class or function. One that holds a doctest is code. */
const DOCSTRING = /(?=r?""")(?<=(?:^|(?:\)|\bclass \w+|-> [^\n]+):)(?:\s|#[^\n]*\n)*)r?"""(?:(?!>>>|""").)*"""/
const STRING = /"""[\s\S]*?"""|'''[\s\S]*?'''|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\]|\\.)*`/
const REGEX = /(?<=[(,=:!&|?] ?)\/(?![/*])(?:[^/\\\n[]|\\.|\[[^\]\n]{0,99}\]){1,200}\//
/** Rust has lifetimes, and any of its strings may span lines. */
const RUST_STRING = /\br#+"[\s\S]*?"#+|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)'/

/** Starts each line that goes on with a string, whose blank lines and spaces count. */
export const IN_STRING = "\0"

export function lineMarkerOf(path: string): string | undefined {
  const extension = extname(path).slice(1).toLowerCase()
  return LINE_MARKERS.find(([, extensions]) => extensions.split(" ").includes(extension))?.[0]
}

/** One entry for each line of `text`. */
export function sourceLines(path: string, text: string): SourceLine[] {
  const comment = COMMENTS[lineMarkerOf(path) ?? ""]?.source ?? "(?!)"
  const docstring = path.endsWith(".py") ? `|${DOCSTRING.source}` : ""
  const string = path.endsWith(".rs") ? RUST_STRING.source : `${STRING.source}|${REGEX.source}`
  const tokens = new RegExp(`(${comment}${docstring})|${string}|\\\\[^\\n]`, "gs")
  const lines = (spell: (token: string) => string): string[] =>
    text.replace(tokens, (token, isComment) => (isComment ? token.replace(/[^\n]/g, "") : spell(token))).split("\n")
  const shapes = lines((token) => `""${`\n${IN_STRING}`.repeat(token.split("\n").length - 1)}`)
  return lines((token) => token.replaceAll("\n", `${IN_STRING}\n${IN_STRING}`)).map((code, index) => ({
    code: code.trimEnd() + (code.endsWith("\r") && code.trim() ? "\r" : ""),
    shape: shapes[index]?.trim() ?? "",
  }))
}
