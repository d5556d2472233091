// Makes a job's work into commits of its own, without the user's edits, and has that tree judged.
import type { App } from "../../app.ts"
import { messageOf } from "../../base/errors.ts"
import { listed } from "../../base/format.ts"
import { replaceKeys } from "../../base/keys.ts"
import { isSecretFile } from "../../base/secrets.ts"
import { commitOf } from "../../git/git.ts"
import { keepSnapshot, type Store } from "../../git/store.ts"
import { pathsOf } from "../../git/trees.ts"
import { ignoredAmong } from "../../git/untracked.ts"
import type { ToolCall } from "../../host/port.ts"
import { newRunID } from "../../journal/runs.ts"
import { makeCommit } from "../../landing/commits.ts"
import { mergerOn } from "../../landing/merge.ts"
import { recentSubjects, subjectFor } from "../../landing/messages.ts"
import type { Run } from "../../run/state.ts"
import { filesOf } from "../actions/pieces.ts"
import type { Caller, LiveRun } from "../live.ts"
import { startOn } from "../review/verification.ts"
import { type JobPiece, piecesOfJob, storeOfJob } from "./job.ts"

/**
 * Starts the run that puts the commits through the repository's hooks and the gate. Its subject then names them.
 * `withOthers` is asked whether to take the files that changed during the job, and that no file tool wrote.
 */
export async function commitJob(
  app: App,
  job: Run[],
  { withOthers }: { withOthers(files: string[]): Promise<boolean> },
  call: ToolCall,
  caller: Caller,
): Promise<{ live: LiveRun; leftOut: string[] }> {
  const { checkout } = app.project
  const start = checkout && job.find((run) => run.start)?.start
  const from = checkout && start && (await commitOf(checkout, start))
  if (job.length === 0) throw new Error("There is no job here yet: no chat has changed anything in this checkout.")
  if (!checkout || !from) throw new Error("Git no longer has the commit that the job started from.")
  const running = job.find(({ endedAt }) => !endedAt)
  if (running) throw new Error(`${running.id} has not ended. Wait for it, or cancel it.`)

  const id = newRunID()
  const store = await storeOfJob(checkout, job, id)
  const all = await piecesOfJob(store, job)
  const unsure = filesOf(all.filter(({ by }) => by === "unknown"))
  const takesOthers = unsure.length > 0 && (await withOthers(unsure))
  const pieces = all.filter(({ by }) => by !== "unknown" || takesOthers)
  const [tracked, ignored] = await Promise.all([store.files(from), ignoredAmong(checkout, filesOf(pieces))])
  const keyed = await secretFilesWithNewKeys(store, pieces)
  const local = filesOf(pieces).filter((path) =>
    tracked.has(path) ? keyed.has(path) : isSecretFile(path) || ignored.includes(path),
  )
  const to = await commitsOf(
    store,
    from,
    pieces.map((piece) => ({ ...piece, differences: piece.differences.filter(({ path }) => !local.includes(path)) })),
  ).catch((error) => {
    if (takesOthers || unsure.length === 0) throw error
    throw new Error(`${messageOf(error)} --others includes what changed by a shell or by your hand: ${listed(unsure)}.`)
  })
  if (to === from) throw new Error("The job has no work in the checkout that could be committed.")
  await keepSnapshot(store, to, from)

  const leftOut = [
    ...(unsure.length > 0 && !takesOthers
      ? [`Left out is what changed by a shell or by your hand: ${listed(unsure)}.`]
      : []),
    ...(local.length > 0 ? [`Left out, since git ignores them or they may hold keys: ${listed(local)}.`] : []),
  ]
  const subject = { from, to, base: from.slice(0, 10), isForPublishing: true }
  return { live: await startOn(app, { id, subject }, call, { caller, budget: { usd: 0, tokens: 0 } }), leftOut }
}

/** No diff shows these files, so the user would publish a key unseen. One that a later commit removes counts too. */
async function secretFilesWithNewKeys(store: Store, pieces: JobPiece[]): Promise<Set<string>> {
  const keyed = new Set<string>()
  for (const { path, before, after } of pieces.flatMap(({ differences }) => differences)) {
    if (!after || !isSecretFile(path)) continue
    const [old, text] = await Promise.all([before ? store.read(before) : "", store.read(after)])
    if (replaceKeys(text, (key) => (old.includes(key) ? key : "")) !== text) keyed.add(path)
  }
  return keyed
}

async function commitsOf(store: Store, from: string, pieces: JobPiece[]): Promise<string> {
  const [merger, recent] = await Promise.all([mergerOn(store, from), recentSubjects(store.checkout)])
  let tip = from
  const groups = [...Map.groupBy(pieces, ({ state }) => state)]
  for (const [index, [{ task, report }, own]] of groups.entries()) {
    for (const { differences } of own) {
      const { conflicts } = await merger.add({ differences })
      if (conflicts.length > 0)
        throw new Error(
          `The work of ${task.id} builds on changes in ${listed(conflicts)} that are no part of the job, so it cannot be committed without them.`,
        )
    }
    // Edits that the user corrected before the agent had answered belong with that correction.
    if (!report && [own, groups[index + 1]?.[1]].every((each) => each?.[0]?.run.kind === "turn")) continue
    const tree = await merger.tree()
    const files = pathsOf(await store.differences(tip, tree))
    const authorship = { answer: report, description: task.description, prompt: withoutKeyword(task.prompt), files }
    if (files.length > 0)
      tip = await makeCommit(store, {
        tree,
        parent: tip,
        message: task.isolate?.message ?? subjectFor(authorship, recent),
      })
  }
  return tip
}

export function withoutKeyword(text: string): string {
  return text.replace(/^\s*(ultrawork|ulw)\b[\s:,]*|[\s,]+(ultrawork|ulw)\s*$/gi, "")
}
