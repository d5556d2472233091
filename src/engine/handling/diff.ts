import { listed, oneLine } from "../../base/format.ts"
import { mayHoldKeys } from "../../git/changes.ts"
import { git } from "../../git/git.ts"
import { type Difference, type Trees, treesOf } from "../../git/trees.ts"
import type { Whereabouts } from "../../run/events.ts"
import { whereIs } from "../../run/result.ts"
import type { Run, TaskState } from "../../run/state.ts"
import { editsFolder } from "../folders.ts"
import { checkoutOfRun, chosenTasks, piecesOf } from "./pieces.ts"

const AWAY: Partial<Record<Whereabouts, string>> = { out: "undone", kept: "not landed", nowhere: "discarded" }

/** A patch a task, oldest first, of that task's work alone. `git apply` takes them as they are. */
export async function diffOf(run: Run, task: string | undefined): Promise<string> {
  const trees = await treesOf(checkoutOfRun(run), editsFolder(run.id))
  const patches: string[] = []
  for (const { state, differences } of await piecesOf(run, chosenTasks(run, task))) {
    const hidden = differences.map(({ path }) => path).filter(mayHoldKeys)
    const note = hidden.length > 0 ? ` (without ${listed(hidden)}, which may hold keys)` : ""
    const away = awayLabel(state)
    const heading = oneLine(state.task.id + (away ? ` (${away})` : "") + note)
    patches.push(`# ${heading}\n${await patchOf(trees, differences)}`)
  }
  return patches.join("\n") || `${task ?? run.id} has no changes to show.`
}

/** Why the user does not have a task's work, if so. */
export function awayLabel(state: TaskState): string | undefined {
  return AWAY[whereIs(state) ?? "working-tree"]
}

/** Leaves out the files that may hold keys. */
export async function patchOf(trees: Trees, differences: Difference[], settings?: string[]): Promise<string> {
  const { checkout, env } = trees
  const empty = await git(checkout, ["mktree"], { env, input: "" })
  const shown = differences.filter(({ path }) => !mayHoldKeys(path))
  const sides = (["before", "after"] as const).map((side) =>
    trees.changed(
      empty,
      shown.map((file) => [file.path, file[side]]),
    ),
  )
  return git(checkout, ["diff-tree", "-p", "-M", ...(await Promise.all(sides))], { env, settings })
}
