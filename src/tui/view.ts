import { formatCost, formatDuration, plural } from "../base/format.ts"
import type { FollowedRun } from "../journal/follow.ts"
import { doubtOf, resultOf } from "../run/result.ts"
import {
  activeMs,
  isAtGate,
  type Run,
  shownStatus,
  type TaskState,
  type TaskStatus,
  talliedTasks,
  taskStatus,
} from "../run/state.ts"
import { evidenceOf, succeeded } from "../run/task.ts"
import { AT_GATE, gateNotes } from "../run/verdicts.ts"
import type { Snapshot } from "./snapshot.ts"
import { cut, cutName, printable } from "./text.ts"

export type Tone = "plain" | "muted" | "success" | "warning" | "error"

/** One row of the screen. When it is too narrow, `text` is cut and `aside`, at the right edge, stays. */
export type Line = { text: string; tone: Tone; aside?: string; wraps?: boolean; indent?: number }

export type TaskRow = { run: Run; state: TaskState; name: string; status: TaskStatus | "interrupted"; ms: number }

const SIDEBAR_TASKS = 8
const STRIP_TASKS = 3
/** What both hosts leave for text in their sidebar. */
const SIDEBAR_COLUMNS = 36
const NOTE_COLUMNS = 4 * SIDEBAR_COLUMNS
const NOTE_TONES = { failure: "error", warning: "warning", success: "muted" } as const
/** The least that a name gets in the strip. */
const STRIP_NAME_COLUMNS = 20

/** `rank` decides which tasks are shown when not all fit. */
const LOOKS: Record<TaskRow["status"], { mark: string; tone: Tone; rank: number }> = {
  working: { mark: "●", tone: "plain", rank: 1 },
  checking: { mark: "●", tone: "plain", rank: 1 },
  landing: { mark: "●", tone: "plain", rank: 1 },
  failed: { mark: "✗", tone: "error", rank: 2 },
  parked: { mark: "!", tone: "warning", rank: 2 },
  interrupted: { mark: "!", tone: "warning", rank: 2 },
  queued: { mark: "○", tone: "muted", rank: 3 },
  waiting: { mark: "○", tone: "muted", rank: 3 },
  verified: { mark: "✓", tone: "success", rank: 4 },
  done: { mark: "✓", tone: "muted", rank: 4 },
  cancelled: { mark: "-", tone: "muted", rank: 4 },
  skipped: { mark: "-", tone: "muted", rank: 4 },
}
const HELD = { mark: "!", tone: "warning", rank: 0 } as const
const DOUBTED = { mark: "!", tone: "warning", rank: 2 } as const

/** The session's running runs or, with none, the one that ended last. */
export function sidebarLines(snapshot: Snapshot): Line[] {
  const own = ownRuns(snapshot)
  const running = own.filter(({ isRunning }) => isRunning)
  const last = own.toSorted((a, b) => a.run.updatedAt - b.run.updatedAt).slice(-1)
  const others = elsewhere(snapshot)
  const lines = [
    ...(snapshot.problem ? [wrapped(snapshot.problem, "error")] : []),
    ...settings(snapshot).map((text) => line(text, "muted")),
    ...pauseLines(snapshot),
    ...(running.length > 0 ? running : last).flatMap((followed) => runBlock(followed, snapshot)),
    ...others.map((text) => line(text, "muted")),
    ...(running.length + others.length > 0 ? [line("/cancel-task stops one, /stop all", "muted")] : []),
  ]
  return lines.length > 0 ? [line("Team", "plain"), ...lines] : []
}

/** For when the sidebar is hidden. It takes rows from the chat, so it leaves out what is over. */
export function stripLines(snapshot: Snapshot, columns: number): Line[] {
  const running = ownRuns(snapshot).filter(({ isRunning }) => isRunning)
  const rows = running.flatMap((followed) => taskRows(followed, snapshot))
  const unfinished = rows.filter(({ state }) => !state.outcome)
  const runs = running.map(({ run }) => run)
  const team = runs.length > 0 ? [`Team: ${tally(runs)}`] : []
  const summary = [...team, ...settings(snapshot), ...elsewhere(snapshot)].join(" · ")
  return [
    ...(summary ? [wrapped(summary, "muted", runs.length > 0 ? spending(runs) : undefined)] : []),
    ...mostPressing(unfinished, STRIP_TASKS).map((row) => stripRow(row, rows, columns)),
    ...pauseLines(snapshot),
  ]
}

