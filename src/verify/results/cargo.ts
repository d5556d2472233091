import { existsSync } from "node:fs"
import { dirname, resolve } from "node:path"
import { type LineReader, MessageLines } from "./lines.ts"
import type { Reported, TestResult } from "./observed.ts"

type CargoTest = { outcome: TestResult["outcome"]; message?: MessageLines }

/** One test program's run. A crate's documentation tests have no `program`. */
type Target = { label: string; program?: string; tests: Map<string, CargoTest>; expected?: number; hasEnded?: boolean }

/** Reads the output of `cargo test`. */
export function cargoReader(command: string, directory: string): LineReader {
  const targets: Target[] = []
  const errors = new Map<string, MessageLines>()
  let target: Target | undefined
  let message: MessageLines | undefined
  let [isListingFailures, isCompilerError, testsFailedToCompile] = [false, false, false]

  function readCompiler(line: string): void {
    const file = isCompilerError && line.match(/^ *--> (.+):\d+:\d+$/)?.[1]
    if (/^(error|warning)\b/.test(line)) {
      isCompilerError = line.startsWith("error")
      message = new MessageLines()
    }
    message?.add(line)
    if (file && message && !errors.has(file)) errors.set(file, message)
    if (file) isCompilerError = false
    // `cargo build` and `cargo clippy` fail in the same words.
    if (line.startsWith("error: could not compile")) {
      testsFailedToCompile ||= /\(.*\btest\b.*\)/.test(line) || /\bcargo\b[^&|;]* test\b/.test(command)
    }
  }

  function readTests(line: string, own: Target): void {
    const [, count] = line.match(/^running (\d+) tests?$/) ?? []
    const [, name, verdict = ""] = line.match(/test (.+?)(?: - should panic)? \.\.\.(?: (.*))?$/) ?? []
    const [, section] = line.match(/^---- (.+) stdout ----$/) ?? []
    const totals = line.match(/^test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored/)
    if (count && !isListingFailures) own.expected = own.tests.size + Number(count)
    else if (line === "failures:" || line === "successes:") [isListingFailures, message] = [true, undefined]
    else if (name && !isListingFailures) {
      const outcome = verdict === "FAILED" ? "failed" : verdict.startsWith("ignored") ? "skipped" : "passed"
      own.tests.set(name, { outcome })
    } else if (totals) [own.hasEnded, isListingFailures, message] = [true, false, undefined]
    else if (section) {
      message = new MessageLines()
      Object.assign(own.tests.get(section) ?? {}, { message })
    } else if (message) message.add(line)
    // With --nocapture, a test's own output takes the place of its verdict.
    else if (isListingFailures) Object.assign(own.tests.get(line.trim()) ?? {}, { outcome: "failed" })
  }

  return {
    read(line) {
      const [, program, crate] = line.match(/^ +(?:Running .* \((.+-[\da-f]{16}(?:\.exe)?)\)|Doc-tests (\S+))$/) ?? []
      if ((program || crate) && !isListingFailures) {
        const label = program?.match(/([^/\\]+)-[\da-f]{16}(\.exe)?$/)?.[1] ?? `${crate} (docs)`
        target = { label, program, tests: new Map() }
        targets.push(target)
        message = undefined
      } else if (/^ +(Compiling|Checking) \S+ v\d/.test(line) && !isListingFailures) target = undefined
      else if (target) readTests(line, target)
      else readCompiler(line)
    },
    async finish() {
      const ran = targets.filter(({ expected }) => expected !== undefined)
      // The terse format names no passing test.
      if (ran.some(({ hasEnded, expected, tests }) => hasEnded && expected && tests.size === 0)) return undefined
      if (ran.length === 0 && !testsFailedToCompile) return undefined
      const results: Reported[] = []
      for (const { label, program, tests, hasEnded } of ran) {
        const file = program && (await sourceOf(program, directory))
        for (const [name, { outcome, message }] of tests) {
          const stable = name.replace(/ \(line \d+\)/, "")
          results.push({ name: `${label} > ${stable}`, file, outcome, message: message?.text })
        }
        const crash = { file, outcome: "failed", message: "The test program ended early." } as const
        if (!hasEnded) results.push(file ? crash : { ...crash, name: label })
      }
      for (const [path, { text }] of testsFailedToCompile ? errors : []) {
        const file = above(directory, path)
        results.push({ ...(file ? { file } : { name: path }), outcome: "failed", message: text })
      }
      return results
    },
  }
}

/** Cargo prints a program's first source relative to a crate that it does not name. The `.d` file has the whole path. */
async function sourceOf(program: string, directory: string): Promise<string | undefined> {
  const dependencies = await Bun.file(resolve(directory, `${program.replace(/\.exe$/, "")}.d`))
    .text()
    .catch(() => "")
  const first = dependencies.match(/: ((?:\\ |\S)+)/)?.[1]
  return first && above(directory, first.replaceAll("\\ ", " "))
}

/** Cargo's paths start at its workspace's root, which may be above the command's folder. */
function above(directory: string, path: string): string | undefined {
  if (existsSync(resolve(directory, path))) return resolve(directory, path)
  return dirname(directory) === directory ? undefined : above(dirname(directory), path)
}
