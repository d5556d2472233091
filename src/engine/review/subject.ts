import { listed } from "../../base/format.ts"
import { git } from "../../git/git.ts"
import { pathsOf } from "../../git/trees.ts"
import { makeCommit } from "../../landing/commits.ts"
import { commitRulesOf } from "../../landing/hooks.ts"
import { mergeAll } from "../../landing/plans.ts"
import type { Gate, Subject } from "../../run/events.ts"
import { verdictLine } from "../../run/verdicts.ts"
import { readChange } from "../../verify/change.ts"
import { judge } from "../../verify/judge.ts"
import { gateOfRun, inGateWorkspace } from "../evidence/starting-tree.ts"
import { throughHooks } from "../landing/commits.ts"
import { type Actor, record } from "../live.ts"
import { requestReview } from "./rounds.ts"

/** The gate of a run that verifies someone else's change. Gives nothing while the review is still to come. */
export async function judgeSubject(actor: Actor, subject: Subject): Promise<Gate | undefined> {
  const { live, stop } = actor
  const { run } = live
  const { from, to } = subject
  if (subject.isForPublishing) {
    record(live, {
      type: "subject",
      subject: { ...subject, to: await asUsersCommits(actor, subject), isForPublishing: false },
    })
    return undefined
  }
  const store = await live.store()
  const differences = await store.differences(from, to)
  const files = pathsOf(differences)
  if (files.length === 0) {
    record(live, { type: "advised", notices: [`Nothing differs from ${run.subject?.base}.`] })
    return { breakages: [] }
  }
  const steps = [{ files, checks: [], tree: async () => to }]
  const gate = gateOfRun(run)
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
  return { breakages, verdicts, flaky, tree: await store.treeOf(to) }
}

/** Makes each commit again through the repository's hooks, which may edit it, and signs it. Gives the last. */
async function asUsersCommits(actor: Actor, { from, to }: Subject): Promise<string> {
  const { run } = actor.live
  const store = await actor.live.store()
  const rules = await commitRulesOf(store.checkout)
  let parent = from
  for (const old of (await git(store.checkout, ["rev-list", "--reverse", `${from}..${to}`], store)).split("\n")) {
    const differences = await store.differences(`${old}^`, old)
    const message = await git(store.checkout, ["log", "-1", "--format=%B", old], store)
    // A formatter in a hook may have rewritten the lines that a later commit changes. That commit's file then stands.
    const tree = await mergeAll(store, parent, [{ differences }]).catch(() =>
      store.withSide(parent, differences, "after"),
    )
    const commit = run.hooks
      ? await throughHooks(actor, rules, { tree, parent, message }, pathsOf(differences))
      : { tree, parent, message }
    if ("passed" in commit)
      throw new Error(`the repository's hooks refuse "${message.split("\n")[0]}".\n${commit.output}`)
    parent = await makeCommit(store, { ...commit, signs: run.hooks !== false && rules.signs })
  }
  return parent
}