function stripRow(row: TaskRow, among: TaskRow[], columns: number): Line {
  const { mark, tone } = lookOf(row)
  const doing = printable(heldBy(row) ?? `${stateOf(row)} · ${worker(row)}`)
  const room = columns - effort(row).length - 1
  const name = cutName(row.name, Math.max(STRIP_NAME_COLUMNS, room - Bun.stringWidth(`${mark}  · ${doing}`)), among)
  return line(cut(`${mark} ${name} · ${doing}`, room), tone, effort(row))
}

/** A run's tasks, each followed by those that its child started. */
export function taskRows({ run, isRunning }: FollowedRun, snapshot: Snapshot, prefix = ""): TaskRow[] {
  const namesakes = Map.groupBy(run.tasks.values(), nameOf)
  return [...run.tasks].flatMap(([id, state]) => {
    const status = shownStatus(state, isRunning)
    const ms = activeMs(state, isRunning ? snapshot.now : run.updatedAt)
    const nested = snapshot.runs.filter(({ run: { parent } }) => parent?.run === run.id && parent.task === id)
    const name = nameOf(state)
    const suffix = namesakes.get(name)?.length === 1 ? "" : ` (${printable(id)})`
    const row: TaskRow = { run, state, name: prefix + name + suffix, status, ms }
    return [row, ...nested.flatMap((inner) => taskRows(inner, snapshot, "↳ "))]
  })
}

/** The description of a task that fans out is a template, which only its items fill. */
function nameOf({ task: { id, description = "", each } }: TaskState): string {
  return (each && description.includes("${") ? "" : printable(description)) || printable(id)
}

/** The agent's own edits are left out, unless they were judged. */
function ownRuns({ runs, sessionID }: Snapshot): FollowedRun[] {
  const isNews = ({ run, isRunning }: FollowedRun): boolean => run.kind !== "turn" || isRunning || Boolean(run.gate)
  return runs.filter((each) => each.run.sessionID === sessionID && !each.run.parent && isNews(each))
}

function elsewhere({ runs, sessionID }: Snapshot): string[] {
  const { length } = runs.filter(({ run, isRunning }) => isRunning && !run.parent && run.sessionID !== sessionID)
  return length > 0 ? [`${plural(length, "run")} in other sessions`] : []
}

function runBlock(followed: FollowedRun, snapshot: Snapshot): Line[] {
  const rows = taskRows(followed, snapshot)
  const shown = mostPressing(rows, SIDEBAR_TASKS)
  const isInterrupted = !followed.isRunning && followed.run.endedAt === undefined
  return [
    ...(followed.run.subject && followed.run.budget.usd === 0
      ? []
      : [wrapped(`Spent ${spending([followed.run])}`, "muted")]),
    wrapped(isInterrupted ? 'Interrupted: say "resume"' : tally([followed.run]), "muted"),
    ...gateNotes(followed.run).map(({ text, tone }) => wrapped(cut(text, NOTE_COLUMNS), NOTE_TONES[tone])),
    ...shown.flatMap((row) => taskBlock(row, rows)),
    ...(rows.length > shown.length ? [{ ...line(`and ${rows.length - shown.length} more`, "muted"), indent: 2 }] : []),
  ]
}

function taskBlock(row: TaskRow, among: TaskRow[]): Line[] {
  const { mark, tone } = lookOf(row)
  const { outcome } = row.state
  const [warning] = warningsOf(row)
  const note = outcome?.status === "failed" ? outcome.detail.split("\n")[0] : (heldBy(row) ?? warning)
  const { proof, evidence, commands, files, ranges, isKept } = resultOf(row.run, row.state)
  const changed = [
    plural(files.length, "file"),
    ...ranges.map(({ from, to }) => `${from.slice(0, 7)}..${to.slice(0, 7)}`),
    ...(isKept ? [row.run.endedAt === undefined ? "not landed yet" : "kept: /run-apply"] : []),
  ]
  const hasStarted = row.state.spans.some(({ phase }) => phase !== "queued")
  return [
    line(
      `${mark} ${cutName(row.name, SIDEBAR_COLUMNS - `${mark}  ${stateOf(row)}`.length, among)}`,
      tone,
      stateOf(row),
    ),
    ...(succeeded(outcome) ? [] : [{ ...wrapped(worker(row), "muted"), indent: 2 }]),
    ...(hasStarted ? [{ ...line(effort(row), "muted"), indent: 2 }] : []),
    ...(proof ? [{ ...line(`${evidence?.kind}: ${commands.join(", ") || "the gate"}`, "muted"), indent: 2 }] : []),
    ...(files.length > 0 ? [{ ...line(changed.join(" · "), "muted"), indent: 2 }] : []),
    ...(note ? [{ ...wrapped(cut(printable(note), 2 * SIDEBAR_COLUMNS), tone), indent: 2 }] : []),
  ]
}

