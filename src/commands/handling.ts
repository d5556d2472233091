import { headOf } from "../base/clip.ts"
import { findRun, hasTask } from "../engine/control.ts"
import type { Action } from "../engine/handling/actions.ts"
import { confirmByRepeating } from "../engine/handling/confirming.ts"
import type { Command } from "./command.ts"

const MAX_SHOWN_DIFF = 20_000

const DESCRIPTIONS: Record<Action, string> = {
  apply: "Bring kept or undone work, or a run's branch, into the checkout",
  undo: "Take a run's work out again",
  discard: "Delete a run's kept work, or its branch",
}

/** `[run] [task]`, where a task's id may have spaces. */
function subjectOf(text: string): { id?: string; task?: string } {
  const [, id, task] = /^(run_\w+)?\s*(.*)$/s.exec(text) ?? []
  return { id, task: task || undefined }
}

const diffCommand: Command = {
  name: "run-diff",
  description: "Show what a run changed: /run-diff [id] [task]",
  async run(text, _sessionID, { project }) {
    const { id, task } = subjectOf(text)
    const run = findRun(project, id, hasTask(task))
    const diff = await (await import("../engine/handling/diff.ts")).diffOf(run, task)
    const rest = diff.length > MAX_SHOWN_DIFF ? `\n\nThe rest: opencode-ultra diff ${run.id}` : ""
    return { show: headOf(diff, MAX_SHOWN_DIFF) + rest }
  },
}

function actionCommand(action: Action): Command {
  return {
    name: `run-${action}`,
    description: `${DESCRIPTIONS[action]}: /run-${action} [id] [task]`,
    async run(text, sessionID, { project }) {
      const { id, task } = subjectOf(text)
      const { canBeHandled, intend } = await import("../engine/handling/actions.ts")
      const run = findRun(project, id, (stored) => canBeHandled(action, stored, task))
      const intent = await intend(action, run, task)
      const isOthers = !id && run.sessionID !== sessionID
      const risk = isOthers ? `${run.id} was not started in this chat. ${intent.says}` : intent.risk
      confirmByRepeating(sessionID, { ...intent, risk })
      return { show: `${intent.says}\n${await intent.carryOut()}` }
    },
  }
}

/** OpenCode has an /undo of its own, hence the prefix. */
export const handlingCommands: Command[] = [diffCommand, ...(["apply", "undo", "discard"] as const).map(actionCommand)]
