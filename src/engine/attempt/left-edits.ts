import { join } from "node:path"
import { checkoutOf } from "../../base/project.ts"
import { changesBetween } from "../../git/changes.ts"
import { keepVersions, treesOf } from "../../git/trees.ts"
import type { Run, TaskState } from "../../run/state.ts"
import type { Changes } from "../../run/task.ts"
import { statsOf } from "../../workspace/environment/files.ts"
import { editsFolder, snapshotFolder } from "../folders.ts"

/** What a task had written in the shared checkout when its process died. `lastLife` is the latest sign of that. */
export async function editsLeftBy(run: Run, state: TaskState, lastLife: number): Promise<Changes | undefined> {
  const { baseline, written = [] } = state
  const checkout = checkoutOf(run.directory)
  if (!checkout || !baseline || written.length === 0) return undefined
  const trees = await treesOf(checkout, snapshotFolder(run.id))
  const now = await trees.snapshot()
  const keep = (file: string): boolean => written.includes(file)
  // The user may have worked on a file since, and an undo must not take that out.
  const isUntouched = (file: string): boolean => (statsOf(join(checkout, file))?.ctimeMs ?? Infinity) <= lastLife + 1
  const edits = (await trees.differences(baseline, now)).filter(({ path }) => keep(path) && isUntouched(path))
  await keepVersions(trees, edits, editsFolder(run.id))
  return { ...(await changesBetween(checkout, [baseline, now], { env: trees.env, keep })), edits: [edits] }
}
