import { join, relative, sep } from "node:path"
import { messageOf } from "../../base/errors.ts"
import { isInside } from "../../base/paths.ts"
import { checkoutOf } from "../../base/project.ts"
import { changesBetween, type Snapshots, snapshotsOf } from "../../git/changes.ts"
import type { Changes } from "../../run/task.ts"
import { snapshotFolder } from "../folders.ts"
import { type LiveTask, record } from "../live.ts"
import { lastWrite, versionOf } from "./file-versions.ts"
import type { Site } from "./site.ts"

/** Work in the checkout itself, beside other tasks. A task that only reads costs no git command at all. */
export function sharedSite(task: LiveTask): Site {
  const { live, state } = task
  const { directory } = live.run
  const checkout = checkoutOf(directory)
  const written = new Set<string>()
  /** Which files a shell command or an earlier process changed can be told only by comparing. */
  let unnamedChanges = state.baseline !== undefined
  let snapshots: Promise<Snapshots> | undefined
  let baselineTaken: Promise<void> | undefined

  const store = (root: string): Promise<Snapshots> => (snapshots ??= snapshotsOf(root, snapshotFolder(live.run.id)))

  /** A checkout too large to snapshot in time still has its named writes listed. */
  function warn(error: unknown): undefined {
    live.app.host.log("warn", `Could not compare ${checkout}: ${messageOf(error)}`)
  }

  async function takeBaseline(): Promise<void> {
    if (!checkout || state.baseline) return
    record(live, { type: "baseline", task: state.task.id, tree: await (await store(checkout)).take() })
  }

  async function beforeChange(paths: string[], command?: string): Promise<void> {
    for (const path of paths) written.add(path)
    if (command !== undefined) unnamedChanges = true
    baselineTaken ??= takeBaseline().catch(warn)
    await baselineTaken
  }

  function isOurs(path: string): boolean {
    return written.has(path) || (unnamedChanges && (lastWrite(path)?.at ?? 0) < (state.startedAt ?? 0))
  }

  async function compare(): Promise<Changes | undefined> {
    if (!checkout || !state.baseline) return undefined
    const { take, env } = await store(checkout)
    return changesBetween(checkout, [state.baseline, await take()], {
      env,
      keep: (file) => isOurs(join(checkout, file)),
    })
  }

  async function changes(): Promise<Changes> {
    const named = [...written].filter((path) => lastWrite(path))
    const files = named.map((path) =>
      isInside(directory, path) ? relative(directory, path).replaceAll(sep, "/") : path,
    )
    return (await compare().catch(warn)) ?? { files, alteredTests: [] }
  }

  return {
    directory,
    beforeChange,
    async fingerprint() {
      const tree = checkout && state.baseline && (await (await store(checkout)).take().catch(warn))
      return tree || [...written].map(versionOf).join()
    },
    changes,
  }
}
