import type { VNode } from "preact"
import { listed } from "../../../base/format.ts"
import type { Verdict } from "../../../run/events.ts"
import { isApplied } from "../../../run/result.ts"
import type { Proof } from "../../../run/review.ts"
import { namedTests } from "../../../run/verdicts.ts"
import type { RunView } from "../../run-view.ts"
import { Lines } from "../runs/diff.tsx"
import { Sign, Text } from "../widgets.tsx"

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
      {run.notes
        .toSorted((a, b) => Number(b.tone === "failure") - Number(a.tone === "failure"))
        .map(({ text, tone, verdict, proof }) => {
          const look = `note ${tone === "success" && since.length > 0 ? "" : tone}`
          const names = verdict && detailsOf(verdict)
          const details = proof ? <ProofOf proof={proof} /> : names && <Text code text={names} />
          return details ? (
            <details key={text} class={`${look} verdict`}>
              <summary>{text}</summary>
              {details}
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

/** A reviewer's test, beside what it printed without the work and with it. */
function ProofOf({ proof: { patch, files, runs } }: { proof: Proof }): VNode {
  const sides = [
    { label: "At the start", run: runs.start },
    { label: "On the result", run: runs.result },
  ]
  return (
    <div class="proof">
      <section aria-label="The test">
        <b>The test</b> <code>{listed(files)}</code>
        <Lines path={files[0] ?? ""} patch={patch} />
      </section>
      {sides.map(({ label, run }) => (
        <section key={label} aria-label={label}>
          {run && <Sign status={run.passed ? "passed" : "failed"} />} <b>{label}</b>
          {run ? <Text code text={run.output || "(no output)"} /> : <p class="meta">It did not run.</p>}
        </section>
      ))}
    </div>
  )
}

function detailsOf({ tests, output }: Verdict): string {
  const lists = (tests ? namedTests(tests) : []).map(([title, { count, names }]) => {
    const more = count > names.length ? [`and ${count - names.length} more`] : []
    return [`${title}:`, ...names, ...more].join("\n  ")
  })
  return [...lists, output].filter(Boolean).join("\n\n")
}
