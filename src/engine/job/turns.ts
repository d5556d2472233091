// A chat's own edits from one message to the next, and under `ultrawork` their way through the judge.
import followUpText from "../../../rules/own-work-failed.md" with { type: "text" }
import type { App } from "../../app.ts"
import { fill } from "../../base/template.ts"
import { readRun } from "../../journal/runs.ts"
import { fenceOutput } from "../../prompt/sanitizer.ts"
import type { CheckResult } from "../../run/events.ts"
import type { Run } from "../../run/state.ts"
import { cancelRun, type LiveRun } from "../live.ts"
import { chatSummary } from "../report/chat.ts"
import { unlessUserWrites } from "../speaking.ts"
import { judgeOwnEdits } from "../start.ts"
import { beginOwnEdits, type OwnEdits } from "./own-edits.ts"

const MAX_FOLLOW_UPS = 2

export type Turn = {
  before(paths: string[]): Promise<void>
  after(paths?: string[]): Promise<void>
  /** Before a run starts or work is moved, so that what came before and what comes after can be undone in order. */
  split(): Promise<void>
  /** The agent has answered. Gives the follow-up, if the judge sends its work back. */
  end(answer: string): Promise<string | undefined>
  stop(): Promise<void>
}

export function turnIn(app: App, sessionID: string, agent: string, isJudged: boolean): Turn {
  let current: Promise<OwnEdits> | undefined
  const unjudged: OwnEdits[] = []
  let judging: LiveRun | undefined
  let [followUps, isStopped] = [0, false]

  async function split(answer?: string): Promise<void> {
    const closing = current
    current = undefined
    const edits = await closing
    if (edits && (await edits.pause(answer)) && isJudged) unjudged.push(edits)
  }

  async function complaintAbout({ id }: OwnEdits): Promise<CheckResult | "put off" | undefined> {
    if (!readRun(id)?.start) return undefined
    judging = await judgeOwnEdits(app, readRun(id) as Run)
    if (isStopped) cancelRun(judging, "the turn was stopped")
    if (!(await unlessUserWrites(sessionID, judging.done))) {
      cancelRun(judging, "the user wrote")
      await judging.done
      return "put off"
    }
    const { run } = judging
    const state = run.tasks.get(agent)
    if (!isStopped && state?.outcome?.status === "failed" && followUps < MAX_FOLLOW_UPS) return state.checks.at(-1)
    const summary = chatSummary(run)
    if (summary) await app.host.show(sessionID, summary.text, summary.level)
    return undefined
  }

  return {
    split,
    async before(paths) {
      current ??= beginOwnEdits(app, sessionID, agent, isJudged)
      await (await current).before(paths)
    },
    after: async (paths) => (await current)?.after(paths),
    async end(answer) {
      await split(answer)
      for (let edits = unjudged.shift(); edits && !isStopped; edits = unjudged.shift()) {
        const complaint = await complaintAbout(edits)
        if (!complaint) continue
        // The mend, or what the user now asks for, belongs to the same work, and is judged with it.
        current = Promise.resolve(edits)
        await edits.before([])
        if (complaint === "put off") return undefined
        followUps += 1
        return fill(followUpText, {
          name: complaint.name,
          output: fenceOutput(complaint.output),
          advice: complaint.advice ?? "",
        })
      }
      return undefined
    },
    async stop() {
      isStopped = true
      if (judging) cancelRun(judging, "the turn was stopped")
      await split()
    },
  }
}
