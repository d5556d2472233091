import { describe, expect, test } from "bun:test"
import fc from "fast-check"
import { detectModes } from "../../../src/prompt/keywords.ts"
import { REPORTS, REQUESTS } from "./messages.ts"

const ORDERS = {
  ultrawork: [
    "ultrawork",
    "ulw fix the tests",
    "ULTRAWORK: add a login page",
    "ｕｌｗ　テストを直して",
    "fix the tests ulw",
    "fix the tests, ultrawork, and then stop",
    "Refactor src/a.ts. Ultrawork.",
    "use ultrawork to port this",
    "do it in ultrawork mode",
    "can you do this with ultrawork?",
    "ulw why is the build red?",
    "why is the build red? ulw",
    "ulw will you fix this",
    "ulw never stop until green",
    "Can you fix the login ulw?",
    "implement feature A ultrawork",
    "ulwでsrc/a.tsを直して",
    "用ultrawork修复测试",
    "ｳﾙﾄﾗﾜｰｸで直して",
    "**ultrawork** ship it",
    '"ulw fix the \\"auth\\" tests"',
    "/ultrawork fix it",
    "\ufeffulw\r\nfix it\r\n",
    "```\ncode\n```\nulw",
    "it's broken and I can't say why, ulw, don't stop",
    "ulw：fix the login",
    "ulw is there a leak in the pool?",
    "ulw does the build pass? if not, fix it",
    "ulw failed tests need fixing",
    "🚀 ulw ship it",
    "ulw look at the failing job",
    "ulw don't touch the tests",
    "ulw have momus review it",
    "ulw embed the font",
    "ulw 機能を追加して",
    "@src/a.ts ulw refactor this",
    "why is this failing, ultrawork?",
    "ulw はじめにテストを直して",
    "ulw 为什么构建失败？修复它",
    "ulw 功能测试失败了，修一下",
    "能用ultrawork重构一下吗？",
  ],
  search: [
    "find the callers of parse",
    "Search for TODOs",
    "It is slow. Please find the cause",
    "can you find `parse`?",
    "1. find the config",
    "find 3 examples",
    "設定ファイルを探して",
    "使用箇所を検索してください",
    "搜索所有调用",
    "请帮我搜索src/目录",
    "try to find the config",
    "search logs for errors",
    "find function parseDate",
    "find uses of eval",
    "find files that are unused",
    "ログイン処理を探してもらえますか",
    "在项目里搜索所有TODO",
    "全局搜索 foo",
  ],
  analyze: [
    "analyze this trace",
    "Analyse src/a.ts",
    "ok, debug the crash",
    "debug this:\nTypeError: x is undefined\n    at run (a.js:3)",
    "原因を調査して",
    "調査",
    "src/a.tsを分析してください",
    "分析这个错误",
    "有个错误，请分析一下",
    "carefully analyze the diff",
    "debug build failures on CI",
    "debug failed tests",
    "バグの調査をして",
    "原因を調査して修正して",
    "对这段代码进行分析",
    "把这个日志分析一下",
    "分析日志里的错误",
    "分析性能很差的原因",
  ],
  think: [
    "think hard",
    "Think harder about locks",
    "design it, and think hard first",
    "I need you to think hard",
    "じっくり考えて",
    "じっくり",
    "熟考してください",
    "请深思这个问题",
    "Think really hard about this",
  ],
  evolve: [
    "evolve",
    "evolve error handling",
    "Evolve the plugin",
    "self-improve",
    "自己改善して",
    "自己改善",
    "自我改进",
  ],
}