/** Keeps the order of the plan, so that rows do not jump about. */
function mostPressing(rows: TaskRow[], limit: number): TaskRow[] {
  const kept = new Set(rows.toSorted((a, b) => lookOf(a).rank - lookOf(b).rank).slice(0, limit))
  return rows.filter((row) => kept.has(row))
}

function lookOf(row: TaskRow): { mark: string; tone: Tone; rank: number } {
  return heldBy(row) ? HELD : warningsOf(row).length > 0 ? DOUBTED : LOOKS[row.status]
}

/** Of a task that succeeded. The command is left out, since the sidebar has room for little. */
function warningsOf({ run, state }: TaskRow): string[] {
  if (!succeeded(state.outcome)) return []
  // The gate may yet find the evidence that is lacking.
  const isEarly = evidenceOf(state.outcome)?.kind === "none" && isAtGate(run)
  const doubt = isEarly ? undefined : doubtOf(run, state)?.replace(/^`.*` (passed, but )?/s, "")
  return [...(doubt ? [doubt] : []), ...resultOf(run, state).warnings]
}

function heldBy({ state, status }: TaskRow): string | undefined {
  return state.outcome || status === "interrupted" ? undefined : state.heldBy
}

function stateOf({ state, status }: TaskRow): string {
  const isSentBack = status === "working" && state.answerStands === false
  return isSentBack ? `working, try ${state.iterations + 1}` : status
}

export function worker({ state }: TaskRow): string {
  if (state.items) return plural(state.items.length, state.task.each ? "item" : "attempt")
  const route = state.routes.findLast(({ reviewer }) => !reviewer)?.model
  const model = route?.variant ? `${route.model} (${route.variant})` : route?.model
  return [state.task.agent, model, state.job && "remote"].filter(Boolean).join(" · ")
}

function effort({ ms, state: { usage } }: TaskRow): string {
  return `${clock(ms)} · ${usage.cost === 0 && usage.tokens > 0 ? tokens(usage.tokens) : formatCost(usage.cost)}`
}

function tally(runs: Run[]): string {
  const states = runs.flatMap(talliedTasks)
  const counts = [...Map.groupBy(states, taskStatus)].map(([status, { length }]) => `${length} ${status}`)
  return [counts.join(", "), runs.some(isAtGate) && AT_GATE].filter(Boolean).join(" · ")
}

/** Models with no price go against the token budget, so that is shown where they are in use. */
function spending(runs: Run[]): string {
  const sum = (pick: (run: Run) => number): number => runs.reduce((total, run) => total + pick(run), 0)
  const [cost, unpriced] = [sum((run) => run.spent.cost), sum((run) => run.spent.unpricedTokens)]
  const dollars = `${formatCost(cost)} of ${formatCost(sum((run) => run.budget.usd))}`
  const free = `${compact(unpriced)} of ${tokens(sum((run) => run.budget.tokens))}`
  if (unpriced === 0) return dollars
  return cost === 0 ? free : `${dollars}, ${free}`
}

function settings({ profile, routing: { tier, model } }: Snapshot): string[] {
  return [...(profile ? [`Profile ${profile}`] : []), ...(tier ? [`Tier ${tier} (${model})`] : [])]
}

function pauseLines({ routing: { pause }, now }: Snapshot): Line[] {
  if (!pause) return []
  const left = clock(Math.max(0, pause.until - now))
  const texts = {
    waiting: `Waiting for a model: ${left} left`,
    parked: `Parked: continues in ${left}`,
    held: "Parked: type /adaptive resume",
  }
  return [line(texts[pause.kind], "warning")]
}

/** Whole seconds, because the screen is drawn once a second. */
function clock(ms: number): string {
  return ms < 10_000 ? `${Math.floor(ms / 1000)}s` : formatDuration(ms)
}

function compact(count: number): string {
  return count.toLocaleString("en", { notation: "compact" })
}

function tokens(count: number): string {
  return `${compact(count)} tokens`
}

function line(text: string, tone: Tone, aside?: string): Line {
  return { text: printable(text), tone, aside }
}

function wrapped(text: string, tone: Tone, aside?: string): Line {
  return { ...line(text, tone, aside), wraps: true }
}
