// Gives a freshly reset workspace a copy of the checkout's environment, and removes all else that is untracked.
import { addAbortListener } from "node:events"
import { availableParallelism } from "node:os"
import { join, resolve } from "node:path"
import { Worker } from "node:worker_threads"
import pLimit from "p-limit"
import { acquire } from "../../base/waiting.ts"
import { git } from "../../git/git.ts"
import { type Findings, lately } from "../findings.ts"
import { foldersUp, overlap, topmost } from "../paths.ts"
import { type Choice, chooseParts } from "./choice.ts"
import { statsOf } from "./files.ts"
import { listContents } from "./listing.ts"
import { mirror, type Order } from "./mirror.ts"
import { destinationOf, movesFor, outsideEnvironment } from "./moves.ts"
import type { Place } from "./place.ts"
import { measure } from "./survey.ts"
import { variablesFor } from "./variables.ts"

/** No part above `maxBytes` is copied. The paths in `spare`, relative to the workspace, are left alone. */
type Options = { maxBytes: number; spare: string[]; skills?: Choice[]; signal?: AbortSignal; findings?: Findings }

/** `variables` are to lay over `process.env` for commands. `tooLarge` are the parts that were not copied after all. */
type Finished = { variables: Record<string, string>; tooLarge: string[] }

/**
 * `finish` copies what is installed and built. With `canWait`, that takes a while, and meanwhile nothing that an earlier
 * task left there can be read.
 */
type Begun = { parts: Choice[]; canWait: boolean; finish(): Promise<Finished> }

/** Parts that are copied together. */
type Batch = { choices: Choice[]; isLarge: boolean }

/** About what is copied in the time that a thread takes to start. */
const SMALL = { files: 1000, bytes: 32 * 2 ** 20 }

/** Each keeps a core busy, and the disk gains nothing from more than a few. */
const threads = pLimit(Math.min(availableParallelism(), 4))

/** Removes what does not belong, and copies what the host reads when it starts. */
export async function beginEnvironment(place: Place, options: Options): Promise<Begun> {
  const { checkout, directory, repositories, state } = place
  const { maxBytes, spare, skills = [], signal = new AbortController().signal, findings } = options
  signal.throwIfAborted()
  const [{ parts, early, late }, { tracked, untracked }] = await Promise.all([
    lately(findings, JSON.stringify([repositories, skills]), () => batchesOf(checkout, repositories, skills)),
    listContents(directory, repositories),
  ])
  // A name that is not UTF-8 cannot be spelled here, so only git can remove that file.
  if (untracked.some((path) => path.includes("\uFFFD"))) await git(directory, ["clean", "-ffdxq"])
  const moves = await movesFor(place, parts, tracked)
  const loose = [...untracked.map((path) => join(directory, path)), outsideEnvironment(place)]
  const spared = spare.map((path) => resolve(directory, path))
  const later = late.choices.map(({ path }) => destinationOf(place, path))

  async function bring(
    { choices, isLarge }: Batch,
    name: string,
    scope: Pick<Order, "roots" | "spared">,
  ): Promise<string[]> {
    const stop = new Int32Array(new SharedArrayBuffer(4))
    const order = { ...scope, place, choices, maxBytes, moves, tracked, stop, manifestFile: join(state, name) }
    const tooLarge = await (isLarge ? mirrorInThread(order, signal) : mirror(order))
    signal.throwIfAborted()
    return tooLarge
  }

  const lackedEarly = await bring(early, "included.json", { roots: loose, spared: [...spared, ...later] })
  const roots = topmost(overlap(loose, later))
  async function finish(): Promise<Finished> {
    const tooLarge = [...lackedEarly, ...(await bring(late, "environment.json", { roots, spared }))]
    const copied = parts.filter(({ path }) => !tooLarge.includes(path))
    return { tooLarge: [...new Set(tooLarge)], variables: await variablesFor(place, copied, tracked) }
  }
  return { parts, canWait: late.isLarge && !roots.some(statsOf), finish }
}

/** What is installed or built comes late, with whatever else shares a path with it. */
async function batchesOf(
  checkout: string,
  repositories: string[],
  skills: Choice[],
): Promise<{ parts: Choice[]; early: Batch; late: Batch }> {
  const parts = [...(await chooseParts(checkout, repositories)).choices, ...skills]
  const pathsOf = (choices: Choice[]): string[] => choices.map(({ path }) => path)
  const made = parts.filter(({ kind }) => kind !== "skill" && kind !== "included")
  const shared = new Set(overlap(pathsOf(made), pathsOf(parts)))
  const around = new Set([...shared].flatMap(foldersUp))
  const { early = [], late = [] } = Object.groupBy(parts, ({ path }) => (around.has(path) ? "late" : "early"))
  return { parts, early: await batchOf(checkout, early), late: await batchOf(checkout, late) }
}

async function batchOf(checkout: string, choices: Choice[]): Promise<Batch> {
  const room = { ...SMALL }
  for (const choice of choices) {
    const stock = await measure(checkout, choice, room)
    if (!stock) return { choices, isLarge: true }
    room.files -= stock.entries.size
    room.bytes -= stock.bytes
  }
  return { choices, isLarge: false }
}

/** It settles only when nothing writes any more, even if it is stopped. */
async function mirrorInThread(order: Order, signal: AbortSignal): Promise<string[]> {
  using _turn = await acquire(threads, signal)
  using _stopping = addAbortListener(signal, () => Atomics.store(order.stop, 0, 1))
  const thread = new Worker(join(import.meta.dir, "mirror-thread.ts"), { workerData: order })
  return await new Promise((resolve, reject) => {
    thread.on("message", resolve).on("error", reject)
    thread.on("exit", () => reject(new Error("The copy of what is installed broke off.")))
  })
}
