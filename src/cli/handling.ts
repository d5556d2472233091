import { type CommandDef, defineCommand } from "citty"
import { findProject } from "../base/project.ts"
import { type Action, canBeHandled, intend } from "../engine/actions/actions.ts"
import { findRun } from "../engine/control.ts"
import { intendForAll, runsToMove } from "../engine/job/actions.ts"
import { jobOf } from "../engine/job/job.ts"
import type { StoredRun } from "../journal/runs.ts"
import { goAhead } from "./consent.ts"
import { printable } from "./live-progress.ts"

export const subjectArgs = {
  run: { type: "positional", required: false, description: "A run's id; by default the latest that fits" },
  task: { type: "string", valueHint: "id", description: "Only this task" },
  job: { type: "boolean", description: "All the work of the run's chat; by default of the latest in this checkout" },
} as const

/** With `--job`, the runs that are meant. */
export function jobFrom({ run, task, job }: { run?: string; task?: string; job?: boolean }): StoredRun[] | undefined {
  if (job && task) throw new Error("Give --job or --task, not both.")
  const project = findProject(process.cwd())
  return job ? jobOf(project, run && findRun(project, run).sessionID) : undefined
}

const args = { ...subjectArgs, yes: { type: "boolean", description: "Do not ask first" } } as const

export function actionCommand(action: Action, description: string): CommandDef<typeof args> {
  return defineCommand({
    meta: { name: action, description },
    args,
    async run({ args: { run: id, task, yes, job: isJob } }) {
      const job = jobFrom({ run: id, task, job: isJob })
      if (job && action === "discard") throw new Error("discard takes one run at a time.")
      const { says, carryOut } =
        job && action !== "discard"
          ? await intendForAll(action, runsToMove(action, job, true))
          : await intend(
              action,
              findRun(findProject(process.cwd()), id, (stored) => canBeHandled(action, stored, task)),
              task,
            )
      console.log(printable(says))
      await goAhead(yes)
      console.log(await carryOut())
    },
  })
}
