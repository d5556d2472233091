import { tailOf } from "../base/clip.ts"
import { listed } from "../base/format.ts"
import { type Difference, isSame, SUBMODULE, type Trees, type Version } from "../git/trees.ts"
import type { CheckResult } from "../run/events.ts"
import type { Evidence } from "../run/task.ts"
import { mayHoldKeys } from "../workspace/environment/names.ts"
import { isManifest, type Sides, sidesOfEach } from "./sides.ts"

/** No language, data format or shell takes this. */
const NONSENSE = ")]}>\"' spoiled on purpose '\"<{[(\n"
/** A program that cannot read its settings may go on with others, such as those of the development database. */
const SETTINGS =
  /\.(env|ini|cfg|conf|properties|toml|ya?ml)$|(^|\/)(\.[^/]*rc|[^/]*(config|settings)[^/]*\.(jsonc?|xml))$/i
const PLAIN_FILE = "100644"
const MAX_KEPT_OUTPUT = 2000

/** A tree on which the commands pass, and the part of it that is one task's. */
export type Subject = { tree: string; differences: Difference[]; commands: string[] }

/** Runs the subject's commands on another tree. A failure that `explains` accepts needs no second run. */
type Try = (tree: string, explains?: (output: string) => boolean) => Promise<Pick<CheckResult, "passed" | "output">>

/** Finds out what a passing check says about the work, by running it on trees that lack some of that work. */
export async function gatherEvidence(
  trees: Trees,
  { tree, differences, commands }: Subject,
  tryOn: Try,
): Promise<Evidence> {
  if (differences.length === 0) return { kind: "none", why: "nothing changed" }
  const files = await sidesOfEach(trees, differences, { commands, testFiles: [] })
  const having = (...roles: Sides["role"][]): Sides[] => files.filter(({ role }) => roles.includes(role))
  const tryWith = async (
    some: Sides[],
    version: (file: Sides) => Version | undefined,
    explains?: Parameters<Try>[1],
  ): ReturnType<Try> =>
    tryOn(
      await trees.changed(
        tree,
        some.map((file) => [file.path, version(file)]),
      ),
      explains,
    )

  const suspects = having("test", "runner")
  async function isBent(): Promise<boolean> {
    if (suspects.length === 0 || (await tryWith(suspects, ({ codeOnly }) => codeOnly)).passed) return false
    // A new test may need a helper that was added to an old file.
    const added = having("added-test")
    return added.length === 0 || !(await tryWith([...suspects, ...added], ({ codeOnly }) => codeOnly)).passed
  }

  const [bent, without] = await Promise.all([
    isBent(),
    files.some(changesCode) ? tryWith(files, ({ testingOnly }) => testingOnly) : undefined,
  ])
  if (bent) return { kind: "own-tests", files: pathsOf(suspects) }
  if (without && !without.passed) return { kind: "fixed", output: tailOf(without.output, MAX_KEPT_OUTPUT) }

  const spoiled = worthSpoiling(files)
  const nonsense = await trees.write(NONSENSE, PLAIN_FILE)
  const isAboutThem = (output: string): boolean =>
    output.includes(NONSENSE.trim()) || spoiled.some(({ path }) => output.includes(path))
  if (spoiled.length > 0 && !(await tryWith(spoiled, () => nonsense, isAboutThem)).passed) return { kind: "covered" }
  const altered = suspects.length > 0 ? `, with its changes to ${listed(pathsOf(suspects))}` : ""
  return { kind: "none", why: `the check passes whatever the changed files hold${altered}` }
}

/**
 * The files that the work is about. A check that reads the new tests but not the new code shows nothing, and nor does
 * one that cannot start with its own config spoiled.
 */
function worthSpoiling(files: Sides[]): Sides[] {
  const present = files.filter(
    ({ path, after }) => after && after.mode !== SUBMODULE && !mayHoldKeys(path) && !SETTINGS.test(path),
  )
  const groups = [
    present.filter((file) => ["code", "test", "added-test"].includes(file.role) && changesCode(file)),
    present.filter(({ role, path }) => (role === "test" || role === "added-test") && !isManifest(path)),
    present.filter(({ role }) => role === "manifest" || role === "prose"),
  ]
  return groups.find((group) => group.length > 0) ?? []
}

function changesCode({ after, testingOnly }: Sides): boolean {
  return !isSame(after, testingOnly)
}

function pathsOf(files: Sides[]): string[] {
  return files.map(({ path }) => path)
}