const NOT_ORDERS = [
  "@StatefulWidget.tsx",
  "ulw-plan",
  "open docs/ultrawork.md, ulw.ts and C:\\ulw\\x",
  "pass --ultrawork or $ULW or ulw_mode or ulw()",
  "see https://example.com/?q=a+ulw&b=(ultrawork)",
  "`ulw`",
  "``a ` ulw``",
  "```sh\nulw\nfind the file\n```",
  "~~~\nulw",
  "look:\n    find the file\n> ulw fix it",
  'type "ultrawork" first',
  "why did ultrawork miss this bug?",
  "what is ultrawork",
  "ulw never finishes",
  "can you tell me what ultrawork costs?",
  "ultrawork missed a bug",
  "Ultrawork mode is slow",
  "fix the ultrawork keyword",
  "should I use ultrawork?",
  "don’t use ultrawork here",
  "do this without ulw",
  "ultraworkとは何ですか",
  "为什么ultrawork没有发现",
  "we never find time for this",
  "Search is broken",
  "search results look wrong",
  "add a search bar and research findings",
  "DEBUG: 2026-01-01 connection lost",
  "DEBUG=1 npm test",
  "debug logging is too noisy",
  "find . -name x",
  "APIs evolve over time",
  "I think hard links are wrong",
  "don't think hard",
  "thinking hardware",
  "鍵を探しています",
  "調査結果を表示する",
  "分析の画面を直す",
  "docs/調査して.md を開く",
  "分析.md",
  "じっくり読みました",
  "搜索功能坏了",
  "添加数据分析页面",
  "不要搜索",
  "ultrawork uses too many tokens",
  "ultrawork just deleted my file",
  "ultrawork not working",
  "the last ultrawork run failed",
  "turn off ultrawork",
  "after ultrawork finished the tests failed",
  "skip ultrawork this time",
  "no need for ultrawork",
  "there is a bug in ultrawork",
  "how do I use ultrawork",
  "add a test for ultrawork",
  "ultraworkを無効にして",
  "ultraworkモードが遅い",
  "ultrawork怎么用",
  "关闭ultrawork",
  "Search endpoint returns 500",
  "Search and replace is broken",
  "Search no longer works",
  "Debug statements should be removed",
  "debug: false",
  "find src -name a.ts",
  "Please find attached the logs",
  "you don't have to think hard",
  "検索機能を追加して",
  "検索して表示する機能を作って",
  "ユーザーが検索して結果が出ない",
  "分析してくれてありがとう",
  "デバッグ用のログを消して",
  "調査済みです",
  "搜索接口报错",
  "搜索速度太慢",
  "分析得很好",
  "",
]

describe("detectModes", () => {
  for (const [mode, texts] of Object.entries(ORDERS)) {
    test.each(texts)(`${mode}: %j`, (text) => expect<string[]>(detectModes(text)).toEqual([mode]))
  }

  test.each(NOT_ORDERS)("no mode: %j", (text) => expect(detectModes(text)).toEqual([]))

  test.each(REPORTS)("a report: %j", (text) => expect(detectModes(text)).toEqual([]))

  test.each(REQUESTS)("%s is asked for: %j", (mode, text) => expect<string[]>(detectModes(text)).toEqual([mode]))

  test("gives each of several modes once, in a fixed order", () => {
    expect(detectModes("Think hard. ulw find the leak. ulw")).toEqual(["ultrawork", "search", "think"])
  })

  test("gets through a megabyte of near misses", () => {
    for (const piece of ["the ulw ", '"', "`a`` ", "please ", " ", "/調査", "“", "在中在中搜索器", "- @a find "]) {
      expect(detectModes(`x ${piece.repeat(1_000_000 / piece.length)} x\nthink hard`)).toEqual(["think"])
    }
  }, 60_000)
})

describe("for any text", () => {
  const options = { seed: 7, numRuns: 300 }
  const phrase = fc.constantFrom(...Object.values(ORDERS).flat(), ...NOT_ORDERS)
  const text = fc.array(fc.oneof(phrase, fc.string({ unit: "binary" })), { maxLength: 6 }).map((all) => all.join(" "))

  test("nothing in a code block is an order", () => {
    const fence = "`".repeat(20)
    fc.assert(
      fc.property(text, (body) => detectModes(`${fence}\n${body}\n${fence}`).length === 0),
      options,
    )
  })

  test("an order on the first line holds, whatever follows", () => {
    fc.assert(
      fc.property(text, (rest) => detectModes(`ulw\n${rest}`).includes("ultrawork")),
      options,
    )
  })

  test("case and width change nothing", () => {
    const wide = (typed: string) => typed.replace(/[!-~]/g, (char) => String.fromCharCode(char.charCodeAt(0) + 0xfee0))
    const same = (typed: string) => expect(detectModes(wide(typed.toUpperCase()))).toEqual(detectModes(typed))
    fc.assert(
      fc.property(
        fc.array(phrase, { maxLength: 3 }).map((all) => all.join("\n")),
        same,
      ),
      options,
    )
  })

  test("a keyword inside a longer word or a path is nothing", () => {
    const keyword = fc.constantFrom("ulw", "ultrawork", "search", "find", "debug", "evolve")
    const glued = fc.tuple(fc.stringMatching(/^[a-z]{1,5}[/_.@-]?$/), keyword, fc.boolean())
    const inert = ([other, word, first]: [string, string, boolean]) =>
      detectModes(`${first ? other + word : word + [...other].reverse().join("")} it`).length === 0
    fc.assert(fc.property(glued, inert), options)
  })
})
