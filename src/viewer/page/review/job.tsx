import type { VNode } from "preact"
import { useState } from "preact/hooks"
import type { JobView } from "../../job-view.ts"
import type { RunView } from "../../run-view.ts"
import { useApi } from "../client.ts"
import { href } from "../route.ts"
import { Files } from "../runs/diff.tsx"
import { Badge, Pending } from "../widgets.tsx"
import { Buttons } from "./actions.tsx"
import { subjectPath } from "./subject.ts"

/** All that the run's chat has changed, as one diff, beside what was found of each of its runs. */
export function Job({ run }: { run: RunView }): VNode {
  const path = `${subjectPath(run)}/job`
  // It takes a snapshot of the checkout, which is too much to do after every event.
  const [acted, setActed] = useState(0)
  const loaded = useApi<JobView>(path, undefined, { revision: `${acted} ${run.status}` })
  if (!loaded.data) return <Pending of={loaded} what="the job" />
  const { runs, files, caveat, actions } = loaded.data
  return (
    <div class="review">
      <aside>
        <div class="line">
          <Buttons actions={actions} path={path} kind="job" hasKeys after={() => setActed(acted + 1)} />
        </div>
        {runs.map(({ id, title, status, isPresent, notes }) => (
          <section key={id} class="card" aria-label={title}>
            <header>
              <h2>
                <a href={href(["runs", id], { view: "review" })}>{title}</a>
              </h2>
              <Badge status={status} />
            </header>
            <div class="evidence">
              {!isPresent && <p class="meta">Its work is not in the checkout.</p>}
              {notes.map(({ text, tone }) => (
                <p key={text} class={`note ${tone}`}>
                  {text}
                </p>
              ))}
            </div>
          </section>
        ))}
      </aside>
      <div class="diffs">
        {caveat && <p class="note">{caveat}</p>}
        {files.length > 0 && <Files run={run} files={files} isJob />}
        {files.length === 0 && !caveat && <p class="meta">Its changes cancel each other out.</p>}
      </div>
    </div>
  )
}
