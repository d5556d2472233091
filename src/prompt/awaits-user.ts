import { mapMarkdown } from "./code-spans.ts"

/** Japanese, Chinese and Korean questions often end in a particle and a full stop. */
const QUESTION = /\?(?![\w=&.])|[？؟¿]|(?:[ますうん]か|[吗嗎呢]|까요)(?:[。.]|$)/m

/** "Why did it fail? A typo." */
const ANSWERED_AT_ONCE = /^why (?:did|does|was|is) (?:it|this|that) \w+\? (?=\S)/gim

/** Speaking to the reader, asking leave, or being held up. A report of progress needs none of these words. */
const ENGLISH = [
  "you|your|yours|please|let (?:me|us) know|(?:tell|give|send|ping) me|say|reply|(?:shall|should|may|can) (?:i|we)",
  "confirm|confirmation|approv(?:e|ed|al)|permission|consent|go-ahead|green light|sign(?:ed)?[- ]off|ok(?:ay)? to|for review",
  "choose|pick|decide|decision|options?|feedback|clarif\\w+|if (?:so|that|this)|ready (?:to|for|when)",
  "a?wait(?:ing|s)?|paus(?:e|ed|ing)|hold(?:ing)? off|standing by|stop(?:ped|ping)? here|blocked|i need(?! to)|until",
  "before (?:i|we|proceeding|continuing|going)|(?:cannot|can['’]t|unable to) (?:proceed|continue|go (?:on|further|any))",
]

const OTHER_LANGUAGES = [
  "[请請你您]|是否|确认|確認(?!しました)|等待|批准|同意|告诉我|告訴我",
  "ください|下さい|お願い|いただけ|よろし|よければ|なければ|承認|指示|待ち",
  "세요|십시오|승인|기다",
  "пожалуйста|подтверд|подтвержд|скажи|сообщи|дай(?:те)? знать|жду",
  "\\b(?:bitte|bestätig|bescheid|warte|freigabe|soll ich)",
  "\\b(?:por favor|per favore|confirm(?:a|e[sz]?\\b)|conferm|av[ií]s[ae]|d[ií]me\\b|espero|aguard|fammi sapere)",
  "\\b(?:veuillez|vous|votre|di(?:s|tes)-moi|j['’]attends)",
]

const HANDOVER = new RegExp([`\\b(?:${ENGLISH.join("|")})\\b`, ...OTHER_LANGUAGES].join("|"), "i")

/** Errs towards yes: a reminder that is not sent costs the user a word, and a wrong one may be taken for consent. */
export function awaitsUser(answer: string): boolean {
  const prose = mapMarkdown(
    answer,
    (text) => text,
    () => "",
  ).replace(/[^\S\n]+/g, " ")
  return QUESTION.test(prose.replace(ANSWERED_AT_ONCE, "")) || HANDOVER.test(prose)
}
