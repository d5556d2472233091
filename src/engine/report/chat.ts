import { excerpt } from "../../base/clip.ts"
import { listed, oneLine } from "../../base/format.ts"
import { failureGroups } from "../../run/failures.ts"
import { keptAs, resultOf, type TaskResult, whereIs } from "../../run/result.ts"
import { allSucceeded, countedTasks, type Run } from "../../run/state.ts"
import { gateLines, gateNotes } from "../../run/verdicts.ts"
import { overviewLines } from "./overview.ts"
import { progressLine } from "./summary.ts"

const MAX_TASKS = 8
const MAX_NOTICES = 10
const MAX_FILES = 4
const MAX_VERDICT = 240
const OVERVIEW = { lines: 4, values: 5 }

type Row = TaskResult & { id: string; isWriter: boolean; isPlain: boolean }

/** What the user is shown of a run that changed or checked something, or lost items. What is in doubt comes first. */
export function chatSummary(run: Run): { text: string; level: "info" | "warning" } | undefined {
  const rows = countedTasks(run)
    .filter(({ task }) => !task.each)
    .map((state): Row => {
      const result = resultOf(run, state)
      return {
        ...result,
        id: state.task.id,
        isWriter: Boolean(state.task.canEdit && state.outcome?.status === "done"),
        isPlain: state.outcome?.status === "verified" && result.warnings.length === 0,
      }
    })
    .filter(({ isWriter, commands, files, notices }) => isWriter || commands.length + files.length + notices.length > 0)
    .sort((a, b) => Number(a.isPlain) - Number(b.isPlain))
  const hasFailedItems = failureGroups(run).some(({ each }) => each)
  if (rows.length === 0 && !run.check && !run.subject && !hasFailedItems) return undefined
  const notices = [...new Set(rows.flatMap((row) => row.notices))]
  const isInCheckout =
    run.landing?.land !== "branch" &&
    run.tasks.values().some((state) => ![undefined, "kept"].includes(whereIs(run, state)))
  const way = isInCheckout ? "undo" : "apply"
  const kept = rows.find(({ isKept }) => isKept)
  const isCut = hasFailedItems || rows.length > MAX_TASKS || notices.length > MAX_NOTICES
  const lines = [
    `${run.id}: ${progressLine(run)}`,
    ...overviewLines(run, OVERVIEW),
    ...gateLines(run),
    ...rows.slice(0, MAX_TASKS).flatMap(linesOf),
    ...notices.slice(0, MAX_NOTICES),
    ...(rows.some(({ files }) => files.length > 0)
      ? [
          `/run-diff ${run.id} shows the changes, and /run-${way} ${run.id} ${way === "undo" ? "takes them out" : "brings them into the checkout"}.`,
        ]
      : []),
    ...(isInCheckout && kept ? [`/run-apply ${run.id} ${kept.id} brings in that task's kept work, unchecked.`] : []),
    ...(isCut ? [`/runs ${run.id} has the rest.`] : []),
  ]
  const isCalm =
    allSucceeded(run) &&
    !hasFailedItems &&
    notices.length === 0 &&
    gateNotes(run).every(({ tone }) => tone === "success") &&
    rows.every(({ isPlain }) => isPlain)
  return { text: lines.map(oneLine).join("\n"), level: isCalm ? "info" : "warning" }
}

function linesOf({
  id,
  verdict,
  proof,
  evidence,
  approvedBy,
  files,
  arrival,
  isKept,
  keptBranch,
  warnings,
}: Row): string[] {
  const facts = [
    `${id}: ${excerpt(verdict, MAX_VERDICT)}${proof ? ` (${evidence?.kind})` : ""}`,
    approvedBy && `approved by ${approvedBy}`,
    listed(files, MAX_FILES),
    arrival,
    isKept && keptAs({ keptBranch }),
  ]
  return [facts.filter(Boolean).join(" · "), ...warnings.map((warning) => `Warning: ${id}: ${warning}`)]
}
