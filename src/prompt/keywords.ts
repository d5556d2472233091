import { mapMarkdown } from "./code-spans.ts"
import { MODES, type Mode } from "./modes.ts"

/** A keyword and its surroundings within one sentence. They are cut short, which keeps detection linear. */
type Use = { before: string; after: string; inQuestion: boolean }

type Trigger = { mode: Mode; words: RegExp; isOrder(use: Use): boolean }

const REACH = 60

/** Stands in for code, quotations and URLs, so that the words around them do not become neighbours. */
const MASK = "\ufffc"

const LEAD_IN =
  /^(?:[-*]|\d{1,3}\)|(?:please|pls|kindly|now|first|next|then|and|also|just|so|ok|okay|hi|hey|thanks|go|let's|ulw|ultrawork|help me|(?:can|could|would|will) you|i(?: want| need|'d like) you to)\b|[\s,:])*$/
const CHINESE_LEAD_IN =
  /(?:^|[,:请請]|[帮幫][我忙]|麻[烦煩])(?:[\s你您先再]|ulw|ultrawork|然[后後]|现在|仔[细細]|深入|全面)*$/

const POLITE_REQUEST = /^(?:can|could|would|will) you (?!explain|tell|describe)/

const NEGATED =
  /(?:\b(?:no|not|never|without|stop|avoid|disable)|n't|\bdont)(?: need)?(?: to)?(?: use| using| run)? $|(?:不要|不用|别|別|无需|不必)(?:使?用)? ?$/
const OBJECT_OF_TALK =
  /\b(?:did|does|is|was|has|why|how|when|what's|about|of|an|my|your|our|word|keyword|called|named|typed?|said|says|explain|describe|document|rename|like|love|hate|tried|used|ran) $|(?:为什么|什么是|关于|なぜ) ?$/
const SUBJECT_OF_TALK =
  /^(?: mode)?(?:'s| (?:is|was|are|has|had|does|did|will|would|should|can't|cannot|won't|means|seems|keeps|works|worked|fails|failed|missed|misses|broke|breaks|crashed|crashes|returns|(?:never|always) \w{1,20}(?:[^s]s|ed))(?:n't)?\b(?! (?:you|we)\b))|^ ?(?:[はがの的]|是(?!否)|とは|って|について|を?使わ|なし|しない|機能|功能|为什么)/
const PART_OF_A_NAME =
  /^ (?:results?|bar|box|button|field|page|feature|function|keyword|docs|hook|engine|index|mode|builds?|logs?|logging|output|flag)\b/
const CJK_NOUN =
  /^(?:[\p{sc=Hira}\p{sc=Kana}]|功能|框|[结結]果|栏|器|[报報]告|[页頁]|引擎|按钮|模式|日志|工具|[师師员員]|[的是了过])/u
const CJK_PAST = /た[。!]?$|^(?:熟[虑慮])?[的过了]/
const JAPANESE_REQUEST =
  /^(?:して(?![いるもたなあお]|みた|くれた|ま[しす])|しておいて|せよ|しろ|しなさい|しましょう|を?お願い)/

const TRIGGERS: Trigger[] = [
  { mode: "ultrawork", words: english("ultrawork|ulw"), isOrder: unlessMentioned },
  { mode: "ultrawork", words: cjk("ウルトラワーク"), isOrder: unlessMentioned },
  { mode: "search", words: english("search|find|locate"), isOrder: opensRequest },
  { mode: "search", words: cjk("探(?=して)|検索|搜索|搜尋|查找"), isOrder: isCjkRequest },
  { mode: "analyze", words: english("analy[sz]e|debug|investigate"), isOrder: opensRequest },
  { mode: "analyze", words: cjk("調査|分析|デバッグ|调查|調查|调试"), isOrder: isCjkRequest },
  { mode: "think", words: english("think (?:hard|harder|deeply|carefully)|ultrathink"), isOrder: asksForThought },
  { mode: "think", words: cjk("じっくり|熟考|深思"), isOrder: asksForThought },
  { mode: "evolve", words: english("evolve|self-improve"), isOrder: (use) => opensRequest(use) || standsAlone(use) },
  { mode: "evolve", words: cjk("自己改善|自我改进|自我改進"), isOrder: isCjkRequest },
]

/** The modes that a person's message orders. A mention, or an everyday use of the word, orders nothing. */
export function detectModes(typed: string): Mode[] {
  const found = new Set<Mode>()
  for (const sentence of proseOf(typed).split(/(?<=[!?。;\n])|(?<=\S\.) /)) {
    const text = sentence.trim()
    for (const { mode, words, isOrder } of TRIGGERS) {
      if (!found.has(mode) && usesOf(words, text).some(isOrder)) found.add(mode)
    }
  }
  return MODES.filter((mode) => found.has(mode))
}

function proseOf(typed: string): string {
  const text = withoutShellQuotes(typed.normalize("NFKC").toLowerCase().trim())
  return mapMarkdown(
    text.replace(/^\/(?=ultrawork\b)/, ""),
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

/** For a word that exists only to give this order. */
function unlessMentioned({ before, after, inQuestion }: Use): boolean {
  if (NEGATED.test(before) || SUBJECT_OF_TALK.test(after)) return false
  if (LEAD_IN.test(before)) return true
  if (/\b(?:use|using|with|in) (?:the )?$/.test(before)) return !inQuestion
  if (OBJECT_OF_TALK.test(before) || before.endsWith("the ") || /^ (?:keyword|hook|docs|feature)\b/.test(after))
    return false
  return !inQuestion || /^ ?で/.test(after)
}

/** For an everyday English verb: it opens the sentence and has an object. */
function opensRequest({ before, after }: Use): boolean {
  const isLogOrCommand = /^:? (?:\d{2,4}[-:/]|\[|-|\. )/.test(after)
  const isNoun = SUBJECT_OF_TALK.test(after) || PART_OF_A_NAME.test(after)
  return LEAD_IN.test(before) && /^:? \S/.test(after) && !isLogOrCommand && !isNoun
}

function standsAlone({ before, after }: Use): boolean {
  return LEAD_IN.test(before) && /^[.!]?$/.test(after)
}

function isCjkRequest({ before, after }: Use): boolean {
  if (NEGATED.test(before)) return false
  if (JAPANESE_REQUEST.test(after) || (before.endsWith("を") && /^[。!]?$/.test(after))) return true
  return CHINESE_LEAD_IN.test(before) && !CJK_NOUN.test(after)
}

function asksForThought({ before, after }: Use): boolean {
  if (NEGATED.test(before) || SUBJECT_OF_TALK.test(after) || CJK_PAST.test(after)) return false
  if (LEAD_IN.test(before) || /\byou (?:to|must|should) $/.test(before)) return true
  return !/\b(?:i|we|they|you|people)(?: \w{1,8}){0,2} $/.test(before) && !OBJECT_OF_TALK.test(before)
}
