// Runs a reviewer's test on the result and on the start. Only what it shows there counts.
import { posix } from "node:path"
import { headOf } from "../base/clip.ts"
import { startOfPatch } from "../git/changes.ts"
import { pathsOf, type Trees, type Version } from "../git/trees.ts"
import type { Finding, Proof } from "../run/review.ts"
import type { Range } from "../run/task.ts"
import { compare, hasFailed, hasPassed } from "./compare.ts"
import type { Trial, TrialResult } from "./judge.ts"
import type { TestResult } from "./results/observed.ts"

const MAX_OUTPUT = 3000
const MAX_PATCH = 8000

/** Errors that mean that the reviewer's test is itself broken. */
const BROKEN_TEST = /\b(Syntax|Indentation|Reference|Name)Error\b|Could not find '|\(exit 12[67]\)$/
const MISSING_EXPORT =
  /does not provide an export named|Export named .* not found|Named export .* not found|cannot import name/

export type AddedFile = [path: string, version: Version]

export type ProofResult = Pick<Finding, "kind" | "why"> & { status: "open" | "dropped"; proof: Proof }

/** A proof takes the files that its command names, and those that no proof names, which may be helpers. */
export function filesFor(command: string, all: string[], added: AddedFile[]): AddedFile[] {
  const names = (text: string, path: string): boolean => text.includes(posix.parse(path).name)
  const own = added.filter(([path]) => names(command, path))
  return own.length === 0
    ? added
    : added.filter((file) => own.includes(file) || !all.some((other) => names(other, file[0])))
}

export async function tryProof(
  trees: Trees,
  trial: Trial,
  range: Range,
  command: string,
  added: AddedFile[],
): Promise<ProofResult> {
  const tree = await trees.changed(await trees.treeOf(range.to), added)
  const patch = headOf(
    await startOfPatch(trees, { from: range.to, to: tree }, await trees.differences(range.to, tree)),
    MAX_PATCH,
  )
  const files = added.map(([path]) => path)
  const result = await trial(tree, [command], "alone")
  const proof: Proof = { command, tree, files, patch, tests: [], runs: { result: clipped(result) } }
  const dropped = (why: string): ProofResult => ({ kind: "missing", status: "dropped", why, proof })
  if (result.passed) return dropped("its test passes")
  if (result.isUnready) return dropped("its test could not be run")

  const start = await trial(await trees.changed(await trees.treeOf(range.from), added), [command], "alone")
  proof.runs.start = clipped(start)
  const changed = pathsOf(await trees.differences(range.from, range.to))
  const broken = start.tests?.length || start.passed ? compare(start, result, new Set()).broken : []
  const wasGreen = ({ name, file }: TestResult): boolean =>
    start.passed ||
    Boolean(
      start.tests?.some(
        (test) => test.file === file && test.outcome === "passed" && (test.name === name || name === file),
      ),
    )
  const regressions = broken.filter(wasGreen)
  const shown = (kind: ProofResult["kind"], tests: TestResult[]): ProofResult => ({
    kind,
    status: "open",
    proof: { ...proof, tests: tests.flatMap(({ name, file }) => (name === command || name === file ? [] : name)) },
  })
  if (regressions.length > 0) return shown("regression", regressions)
  if (result.timedOut) return dropped("its test passed the time limit")

  // Other tests that the command runs may have been red all along.
  const failures = result.tests?.length
    ? result.tests.filter((test) => hasFailed(test) && (!test.file || files.includes(test.file)))
    : undefined
  const isSound = (message = "", isLoad = false): boolean =>
    MISSING_EXPORT.test(message) ||
    (!isLoad && (!BROKEN_TEST.test(message) || changed.some((path) => message.includes(`${path}:`))))
  const sound = failures?.filter(({ name, file, message }) => isSound(message, name === file))
  if (sound ? sound.length > 0 : isSound(result.output)) return shown("missing", sound ?? [])
  return dropped(failures?.length === 0 ? "no test of its own fails" : "its test is broken itself")
}

/** Runs the proof on a later tree, with its files as the reviewer wrote them. Gives the failure, while there is one. */
export async function retryProof(
  trees: Trees,
  trial: Trial,
  tree: string,
  proof: Proof,
): Promise<Proof["runs"]["result"]> {
  const written = await trees.files(proof.tree)
  const withFiles = await trees.changed(
    await trees.treeOf(tree),
    proof.files.map((path) => [path, written.get(path)]),
  )
  const result = await trial(withFiles, [proof.command], "alone")
  const passing = new Set(result.tests?.flatMap(({ name, outcome }) => (outcome === "passed" ? name : [])))
  // A file that did not load named no test, and the command may run others that were red all along.
  const { true: own = [], false: others = [] } = Object.groupBy(
    result.tests ?? [],
    ({ file = "" }) => `${proof.files.includes(file)}`,
  )
  const passesAmongRed = own.length > 0 && own.every(hasPassed) && others.some(hasFailed)
  const passed =
    proof.tests.length > 0 ? proof.tests.every((name) => passing.has(name)) : result.passed || passesAmongRed
  return { ...clipped(result), passed }
}

function clipped({ passed, output }: TrialResult): { passed: boolean; output: string } {
  return { passed, output: headOf(output, MAX_OUTPUT) }
}
