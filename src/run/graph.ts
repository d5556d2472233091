import { listed } from "../base/format.ts"
import type { Task } from "./task.ts"

export const MAX_TASKS = 5000

type Node = Pick<Task, "id" | "needs" | "after">

/** Counts the items that are known before the run starts. */
export function refuseTooMany(tasks: Task[]): void {
  const size = ({ each, attempts = [] }: Task): number =>
    1 + (each ? ("items" in each ? each.items.length : 0) * (1 + attempts.length) : attempts.length)
  const count = tasks.reduce((sum, task) => sum + size(task), 0)
  if (count > MAX_TASKS)
    throw new Error(`A run takes at most ${MAX_TASKS} tasks, items and attempts included, not ${count}.`)
}

function earlierTasks({ needs, after = [] }: Node): string[] {
  return [...needs, ...after]
}

/** The tasks with each after its needs. Throws, naming the fault, on a graph that could not run to its end. */
export function inDependencyOrder<T extends Node>(tasks: T[]): T[] {
  const byID = new Map<string, T>()
  for (const task of tasks) {
    if (byID.has(task.id)) throw new Error(`Two tasks have the id "${task.id}". Give each its own.`)
    byID.set(task.id, task)
  }

  const ordered = new Set<T>()
  const path = new Set<string>()
  const visit = (task: T): void => {
    if (ordered.has(task)) return
    if (path.has(task.id)) {
      const cycle = [...path].slice([...path].indexOf(task.id))
      throw new Error(`The needs form a cycle: ${[...cycle, task.id].join(" → ")}.`)
    }
    path.add(task.id)
    for (const id of earlierTasks(task)) {
      const need = byID.get(id)
      if (!need) throw new Error(`Task "${task.id}" needs "${id}", which is not one of: ${listed([...byID.keys()])}.`)
      visit(need)
    }
    path.delete(task.id)
    ordered.add(task)
  }
  tasks.forEach(visit)
  return [...ordered]
}

/** For each task, how many tasks the longest chain that starts with it has. */
export function chainLengths(ordered: Node[]): Map<string, number> {
  const lengths = new Map(ordered.map((task) => [task.id, 1]))
  for (const task of ordered.toReversed()) {
    for (const id of earlierTasks(task))
      lengths.set(id, Math.max(lengths.get(id) ?? 1, (lengths.get(task.id) ?? 1) + 1))
  }
  return lengths
}
