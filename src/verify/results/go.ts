import { dirname, join } from "node:path"
import { type LineReader, MessageLines } from "./lines.ts"
import type { Reported, TestResult } from "./observed.ts"
import { paced } from "./pacing.ts"

const OUTCOMES = { PASS: "passed", FAIL: "failed", SKIP: "skipped" } as const

type GoTest = { outcome?: TestResult["outcome"]; message: MessageLines }
type Package = { tests: Map<string, GoTest>; current?: GoTest; hasFailed?: boolean; message: MessageLines }

/** Reads `go test -v` or `-json`. Go prints each package's output whole, and names the package at its end. */
export function goReader(top: string): LineReader {
  const ended: [string, Package][] = []
  const running = new Map<string, Package>()
  const buildErrors = new Map<string, MessageLines>()
  let building: MessageLines | undefined
  let hasUnnamed = false

  function read(line: string, stream = ""): void {
    const own: Package = running.get(stream) ?? { tests: new Map(), message: new MessageLines() }
    running.set(stream, own)
    const [, name] = line.match(/^=== (?:RUN|CONT|NAME) +(\S+)$/) ?? []
    const [, verdict, finished = ""] = line.match(/--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)$/) ?? []
    const [, status, path, note] = line.match(/^(ok {2}|FAIL|\? {3})\t(\S+)\s(\[.*\]|[\d.]+s.*|\(cached\).*)$/) ?? []
    if (name) {
      own.current = own.tests.get(name) ?? { message: new MessageLines() }
      own.tests.set(name, own.current)
    } else if (verdict) {
      own.current = own.tests.get(finished)
      if (own.current && own.current.outcome !== "failed") own.current.outcome = OUTCOMES[verdict as "PASS"]
    } else if (path) {
      running.delete(stream)
      own.hasFailed = status === "FAIL"
      if (note?.endsWith("failed]")) own.message = buildErrors.get(path) ?? building ?? own.message
      if (own.tests.size === 0 && !/\[(no test|\w+ failed)/.test(note ?? "")) hasUnnamed = true
      ended.push([path, own])
    } else if (/^# \S+( \[\S+\])?$/.test(line)) {
      building = new MessageLines()
      buildErrors.set(line.split(" ")[1] ?? "", building)
    } else if (!/^(=== PAUSE|FAIL$|PASS$)/.test(line)) {
      ;(own.current ?? own).message.add(line.trim())
      if (!own.current) building?.add(line)
    }
  }

  return {
    read(line) {
      const event = line.startsWith('{"') ? eventOf(line) : undefined
      if (event) read(event.output.trimEnd(), event.stream)
      else read(line)
    },
    async finish() {
      // Without -v, as where Go is started by its full path, passing tests go unnamed.
      if (ended.length === 0 || (hasUnnamed && ended.every(([, { tests }]) => tests.size === 0))) return undefined
      const modules = await modulesIn(top)
      const results: Reported[] = []
      for (const [path, { tests, hasFailed, message }] of ended) {
        const files = await testFilesOf(path, modules)
        let isExplained = false
        await paced(tests, ([name, { outcome = "failed", message }]) => {
          const file = files.get(name.split("/")[0] ?? "")
          isExplained ||= outcome === "failed"
          results.push({ name: file ? name : `${path} > ${name}`, file, outcome, message: message.text })
        })
        if (!hasFailed || isExplained) continue
        const broken = files.size > 0 ? [...new Set(files.values())].map((file) => ({ file })) : [{ name: path }]
        for (const one of broken) results.push({ ...one, outcome: "failed", message: message.text })
      }
      return results
    },
  }
}

function eventOf(line: string): { output: string; stream: string } | undefined {
  try {
    const { Action, Output = "", Package = "" } = JSON.parse(line)
    return Action ? { output: String(Output), stream: String(Package) } : undefined
  } catch {
    return undefined
  }
}

/** The modules' names and folders, longest name first. */
async function modulesIn(top: string): Promise<[string, string][]> {
  const modules: [string, string][] = []
  for (const file of await filesMatching("**/go.mod", top)) {
    const name = (await Bun.file(file).text()).match(/^module\s+"?([^\s"]+)/m)?.[1]
    if (name) modules.push([name, dirname(file)])
  }
  return modules.sort(([one, near], [other, far]) => other.length - one.length || near.length - far.length)
}

/** The file of each test function in a package, which Go's output does not say. */
async function testFilesOf(path: string, modules: [string, string][]): Promise<Map<string, string>> {
  const files = new Map<string, string>()
  const [name, folder] = modules.find(([name]) => `${path}/`.startsWith(`${name}/`)) ?? []
  if (!name || !folder) return files
  for (const file of await filesMatching("*_test.go", join(folder, path.slice(name.length)))) {
    for (const [, test = ""] of (await Bun.file(file).text()).matchAll(/^func ((?:Test|Example|Fuzz)[^\s(]*)\(/gm)) {
      files.set(test, file)
    }
  }
  return files
}

async function filesMatching(pattern: string, cwd: string): Promise<string[]> {
  return (await Array.fromAsync(new Bun.Glob(pattern).scan({ cwd, absolute: true })).catch(() => [])).sort()
}
