// Word rules that tell an order from a mention. They read lower-case, NFKC text with single spaces.

/** A keyword and its surroundings within one sentence. They are cut short, which keeps detection linear. */
export type Use = { opening: string; before: string; after: string; inQuestion: boolean }

/** Joins space-separated alternatives into a group. In them, `_` stands for a space. */
function oneOf(...lists: string[]): string {
  return `(?:${lists.join(" ").replaceAll(" ", "|").replaceAll("_", " ")})`
}

function pattern(parts: TemplateStringsArray, ...groups: string[]): RegExp {
  return new RegExp(String.raw(parts, ...groups), "u")
}

const COURTESY = oneOf(
  "please pls plz kindly now first next then and also just so ok okay hi hey thanks go let's ulw ultrawork",
  "quickly carefully thoroughly try_to help_me (?:can|could|would|will)_(?:you|u) i(?:_want|_need|'d_like)_(?:you_)?to",
)
const ADVERB = oneOf("just still sometimes often always never no_longer only really also")
/** No order starts with one of these. */
const STATEMENT_VERB = oneOf(
  "(?:is|was|has|had|does|did|would|should)(?:n'?t)? will(?!_need) can't cannot won't not_working",
  "means seems looks keeps works worked fails missed misses broke breaks crashed crashes returns loses appears",
  "needs (?:uses|costs)(?!_of|_per) takes took ran hung made rocks times_out",
  "(?:failed|broken)(?=_(?:after|again|on|to|with|since)|[.,!]?$) (?!embed)[a-z]{1,20}[^e_]ed(?=_(?:the|my|an?)_)",
)
/** What follows the subject of a statement. */
const PREDICATE = String.raw`(?:'s| (?:${ADVERB} )?${STATEMENT_VERB}| ${ADVERB} \w{1,20}(?:[^s]s|ed))\b`
/** Starts an object or a clause, so the word before it is a verb. */
const OBJECT_START = oneOf(
  "the an? all any every each this that these those our it me out for through",
  "where why what whatever which who how whether if when",
)

const LEAD_IN = pattern`^(?:\d{1,3}\)|@\S+ |${COURTESY}\b|[^\p{L}\p{N}\ufffc])*$`

const NEGATION = oneOf("no (?<!or_)not never without stop avoid disable skip cancel remove turn_off instead_of dont")
const CHINESE_NEGATION = oneOf("不要 不用 别 別 无需 不必 关闭 禁用 取消 停止")
const NEGATED_VERB = "(?: need| have)?(?: to| for)?(?: use| using| run| do| with| go into)?"
const NEGATED = pattern`(?:\b${NEGATION}|n't)${NEGATED_VERB} $|${CHINESE_NEGATION}(?:使?用)? ?$`

const BEFORE_A_MENTION = oneOf(
  "did does is was has why how when what's about of for an the my your our word keyword called named typed? said says",
  "explain describe document rename like love hate tried used ran (?:bugs?|wrong|problems?|issues?)_(?:in|with)",
)
const AFTER_A_CJK_MENTION = oneOf(
  "は(?!い|じめ|やく) が(?!んば) の(?!んび|こり) とは って について を?使わ を(?:無効|やめ|止め|オフ) なし しない",
  "的(?![确確]) 是(?:什[么麼]|啥|干|做|怎|用来|一?[个個种種]) 怎么用 没有?生效 不工作 太慢(?!的)",
)
const TALKED_ABOUT = pattern`\b${BEFORE_A_MENTION} $|(?:为什么|什么是|关于|なぜ) ?$`
const NAME_AS_SUBJECT = pattern`^(?: mode| run)?${PREDICATE}(?! (?:you|we|there)\b)|^ vs\b`
const NAME_AS_CJK_TOPIC = pattern`^(?:機能|功能|为什么)|^ ?(?:モード|模式)?${AFTER_A_CJK_MENTION}`
/** "ulw does the build pass?" */
const QUESTION_OF_ITS_OWN = /^ \w+ (?:the|this|that|it|my|our|i)\b/

