// Reviews and actions are about a whole run or, where an id is given, one task of it.
import { isApplied } from "../../../run/result.ts"
import type { RunView, TaskView } from "../../run-view.ts"
import { api } from "../client.ts"
import { href } from "../route.ts"

export function subjectPath(run: RunView, task?: string): string {
  return task === undefined ? api`/runs/${run.id}` : api`/runs/${run.id}/tasks/${task}`
}

export function reviewLink(run: RunView, task?: string): string {
  return href(["runs", run.id, task], { view: "review" })
}

export function jobLink({ id }: { id: string }): string {
  return href(["runs", id], { view: "job" })
}

export function attemptsLink(run: RunView, task?: string): string {
  return href(["runs", run.id, task], { view: "attempts" })
}

/** The tasks that did the subject's work: a fan-out's items, and a contest's winner with any attempt that was applied. */
export function workersOf(run: RunView, id?: string): TaskView[] {
  const byID = new Map(run.tasks.map((state) => [state.task.id, state]))
  const expand = (state: TaskView | undefined): TaskView[] => {
    if (!state?.items) return state ? [state] : []
    if (state.task.each) return state.items.flatMap((item) => expand(byID.get(item)))
    const winner = byID.get(state.picked?.winner ?? "") ?? state
    return [...new Set([winner, ...state.items.flatMap((item) => byID.get(item) ?? []).filter(isApplied)])]
  }
  return (
    id === undefined ? run.tasks.filter(({ itemOf, task }) => !itemOf && !task.isReview) : [byID.get(id)]
  ).flatMap(expand)
}

export function isContest({ task, items }: TaskView): boolean {
  return items !== undefined && !task.each
}

/** Its checkout holds edits that no check has passed. */
export function leftEdits({ task, status, outcome, written, moved }: TaskView): string[] {
  if (task.isolate || moved?.to === "out" || status === "verified" || status === "done") return []
  if (!outcome && status !== "interrupted") return []
  return outcome?.changes?.files ?? written ?? []
}

export function alteredTestsOf(workers: TaskView[]): Set<string> {
  return new Set(workers.flatMap(({ outcome }) => outcome?.changes?.alteredTests ?? []))
}
