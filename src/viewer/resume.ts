import { formatCost } from "../base/format.ts"
import { findProject } from "../base/project.ts"
import { overBudget } from "../engine/budget.ts"
import { isResumable } from "../engine/control.ts"
import { budgetToGoOn, nextSteps, resumingInShell } from "../engine/report/advice.ts"
import { orderResults, takeViewerOrder, viewerOrders } from "../headless/mailbox.ts"
import type { StoredRun } from "../journal/runs.ts"
import { Refusal } from "./refusal.ts"

const POLL_MS = 100
const PICK_UP_MS = 5000
const ANSWER_MS = 60_000

export type ResumeOffer = {
  /** Does the same in a shell, in the run's folder. */
  command: string
  /** Which budget is spent, if one is. */
  stopped?: string
  /** A new total to suggest. The resume needs one if this is there. */
  budgetUsd?: number
  advice: string[]
}

/** A child's own run goes on when its parent's does. */
export function resumeOffer(run: StoredRun): ResumeOffer | undefined {
  if (!isResumable(run) || run.parent) return undefined
  const { plain, withCheck, apply } = resumingInShell(run)
  const advice = nextSteps(run, { plain: "Resume", withCheck, apply })
  return { command: plain, stopped: overBudget(run), budgetUsd: budgetToGoOn(run), advice }
}

/** Hands the run to an OpenCode that is open in its project, and waits until that has started it. */
export async function resume(run: StoredRun, budgetUsd: number | undefined): Promise<{ resumed: true }> {
  if (run.parent) throw new Refusal(409, `This run is part of ${run.parent.run}. Resume that one.`)
  if (!isResumable(run))
    throw new Refusal(409, "Only a run of your own that is unfinished or interrupted can be resumed.")
  if (run.spent.cost >= (budgetUsd ?? run.budget.usd))
    throw new Refusal(400, `This run has spent ${formatCost(run.spent.cost)}, so it needs a budget above that.`)

  const command = `opencode-ultra resume ${run.id}${budgetUsd ? ` --budget ${budgetUsd}` : ""}`
  const key = `${findProject(run.directory).root}\n${crypto.randomUUID()}`
  const until = Date.now() + PICK_UP_MS
  viewerOrders.put(key, { runID: run.id, sessionID: run.sessionID, budgetUsd, until, resumes: run.resumedAt.length })
  for (; Date.now() < until + ANSWER_MS; await Bun.sleep(POLL_MS)) {
    const result = orderResults.get(key)
    if (result) orderResults.delete(key)
    if (result?.error !== undefined) throw new Refusal(409, result.error)
    if (result) return { resumed: true }
    if (Date.now() > until && takeViewerOrder(key)) {
      const ways = `Open OpenCode in ${run.directory} and try again, or run this there: ${command}`
      throw new Refusal(409, `No OpenCode that has this run's session is open. ${ways}`)
    }
  }
  throw new Refusal(504, "OpenCode took the request, and has not answered. The run may yet start.")
}
