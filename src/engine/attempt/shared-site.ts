import { join, relative, sep } from "node:path"
import { messageOf } from "../../base/errors.ts"
import { isInside } from "../../base/paths.ts"
import { checkoutOf } from "../../base/project.ts"
import { changesBetween } from "../../git/changes.ts"
import { keepVersions } from "../../git/trees.ts"
import { type Changes, commandsOf } from "../../run/task.ts"
import { statsOf } from "../../workspace/environment/files.ts"
import type { Change } from "../evidence/weighing.ts"
import { editsFolder } from "../folders.ts"
import { type LiveTask, record } from "../live.ts"
import { treesFor } from "../trees.ts"
import { lastWrite, versionOf } from "./file-versions.ts"
import { sharedProtection } from "./shared-protection.ts"
import type { Site } from "./site.ts"

/** The clock that stamps files ticks more coarsely than ours. */
const CLOCK_SLACK_MS = 20

type Period = { from: number; to?: number }

export type SharedSite = Site & {
  /** The checkout's content before the task changed it. */
  start(): Promise<string | undefined>
  /** From there to what its checks last ran on. */
  change(): Promise<Change>
}

/** Work in the checkout itself, beside other tasks. A task that only reads costs no git command at all. */
export function sharedSite(task: LiveTask): SharedSite {
  const { live, state } = task
  const { directory } = live.run
  const checkout = checkoutOf(directory)
  const hasCommands = commandsOf(state.task).length > 0
  const protection = sharedProtection(task)
  const written = new Set<string>()
  /** Which files a shell command, an unknown tool or an earlier process changed can be told only by comparing. */
  let unnamedChanges = hasCommands || state.baseline !== undefined
  /** When its shell was at work. */
  const commands: Period[] = []
  let baselineTaken: Promise<void> | undefined
  /** Taken before the checks, whose litter is not the child's work. */
  let answered: string | undefined

  /** A checkout too large to snapshot in time still has its named writes listed. */
  function warn(error: unknown): undefined {
    live.app.host.log("warn", `Could not compare ${checkout}: ${messageOf(error)}`)
  }

  async function snapshot(): Promise<string | undefined> {
    return (
      checkout &&
      treesFor(live)
        .then((trees) => trees.snapshot())
        .catch(warn)
    )
  }

  async function takeBaseline(): Promise<void> {
    const tree = !state.baseline && (await snapshot())
    if (tree && !state.outcome) record(live, { type: "baseline", task: state.task.id, tree })
  }

  async function start(): Promise<string | undefined> {
    baselineTaken ??= takeBaseline()
    await baselineTaken
    return state.baseline
  }

  /** Lets another process tell this task's edits from its neighbours', while it works and after a crash. */
  function noteWrites(paths: string[]): void {
    const top = checkout ?? directory
    const files = paths
      .filter((path) => isInside(top, path))
      .map((path) => relative(top, path).replaceAll(sep, "/"))
      .filter((file) => !state.written?.includes(file))
    if (files.length > 0 && !state.outcome) record(live, { type: "wrote", task: state.task.id, files })
  }

  function isOwn(file: string): boolean {
    const path = join(checkout ?? directory, file)
    return written.has(path) || (unnamedChanges && (lastWrite(path)?.at ?? 0) < (state.startedAt ?? 0))
  }

  /** What the user saved while the child was only thinking must not go when the task is undone. */
  function isSurelyOwn(path: string): boolean {
    const changedAt = statsOf(path)?.ctimeMs
    const isWithin = ({ from, to = Infinity }: Period): boolean =>
      !changedAt || (from - CLOCK_SLACK_MS <= changedAt && changedAt <= to + 1)
    return written.has(path) || commands.some(isWithin)
  }

  async function afterStep(): Promise<void> {
    const last = commands.at(-1)
    if (last) last.to ??= Date.now()
    await protection.afterStep()
  }

  async function compare(): Promise<Changes | undefined> {
    const now = state.baseline && (answered ?? (await snapshot()))
    if (!checkout || !state.baseline || !now) return undefined
    const trees = await treesFor(live)
    const changes = await changesBetween(checkout, [state.baseline, now], { env: trees.env, keep: isOwn })
    const edits = (await trees.differences(state.baseline, now)).filter(
      ({ path }) => isOwn(path) && isSurelyOwn(join(checkout, path)),
    )
    await keepVersions(trees, edits, editsFolder(live.run.id))
    return { ...changes, edits: [edits] }
  }

  return {
    directory,
    start,
    afterStep,
    hints: protection.hints,

    async beforeTurn() {
      answered = undefined
      if (hasCommands) await start()
    },

    async beforeChange(paths, command) {
      for (const path of paths) written.add(path)
      noteWrites(paths)
      if (command !== undefined) unnamedChanges = true
      await Promise.all([start(), command !== undefined && protection.beforeUnknownChange(command)])
      if (command !== undefined && commands.every(({ to }) => to)) commands.push({ from: Date.now() })
    },

    async collect() {
      await afterStep()
      if (hasCommands && state.baseline) answered = await snapshot()
      return undefined
    },

    async fingerprint() {
      return (state.baseline && (answered ?? (await snapshot()))) || [...written].map(versionOf).join()
    },

    async change() {
      if (!state.baseline || !answered) throw new Error("the checkout could not be compared with how it was")
      return { from: state.baseline, to: answered, isOwn }
    },

    async changes() {
      await afterStep()
      const named = [...written].filter((path) => lastWrite(path))
      const files = named.map((path) =>
        isInside(directory, path) ? relative(directory, path).replaceAll(sep, "/") : path,
      )
      return (await compare().catch(warn)) ?? { files, alteredTests: [] }
    },
  }
}
