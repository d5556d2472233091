import { headOf } from "../base/clip.ts"
import type { Project } from "../base/project.ts"
import type { Action } from "../engine/actions/actions.ts"
import { findRun, hasTask } from "../engine/control.ts"
import type { StoredRun } from "../journal/runs.ts"
import type { Command } from "./command.ts"

const MAX_SHOWN_DIFF = 20_000

const DESCRIPTIONS: Record<Action, string> = {
  apply: "Bring kept or undone work, or a run's branch, into the checkout",
  undo: "Take out the work of this chat's last message, or of a run",
  discard: "Delete a run's kept work, or its branch",
}

/** `[run] [task]`, where a task's id may have spaces, or `--job`. */
function subjectOf(text: string): { id?: string; task?: string; isJob?: boolean } {
  const [, id, task] = /^(run_\w+)?\s*(.*)$/s.exec(text) ?? []
  return text === "--job" ? { isJob: true } : { id, task: task || undefined }
}

/** With no id, never another chat's. */
function runFor(
  project: Project,
  sessionID: string,
  id: string | undefined,
  fits: (run: StoredRun) => boolean,
): StoredRun {
  try {
    return findRun(project, id, (run) => run.sessionID === sessionID && fits(run))
  } catch (error) {
    throw id ? error : new Error("This chat has no work that fits. For another's, give the id that /runs shows.")
  }
}

const diffCommand: Command = {
  name: "run-diff",
  description: "Show what this chat, or one run, has changed: /run-diff [id] [task]",
  async run(text, sessionID, { project }) {
    const { id, task } = subjectOf(text)
    const run = id || task ? runFor(project, sessionID, id, hasTask(task)) : undefined
    const diff = run
      ? await (await import("../engine/actions/diff.ts")).diffOf(run, task)
      : await (await import("../engine/job/actions.ts")).diffOfJob(
          (await import("../engine/job/job.ts")).jobOf(project, sessionID),
        )
    const rest = diff.length > MAX_SHOWN_DIFF ? `\n\nThe rest: opencode-ultra diff ${run?.id ?? "--job"}` : ""
    return { show: headOf(diff, MAX_SHOWN_DIFF) + rest }
  },
}

function actionCommand(action: Action): Command {
  return {
    name: `run-${action}`,
    description: `${DESCRIPTIONS[action]}: /run-${action} [id] [task]${action === "discard" ? "" : ", or --job"}`,
    async run(text, sessionID, { project }) {
      const { id, task, isJob = false } = subjectOf(text)
      const [{ canBeHandled, confirmByRepeating, intend }, { intendForAll, runsToMove }, { jobOf, presentIn }] =
        await Promise.all([
          import("../engine/actions/actions.ts"),
          import("../engine/job/actions.ts"),
          import("../engine/job/job.ts"),
        ])
      if (isJob && action === "discard") throw new Error("It takes one run at a time.")
      const job = id || task ? [] : jobOf(project, sessionID)
      const runs = action === "discard" ? [] : runsToMove(action, job, isJob)
      const intent =
        action !== "discard" && (isJob || runs.length > 0)
          ? await intendForAll(action, runs)
          : await intend(
              action,
              runFor(project, sessionID, id, (run) => canBeHandled(action, run, task)),
              task,
            )
      const passedOver =
        action === "undo" &&
        !isJob &&
        job.slice(job.indexOf(runs[0] as StoredRun) + 1).findLast((run) => presentIn(run).length > 0)
      const risk =
        passedOver &&
        `${passedOver.id} changed files only by a shell, which no undo covers, so this takes out the work before it.`
      confirmByRepeating(sessionID, { ...intent, risk: intent.risk ?? (risk || undefined) })
      return { show: `${intent.says}\n${await intent.carryOut()}` }
    },
  }
}

/** OpenCode has an /undo of its own, hence the prefix. */
export const handlingCommands: Command[] = [diffCommand, ...(["apply", "undo", "discard"] as const).map(actionCommand)]
