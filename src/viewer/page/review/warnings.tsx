import type { VNode } from "preact"
import { listed, plural } from "../../../base/format.ts"
import { isApplied } from "../../../run/result.ts"
import type { RunView, TaskView } from "../../run-view.ts"
import { leftEdits, reviewLink, workersOf } from "./subject.ts"

const IN_BANNER = 3

/** The reasons to look at a task's work before trusting it. */
export function warningsOf(state: TaskView): string[] {
  const left = leftEdits(state)
  return [
    ...(state.doubt ? [`Not verified: ${state.doubt}`] : []),
    ...state.result.warnings.map((warning) => `Warning: ${warning}`),
    ...(left.length > 0 ? [`It did not finish, and its edits are still in the checkout: ${listed(left, 5)}`] : []),
    ...state.result.notices,
  ]
}

/** Stands above every view of the run, whichever task is selected. */
export function WarningBanner({ run }: { run: RunView }): VNode | null {
  const all = workersOf(run).flatMap((state) => warningsOf(state).map((text) => ({ id: state.task.id, text })))
  if (all.length === 0) return null
  return (
    <ul class="note warning warnings" aria-label={plural(all.length, "warning")}>
      {all.slice(0, IN_BANNER).map(({ id, text }) => (
        <li key={id + text} title={text}>
          <a href={reviewLink(run, id)}>{id}</a> {text}
        </li>
      ))}
      {all.length > IN_BANNER && (
        <li>
          <a href={reviewLink(run)}>Review all {all.length} warnings</a>
        </li>
      )}
    </ul>
  )
}

/** What the checks said of the tree that the run left, and how the user has changed that since. */
export function FinalTree({ run }: { run: RunView }): VNode {
  const since = [
    { label: "Undone", tasks: run.tasks.filter(({ moved }) => moved?.to === "out") },
    { label: "Applied", tasks: run.tasks.filter(isApplied) },
    { label: "Discarded", tasks: run.tasks.filter(({ moved }) => moved?.to === "nowhere") },
  ]
    .filter(({ tasks }) => tasks.length > 0)
    .map(({ label, tasks }) => `${label}: ${listed(tasks.map(({ task }) => task.id))}.`)
  const toneOf = (line: string): string => {
    if (line.startsWith("Broken:")) return "failure"
    if (!line.endsWith("passes on the final tree.")) return "warning"
    return since.length > 0 ? "" : "success"
  }
  return (
    <>
      {run.finalTree.map((line) => (
        <p key={line} class={`note ${toneOf(line)}`}>
          {line}
        </p>
      ))}
      {since.length > 0 && <p class="note">{since.join(" ")} That ran no checks.</p>}
    </>
  )
}
