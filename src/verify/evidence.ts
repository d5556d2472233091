// What a passing check shows about one piece of work.
import { shortened } from "../base/clip.ts"
import { listed } from "../base/format.ts"
import { lineMarkerOf } from "../base/source-lines.ts"
import { type Difference, pathsOf, type Trees } from "../git/trees.ts"
import type { Evidence } from "../run/task.ts"
import { type ChangeFacts, readChange } from "./change.ts"
import type { CommandResult } from "./command.ts"
import { compare, hasPassed, namesOf } from "./compare.ts"
import type { Trial } from "./judge.ts"

/** The run without the change stops all other checks, and for covered work could only make that `fixed`. */
const SLOW_CHECK_MS = 9000
const MAX_KEPT_OUTPUT = 2000
const DECLARATIONS = /\.d\.[cm]?ts$/

/** A tree, the part of it that is one task's, and how that task's commands passed on it, if it has any. */
export type Subject = { tree: string; differences: Difference[]; commands: string[]; passed?: CommandResult }

/** Runs the check once more at most: without the work's code, but with its tests and config in place. */
export async function gatherEvidence(trees: Trees, subject: Subject, trial: Trial): Promise<Evidence> {
  const { differences, commands, passed } = subject
  if (differences.length === 0) return { kind: "none", why: "nothing changed" }
  const testFiles = passed?.tests?.flatMap(({ file }) => file ?? []) ?? []
  const facts = await readChange(trees, differences, { commands, testFiles })
  if (facts.altered.length === 0) return evidenceForCode(trees, subject, facts, trial)
  // It counts if a review accepts the changes to the tests.
  const otherwise = facts.code.length > 0 ? await evidenceForCode(trees, subject, facts, trial) : undefined
  return { kind: "own-tests", files: facts.altered, otherwise }
}

async function evidenceForCode(trees: Trees, subject: Subject, facts: ChangeFacts, trial: Trial): Promise<Evidence> {
  const { tree, differences, commands, passed } = subject
  const { code, commentsOnly, addedTests, withoutCode } = facts
  const tested = code.length > 0 ? code : addedTests
  if (tested.length === 0 && commentsOnly.length > 0)
    return { kind: "none", why: `only comments changed, in ${listed(commentsOnly)}` }
  if (passed?.tests && !passed.tests.some(hasPassed)) return { kind: "none", why: "it ran no test" }

  const loading = evidenceByLoading(subject, tested)
  if (loading.kind === "covered" && (passed?.ms ?? 0) > SLOW_CHECK_MS) return loading

  // Where the work is prose alone, that is what a check can be about.
  const without =
    tested.length > 0 ? withoutCode : differences.map(({ path, before }): (typeof withoutCode)[0] => [path, before])
  if (passed && without.length > 0) {
    const before = await trial(await trees.changed(tree, without), commands, "alone")
    const { gone } = compare(before, passed, new Set())
    if (gone.length > 0 && before.name === passed.name) return { kind: "own-tests", files: [], gone: namesOf(gone) }
    if (before.isUnready) return { kind: "none", why: "worktree.setup failed", untried: true }
    // A check that is known to be flaky may have failed by chance.
    if (!before.passed && !before.timedOut && !passed.flaky)
      return { kind: "fixed", output: shortened(before.output, MAX_KEPT_OUTPUT) }
  }

  return loading
}

/** What the check shows by the files that its passing tests load. */
function evidenceByLoading({ differences, passed }: Subject, tested: string[]): Evidence {
  if (passed?.hidesFailures) return { kind: "none", why: "it exits with 0 although tests fail" }
  const present = new Set(pathsOf(differences.filter(({ after }) => after)))
  const files = tested.filter((path) => present.has(path) && !DECLARATIONS.test(path))
  // Settings and data beside the code are read in ways that no runner reports.
  const sources = files.some(lineMarkerOf) ? files.filter(lineMarkerOf) : files
  const untried = passed ? undefined : true
  if (sources.length === 0) return { kind: "none", why: "no test depends on what it changed", untried }
  return coverage({ kind: "none", why: "", unloaded: sources, untried }, new Set(passed && loadedBy(passed)))
}

/** The evidence, once passing tests are known to load these files too. */
export function coverage(evidence: Evidence, loaded: Set<string>): Evidence {
  if (evidence.kind === "own-tests" && evidence.otherwise)
    return { ...evidence, otherwise: coverage(evidence.otherwise, loaded) }
  if (evidence.kind !== "none" || !evidence.unloaded) return evidence
  const unloaded = evidence.unloaded.filter((path) => !loaded.has(path))
  if (unloaded.length === 0) return { kind: "covered" }
  return {
    ...evidence,
    unloaded,
    why: `no check fails without the change, and no passing test is known to load ${listed(unloaded)}`,
  }
}

export function loadedBy({ loaded = [], tests = [] }: CommandResult): string[] {
  // Rust's tests are in the file that they test, and may run none of its code.
  const testFiles = tests.flatMap((test) => (hasPassed(test) && !test.file?.endsWith(".rs") ? (test.file ?? []) : []))
  return [...loaded, ...testFiles]
}
