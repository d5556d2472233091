import * as languages from "@speed-highlight/core/languages"
import { type ShjLanguageData, tokenizeWith } from "@speed-highlight/core/tokenize"

/** The grammars are regular expressions, which a minified line could keep busy for long. */
const LONG_LINE = 1000

/** By a file's ending or whole name, where that is not the grammar's own. */
const ENDINGS: [ShjLanguageData, string][] = [
  [languages.ts, "tsx mts cts"],
  [languages.js, "jsx mjs cjs"],
  [languages.c, "h cc cpp cxx hpp"],
  [languages.java, "cs kt scala"],
  [languages.bash, "sh zsh"],
  [languages.css, "scss less"],
  [languages.html, "htm vue svelte"],
  [languages.json, "jsonc json5"],
  [languages.yaml, "yml"],
  [languages.xml, "svg"],
  [languages.py, "pyi"],
  [languages.docker, "dockerfile"],
  [languages.make, "makefile mk"],
]

const GRAMMARS = new Map<string, ShjLanguageData>([
  ...Object.entries(languages),
  ...ENDINGS.flatMap(([grammar, names]) => names.split(" ").map((name) => [name, grammar] as const)),
])

export type Token = { text: string; kind?: string }

/** Each line as pieces of text, never as markup. The lines are read together, for comments and strings that span them. */
export function highlight(path: string, lines: string[]): Token[][] {
  const grammar = GRAMMARS.get(path.toLowerCase().split(/[./]/).at(-1) ?? "")
  if (!grammar || lines.some(({ length }) => length > LONG_LINE)) return lines.map((text) => [{ text }])
  const tokens: Token[][] = [[]]
  const add = (piece: string, kind?: string): void => {
    for (const [index, text] of piece.split("\n").entries()) {
      if (index > 0) tokens.push([])
      if (text) tokens.at(-1)?.push({ text, kind })
    }
  }
  tokenizeWith(lines.join("\n"), grammar, add, { languages })
  return tokens
}
