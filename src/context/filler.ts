import { extname } from "node:path"
import type { CommentLine } from "./comments.ts"

export type JudgedComment = CommentLine & { verdict: "exempt" | "filler" | "fine" }

const DOC_COMMENT = /^(\/\*[*!]|\/\/[/!]|#'|-- ?\||---)/
const LICENCE =
  /copyright|licen[cs]ed? under|\blicen[cs]e\b.*\bfile\b|SPDX-|all rights reserved|permission is hereby|©|(MIT|Apache|BSD|Public) Licen[cs]e/i
const DIRECTIVE =
  /^(!|@|\+build|go:|-\*-|#?(end)?region\b|(eslint|biome|prettier|oxlint|deno|stylelint|tslint)-|(istanbul|c8|v8) ignore|(type|pylint|pyright|mypy|ruff|fmt|pragma|rubocop|coding|frozen_string_literal): ?|noqa|nolint|nosec|shellcheck )/i

/** Go and Ruby document a declaration with plain comments above it. */
const DOCUMENTED: Record<string, RegExp> = {
  ".go": /^(package|func|type|var|const)\b|^\t[A-Z]\w*(\s+[\w*[=]|\(.*\) \S)/,
  ".rb": /^\s*(def|class|module|attr_\w+)\b/,
}

const PLACEHOLDER =
  /^(\.\.\.|…)|\b(rest of (the )?(code|file|function|implementation|logic)|existing code|(code|logic|implementation) (goes )?here|your \w+ here|in a real (app|application|implementation))\b|^(placeholder|stub)\b|^(todo|fixme)\W*(implement( (this|me|later))?|add (logic|code|implementation))?\W*$/i
const ABOUT_THE_CHANGE =
  /^((added|removed|changed|updated|fixed|modified|refactored|renamed|replaced|moved|deleted|switched)\b|(new|old|change|fix):|now (we |it )?(uses?|returns?|handles?|supports?)\b)|\b(as requested|per your request|(remains?|stays?) (the same|unchanged))\b/i
const ABOUT_THE_CODE =
  /^(step \d|(first|then|next|now|finally),? (we|let's)\b|here we\b|this (function|method|class|variable|line|loop|code)\b|(main|helper) function\b|constructor$|imports?$|((first|then|next|now|finally),? )?(add|append|assign|build|calculate|call|check|close|compute|convert|create|declare|decrement|define|delete|display|export|extract|fetch|filter|find|get|handle|import|increment|initiali[sz]e|instantiate|iterate|load|log|loop|open|parse|print|process|read|remove|render|return|save|send|set|sort|store|update|validate|write)s? )/i
const GIVES_A_REASON =
  /\b(because|since|so|otherwise|unless|until|but|though|although|avoids?|prevents?|workaround|must|never|only|cannot|can't|would|may|might|instead|before|after|due to|in case|safety|see)\b|https?:|#\d/i
const MAX_NARRATION_WORDS = 10
const SMALL_WORDS = new Set(["a", "an", "the", "of", "to", "for", "and", "in", "is", "by", "with"])

/** Neighbouring comment lines are judged together: one reason, or a licence's first line, speaks for them all. */
export function judgeComments(path: string, source: string, comments: CommentLine[]): JudgedComment[] {
  const lines = source.split(/\r?\n/)
  return blocksOf(comments).flatMap((block) => {
    const [first, last] = [block[0] as CommentLine, block.at(-1) as CommentLine]
    const code = last.isAlone ? (lines[last.line + 1] ?? "") : (lines[last.line] ?? "").replace(last.text, "")
    const whole = block.map(({ text }) => bodyOf(text)).join(" ")
    const documents = DOC_COMMENT.test(first.text) || (first.isAlone && DOCUMENTED[extname(path)]?.test(code))
    const isExempt = documents || LICENCE.test(whole)
    const explains = GIVES_A_REASON.test(whole)
    return block.map((comment): JudgedComment => {
      const body = bodyOf(comment.text)
      if (isExempt || DIRECTIVE.test(body)) return { ...comment, verdict: "exempt" }
      // A line that starts in lower case after another is the middle of a sentence.
      const continues = comment !== first && /^\p{Ll}/u.test(body) && !/^\p{Ll}/u.test(whole)
      return { ...comment, verdict: !explains && !continues && isFiller(body, code) ? "filler" : "fine" }
    })
  })
}

function isFiller(body: string, code: string): boolean {
  if (PLACEHOLDER.test(body) || ABOUT_THE_CHANGE.test(body)) return true
  if (body.split(/\s+/).length > MAX_NARRATION_WORDS) return false
  const [said, shown] = [wordsOf(body), wordsOf(code)]
  return ABOUT_THE_CODE.test(body) || (said.length > 1 && said.every((word) => shown.includes(word)))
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
