import { extname } from "node:path"
import type { CommentLine } from "./comments.ts"

export type JudgedComment = CommentLine & { verdict: "exempt" | "filler" | "fine" }

const DOC_COMMENT = /^(\/\*[*!]|\/\/[/!]|#[':]|# \/\/\/ |-- ?\||---)/
const LICENCE =
  /copyright|licen[cs]ed? under|\blicen[cs]e\b.*\bfile\b|SPDX-|all rights reserved|permission is hereby|©|(MIT|Apache|BSD|Public) Licen[cs]e/i
const DIRECTIVE =
  /^(!|@|\+build|go:|-\*-|#?(end)?region\b|(eslint|biome|prettier|oxlint|deno|stylelint|tslint)-|(istanbul|c8|v8) ignore|(type|pylint|pyright|mypy|ruff|fmt|pragma|rubocop|coding|frozen_string_literal): ?|noqa|nolint|nosec|shellcheck )/i

/** Go and Ruby document a declaration with plain comments above it. */
const DOCUMENTED: Record<string, RegExp> = {
  ".go": /^(package|func|type|var|const)\b|^\t[A-Z]\w*(\s+[\w*[=]|\(.*\) \S)/,
  ".rb": /^\s*(def|class|module|attr_\w+)\b/,
}

/** `name: Type`, `Type name;` or `NAME = 3`. A comment on one describes it, as "Sort order" or "Process ID" do. */
const DECLARATION =
  /^\s*((\w+ )*["']?\w+["']?\??: *[^\s=(][^=(]*|(?!return |throw )(\w[\w<>[\]*]* )+\*?\w+;|[A-Z][A-Z\d_]+ *=[^(]*)$/

/** Filler whatever else the comment says, because the code it stands for is missing. */
const PLACEHOLDER = anyOf(
  /^(\.\.\.|…)\s*($|\(?(the )?(rest|existing|other|more|remaining|previous|same)\b)/,
  /^(the )?rest of (the )?(code|file|function|implementation|logic)\b/,
  /^(keep )?existing code( here)?\W*$/,
  /\b((code|logic|implementation) goes here|(code|logic|implementation|your \w+) here\W*$)/,
  /\bin a real (app|application|implementation)\b/,
  /^(placeholder|stub)\W*($|for\b|implementation|logic|code)/,
  /^(todo|fixme)\W*(implement( (this|me|later))?|add (logic|code|implementation))?\W*$/,
)

/** The bare verb is not enough: "Fixed-size buffer", "Deleted rows keep their ids" and "Added in 2.3" are facts. */
const ABOUT_THE_CHANGE = anyOf(
  /^(added|refactored|renamed|switched)\b(?! (in|by|on|when|after|before)\b)/,
  /^(removed|changed|updated|fixed|modified|replaced|moved|deleted)($| (the|an?|this|to|from|old|unused|bug|typo)\b)/,
  /^(new|old|change|changed|fix|fixed|updated|removed):/,
  /^now (we |it )?(uses?|returns?|handles?|supports?)\b/,
  /\b(as requested|per your request|(remains?|stays?) (the same|unchanged))\b/,
)

/** Only in the imperative: "Returns the…" above a function is how C, C++ and shell scripts document it. */
const NARRATING_VERBS = `
  add append assign build calculate call check clear close compute configure connect convert create declare decrement
  define delete display export extract fetch filter find format generate get handle import increment initialise
  initialize instantiate iterate load log loop open parse print process read remove render reset return save send set
  setup show sort start store update validate write
`
  .trim()
  .split(/\s+/)

const ABOUT_THE_CODE = anyOf(
  /^(step \d|(first|then|next|now|finally),? (we|let's)\b|here we\b)/,
  /^(this (function|method|class|variable|line|loop|code)|(main|helper) function|(function|method) to)\b/,
  /^(constructor|imports?|end of (the )?(function|class|loop|file))$/,
  new RegExp(`^(\\d+[.)] |(first|then|next|now|finally),? )?(${NARRATING_VERBS.join("|")}) (?!(to|of|by|when)\\b)`),
)

const GIVES_A_REASON = anyOf(
  /\b(because|since|so|otherwise|unless|until|but|though|although|avoids?|prevents?|workaround|due to|in case)\b/,
  /\bto (allow|enable|keep|satisfy|stop|support)\b/,
  /\b(must|never|only|cannot|can't|would|may|might|before|after|safety|see)\b/,
  /https?:|#\d|\bRFC ?\d/,
)
const MAX_NARRATION_WORDS = 10
const SMALL_WORDS = new Set(["a", "an", "the", "of", "to", "for", "and", "in", "is", "by", "with"])

/** Neighbouring comment lines are judged together: one reason, or a licence's first line, speaks for them all. */
export function judgeComments(path: string, source: string, comments: CommentLine[]): JudgedComment[] {
  const lines = source.split(/\r?\n/)
  return blocksOf(comments).flatMap((block) => {
    const [first, last] = [block[0] as CommentLine, block.at(-1) as CommentLine]
    const code = last.isAlone ? (lines[last.line + 1] ?? "") : (lines[last.line] ?? "").replace(last.text, "")
    const bodies = block.map(({ text }) => bodyOf(text))
    const whole = bodies.join(" ")
    const documents = DOC_COMMENT.test(first.text) || (first.isAlone && DOCUMENTED[extname(path)]?.test(code))
    const isExempt = documents || LICENCE.test(whole)
    const explains = GIVES_A_REASON.test(whole)
    return block.map((comment, index): JudgedComment => {
      const body = bodyOf(comment.text)
      if (isExempt || DIRECTIVE.test(body)) return { ...comment, verdict: "exempt" }
      if (PLACEHOLDER.test(body)) return { ...comment, verdict: "filler" }
      // One sentence over several lines is judged once, at its start and by its whole length.
      const isStart = index === 0 || startsSentence(body)
      const rest = bodies.slice(index + 1)
      const end = rest.findIndex(startsSentence)
      const sentence = [body, ...(end < 0 ? rest : rest.slice(0, end))].join(" ")
      return { ...comment, verdict: isStart && !explains && narrates(sentence, code) ? "filler" : "fine" }
    })
  })
}

function startsSentence(body: string): boolean {
  return !/^\p{Ll}/u.test(body)
}

function narrates(sentence: string, code: string): boolean {
  if (ABOUT_THE_CHANGE.test(sentence)) return true
  if (sentence.split(/\s+/).length > MAX_NARRATION_WORDS || DECLARATION.test(code.trimEnd())) return false
  const [said, shown] = [wordsOf(sentence), wordsOf(code)]
  return ABOUT_THE_CODE.test(sentence) || (said.length > 1 && said.every((word) => shown.includes(word)))
}

function anyOf(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join("|"), "i")
}

function blocksOf(comments: CommentLine[]): CommentLine[][] {
  const blocks: CommentLine[][] = []
  for (const comment of comments) {
    const block = blocks.at(-1)
    const previous = block?.at(-1)
    const follows = previous?.isAlone && comment.isAlone && previous.line + 1 === comment.line
    if (block && follows && !previous.text.endsWith("*/")) block.push(comment)
    else blocks.push([comment])
  }
  return blocks
}

function bodyOf(text: string): string {
  return text.replace(/^(<!--|\/\*+|\/\/+|#+|--+|\*+)|(\*\/|-->)$/g, "").trim()
}

function wordsOf(text: string): string[] {
  const words = text.match(/\p{Lu}?\p{Ll}+|\p{Lu}+(?!\p{Ll})/gu) ?? []
  return words
    .map((word) => word.toLowerCase())
    .filter((word) => !SMALL_WORDS.has(word))
    .map((word) => word.replace(/s$/, ""))
}
