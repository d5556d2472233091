import type { VNode } from "preact"
import { listed } from "../../../base/format.ts"
import type { Verdict } from "../../../run/events.ts"
import { isApplied } from "../../../run/result.ts"
import { namedTests } from "../../../run/verdicts.ts"
import type { RunView } from "../../run-view.ts"
import { Text } from "../widgets.tsx"

/** What the checks said of the tree that the run left, and how the user has changed that since. */
export function FinalTree({ run }: { run: RunView }): VNode {
  const since = [
    { label: "Undone", tasks: run.tasks.filter(({ moved }) => moved?.to === "out") },
    { label: "Applied", tasks: run.tasks.filter(isApplied) },
    { label: "Discarded", tasks: run.tasks.filter(({ moved }) => moved?.to === "nowhere") },
  ]
    .filter(({ tasks }) => tasks.length > 0)
    .map(({ label, tasks }) => `${label}: ${listed(tasks.map(({ task }) => task.id))}.`)
  return (
    <>
      {run.notes.map(({ text, tone, verdict }) => {
        const look = `note ${tone === "success" && since.length > 0 ? "" : tone}`
        const details = verdict && detailsOf(verdict)
        return details ? (
          <details key={text} class={`${look} verdict`}>
            <summary>{text}</summary>
            <Text code text={details} />
          </details>
        ) : (
          <p key={text} class={look}>
            {text}
          </p>
        )
      })}
      {since.length > 0 && <p class="note">{since.join(" ")} That ran no checks.</p>}
    </>
  )
}

function detailsOf({ tests, output }: Verdict): string {
  const lists = (tests ? namedTests(tests) : []).map(([title, { count, names }]) => {
    const more = count > names.length ? [`and ${count - names.length} more`] : []
    return [`${title}:`, ...names, ...more].join("\n  ")
  })
  return [...lists, output].filter(Boolean).join("\n\n")
}
