import { join } from "node:path"
import pLimit from "p-limit"
import { type Escape, type FileChange, fileChanges, repositoryChanges } from "./escapes/differences.ts"
import { rescue } from "./escapes/rescue.ts"
import { observerOf, type Sight } from "./escapes/sight.ts"

export type { Escape, Sight }

const MAX_NAMED_FILES = 50

/** A fast-forward moves the branch a moment after it has written the files and let go of the index. */
const SECOND_LOOK_AFTER_MS = 200

type Options = {
  rescueTo: string
  excused(absolutePath: string): boolean
  /** Takes a branch's name without `refs/heads/`. */
  isOurBranch(name: string): boolean
}

export type CheckoutWatch = {
  look(): Promise<Sight>
  /** What changed, by whoever's hand. The user's earlier version of each file is written under `rescueTo`. */
  changedSince(before: Sight, options: Options): Promise<Escape[]>
}

/** Notices changes to the user's checkout, which it only reads. Copies of their uncommitted files go to `store`. */
export function watchCheckout(checkout: string, store: string): CheckoutWatch {
  const { take, versionOf } = observerOf(checkout, store)
  const oneAtATime = pLimit(1)
  let underWay: Promise<Sight> | undefined

  function look(): Promise<Sight> {
    underWay ??= take().finally(() => {
      underWay = undefined
    })
    return underWay
  }

  async function compare(before: Sight, options: Options): Promise<{ files: FileChange[]; others: Escape[] }> {
    // A look under way may have passed a file before the command's last write to it.
    await Promise.allSettled([underWay])
    const span = { checkout, before, after: await look() }
    const files = (await fileChanges(span, versionOf)).filter(({ file }) => !options.excused(join(checkout, file)))
    return { files, others: await repositoryChanges(span, options.isOurBranch) }
  }

  async function changedSince(before: Sight, options: Options): Promise<Escape[]> {
    const first = await compare(before, options)
    if (first.files.length === 0) return first.others
    await Bun.sleep(SECOND_LOOK_AFTER_MS)
    const { files, others } = await compare(before, options)
    const lost = files.filter(({ how }) => how !== "created").map(({ file }) => file)
    const rescued = await oneAtATime(() => rescue(checkout, before, lost, options.rescueTo))
    const named = files.map(({ file, how }): Escape => ({ what: `${file} was ${how}`, earlier: rescued.get(file) }))
    const unnamed = named.splice(MAX_NAMED_FILES)
    if (unnamed.length > 0) {
      const earlier = unnamed.some((change) => change.earlier) ? options.rescueTo : undefined
      named.push({ what: `other files were changed too (${unnamed.length})`, earlier })
    }
    return [...named, ...others]
  }

  return { look, changedSince }
}
