// Gets messages from `steer` to a task's child. One counts as heard only once a model request holds it.
import { messageOf } from "../../base/errors.ts"
import { unheardBy } from "../../run/state.ts"
import { type LiveTask, record } from "../live.ts"

/** The messages that the child has not been told. The caller must pass them on. */
export function takeSteering({ state, told }: LiveTask): string[] {
  const untold = unheardBy(state).filter(({ id }) => !told.has(id))
  for (const { id } of untold) told.add(id)
  return untold.map(({ message }) => message)
}

/**
 * For a worker that is in a tool call, since only then is another request certain. A message that finds no such moment,
 * or that the host refuses, goes with the next turn.
 */
export async function tellChild(task: LiveTask, sessionID: string): Promise<void> {
  const { live, state, told } = task
  const untold = sessionID === state.sessionID ? unheardBy(state).filter(({ id }) => !told.has(id)) : []
  if (untold.length === 0) return
  await live.app.host.send(sessionID, takeSteering(task).join("\n\n")).catch((error) => {
    for (const { id } of untold) told.delete(id)
    live.app.host.log("warn", `Could not steer ${state.task.id}: ${messageOf(error)}`)
  })
}

/** A request holds all that the child was told. */
export function noteHeard({ live, state, told }: LiveTask): void {
  if (told.size > 0 && !state.outcome) record(live, { type: "heard", task: state.task.id, ids: [...told] })
  told.clear()
}
