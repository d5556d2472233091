import { listed, oneLine } from "../../base/format.ts"
import { mayHoldKeys } from "../../git/changes.ts"
import { git } from "../../git/git.ts"
import { treesOf } from "../../git/trees.ts"
import type { Whereabouts } from "../../run/events.ts"
import { whereIs } from "../../run/result.ts"
import type { Run } from "../../run/state.ts"
import { editsFolder } from "../folders.ts"
import { checkoutOfRun, chosenTasks, piecesOf } from "./pieces.ts"

const AWAY: Partial<Record<Whereabouts, string>> = { out: " (undone)", kept: " (not landed)", nowhere: " (discarded)" }

/** A patch a task, oldest first, of that task's work alone. `git apply` takes them as they are. */
export async function diffOf(run: Run, task: string | undefined): Promise<string> {
  const checkout = checkoutOfRun(run)
  const trees = await treesOf(checkout, editsFolder(run.id))
  const empty = await git(checkout, ["mktree"], { env: trees.env, input: "" })
  const patches: string[] = []
  for (const { state, differences } of await piecesOf(run, chosenTasks(run, task))) {
    const hidden = differences.map(({ path }) => path).filter(mayHoldKeys)
    const shown = differences.filter(({ path }) => !hidden.includes(path))
    const sides = (["before", "after"] as const).map((side) =>
      trees.changed(
        empty,
        shown.map((file) => [file.path, file[side]]),
      ),
    )
    const patch = await git(checkout, ["diff-tree", "-p", "-M", ...(await Promise.all(sides))], { env: trees.env })
    const note = hidden.length > 0 ? ` (without ${listed(hidden)}, which may hold keys)` : ""
    patches.push(`# ${oneLine(state.task.id + (AWAY[whereIs(state) ?? "working-tree"] ?? "") + note)}\n${patch}`)
  }
  return patches.join("\n") || `${task ?? run.id} has no changes to show.`
}
