import { mapMarkdown } from "./code-spans.ts"
import {
  asksForThought,
  isCjkRequest,
  namesFocus,
  opensRequest,
  standsAlone,
  type Use,
  unlessMentioned,
} from "./keyword-grammar.ts"
import { MODES, type Mode } from "./modes.ts"

type Trigger = { mode: Mode; words: RegExp; isOrder(use: Use): boolean }

const REACH = 60

/** These start on everyday words, which also fill logs and the steps of a bug report. */
const EVERYDAY: Mode[] = ["search", "analyze", "evolve"]

/** Opens with a date, a time or a level. It is tried before the case is folded: `DEBUG the` is no `Debug the`. */
const LOG_LINE =
  /^[ [(]*(?:\d{4}[-/]\d\d[-/]\d|\d\d:\d\d:\d\d|(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL)\b(?=.*[a-z])).*/gm
const LIST_ITEM = /^ ?(?:[-*+•]|\d+[.)]) /

/** Stands in for code, quotations and URLs, so that the words around them do not become neighbours. */
const MASK = "\ufffc"

/** Worded as a question, meant as an order. */
const POLITE_REQUEST =
  /^(?:can|could|would|will) you (?!explain|tell|describe)|^(?:[请請](?![问問])|能(?:不能)?用)|[帮幫]我/

const TRIGGERS: Trigger[] = [
  { mode: "ultrawork", words: english("ultrawork|ulw"), isOrder: unlessMentioned },
  { mode: "ultrawork", words: cjk("ウルトラワーク"), isOrder: unlessMentioned },
  { mode: "search", words: english("search|find|locate"), isOrder: opensRequest },
  { mode: "search", words: cjk("探(?=して)|検索|搜索|搜尋|查找"), isOrder: isCjkRequest },
  { mode: "analyze", words: english("analy[sz]e|debug|investigate"), isOrder: opensRequest },
  { mode: "analyze", words: cjk("調査|分析|デバッグ|调查|調查|调试"), isOrder: isCjkRequest },
  {
    mode: "think",
    words: english("think (?:really |very )?(?:hard|harder|deeply|carefully)|ultrathink"),
    isOrder: asksForThought,
  },
  { mode: "think", words: cjk("じっくり(?=と?(?:考え|検討))|熟考|深思"), isOrder: asksForThought },
  { mode: "think", words: cjk("じっくり"), isOrder: standsAlone },
  { mode: "evolve", words: english("evolve|self-improve"), isOrder: (use) => opensRequest(use) || namesFocus(use) },
  { mode: "evolve", words: cjk("自己改善|自我改进|自我改進"), isOrder: isCjkRequest },
]

/** The modes that a person's message orders. A mention, or an everyday use of the word, orders nothing. */
export function detectModes(typed: string): Mode[] {
  const found = new Set<Mode>()
  const lines = proseOf(typed)
    .split("\n")
    .filter((line) => /[\p{L}\p{N}]/u.test(line))
  for (const [index, line] of lines.entries()) {
    // People put their request before or after what they paste.
    const isAtEdge = index === 0 || (index === lines.length - 1 && !LIST_ITEM.test(line))
    const triggers = TRIGGERS.filter(({ mode }) => isAtEdge || !EVERYDAY.includes(mode))
    for (const sentence of line.split(/(?<=[!?。;])|(?<=\S\.) /)) {
      for (const { mode, words, isOrder } of triggers) {
        if (!found.has(mode) && usesOf(words, sentence.trim()).some(isOrder)) found.add(mode)
      }
    }
  }
  return MODES.filter((mode) => found.has(mode))
}

function proseOf(typed: string): string {
  const text = withoutShellQuotes(typed.normalize("NFKC").trim()).replace(LOG_LINE, MASK).toLowerCase()
  return mapMarkdown(
    text.replace(/^\/(?=ultrawork\b)/, "").replace(/^(ultrawork|ulw):/, "$1: "),
    (prose) => prose,
    () => MASK,
  )
    .replace(/^(?: {0,3}>| {4}|\t).*/gm, MASK)
    .replace(/(?::\/\/|\bwww\.)[^\s。、]*/g, `/${MASK}`)
    .replaceAll("’", "'")
    .replace(/"[^"\n]{0,300}"|“[^”\n]{0,300}”|[「『][^」』\n]{0,300}[」』]|(?<!\w)['‘][^'\n]{0,60}'(?!\w)/g, MASK)
    .replaceAll("**", "")
    .replace(/[^\S\n]+/g, " ")
}

/** `opencode run` puts quotes around an argument that holds a space. */
function withoutShellQuotes(text: string): string {
  const inner = text.slice(1, -1)
  const wrapped = text.startsWith('"') && text.endsWith('"') && inner.includes(" ") && !/(?<!\\)"/.test(inner)
  return wrapped ? inner.replaceAll('\\"', '"') : text
}

function usesOf(words: RegExp, sentence: string): Use[] {
  // Unlike matchAll, search does not copy the pattern, and most sentences have no keyword.
  if (sentence.search(words) < 0) return []
  return [...sentence.matchAll(words)].map(({ index, 0: word }) => ({
    opening: sentence.slice(0, REACH),
    before: index > REACH ? MASK + sentence.slice(index - REACH, index) : sentence.slice(0, index),
    after: sentence.slice(index + word.length, index + word.length + REACH),
    inQuestion: sentence.endsWith("?") && !POLITE_REQUEST.test(sentence),
  }))
}

/** Whole words that are no part of a path, file name, flag, variable or call. */
function english(words: string): RegExp {
  return new RegExp(
    String.raw`(?<![\p{sc=Latn}\d_@/\\.$#=<-])(?:${words})(?![\p{sc=Latn}\d_@/\\(-]|[.:]\w|::| ?=)`,
    "gu",
  )
}

/** These scripts have no spaces, so a path is told by a separator or an extension close by. */
function cjk(words: string): RegExp {
  const run = String.raw`[\p{sc=Han}\p{sc=Kana}]{0,8}`
  return new RegExp(String.raw`(?<![/\\@_]${run})(?:${words})(?!${run}(?:して)?(?:[/\\_]|\.[a-z]))`, "gu")
}
