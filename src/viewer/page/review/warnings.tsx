import type { VNode } from "preact"
import { listed, plural } from "../../../base/format.ts"
import type { RunView, TaskView } from "../../run-view.ts"
import { leftEdits, reviewLink, workersOf } from "./subject.ts"

const IN_BANNER = 3

/** The reasons to look at a task's work before trusting it. */
export function warningsOf(state: TaskView): string[] {
  const left = leftEdits(state)
  return [
    ...(state.outdatedBy ? [`Outdated: ${state.outdatedBy} has changed its files since.`] : []),
    ...(state.doubt ? [`Not verified: ${state.doubt}`] : []),
    ...state.result.warnings.map((warning) => `Warning: ${warning}`),
    ...(left.length > 0 ? [`It did not finish, and its edits are still in the checkout: ${listed(left, 5)}`] : []),
    ...state.result.notices,
  ]
}

/** Stands above every view of the run, whichever task is selected. */
export function WarningBanner({ run }: { run: RunView }): VNode | null {
  const all = workersOf(run).flatMap((state) => warningsOf(state).map((text) => ({ id: state.task.id, text })))
  const distinct = [...Map.groupBy(all, ({ text }) => text)]
  if (all.length === 0) return null
  return (
    <ul class="note warning warnings" aria-label={plural(all.length, "warning")}>
      {distinct.slice(0, IN_BANNER).map(([text, [first, ...others]]) => (
        <li key={text} title={text}>
          <a href={reviewLink(run, first?.id)}>{first?.id}</a> {others.length > 0 && `and ${others.length} more: `}
          {text}
        </li>
      ))}
      {distinct.length > IN_BANNER && (
        <li>
          <a href={reviewLink(run)}>Review all {all.length} warnings</a>
        </li>
      )}
    </ul>
  )
}
