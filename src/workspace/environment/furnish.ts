import { resolve, sep } from "node:path"
import { git } from "../../git/git.ts"
import { type Findings, lately } from "../findings.ts"
import type { Choice } from "./choice.ts"
import { relativePath } from "./files.ts"
import { listContents } from "./listing.ts"
import { manifestEntry, readManifest, writeManifest } from "./manifest.ts"
import { destinationOf, movesFor } from "./moves.ts"
import type { Place } from "./place.ts"
import { addToPlan, copyAll, isLarge, type Original, type Plan } from "./plan.ts"
import { type Survey, takeStock } from "./survey.ts"
import { sweep } from "./sweep.ts"
import { variablesFor } from "./variables.ts"

/** No part above `maxBytes` is copied. The paths in `spare`, relative to the workspace, are left alone. */
type Options = { maxBytes: number; spare: string[]; skills?: Choice[]; signal?: AbortSignal; findings?: Findings }

/**
 * `finish` copies what is installed and built, and gives the variables to lay over `process.env` for commands. `isSlow`
 * says that this takes a while.
 */
type Begun = Survey & { isSlow: boolean; finish(): Promise<Record<string, string>> }

/**
 * Begins to make all that is untracked in a freshly reset workspace a copy of the checkout's environment: removes what
 * does not belong, and copies what the host reads when it starts. Only what differs on either side is copied.
 */
export async function beginEnvironment(place: Place, options: Options): Promise<Begun> {
  const { checkout, directory, repositories, state } = place
  const { maxBytes, spare, skills, signal, findings } = options
  signal?.throwIfAborted()
  const [{ survey, stocks }, { tracked, untracked }] = await Promise.all([
    lately(findings, JSON.stringify([repositories, skills]), () => takeStock(checkout, repositories, maxBytes, skills)),
    listContents(directory, repositories),
  ])
  // A name that is not UTF-8 cannot be spelled here, so only git can remove that file.
  if (untracked.some((path) => path.includes("\uFFFD"))) await git(directory, ["clean", "-ffdxq"])
  const plan: Plan = new Map()
  for (const stock of stocks) addToPlan(plan, stock, destinationOf(place, stock.path))
  const moves = await movesFor(place, stocks, tracked)
  const manifest = await sweep(place, untracked, { spare, plan, manifest: await readManifest(state, moves) })

  const spared = spare.map((path) => resolve(directory, path) + sep)
  const isMissing = ([path, { stats }]: [string, Original]): boolean =>
    !manifest[path] &&
    !spared.some((folder) => (path + sep).startsWith(folder)) &&
    (stats.isDirectory() || !tracked.has(relativePath(directory, path)))
  const { early = [], late = [] } = Object.groupBy(plan.entries().filter(isMissing), ([, { kind }]) =>
    kind === "skill" || kind === "included" ? "early" : "late",
  )

  async function copy(entries: [string, Original][]): Promise<void> {
    if (entries.length === 0) return
    const signatures = await copyAll(entries, moves, signal)
    for (const [index, [path, original]] of entries.entries()) {
      const signature = signatures[index]
      if (signature) manifest[path] = manifestEntry(original, signature)
    }
    await writeManifest(state, moves, manifest)
    signal?.throwIfAborted()
  }

  await copy(early)
  return { ...survey, isSlow: isLarge(late), finish: () => copy(late).then(() => variablesFor(place, stocks, tracked)) }
}
