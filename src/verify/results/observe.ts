import { mkdtemp, realpath } from "node:fs/promises"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { removeTree } from "../../base/folders.ts"
import { bunReader } from "./bun.ts"
import { cargoReader } from "./cargo.ts"
import { installObservers } from "./environment.ts"
import { goReader } from "./go.ts"
import { type JunitCase, watchJunit } from "./junit.ts"
import { lineSplitter } from "./lines.ts"
import type { Observed, Reported } from "./observed.ts"
import { loadedFiles, portableTests } from "./portable.ts"
import { readRecords } from "./records.ts"

/** `top` is the top of the checkout or workspace. `junit` is a path or glob, from the command's folder. */
export type ObserveOptions = {
  top: string
  junit?: string
  /** Test files that need not run, from `top`. */
  skip?: string[]
}

type Observer = AsyncDisposable & {
  /** To add to the command's environment. */
  variables: Record<string, string>
  heard(text: string): void
  finish(passed: boolean): Promise<Observed>
}

/** Prepares to watch one run of a command, whose environment would be `env`. */
export async function startObserving(
  command: string,
  { top, junit, skip, directory, env }: ObserveOptions & { directory: string; env: NodeJS.ProcessEnv },
): Promise<Observer> {
  await using cleanup = new AsyncDisposableStack()
  const folder = await mkdtemp(join(await realpath(tmpdir()), "opencode-ultra-observers-"))
  cleanup.defer(() => removeTree(folder).catch(() => {}))
  const variables = await installObservers(folder, { command, directory, env })
  const tops = [await realpath(top), top]
  const skipped = skip?.flatMap((file) => tops.map((spelling) => join(spelling, file)))
  if (skipped) await Bun.write(join(folder, "skipped.json"), JSON.stringify(skipped))
  const records = join(folder, "records")
  const readers = [goReader(top), cargoReader(command, directory), bunReader(records)]
  const readReports = junit ? await watchJunit(junit, directory) : undefined
  const heard = lineSplitter((line) => {
    for (const reader of readers) reader.read(line)
  })

  async function finish(passed: boolean): Promise<Observed> {
    heard("\n")
    const recorded = await readRecords(records)
    const sources = [recorded.tests, ...(await Promise.all(readers.map((reader) => reader.finish())))]
    const cases = await readReports?.()
    const seen = sources.flatMap((tests) => tests ?? [])
    const all = [...seen, ...unseen(cases ?? [], seen)]
    // The exit code outranks the report: a passing command's failures were retried, expected or a fixture's.
    const reported = all.filter(({ outcome }) => !passed || outcome !== "failed")
    const tests = cases || sources.some(Boolean) ? await portableTests(reported, tops) : undefined
    const loaded = tests || passed ? await loadedFiles(recorded.loads, tests, tops) : undefined
    const passing = new Set(all.flatMap(({ name, outcome }) => (outcome === "passed" ? [name] : [])))
    const hidesFailures = passed && all.some(({ name, outcome }) => outcome === "failed" && !passing.has(name))
    return {
      ...(tests && { tests }),
      ...(loaded && { loaded }),
      ...(hidesFailures && { hidesFailures }),
      ...(recorded.tests && { canSkip: true }),
    }
  }

  const kept = cleanup.move()
  return { variables, heard, finish, [Symbol.asyncDispose]: () => kept.disposeAsync() }
}

/** Whether Node failed for want of the preload: under its permission model, or in a container given our variables. */
export function failedByObserving({ passed, output }: { passed: boolean; output: string }): boolean {
  return !passed && /(resource:|Cannot find module) '.*opencode-ultra-observers-\w+[/\\]+preload\.cjs'/.test(output)
}

/** The JUnit cases that no observer reported, since a runner that we watch may write that report too. */
function unseen(cases: JunitCase[], seen: Reported[]): JunitCase[] {
  if (cases.length === 0) return cases
  const spellings = (name: string) => [name, name.replaceAll(" > ", " "), name.split(/ > |::/).at(-1)]
  const titles = new Set(seen.flatMap(({ name }) => (name ? spellings(name) : [])))
  return cases.filter(({ title }) => !titles.has(title.trim()))
}
