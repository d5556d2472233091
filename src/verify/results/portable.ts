import { isAbsolute, relative, sep } from "node:path"
import { pathToFileURL } from "node:url"
import { isInside } from "../../base/paths.ts"
import type { Reported, TestResult } from "./observed.ts"
import { clipFailure } from "./output.ts"
import { paced } from "./pacing.ts"
import type { Loads } from "./records.ts"

const MAX_MESSAGE = 1500
const INSTALLED = /(^|\/)(node_modules|site-packages|dist-packages|\.yarn)\/|(^|\/)\.pnp\./
const FOREIGN_FRAME = /^\s+at .*(node:|node_modules|opencode-ultra-observers|\(<anonymous>\)).*\n?/gm

/** Makes results that are the same in every folder. `tops` are the spellings of the checkout's path. */
export async function portableTests(reported: Reported[], tops: string[]): Promise<TestResult[]> {
  const spellings = tops.flatMap((top) => [pathToFileURL(top).href, top]).sort((a, b) => b.length - a.length)
  const anyTop = new RegExp(`(?:${spellings.map((top) => RegExp.escape(top)).join("|")})([/\\\\])?`, "g")
  const withoutTop = (text: string): string => text.replace(anyTop, (_, slash) => (slash ? "" : "."))
  const projectPath = projectPaths(tops)
  const counts = new Map<string, number>()
  const tests: TestResult[] = []
  await paced(reported, ({ name: given, file: path, outcome, message }) => {
    const file = path && projectPath(path)
    const name = withoutTop(given ?? file ?? path ?? "(unnamed)")
    // Tests may share a name, and one must not hide the other.
    const count = (counts.get(`${file}\0${name}`) ?? 0) + 1
    counts.set(`${file}\0${name}`, count)
    const test: TestResult = { name: count > 1 ? `${name} (${count})` : name, ...(file && { file }), outcome }
    if (outcome === "failed" && message) {
      const text = withoutTop(Bun.stripANSI(message)).replace(FOREIGN_FRAME, "").trim()
      test.message = clipFailure(text, MAX_MESSAGE)
    }
    tests.push(test)
  })
  return tests
}

/** Leaves out what was loaded only for test files with no passing test. Without a runner, the scripts are the test. */
export async function loadedFiles(loads: Loads[], tests: TestResult[] | undefined, tops: string[]) {
  const projectPath = projectPaths(tops)
  const testFiles = new Set(tests?.map(({ file }) => file))
  const passing = new Set(tests?.filter(({ outcome }) => outcome === "passed").map(({ file }) => file))
  const relevant = loads.filter(({ outside }) => !tests || !outside)
  const loaded = new Set<string>()
  await paced(relevant, (group) => {
    const files = group.files.flatMap((file) => projectPath(file) ?? []).filter((file) => !INSTALLED.test(file))
    const own = files.filter((file) => testFiles.has(file))
    const counts = own.length > 0 ? own.some((file) => passing.has(file)) : !tests || passing.size > 0
    if (counts) for (const file of files) loaded.add(file)
  })
  return loaded.size > 0 || (tests && relevant.length > 0) ? [...loaded].sort() : undefined
}

function projectPaths(tops: string[]): (path: string) => string | undefined {
  const known = new Map<string, string | undefined>()
  return (path) => {
    if (!known.has(path)) {
      const top = isAbsolute(path) ? tops.find((top) => isInside(top, path)) : undefined
      known.set(path, top && relative(top, path).replaceAll(sep, "/"))
    }
    return known.get(path)
  }
}
