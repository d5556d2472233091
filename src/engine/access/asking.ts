import type { Host } from "../../host/port.ts"
import { holdUp, type LiveTask, lineage } from "../live.ts"
import { ancestorsOf } from "./caller.ts"

/**
 * Notes that a child waits for a permission. The hosts put the question in the session where the child began, and a
 * run that was resumed or a child that was continued may be watched from another.
 */
export async function noteAsking(task: LiveTask, childID: string, what: string): Promise<void> {
  const { host } = task.live.app
  const asks = `asks for ${what}`
  holdUp(task, asks)
  const watched = (lineage(task).at(-1) ?? task).live.run.sessionID
  const [home, here] = await Promise.all([rootOf(host, childID), rootOf(host, watched)])
  if (home === here || host.headless || task.state.heldBy !== asks) return
  holdUp(task, `${asks}, in an earlier session`)
  const advice = `OpenCode shows the question only in the session where the task began (${home}): open that with /sessions.`
  await host.show(here, `Task ${task.state.task.id} ${asks}. ${advice}`, "warning")
}

async function rootOf(host: Host, sessionID: string): Promise<string> {
  return (await ancestorsOf(host, sessionID)).at(-1) ?? sessionID
}
