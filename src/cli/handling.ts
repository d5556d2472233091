import { type CommandDef, defineCommand } from "citty"
import { findProject } from "../base/project.ts"
import { findRun } from "../engine/control.ts"
import { type Action, canBeHandled, intend } from "../engine/handling/actions.ts"
import { goAhead } from "./consent.ts"
import { printable } from "./live-progress.ts"

export const subjectArgs = {
  run: { type: "positional", required: false, description: "A run's id; by default the latest that fits" },
  task: { type: "string", valueHint: "id", description: "Only this task" },
} as const

const args = { ...subjectArgs, yes: { type: "boolean", description: "Do not ask first" } } as const

export function actionCommand(action: Action, description: string): CommandDef<typeof args> {
  return defineCommand({
    meta: { name: action, description },
    args,
    async run({ args: { run: id, task, yes } }) {
      const run = findRun(findProject(process.cwd()), id, (stored) => canBeHandled(action, stored, task))
      const { says, carryOut } = await intend(action, run, task)
      console.log(printable(says))
      await goAhead(yes)
      console.log(await carryOut())
    },
  })
}
