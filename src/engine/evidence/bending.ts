import pLimit from "p-limit"
import type { Bend } from "../../run/events.ts"
import { changedAt, type TaskState } from "../../run/state.ts"
import { commandsOf } from "../../run/task.ts"
import { sidesOf } from "../../verify/sides.ts"
import { type Piece, piecesOf } from "../handling/pieces.ts"
import type { Actor } from "../live.ts"
import { treesFor } from "../trees.ts"
import { tryTree } from "./trials.ts"

export type Passed = { victim: TaskState; tree: string }

/** Finds the verified tasks whose checks pass on the final tree only with what other tasks did to the tests meanwhile. */
export async function bendsIn(actor: Actor, passed: Passed[]): Promise<Bend[]> {
  const { run } = actor.live
  const writers = [...run.tasks.values()].filter(changedAt)
  if (passed.length === 0 || writers.length < 2) return []
  const trees = await treesFor(actor.live)
  const allCommands = [...new Set(passed.flatMap(({ victim }) => commandsOf(victim.task)))]
  const suspects: Piece[] = []
  for (const piece of await piecesOf(run, writers)) {
    const sides = await pLimit(8).map(piece.differences, (difference) => sidesOf(trees, difference, allCommands))
    const differences = sides.filter(({ role }) => role === "test" || role === "runner")
    if (differences.length > 0) suspects.push({ ...piece, differences })
  }

  async function bendOf({ victim, tree }: Passed): Promise<Bend[]> {
    const began = victim.spans.find(({ phase }) => phase !== "queued")?.from ?? 0
    const others = suspects.filter(({ state, at }) => state !== victim && at > began)
    // Newest first, so that each file is left with its oldest version.
    const earlier = new Map(
      others.toReversed().flatMap(({ differences }) => differences.map(({ path, before }) => [path, before])),
    )
    if (earlier.size === 0) return []
    const commands = commandsOf(victim.task)
    const differences = await trees.differences(await trees.changed(tree, [...earlier]), tree)
    const sides = await Promise.all(differences.map((difference) => sidesOf(trees, difference, commands)))
    const undone = sides.filter(({ role }) => role === "test" || role === "runner")
    const straight = await trees.changed(
      tree,
      undone.map(({ path, codeOnly }) => [path, codeOnly]),
    )
    if ((await tryTree(actor, straight, commands)).passed) return []
    const by = [...new Set(others.map(({ state }) => state.task.id))]
    return [{ task: victim.task.id, by, files: undone.map(({ path }) => path) }]
  }
  return (await pLimit(4).map(passed, bendOf)).flat()
}
