// Words what the gate found, for every view.
import { shortened } from "../base/clip.ts"
import { formatDuration, listed, oneLine, plural } from "../base/format.ts"
import type { Breakage, Tally, Verdict } from "./events.ts"
import { openFindings, type Proof, reviewNotes } from "./review.ts"
import type { Run } from "./state.ts"
import type { Names } from "./task.ts"

const MAX_BROKEN_LINES = 10
const MAX_NAMED = 5
const MAX_QUOTED_OUTPUT = 240
const TONES = ["failure", "warning", "success"] as const

export const AT_GATE = "checking the result"

/** For example "3 tests now pass (a, b, c), 412 still pass, 4 were already failing (…)". New failures come first. */
export function tallyText(tally: Tally): string {
  const { broken, gone, mended, kept, old } = tally
  const parts: [Names, one: string, many: string][] = [
    [broken, "now fails", "now fail"],
    [gone, "is gone or skipped", "are gone or skipped"],
    [mended, "now passes", "now pass"],
    [{ count: kept, names: [] }, "still passes", "still pass"],
    [old, "was already failing", "were already failing"],
  ]
  const counts = parts
    .filter(([{ count }]) => count > 0)
    .map(
      ([{ count }, one, many], index) => `${index === 0 ? plural(count, "test") : count} ${count === 1 ? one : many}`,
    )
  const names = namedTests(tally).map(([title, tests]) => ` ${title}: ${namesText(tests)}.`)
  return `${counts.join(", ") || "no test ran"}.${names.join("")}`
}

export function namedTests({ broken, gone, old, mended }: Tally): [title: string, Names][] {
  const lists = { "Now failing": broken, "Gone or skipped": gone, "Already failing": old, "Now passing": mended }
  return Object.entries(lists).filter(([, { count }]) => count > 0)
}

export function namesText({ count, names }: Names): string {
  const more = count - MAX_NAMED
  return (
    names
      .slice(0, MAX_NAMED)
      .map((name) => `"${name}"`)
      .join(", ") + (more > 0 ? ` and ${more} more` : "")
  )
}

export type GateNote = { text: string; tone: (typeof TONES)[number]; verdict?: Verdict; proof?: Proof }

export function gateLines(run: Run): string[] {
  return gateNotes(run).map(({ text }) => text)
}

/** What the checks of the final tree found, and what else the user must hear of the run as a whole. Failures come first. */
export function gateNotes({
  tasks,
  isLineOutdated,
  gate,
  check,
  line,
  notices,
  gateCommands = [],
  gateRefusal,
  reviewer = "",
  review,
}: Run): GateNote[] {
  const notes = (tone: GateNote["tone"], ...texts: unknown[]): GateNote[] =>
    texts.flatMap((text) => (typeof text === "string" && text ? { text, tone } : []))
  if (!gate) return [...reviewNotes(reviewer, review), ...notes("warning", ...notices)]
  const { breakages, verdicts = [], skipped, flaky = [] } = gate
  const own = verdicts.find(({ command }) => command === check)
  const isPassed = own ? own.outcome === "passed" : breakages.every(({ victims }) => victims.length > 0)
  const by = tasks.values().find(({ outdatedBy }) => outdatedBy)?.outdatedBy
  const outdating = isLineOutdated ? "work has been undone or applied" : by && `${by} has changed its files`
  const more = breakages.length - MAX_BROKEN_LINES
  const broken = breakages.slice(0, MAX_BROKEN_LINES).map((breakage) => {
    const { victims, commands } = breakage
    const whose =
      victims.length > 0 ? `the check of ${listed(victims)}` : commands[0] === check ? "the run's check" : "the gate"
    return `Broken: ${quoted(commands)}, ${whose}, fails on the final tree. ${blameFor(breakage)}`
  })
  return [
    ...notes(
      "warning",
      outdating &&
        `Outdated: this verdict is for ${gate.tree ? `the tree ${gate.tree.slice(0, 10)}` : "the files as they were"}, and ${outdating} since.`,
    ),
    ...notes("failure", ...broken, more > 0 && `Broken: ${plural(more, "more check")}.`),
    ...verdicts
      .filter((verdict) => verdict !== own || own.tests || own.outcome === "timed-out")
      .map((verdict) => ({ text: verdictLine(verdict), tone: toneOf(verdict), verdict })),
    ...notes(
      "success",
      check &&
        isPassed &&
        !skipped &&
        `The run's check ${quoted([check])} ${outdating ? "passed" : "passes"} on the final tree.`,
    ),
    ...notes(
      "warning",
      check && skipped && `The run's check ${quoted([check])} did not run: ${skipped}.`,
      gateRefusal && `The gate ${quoted(gateCommands)} was not permitted, so nothing is verified. ${gateRefusal}`,
      flaky.length > 0 && `Warning: ${flakyWarning(flaky)}.`,
      line?.merges.some(({ from, to }) => from !== to) &&
        `The work was not handed over, since ${skipped ?? "it has not passed the gate"}. It is kept, for resume or apply.`,
      ...notices,
    ),
  ]
    .sort((a, b) => TONES.indexOf(a.tone) - TONES.indexOf(b.tone))
    .concat(reviewNotes(reviewer, review))
}

function toneOf({ outcome, tests }: Verdict): GateNote["tone"] {
  if (outcome === "broken") return "failure"
  return outcome === "passed" && !tests?.gone.count ? "success" : "warning"
}

export function verdictLine({ command, outcome, tests, output = "", startMs }: Verdict): string {
  const hang =
    startMs === undefined ? "" : ` It took ${formatDuration(startMs)} before this run, so the work may hang it.`
  const said = {
    passed: "passes.",
    broken: "fails, and did not before this run.",
    red: "fails, and did before this run too.",
    unusable: `is unusable: it failed before this run too, and names no test. Mend it, or set verify.gate. It printed ${JSON.stringify(shortened(oneLine(output), MAX_QUOTED_OUTPUT))}.`,
    "timed-out": `passed its time limit, so it gives no verdict and nothing is verified.${hang} If it is just slow, set verify.gate to a narrower command, such as the unit tests alone, or raise safety.checkTimeoutMs.`,
  }[outcome]
  return `Gate ${quoted([command])}${tests && outcome !== "unusable" ? `: ${tallyText(tests)}` : ` ${said}`}`
}

export function blameFor({ culprit, wasRed }: Breakage): string {
  if (wasRed) return "It failed before this run too."
  return culprit ? `${culprit} broke it.` : "No single task of this run broke it."
}

export function flakyWarning(commands: string[]): string {
  return `${quoted(commands)} is flaky: it failed, and then passed with nothing changed`
}

export function quoted(commands: string[]): string {
  return listed(commands.map((command) => `\`${command}\``))
}

/**
 * How someone else's change came out. It has failed with a regression or a standing finding, and is not judged when
 * the gate gave no verdict, or there was neither a gate nor a review.
 */
export function subjectVerdict({ gate, gateRefusal, review }: Run): "passed" | "failed" | "not judged" {
  if (gate?.breakages.length || openFindings(review).length > 0) return "failed"
  if (!gate || gate.skipped || gateRefusal) return "not judged"
  if (!gate.verdicts) return "passed"
  const outcomes = gate.verdicts.map(({ outcome }) => outcome)
  const isJudged = outcomes.some((outcome) => outcome !== "unusable") || review.readings.some(({ verdict }) => verdict)
  return isJudged && !outcomes.includes("timed-out") ? "passed" : "not judged"
}
