// Work in place, in the user's own files. A file tool's write is recorded as it happens, and nothing else is known.
import { mkdirSync } from "node:fs"
import { join } from "node:path"
import pLimit, { type LimitFunction } from "p-limit"
import { messageOf } from "../../base/errors.ts"
import { listed } from "../../base/format.ts"
import { tryLock } from "../../base/lock.ts"
import { dataFolder } from "../../base/paths.ts"
import { listFiles } from "../../git/files.ts"
import { keepRanges, storageOf } from "../../git/store.ts"
import { contentOf, isSameContent } from "../../landing/contents.ts"
import { type Changes, type Content, failure, type Range } from "../../run/task.ts"
import { beginGate } from "../evidence/starting-tree.ts"
import { recordEvidence } from "../evidence/task-evidence.ts"
import { topOf } from "../folders.ts"
import { endTask, holdUp, type LiveTask, notice, record } from "../live.ts"
import { allTries, changeSince, changesSeen } from "../seen-changes.ts"
import { queueUp } from "../waits.ts"
import { writeRecorder } from "../writes.ts"
import { admitWorker, workUntilPassed } from "./loop.ts"
import { protectedIn } from "./protected-files.ts"
import type { Life, Site } from "./site.ts"

const LITTER = /(^|\/)(node_modules|__pycache__)\//
const LOCK_POLL_MS = 200

/** By checkout, and by the task whose child started the run, which waits for it and must not be waited for. */
const queues = new Map<string, LimitFunction>()

/** One writer at a time works in a checkout, from before its first snapshot until it is disposed of. */
export function inPlace(task: LiveTask): Life {
  const { live, state } = task
  const { run } = live
  const top = topOf(run, run.directory)
  const held = new DisposableStack()
  const [storage, writesBefore] = [storageOf(top, run.id), state.writes?.length ?? 0]
  /** An earlier process may have used the shell too. */
  let usedShell = state.baseline !== undefined
  let protectedFiles = new Map<string, Content | undefined>()
  /** Taken before the checks, whose litter is not the child's work. */
  let answered: Promise<Range | undefined> | undefined

  const warn = (error: unknown): undefined =>
    void live.app.host.log("warn", `Could not compare ${top}: ${messageOf(error)}`)

  const recorder = writeRecorder(
    storage,
    (write) =>
      !state.outcome && record(live, { type: "wrote", task: state.task.id, files: [write.path], writes: [write] }),
    (path, error) => {
      warn(error)
      notice(task, `No copy of ${path} could be saved, so undo and apply may not work.`)
    },
  )

  function afterChange(paths?: string[]): Promise<void> {
    // What an unreported call may have written is as unsure as the shell's work.
    if (!paths && recorder.isWaiting()) usedShell = true
    return recorder.after(paths)
  }

  /** The checkout before this try, and that with the files which the task may have changed. */
  async function look(): Promise<Range | undefined> {
    const { baseline: tree, large = [] } = state
    const own = new Set(state.writes?.slice(writesBefore).map(({ path }) => path))
    return tree ? changeSince(await live.store(), { tree, large }, (path) => usedShell || own.has(path)) : undefined
  }

  const seen = (): Promise<Range | undefined> => answered ?? look().catch(warn)

  async function changes(): Promise<Changes> {
    await afterChange()
    const latest = await seen()
    if (!latest) return { files: state.written ?? [], alteredTests: [] }
    return (await changesSeen(await live.store(), state, latest)).changes
  }

  async function protectedNow(): Promise<Map<string, Content | undefined>> {
    const isProtected = protectedIn(run, state.task)
    const files = isProtected ? (await listFiles(top)).filter((file) => isProtected(file) && !LITTER.test(file)) : []
    return new Map(await pLimit(16).map(files, async (file) => [file, await contentOf(join(top, file))] as const))
  }

  /** They are not put back, since the user may be who changed them. */
  async function refuseProtectedChanges(): Promise<void> {
    const now = await protectedNow()
    const names = new Set([...protectedFiles.keys(), ...now.keys()])
    const changed = [...names].filter((file) => !isSameContent(protectedFiles.get(file), now.get(file)))
    if (changed.length === 0) return
    const detail = `protected files changed, by its shell or by the user's hand, and were left as they are: ${listed(changed)}`
    endTask(task, failure("check", detail))
  }

  const site: Site = {
    directory: run.directory,
    start: () => state.firstBaseline,
    afterChange,
    changes,
    fingerprint: async () => (await seen())?.to ?? JSON.stringify(state.writes?.at(-1)?.to ?? null),

    async beforeTurn() {
      answered = undefined
    },

    async beforeChange(paths, command) {
      if (command !== undefined) usedShell = true
      await recorder.before(paths)
    },

    async collect() {
      await afterChange()
      answered = seen()
      await answered
      if (usedShell) await refuseProtectedChanges()
      return undefined
    },
  }

  async function work(): Promise<void> {
    const key = JSON.stringify([top, run.parent])
    const queue = queues.get(key) ?? pLimit(1)
    queues.set(key, queue)
    held.use(await queueUp(task, queue, "checkout"))
    // The task whose child started a run has the lock already, or works on a copy.
    if (!run.parent) held.use(await lockCheckout(task, top))
    const worker = await admitWorker(task)
    // A checkout too large to snapshot in time still has its writes recorded.
    const snapshot =
      run.start &&
      !state.baseline &&
      (await live
        .store()
        .then((store) => store.snapshot())
        .catch(warn))
    if (snapshot) record(live, { type: "baseline", task: state.task.id, ...snapshot })
    if (state.baseline) beginGate(live, run.line?.base ?? state.baseline)
    protectedFiles = await protectedNow()
    await workUntilPassed(task, site, worker)
    const latest = await seen()
    await recordEvidence(task, latest && (await allTries(await live.store(), state, latest)))
  }

  return {
    work,
    async changes() {
      if (!state.startedAt) return state.changes
      const found = await changes()
      if (found.seen) await keepRanges(await live.store(), found.seen)
      return found
    },
    [Symbol.dispose]: () => held.dispose(),
  }
}

/** Waits for the writer of any other process. A data folder that cannot be written must not stop the work. */
async function lockCheckout(task: LiveTask, top: string): Promise<Disposable | undefined> {
  using _held = { [Symbol.dispose]: () => holdUp(task, undefined) }
  for (let since: number | undefined; ; ) {
    task.stop.signal.throwIfAborted()
    try {
      mkdirSync(dataFolder("writers"), { recursive: true, mode: 0o700 })
      const lock = tryLock(dataFolder("writers", Bun.hash(top).toString(36)))
      if (lock && since) record(task.live, { type: "waited", task: task.state.task.id, for: "checkout", since })
      if (lock) return lock
    } catch (error) {
      return void task.live.app.host.log("warn", `Could not lock ${top}: ${messageOf(error)}`)
    }
    since ??= Date.now()
    notice(task, "It had to wait for a task of another OpenCode that was writing in this checkout.")
    holdUp(task, "another OpenCode is writing in this checkout")
    await Bun.sleep(LOCK_POLL_MS)
  }
}
