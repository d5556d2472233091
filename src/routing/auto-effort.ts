import suggestions from "../../rules/auto-effort.md" with { type: "text" }
import { sessionState } from "../base/session-state.ts"
import { fill } from "../base/template.ts"
import { records } from "../journal/records.ts"
import { isLevel, LEVELS, type Level } from "./effort.ts"

const FLAG = /(?<=^|\s)--auto-effort(?:=(\S*))?(?:[ \t]+|(?=\s|$))/g
const END_OF_FLAGS = /(?<=^|\s)--(?=\s|$)/
/** Quoted text, such as a check command, may mention the flag without meaning it. */
const QUOTED = /(?<=^|[\s=])(?:"[^"\n]*"|'[^'\n]*'|`[^`\n]*`)/g

type AutoEffort = {
  level: Level | "suggested"
  /** The command's text, until the command's own message has passed. */
  awaited?: string
  /** A plan is carried out only after the user's approval, so the flag outlives their message while at "planned". */
  stage?: "planned" | "working"
}

const stateOf = sessionState<{ current?: AutoEffort }>(() => ({}))
const runLevels = records<{ level: Level }>("auto-effort.v1", 200)

/** Removes `--auto-effort[=LEVEL]` from a command's text, and applies it to the run that the command starts. */
export function takeAutoEffort(text: string, sessionID: string): { text: string; notes: string[] } {
  const unquoted = text.replace(QUOTED, (quoted) => "_".repeat(quoted.length))
  const [flag, repeated] = unquoted.slice(0, END_OF_FLAGS.exec(unquoted)?.index).matchAll(FLAG)
  stateOf(sessionID).current = undefined
  if (!flag) return { text, notes: [] }
  if (repeated) throw new Error("Give --auto-effort only once.")

  const level = flag[1]
  if (level !== undefined && !isLevel(level)) {
    const typed = text.slice(flag.index, flag.index + flag[0].length).trim()
    throw new Error(`${typed} names no level. Use --auto-effort alone, or with one of: ${LEVELS.join(", ")}.`)
  }
  const rest = (text.slice(0, flag.index) + text.slice(flag.index + flag[0].length)).trim()
  stateOf(sessionID).current = { level: level ?? "suggested", awaited: rest }
  return { text: rest, notes: level ? [] : [fill(suggestions)] }
}

/** The same for a message with a keyword, whose text stays as it is. Gives the notes for the model. */
export function autoEffortIn(message: string, sessionID: string): string[] {
  if (!message.includes("--auto-effort")) return []
  const { notes } = takeAutoEffort(message, sessionID)
  const { current } = stateOf(sessionID)
  if (current) current.awaited = message
  return notes
}

/** Call with each message from the user. Gives an announcement while the flag holds, and ends it once its run is over. */
export function announceAutoEffort(sessionID: string, message: string): string | undefined {
  const state = stateOf(sessionID)
  const { level, awaited, stage } = state.current ?? {}
  const holds = stage === "planned" || (awaited !== undefined && message.includes(awaited))
  state.current = level && holds ? { level, stage } : undefined
  if (!state.current) return undefined
  return `Auto-effort for this run: ${level === "suggested" ? "each task gets its suggested level" : level}.`
}

/** The level for the user's own turn, while the flag holds. */
export function ownAutoEffort(sessionID: string): Level | undefined {
  const level = stateOf(sessionID).current?.level
  return isLevel(level) ? level : undefined
}

/** The level for a task that is starting. A run keeps its first one, in the background and after a resume. */
export function autoEffortLevel(sessionID: string, agent: string, runID?: string): Level | undefined {
  const { current } = stateOf(sessionID)
  if (current && current.stage !== "working") current.stage = agent === "metis" ? "planned" : "working"
  const kept = runID ? runLevels.get(runID)?.level : undefined
  if (kept) return kept
  const level = current?.level
  if (!isLevel(level)) return undefined
  if (runID) runLevels.put(runID, { level })
  return level
}

/** Tasks that a child delegates belong to the same run. */
export function passOnAutoEffort(runID: string, childID: string): void {
  const level = runLevels.get(runID)?.level
  stateOf(childID).current = level && { level }
}
