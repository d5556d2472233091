import { existsSync } from "node:fs"
import { isAbsolute, join } from "node:path"
import { permitShell } from "../base/shell.ts"
import { listFiles } from "../git/files.ts"
import { attemptTasks } from "../run/attempts.ts"
import { itemsOfResult, itemTasks } from "../run/fan-out.ts"
import { commandsOf, type FanOut } from "../run/task.ts"
import { type LiveTask, record } from "./live.ts"

/** Adds a task for each item or attempt. The commands of items exist only now, so only now do they go through the shell permission. */
export async function expand({ live, state: { task }, stop }: LiveTask): Promise<void> {
  const { run, caller } = live
  const { each } = task
  if (!each) return record(live, { type: "expanded", task: task.id, tasks: attemptTasks(task) })
  const source = "task" in each ? each.task : undefined
  const items =
    "task" in each ? itemsOfResult(run.tasks.get(each.task), each.field) : await listedItems(each, run.directory)
  const tasks = itemTasks({ ...task, needs: task.needs.filter((id) => id !== source) }, items)
  await permitShell(caller, tasks.flatMap(commandsOf))
  stop.signal.throwIfAborted()
  record(live, { type: "expanded", task: task.id, tasks })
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
