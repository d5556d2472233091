// The gate: the commands that all work in a project must pass.
import type { Config } from "../config/schema.ts"
import { callsOf, chainOf, keyOf } from "./gate/calls.ts"
import { foldersUp } from "./gate/declarations.ts"
import type { Commands } from "./gate/kinds.ts"
import { languageCommands } from "./gate/languages.ts"
import { makeCommands, movedTo, packageCommands } from "./gate/scripts.ts"

/** The gate in config, else the one that the project declares. Its commands run in `directory`. */
export function gateOf(config: Pick<Config, "verify">, directory: string, top: string): string[] {
  const { gate } = config.verify
  if (gate === undefined) return declaredGate(directory, top)
  return gate === false ? [] : withoutRepeats([gate].flat(), directory)
}

/** The tests of the nearest folder that declares any, then its type, lint and format commands that only check. */
export function declaredGate(directory: string, top: string): string[] {
  let checksAlone: string[] = []
  for (const folder of foldersUp(directory, top)) {
    const { tests, checks } = movedTo(directory, folder, commandsIn(folder, top))
    if (tests.length > 0) return withoutRepeats([...tests, ...checks], directory)
    if (checksAlone.length === 0) checksAlone = checks
  }
  return withoutRepeats(checksAlone, directory)
}

/** Leaves out each command that runs nothing but what those before it run. */
export function withoutRepeats(commands: string[], directory: string): string[] {
  const seen = new Set<string>()
  return commands.filter((command) => {
    // `npm test || true` does not stand for `npm test`.
    const calls = chainOf(command) ? callsOf(command, directory).filter(({ maybe }) => !maybe) : []
    const keys = calls.length > 0 ? calls.map(keyOf) : [command]
    const isNew = keys.some((key) => !seen.has(key))
    for (const key of keys) seen.add(key)
    return isNew
  })
}

/** A Makefile knows better than we do how its language's tools are called. */
function commandsIn(folder: string, top: string): Commands {
  const [scripts, make, usual] = [packageCommands(folder, top), makeCommands(folder), languageCommands(folder, top)]
  const of = (kind: keyof Commands): string[] => [...scripts[kind], ...(make[kind].length > 0 ? make : usual)[kind]]
  return { tests: of("tests"), checks: of("checks") }
}
