import { listed } from "../../base/format.ts"
import { pathsOf } from "../../git/trees.ts"
import type { Gate, Subject } from "../../run/events.ts"
import { verdictLine } from "../../run/verdicts.ts"
import { readChange } from "../../verify/change.ts"
import { judge } from "../../verify/judge.ts"
import { gateOfRun, inGateWorkspace } from "../evidence/starting-tree.ts"
import { type Actor, record } from "../live.ts"
import { requestReview } from "./rounds.ts"

/** The gate of a run that verifies someone else's change. Gives nothing while the review is still to come. */
export async function judgeSubject(actor: Actor, { from, to }: Subject): Promise<Gate | undefined> {
  const { live, stop } = actor
  const { run } = live
  const store = await live.store()
  const differences = await store.differences(from, to)
  const files = pathsOf(differences)
  if (files.length === 0) {
    record(live, { type: "advised", notices: [`Nothing differs from ${run.subject?.base}.`] })
    return { breakages: [] }
  }
  const steps = [{ files, checks: [], tree: async () => to }]
  const gate = await gateOfRun(run)
  const { verdicts, flaky } = await inGateWorkspace(actor, (trial) => judge(trial, { start: from, steps, gate }))
  const { altered } = await readChange(store, differences, { commands: gate, testFiles: [] })
  const notices = [
    ...(altered.length > 0 ? [`The change alters existing tests or their config: ${listed(altered)}.`] : []),
    ...(run.gateCommands?.length ? [] : ["The project declares no tests. Name them in verify.gate."]),
  ]
  stop.signal.throwIfAborted()
  if (run.reviewer && run.review.readings.length === 0) {
    requestReview(live, {
      range: { from, to },
      tasks: [],
      facts: [...verdicts.map(verdictLine), ...notices],
      testChanges: {},
    })
    return undefined
  }
  if (notices.length > 0) record(live, { type: "advised", notices })
  const breakages = verdicts.flatMap(({ command, outcome, output = "" }) =>
    outcome === "broken"
      ? [{ commands: [command], output, victims: [], culprit: "This change", isRegression: true as const }]
      : [],
  )
  return { breakages, verdicts, flaky }
}
