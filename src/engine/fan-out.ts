import { existsSync } from "node:fs"
import { isAbsolute, join } from "node:path"
import { headOf } from "../base/clip.ts"
import { permitShell } from "../base/shell.ts"
import { listFiles } from "../git/files.ts"
import type { TaskState } from "../run/fold.ts"
import { MAX_TASKS } from "../run/graph.ts"
import { fieldOf, fillTask } from "../run/placeholders.ts"
import { commandsOf, type FanOut, type Outcome, succeeded, type Task } from "../run/task.ts"
import { failure, type LiveTask } from "./live.ts"

const MAX_ITEMS = 200

/** A task for each item. Their commands exist only now, so only now do they go through the shell permission. */
export async function expand({ live, state: { task } }: LiveTask, each: FanOut): Promise<Task[]> {
  const { run, caller } = live
  const source = "task" in each ? each.task : undefined
  const items =
    "task" in each ? itemsOfResult(run.tasks.get(each.task), each.field) : await listedItems(each, run.directory)
  const tasks = itemTasks({ ...task, needs: task.needs.filter((id) => id !== source) }, items)
  if (run.tasks.size + tasks.length > MAX_TASKS) throw new Error(`the run would have more than ${MAX_TASKS} tasks`)
  await permitShell(caller, tasks.flatMap(commandsOf))
  return tasks
}

export function itemTasks({ each, ...task }: Task, items: unknown[]): Task[] {
  if (items.length > MAX_ITEMS)
    throw new Error(`each takes at most ${MAX_ITEMS} items, and "${task.id}" has ${items.length}`)
  return items.map((item, index) => {
    const filled = fillTask(task, { ...each?.inputs, item })
    const description = filled.description ?? (typeof item === "string" ? headOf(`${task.id}: ${item}`, 80) : undefined)
    return { ...filled, id: `${task.id}[${index + 1}]`, description }
  })
}

export async function listedItems(each: Exclude<FanOut, { task: string }>, directory: string): Promise<unknown[]> {
  if ("items" in each) return each.items
  const pattern = each.glob.replace(/^\.\//, "")
  if (isAbsolute(pattern) || pattern.split("/").includes(".."))
    throw new Error(`the glob ${pattern} leaves the project`)
  const glob = new Bun.Glob(pattern)
  const files = (await listFiles(directory)).filter((file) => glob.match(file) && existsSync(join(directory, file)))
  if (files.length === 0) throw new Error(`each: "${each.glob}" names no task and matches no file`)
  // A command would take a leading dash for an option.
  return files.map((file) => (file.startsWith("-") ? `./${file}` : file))
}

function itemsOfResult(source: TaskState | undefined, field: string): unknown[] {
  const items = fieldOf(resultOf(source?.outcome), field)
  if (!Array.isArray(items)) throw new Error(`${field || "the result"} of ${source?.task.id} is not a JSON list`)
  return items
}

/** The outcome of a fanned-out task, from those of its items. Its dependants get all their reports. */
export function gather(items: TaskState[]): Outcome {
  const report =
    items.map(({ task, outcome }) => `### ${task.description ?? task.id}\n${outcome?.report}`).join("\n\n") ||
    "There were no items."
  const unfinished = items.filter(({ outcome }) => !succeeded(outcome))
  const held = unfinished.every(({ outcome }) => outcome?.status !== "failed")
  const detail = `${unfinished.length} of ${items.length} items did not succeed`
  if (unfinished.length > 0) return { ...(held ? { status: "skipped", detail } : failure("item", detail)), report }
  const verified = items.length > 0 && items.every(({ outcome }) => outcome?.status === "verified")
  return {
    status: verified ? "verified" : "done",
    report,
    result: items.map(({ outcome }) => resultOf(outcome) ?? outcome?.report),
  }
}

function resultOf(outcome: Outcome | undefined): unknown {
  return outcome && "result" in outcome ? outcome.result : undefined
}
