import { stat } from "node:fs/promises"
import { resolve } from "node:path"
import type { Reported } from "./observed.ts"
import { paced } from "./pacing.ts"

const TOKEN = /<!\[CDATA\[(.*?)\]\]>|<!--.*?-->|<(\/?)([\w:.-]+)((?:"[^"]*"|'[^']*'|[^>"'])*)>|([^<]+)/gs
const ENTITIES: Record<string, string> = { lt: "<", gt: ">", amp: "&", quot: '"', apos: "'" }

/** `title` is the name without its suites. */
export type JunitCase = Reported & { title: string }

/** Notes the reports that exist now. The function that it gives reads those that were written since. */
export async function watchJunit(pattern: string, directory: string): Promise<() => Promise<JunitCase[] | undefined>> {
  const stale = await reportTimes(pattern, directory)
  return async () => {
    const fresh = [...(await reportTimes(pattern, directory))].filter(([path, time]) => stale.get(path) !== time)
    const reports: JunitCase[][] = []
    for (const [path] of fresh) {
      const cases = await readJunit(path, directory)
      if (cases) reports.push(cases)
    }
    return reports.length > 0 ? reports.flat() : undefined
  }
}

async function reportTimes(pattern: string, cwd: string): Promise<Map<string, number>> {
  const matches = await Array.fromAsync(new Bun.Glob(pattern).scan({ cwd, dot: true })).catch(() => [])
  const times = new Map<string, number>()
  for (const path of [pattern, ...matches.sort()].map((match) => resolve(cwd, match))) {
    const found = await stat(path).catch(() => undefined)
    if (found?.isFile()) times.set(path, found.mtimeMs)
  }
  return times
}

/** Gives nothing for a file that is missing, cut short or no JUnit report. Its paths start from `directory`. */
export async function readJunit(path: string, directory: string): Promise<JunitCase[] | undefined> {
  const xml = await Bun.file(path)
    .text()
    .catch(() => "")
  const cases: JunitCase[] = []
  const open: { tag: string; attributes: Record<string, string> }[] = []
  let isReport = false
  await paced(xml.matchAll(TOKEN), ([, data, closing, tag, rest = "", text]) => {
    const current = open.some((element) => element.tag === "testcase") ? cases.at(-1) : undefined
    if (closing) return void open.pop()
    if (!tag) {
      const body = (data ?? decode(text ?? "")).trim()
      if (!current || !body || !isFailure(open.at(-1)?.tag)) return
      current.message = body.includes(current.message ?? "") ? body : `${current.message}\n${body}`
      return
    }
    const attributes = attributesOf(rest)
    isReport ||= tag.startsWith("testsuite")
    if (tag === "testcase") {
      const suites = open.filter((element) => element.tag === "testsuite").map((element) => element.attributes)
      cases.push(caseOf(attributes, suites, directory))
    } else if (current && isFailure(tag)) Object.assign(current, { outcome: "failed", message: attributes.message })
    else if (current?.outcome === "passed" && tag === "skipped") current.outcome = "skipped"
    if (!rest.endsWith("/")) open.push({ tag, attributes })
  })
  return isReport && open.length === 0 ? cases : undefined
}

function caseOf(own: Record<string, string>, suites: Record<string, string>[], directory: string): JunitCase {
  const { name: title = "", classname, status } = own
  const file = own.file ?? suites.findLast((suite) => suite.file)?.file
  const named = suites.map((suite) => suite.name).filter((name) => name && name !== file)
  // Where suites nest, the class only repeats them.
  const parents = suites.length > 1 || !classname ? named : [classname]
  return {
    title,
    name: [...parents.filter((name) => name !== title), title].join(" > "),
    file: file && resolve(directory, file),
    outcome: status === "disabled" || status === "notrun" ? "skipped" : "passed",
  }
}

function isFailure(tag: string | undefined): boolean {
  return tag === "failure" || tag === "error"
}

function attributesOf(text: string): Record<string, string> {
  const pairs = [...text.matchAll(/([\w:.-]+)\s*=\s*(["'])(.*?)\2/gs)]
  return Object.fromEntries(pairs.map(([, name, , value = ""]) => [name, decode(value)]))
}

function decode(text: string): string {
  return text.replace(/&(?:#(x[\da-f]{1,5}|\d{1,6})|(\w+));/gi, (whole, code?: string, name = "") =>
    code ? String.fromCodePoint(Number(`0${code}`)) : (ENTITIES[name] ?? whole),
  )
}
