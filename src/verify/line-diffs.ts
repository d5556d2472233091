import type { DiffLine } from "../base/test-changes.ts"
import { diffLinesOf } from "../base/test-files.ts"
import { git } from "../git/git.ts"
import type { Difference, Trees, Version } from "../git/trees.ts"

/** A larger file is data or generated, and is never read. */
const MAX_FILE_BYTES = 512 * 1024
const MAX_BATCH_BYTES = 4 * 1024 * 1024

/**
 * Every line of both sides of each file, as git compares them, in a few processes for any number of files. There is
 * nothing for a file that is binary, too large, a link or a submodule, or whose text is the same.
 */
export async function* lineDiffs(
  { checkout, env }: Trees,
  differences: Difference[],
): AsyncGenerator<[Difference, DiffLine[]]> {
  const run = (args: string[], lines: string[] = []): Promise<string> =>
    git(checkout, args, { env, input: lines.join(""), settings: ["diff.suppressBlankEmpty=false"] })
  const versionsOf = ({ before, after }: Difference): Version[] => [before ?? [], after ?? []].flat()
  const files = differences.filter((file) => versionsOf(file).every(({ mode }) => mode.startsWith("100")))
  if (files.length === 0) return
  const hashes = files.flatMap(versionsOf).map(({ hash }) => `${hash}\n`)
  const listed = await run(["cat-file", "--batch-check=%(objectname) %(objectsize)"], hashes)
  const sizes = new Map(listed.split("\n").map((line) => [line.split(" ")[0], Number(line.split(" ")[1])]))

  const batches: Difference[][] = []
  let room = 0
  for (const file of files) {
    const size = Math.max(...versionsOf(file).map(({ hash }) => sizes.get(hash) || 0))
    if (size > MAX_FILE_BYTES) continue
    if (size >= room) {
      batches.push([])
      room = MAX_BATCH_BYTES
    }
    batches.at(-1)?.push(file)
    room -= size
  }

  for (const batch of batches) {
    // Numbered files need no quoting, and no attribute of the project's applies to them.
    const treeOf = (side: "before" | "after"): Promise<string> =>
      run(
        ["mktree"],
        batch.map((file, index) => (file[side] ? `100644 blob ${file[side].hash}\t${index}\n` : "")),
      )
    const [from, to] = await Promise.all([treeOf("before"), treeOf("after")])
    const patch = await run(["diff-tree", "--no-renames", "--indent-heuristic", `-U${MAX_FILE_BYTES}`, from, to])
    for (const part of `\n${patch}`.split("\ndiff --git a/").slice(1)) {
      const [file, lines] = [batch[Number.parseInt(part, 10)], diffLinesOf(part)]
      if (file && lines.length > 0) yield [file, lines]
    }
  }
}
