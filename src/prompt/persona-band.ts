import { mapMarkdown } from "./code-spans.ts"

export type Band = "react" | "spec" | "weak"

/** The request is at the start of a message. What follows may be a pasted log, whose words would outvote it. */
const CHARACTERS_READ = 2000

const BUILDING = keywords(
  "build|building|create|creating|develop|generate|implement|scaffold|prototype|bootstrap|from scratch|new (?:app|project|feature|page|site|tool)|(?:write|make|add) (?:me )?an?",
  "创建|創建|新建|开发|開發|搭建|构建|構建|生成|实现|實現|从零|從零|写一个|寫一個|做一个|做一個|新项目|新功能",
)

const MAINTAINING = keywords(
  "fix|fixes|fixing|debug|debugging|repair|refactor|refactoring|maintain|migrate|upgrade|review|investigate|troubleshoot|optimi[sz]e|bugs?|broken|crash|crashes|fails|failing|regression|errors?",
  "修复|修復|修一下|调试|調試|重构|重構|维护|維護|排查|迁移|遷移|升级|升級|审查|審查|优化|優化|报错|報錯|出错|崩溃|崩潰|故障",
)

const GREETING =
  /^(?:hi|hello|hey|yo|howdy|there|again|thanks|thank you|ok|okay|good (?:morning|afternoon|evening)|how are you|你好|您好|嗨|哈喽|在吗|早上好|下午好|晚上好|谢谢|[啊呀]|[^\p{L}\p{N}])*$/u

/** Paths, URLs, file names and mentions, in which a keyword is only part of a name. */
const NAMES = /[!-~]*(?:[/\\@]|\w\.\w)[!-~]*/g

/** Chinese has no spaces between words, so only the English ones need boundaries. */
function keywords(english: string, chinese: string): RegExp {
  return new RegExp(`(?<![\\w-])(?:${english})(?![\\w-])|${chinese}`, "g")
}

/** Classifies a first message by counting keywords. A greeting has no band. */
export function bandOf(message: string): Band | undefined {
  const text = message.slice(0, CHARACTERS_READ).normalize("NFKC").toLowerCase()
  if (GREETING.test(text)) return undefined
  const prose = mapMarkdown(
    text,
    (words) => words.replace(NAMES, " "),
    () => " ",
  )
  const lead = (prose.match(BUILDING)?.length ?? 0) - (prose.match(MAINTAINING)?.length ?? 0)
  if (lead === 0) return "weak"
  return lead > 0 ? "react" : "spec"
}
