import { readRun, requestCancel } from "../journal/runs.ts"
import type { Snapshot } from "./snapshot.ts"
import type { Option, Terminal } from "./terminal.ts"
import { cutName, printable } from "./text.ts"
import { taskRows, worker } from "./view.ts"

export type Opener = (terminal: Terminal, snapshot: Snapshot) => Promise<void>

type Dialog = { slash: string; title: string; key?: string; open: Opener }

type Target = Option & { name: string; runID: string; task?: string }

// These read the config, whose schema is too heavy to load with the terminal.
export const routingMenu: Opener = async (...args) => (await import("./routing/open.ts")).routingMenu(...args)
export const offerTiers: Opener = async (...args) => (await import("./routing/open.ts")).offerTiers(...args)

export const dialogs: Dialog[] = [
  { slash: "cancel-task", title: "Cancel a running task", open: cancelTask },
  { slash: "pick-profile", title: "Pick a config profile", open: pickProfile },
  // The server has an /adaptive too. Of two exact matches the hosts offer first the one that sorts last, hence the space.
  { slash: "adaptive ", title: "Open the routing menu", key: "ctrl+alt+a", open: routingMenu },
]

async function cancelTask(terminal: Terminal, snapshot: Snapshot): Promise<void> {
  if (snapshot.problem) return terminal.toast(`Use /stop instead. ${snapshot.problem}`, "error")
  const targets = cancelTargets(snapshot)
  if (targets.length === 0) {
    const hint = snapshot.routing.pause ? " /stop drops the work that waits for a model." : ""
    return terminal.toast(`No tasks are running.${hint}`, "info")
  }
  const target = targets[(await terminal.select("Cancel a task", targets)) ?? -1]
  if (!target) return
  const { name, runID, task } = target
  // The dialog may have been open for a while.
  const run = readRun(runID)
  if (run?.endedAt || (task && run?.tasks.get(task)?.outcome)) return terminal.toast(`Ended already: ${name}`, "info")
  requestCancel(runID, task)
  terminal.toast(`Cancelling: ${name}`, "info")
}

/** This session's tasks come first. */
function cancelTargets(snapshot: Snapshot): Target[] {
  const running = snapshot.runs.filter(({ run, isRunning }) => isRunning && !run.parent)
  const isElsewhere = (sessionID: string): number => Number(sessionID !== snapshot.sessionID)
  running.sort((a, b) => isElsewhere(a.run.sessionID) - isElsewhere(b.run.sessionID))
  return running.flatMap((followed) => {
    const { id, sessionID } = followed.run
    const category = isElsewhere(sessionID) ? `${id}, in another session` : id
    const rows = taskRows(followed, snapshot)
    const tasks = rows
      .filter(({ state }) => !state.outcome)
      .map((row) => {
        const title = cutName(row.name, 32, rows)
        const shown = { title, description: printable(worker(row)), footer: row.status, category }
        return { ...shown, name: row.name, runID: row.run.id, task: row.state.task.id }
      })
    return tasks.length > 1 ? [...tasks, { title: "The whole run", category, name: id, runID: id }] : tasks
  })
}

async function pickProfile(terminal: Terminal, { profile = "none", profiles, problem }: Snapshot): Promise<void> {
  if (problem) return terminal.toast(`Use /profile instead. ${problem}`, "error")
  if (profiles.length === 0) {
    return terminal.toast('The config defines no profiles. Add them under "profiles" in opencode-ultra.json.', "info")
  }
  const names = [...new Set([...profiles, "none"])]
  const options = names.map((name) => ({ title: printable(name) }))
  const name = names[(await terminal.select("Profile", options, names.indexOf(profile))) ?? -1]
  if (name) await terminal.runCommand("profile", name)
}