const WORK_VERB = oneOf("implement build fix do make finish add write create apply change refactor ship port leave")
const COMMAND = pattern`^(?:${COURTESY},? )*${WORK_VERB} `
/** In "implement what we talked about ulw", the word before the keyword ends a clause and does not govern it. */
const ENDS_A_CLAUSE = /\b(?:what|whatever|as|i|we|you)(?: [\w']+){2,3} $/
/** Inside a sentence, the name is an order only as the means of doing something, or when it stands apart. */
const AS_MEANS = /(?:\b(?:use|using|with|in|via|run|enable|start)(?: the)?|[,:(-]|[用以]|开启|启动) ?$/

/** For a word that exists only to give this order, such as "ultrawork". */
export function unlessMentioned({ opening, before, after, inQuestion }: Use): boolean {
  if (NEGATED.test(before) || NAME_AS_CJK_TOPIC.test(after)) return false
  if (LEAD_IN.test(before)) return !NAME_AS_SUBJECT.test(after) || (inQuestion && QUESTION_OF_ITS_OWN.test(after))
  if (NAME_AS_SUBJECT.test(after) || /^ (?:keyword|hook|docs|feature)\b/.test(after)) return false
  if (/\b(?:use|using|with|in) the $/.test(before)) return !inQuestion
  const isLast = /^(?: mode| please| pls)?[^\p{L}\p{N}]*$/u.test(after)
  if (isLast && COMMAND.test(opening) && ENDS_A_CLAUSE.test(before)) return true
  if (TALKED_ABOUT.test(before) || /\bhow (?:to|do i|can i) \w+ $/.test(before)) return false
  if (/^ ?で/.test(after)) return true
  return (isLast || AS_MEANS.test(before)) && (!inQuestion || before.endsWith(", "))
}

/** What an order goes on with. After any other word, as in "search page" or "debug build", the keyword may be a noun. */
const OBJECT = pattern`^ ${oneOf(
  String.raw`${OBJECT_START}(?:_|[.,:!?]?$) \ufffc @ \d{1,2}_[a-z] [\w.-]*\w[/.]\w[\w/.-]*(?:_for_|_and_|[,!?]?$)`,
  "(?:uses|usages|callers|references|files|code|logs|tests)_(?:of|to|for|that|which|where)_",
  String.raw`(?:function|class|method|file)_\S+$ (?:\w+_)?(?:failures?|tests)(?:_(?:on|in)_|[.!]?$)`,
)}`
/** "Search for old orders returns nothing" is a statement. A verb inside a clause or after a pronoun makes none. */
const STATEMENT = pattern`^(?: (?!(?:wh\w+|how|if|that|and|to|we|i|you) )[^\s,]+){1,5}(?:${PREDICATE}| are\b)`
const ASKED = /\b(?:please|pls|you|me|to|let's|ulw|ultrawork) $/

/** For an everyday English verb: it opens the sentence, and is plainly a verb. */
export function opensRequest({ before, after }: Use): boolean {
  if (!LEAD_IN.test(before) || /\b(?:attached|enclosed|below)\b/.test(after)) return false
  return ASKED.test(before) ? /^ \S/.test(after) : OBJECT.test(after) && !STATEMENT.test(after)
}

export function standsAlone({ before, after }: Use): boolean {
  return LEAD_IN.test(before) && /^[.!。]?$/.test(after)
}

/** For a verb that is never a noun: alone, or before a few words such as "error handling". */
export function namesFocus({ before, after }: Use): boolean {
  return LEAD_IN.test(before) && /^(?: [\w-]+){0,3}[.!。]?$/.test(after) && !new RegExp(PREDICATE).test(after)
}

/** Japanese and Chinese share words such as 分析, and only Japanese has kana. */
export function isCjkRequest(use: Use): boolean {
  if (NEGATED.test(use.before)) return false
  const isJapanese = /[\p{sc=Hira}\p{sc=Kana}]/u.test(use.before + use.after)
  return standsAlone(use) || (isJapanese ? isJapaneseRequest(use) : isChineseRequest(use))
}

const AFTER_TE = oneOf("くださ 下さ ほし 欲し もら[えい] いただ[けき] くれ(?![たて]) みて おいて ちょうだい [。!?]?$")
const JAPANESE_PLEASE = pattern`^(?:を?して${AFTER_TE}|せよ|しろ|しなさい|しましょう|を?お願い)`
/** 調査して修正して: the first of several things to do, unless the sentence describes something. */
const JAPANESE_CHAIN =
  /^を?して(?![いるもたなあお]|みた|くれ|ま[しす])(?!.*(?:する[^。]|(?:ない|[たる]|ます|(?<!しい)です)[。!]?$))/

function isJapaneseRequest({ before, after }: Use): boolean {
  const endsSentence = before.endsWith("を") && /^[。!]?$/.test(after)
  return JAPANESE_PLEASE.test(after) || JAPANESE_CHAIN.test(after) || endsSentence
}

const CHINESE_FILLER = oneOf(
  "[_你您先再去] ulw ultrawork 然[后後] 现在 我想 能不能 仔[细細] [详詳][细細] 深入 全[面局]",
  "在[^,在]{1,20}[中里裡下] [对對][^,对對]{1,20}[进進]行",
)
const CHINESE_PLEASE = pattern`(?:[请請]|[帮幫给給][我忙]|麻[烦煩])${CHINESE_FILLER}*$`
const CHINESE_LEAD_IN = pattern`(?:^|[,:])${CHINESE_FILLER}*$`
/** Without a "please", a verb and a noun look alike, so only these objects tell an order. */
const CHINESE_OBJECT =
  /^(?:[这這那哪]|所有|全部|为什么|為什麼|[^,]*的(?:原因|错误|錯誤)[。!]?$|(?: ?[\w./\ufffc-]+)?[。!]?$)/
/** 搜索所有用户时报错: what happens when someone does it. */
const CHINESE_WHEN = /^[^,]*[时時](?![间間])/

function isChineseRequest({ before, after }: Use): boolean {
  if (CHINESE_PLEASE.test(before)) return true
  if (after.startsWith("一下")) return !/我[先来再]?$/.test(before)
  return CHINESE_LEAD_IN.test(before) && CHINESE_OBJECT.test(after) && !CHINESE_WHEN.test(after)
}

const SOMEONE_THINKS = /\b(?:i|me|we|they|you|people)(?: \w{1,8}){0,2} $/
/** "think hard is ignored", "think hard links are wrong". */
const THOUGHT_AS_SUBJECT = pattern`^(?: (?!about|${OBJECT_START} )[\w-]+){0,2}(?:${PREDICATE}| are\b)`
const CJK_PAST = /た[。!]?$|^(?:熟[虑慮])?[的过了]/

export function asksForThought({ before, after }: Use): boolean {
  if (NEGATED.test(before) || THOUGHT_AS_SUBJECT.test(after) || NAME_AS_CJK_TOPIC.test(after) || CJK_PAST.test(after))
    return false
  if (LEAD_IN.test(before) || /\byou (?:to|must|should) $/.test(before)) return true
  return !SOMEONE_THINKS.test(before) && !TALKED_ABOUT.test(before)
}
