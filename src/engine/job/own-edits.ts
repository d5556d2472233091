// What the agent of a chat changes itself. It is journalled as a run that has always ended, so it can be undone at any time.
import { realpathSync } from "node:fs"
import type { App } from "../../app.ts"
import { headOf } from "../../base/clip.ts"
import { messageOf } from "../../base/errors.ts"
import { removeTree } from "../../base/folders.ts"
import { oneLine } from "../../base/format.ts"
import { keepRanges, openStore, storageOf } from "../../git/store.ts"
import { atomically } from "../../journal/database.ts"
import { claimRun, releaseRun } from "../../journal/ownership.ts"
import { appendEvent, createRun, latestSequence, newRunID, readRun, runsSince } from "../../journal/runs.ts"
import type { RunEvent, RunPlan } from "../../run/events.ts"
import type { Run, TaskState } from "../../run/state.ts"
import type { Outcome, Task } from "../../run/task.ts"
import { gatherEvidence } from "../../verify/evidence.ts"
import { topOf } from "../folders.ts"
import { closeStore } from "../retention.ts"
import { changeSince, changesSeen } from "../seen-changes.ts"
import { positionOf, runReviewer } from "../start.ts"
import { latestMessageIn, usersWordsIn } from "../users-words.ts"
import { writeRecorder } from "../writes.ts"
import { markOutdated } from "./outdating.ts"

const MAX_TITLE = 60

export type OwnEdits = {
  id: string
  /** Before a tool that may change files, with the paths that it names. */
  before(paths: string[]): Promise<void>
  after(paths?: string[]): Promise<void>
  /** Records what has changed since the last pause, and gives the run if anything ever did. More edits may follow. */
  pause(answer?: string): Promise<Run | undefined>
}

/** With `isJudged`, the run gets the reviewer that its judge will need. */
export async function beginOwnEdits(app: App, sessionID: string, agent: string, isJudged: boolean): Promise<OwnEdits> {
  const { host, project, config } = app
  const [id, directory] = [newRunID(), realpathSync(host.directory)]
  const position = await positionOf(directory, true)
  const message = latestMessageIn(sessionID)
  const task: Task = {
    id: agent,
    agent,
    prompt: message?.text ?? "",
    needs: [],
    checks: [],
    maxIterations: 1,
    inPlace: true,
    canEdit: true,
  }
  const plan: RunPlan = {
    kind: "turn",
    title: `Own edits: ${headOf(oneLine(task.prompt), MAX_TITLE)}`,
    sessionID,
    directory,
    depth: 1,
    tasks: [task],
    budget: { usd: config().safety.budgetUsd, tokens: config().safety.budgetTokens },
    message,
    ...position,
    ...(isJudged &&
      position.start && { reviewer: runReviewer(config(), {}, await host.agents()), request: usersWordsIn(sessionID) }),
  }
  const storage = storageOf(topOf(plan, directory), id)
  const warn = (error: unknown): undefined => void host.log("warn", `Could not record an edit: ${messageOf(error)}`)
  const store = position.start ? await openStore(storage.checkout, id).catch(warn) : undefined
  let baseline: Promise<{ tree: string; large: string[]; at: number } | undefined> | undefined

  let known: { run: Run; sequence: number } | undefined

  /** The run is read again only when the journal has had another's event, which may be an undo. */
  function current(): Run | undefined {
    return known?.sequence === latestSequence() ? known.run : readRun(id)
  }

  function append(event: RunEvent): Run {
    return atomically(() => {
      const earlier = current()
      if (earlier && !claimRun(id)) throw new Error(`${id} is being undone.`)
      const run = earlier ?? begin()
      appendEvent(run, event)
      releaseRun(id)
      known = { run, sequence: latestSequence() }
      return run
    })
  }

  function begin(): Run {
    const run = createRun(project.repository, plan, id)
    appendEvent(run, { type: "finished", task: agent, outcome: { status: "done", report: "" } })
    appendEvent(run, { type: "ended" })
    return run
  }

  const recorder = writeRecorder(
    storage,
    (write) => append({ type: "wrote", task: agent, files: [write.path], writes: [write] }),
    (_, error) => warn(error),
  )

  async function outcomeNow(earlier: TaskState | undefined, report: string): Promise<Outcome> {
    const before = await baseline
    const { written = [], changes: last } = earlier ?? {}
    if (!store || !before)
      return {
        status: "done",
        report,
        changes: { alteredTests: [], ...last, files: [...new Set([...(last?.files ?? []), ...written])] },
      }
    // Another run may have handed its work over meanwhile.
    const others = runsSince(project.repository, before.at).filter((run) => run.id !== id)
    const landed = others.flatMap((run) => [...run.tasks.values()]).filter(({ landings }) => landings.length > 0)
    const theirs = new Set(landed.flatMap(({ changes }) => changes?.files ?? [])).difference(new Set(written))
    const latest = await changeSince(store, before, (path) => !theirs.has(path))
    const { changes, whole } = await changesSeen(store, earlier ?? {}, latest)
    await keepRanges(store, changes.seen)
    const subject = { tree: whole.to, differences: await store.differences(whole.from, whole.to), commands: [] }
    const evidence = isJudged ? await gatherEvidence(store, subject, () => Promise.reject()) : undefined
    return { status: "done", report, changes, evidence }
  }

  return {
    id,
    after: recorder.after,
    async before(paths) {
      baseline ??= store?.snapshot().then((snapshot) => ({ ...snapshot, at: Date.now() }), warn)
      await baseline
      await recorder.before(paths)
    },
    async pause(answer = "") {
      await recorder.after()
      const earlier = current()?.tasks.get(agent)
      const outcome = await outcomeNow(earlier, answer)
      baseline = undefined
      if (!earlier && !outcome.changes?.files.length) return void (await removeTree(storage.folder))
      const run = append({
        type: "turn-ended",
        task: agent,
        request: plan.request && usersWordsIn(sessionID),
        outcome: { ...outcome, ...(!("evidence" in outcome) && { evidence: earlier?.evidence }) } as Outcome,
      })
      await closeStore(run)
      markOutdated(project.repository, run)
      return run
    },
  }
}
