import { existsSync } from "node:fs"
import { join, resolve } from "node:path"
import { readJunit } from "./junit.ts"
import { type LineReader, MessageLines } from "./lines.ts"
import type { Reported } from "./observed.ts"

/** Reads the JUnit reports of `bun test`, and from its output the files that failed to load, which those leave out. */
export function bunReader(records: string): LineReader {
  const since = Date.now()
  const broken: { file: string; message: MessageLines }[] = []
  let file = ""
  let message: MessageLines | undefined
  return {
    read(line) {
      // A monorepo's tool puts the package's name, and a colon, before each line.
      const header = line.endsWith(":") && line.match(/(?:^|: |::group::)([^:]+\.[cm]?[jt]sx?):$/)?.[1]
      if (header) [file, message] = [header, undefined]
      else if (line.endsWith("# Unhandled error between tests")) {
        message = new MessageLines()
        broken.push({ file, message })
      } else if (!line.endsWith("-----")) message?.add(line)
      else if (message?.text) message = undefined
    },
    async finish() {
      const runs: { directory: string; tests: Reported[] }[] = []
      for (const name of (await Array.fromAsync(new Bun.Glob("*.bun").scan(records))).sort()) {
        const [directory = "", path = ""] = (await Bun.file(join(records, name)).text()).split("\n")
        const report = resolve(directory, path)
        const isFresh = Bun.file(report).lastModified >= since
        const tests = (isFresh && (await readJunit(report, directory))) || undefined
        if (tests || broken.length > 0) runs.push({ directory, tests: tests ?? [] })
      }
      const failures = broken.flatMap(({ file, message }): Reported[] => {
        const paths = runs.map(({ directory }) => resolve(directory, file)).filter((path) => existsSync(path))
        const silent = paths.find((path) => !runs.some(({ tests }) => tests.some((test) => test.file === path)))
        return paths.length > 0 ? [{ file: silent ?? paths[0], outcome: "failed", message: message.text }] : []
      })
      return runs.length > 0 ? [...runs.flatMap(({ tests }) => tests), ...failures] : undefined
    },
  }
}
