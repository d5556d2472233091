import { listed, oneLine } from "../../base/format.ts"
import { isSecretFile } from "../../base/secrets.ts"
import { patchOf } from "../../git/changes.ts"
import { pathsOf } from "../../git/trees.ts"
import type { Whereabouts } from "../../run/events.ts"
import { whereIs } from "../../run/result.ts"
import type { Run, TaskState } from "../../run/state.ts"
import { storeOf } from "../landing/moves.ts"
import { chosenTasks, piecesOf } from "./pieces.ts"

const AWAY: Partial<Record<Whereabouts, string>> = { out: "undone", kept: "not landed", nowhere: "discarded" }

/** A patch a task, oldest first, of that task's work alone. `git apply` takes them as they are. */
export async function diffOf(run: Run, task: string | undefined): Promise<string> {
  const store = await storeOf(run)
  const patches: string[] = []
  for (const { state, differences, by } of await piecesOf(store, run, chosenTasks(run, task))) {
    const hidden = pathsOf(differences).filter(isSecretFile)
    const notes = [
      by === "unknown" ? "by its shell or by the user" : awayLabel(run, state),
      hidden.length > 0 && `without ${listed(hidden)}, which may hold keys`,
    ]
    const heading = oneLine(state.task.id + notes.map((note) => (note ? ` (${note})` : "")).join(""))
    patches.push(`# ${heading}\n${await patchOf(store, differences)}`)
  }
  return patches.join("\n") || `${task ?? run.id} has no changes to show.`
}

/** Why the user does not have a task's work, if so. */
export function awayLabel(run: Run, state: TaskState): string | undefined {
  return AWAY[whereIs(run, state) ?? "working-tree"]
}
