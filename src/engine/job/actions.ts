// Diff, undo and apply for several runs at once: a whole job, or the work of one message.

import { messageOf } from "../../base/errors.ts"
import { listed } from "../../base/format.ts"
import { isSecretFile } from "../../base/secrets.ts"
import { patchOf } from "../../git/changes.ts"
import type { Store } from "../../git/store.ts"
import { type Difference, pathsOf } from "../../git/trees.ts"
import { readRun, type StoredRun } from "../../journal/runs.ts"
import { undoing } from "../../landing/merge.ts"
import { InTheWay } from "../../landing/obstacles.ts"
import { mergeAll, snapshotFor } from "../../landing/plans.ts"
import { whereIs } from "../../run/result.ts"
import type { Run } from "../../run/state.ts"
import { type Intent, intend } from "../actions/actions.ts"
import { diffOf } from "../actions/diff.ts"
import { filesOf } from "../actions/pieces.ts"
import { topOf } from "../folders.ts"
import { piecesOfJob, presentIn, storeOfJob } from "./job.ts"

/** What the job has done to the files as they are now, and which files may have been changed by someone else. */
export async function netChange(job: Run[]): Promise<{ store: Store; differences: Difference[]; unsure: string[] }> {
  const last = job.at(-1) as Run
  const store = await storeOfJob(topOf(last, last.directory), job, last.id)
  const { unknown = [], own = [] } = Object.groupBy(await piecesOfJob(store, job), ({ by }) =>
    by === "unknown" ? by : "own",
  )
  const backwards = undoing(own)
  const { tree } = await snapshotFor(store, backwards)
  return {
    store,
    differences: await store.differences(await mergeAll(store, tree, backwards), tree),
    unsure: filesOf(unknown),
  }
}

/** One patch, without the user's edits. Where they have rewritten the job's lines, it is a patch for each run. */
export async function diffOfJob(job: Run[]): Promise<string> {
  const present = job.filter((run) => presentIn(run).length > 0)
  const eachOf = async (runs: Run[]): Promise<string> =>
    (await Promise.all(runs.map((run) => diffOf(run, undefined)))).join("\n")
  if (job.length === 0) throw new Error("This chat has changed nothing here. List the runs, and name one.")
  if (present.length === 0) return eachOf(job.slice(-1))
  try {
    const { store, differences, unsure } = await netChange(present)
    const hidden = pathsOf(differences).filter(isSecretFile)
    const notes = [
      `# The job: ${listed(present.map(({ id }) => id))}`,
      ...(hidden.length > 0 ? [`# Without ${listed(hidden)}, which may hold keys`] : []),
      ...(unsure.length > 0 ? [`# Not shown is what changed by a shell or by your hand: ${listed(unsure)}`] : []),
    ]
    return [...notes, await patchOf(store, differences)].join("\n")
  } catch (error) {
    if (!(error instanceof InTheWay)) throw error
    return `# Later edits overlap the job's in ${listed(error.files)}, so each run is shown by itself\n${await eachOf(present)}`
  }
}

/** The runs that an undo takes out or an apply brings back, in that order: all of them, or those of one message. */
export function runsToMove(action: "apply" | "undo", job: StoredRun[], isWhole: boolean): StoredRun[] {
  const isCovered = (run: Run): boolean =>
    presentIn(run).some(({ task, writes, changes }) => task.isolate || writes?.length || changes?.edits)
  const isUndone = (run: Run): boolean =>
    run.tasks.values().some((state) => state.moved && whereIs(run, state) === "out")
  const since = isWhole ? 0 : job.findLastIndex(isCovered) + 1
  const runs = action === "undo" ? job.filter(isCovered).reverse() : job.slice(since).filter(isUndone)
  const messageKey = ({ message, id }: Run): string | number => message?.at ?? id
  return runs.filter((run) => isWhole || messageKey(run) === messageKey(runs[0] as Run))
}

/** Each run is moved by itself, since it builds on the files that the one before leaves. Conflicts are looked for first. */
export async function intendForAll(action: "apply" | "undo", runs: StoredRun[]): Promise<Intent> {
  const [first, ...rest] = runs
  if (!first)
    throw new Error(
      `Nothing was changed. This job has no work ${action === "undo" ? "in the checkout" : "that was undone"}.`,
    )
  const intent = await intend(action, first)
  if (rest.length === 0) return intent
  const busy = rest.find(({ status }) => status === "running")
  if (busy) throw new Error(`Nothing was changed. ${busy.id} has not ended. Wait for it, or cancel it.`)
  if (action === "undo" && first.start)
    await netChange(runs.toReversed()).catch((error) => {
      if (error instanceof InTheWay)
        throw new Error(`Nothing was changed. The work conflicts with later changes to ${listed(error.files)}.`)
    })
  const then = rest.map(({ id, tasks }) => {
    const files = new Set(
      tasks
        .values()
        .flatMap(({ task, changes, written }) => (task.isolate ? changes?.files : (written ?? changes?.files)) ?? []),
    )
    return `Then the same for ${id}, which changed ${listed([...files])}.`
  })
  async function carryOut(): Promise<string> {
    const said = [await intent.carryOut()]
    for (const [index, { id }] of rest.entries()) {
      const next = intend(action, readRun(id) as StoredRun).then((each) => each.carryOut())
      said.push(
        await next.catch((error) => {
          const done = runs.slice(0, index + 1).map((run) => run.id)
          throw new Error(`That was done only for ${listed(done)}. For ${id}: ${messageOf(error)}`)
        }),
      )
    }
    const partial = said.filter((text) => text.startsWith("Taken out in part"))
    return [...new Set(partial.length > 0 ? partial : said)].join("\n")
  }
  return { ...intent, says: [intent.says, ...then].join("\n"), carryOut }
}
