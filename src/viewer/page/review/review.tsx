import type { VNode } from "preact"
import { useLayoutEffect, useRef, useState } from "preact/hooks"
import { plural } from "../../../base/format.ts"
import type { RunView, TaskView } from "../../run-view.ts"
import type { FileDiff } from "../../task-diff.ts"
import { useCurrentInView, useStepKeys } from "../hooks.ts"
import { go } from "../route.ts"
import { Counts, FileLabel, Files, useWork } from "../runs/diff.tsx"
import { Subject } from "../runs/task-facts.tsx"
import { Badge, Card, Pending } from "../widgets.tsx"
import { Evidence } from "./evidence.tsx"
import { alteredTestsOf, reviewLink, workersOf } from "./subject.ts"
import { warningsOf } from "./warnings.tsx"

const TASKS_AT_ONCE = 20

/** The diff of a run or a task, with the evidence beside it. */
export function Review({ run, task }: { run: RunView; task?: string }): VNode {
  const loaded = useWork(run, task)
  const { files = [], places = {} } = loaded.data ?? {}
  const [limit, setLimit] = useState(TASKS_AT_ONCE)
  const workers = workersOf(run, task).toSorted((a, b) => concern(b) - concern(a))
  const [chosen, choose] = useState<{ index: number }>()
  const diffs = useRef<HTMLDivElement>(null)
  useStepKeys(["N", "n"], [...files.keys()], chosen?.index, (index) => choose({ index }))
  useLayoutEffect(() => {
    const fold = chosen && diffs.current?.querySelectorAll("details")[chosen.index]
    if (!fold) return
    fold.open = true
    fold.scrollIntoView()
    fold.querySelector("summary")?.focus({ preventScroll: true })
  }, [chosen])

  const altered = alteredTestsOf(workers)
  return (
    <div class="review">
      <aside>
        {files.length > 0 && (
          <FileList files={files} altered={altered} current={chosen?.index} choose={(index) => choose({ index })} />
        )}
        {workers.slice(0, limit).map((state) => (
          <section key={state.task.id} class="card" aria-label={`Evidence for ${state.task.id}`}>
            <header>
              <h2>
                <a href={reviewLink(run, state.task.id)}>{state.task.id}</a>
              </h2>
              <Badge status={state.status} />
            </header>
            <Subject task={state.task} />
            <Evidence run={run} state={state} place={places[state.task.id]} />
          </section>
        ))}
        {workers.length > limit && (
          <button type="button" onClick={() => setLimit(limit + TASKS_AT_ONCE)}>
            Show more of the {workers.length} tasks
          </button>
        )}
      </aside>
      <div class="diffs" ref={diffs}>
        {loaded.data ? (
          <Files run={run} task={task} files={files} reach={chosen?.index} />
        ) : (
          <Pending of={loaded} what="the diff" />
        )}
      </div>
    </div>
  )
}

/** Chooses between the whole run and each task. */
export function SubjectMenu({ run, task }: { run: RunView; task?: string }): VNode {
  const ids = ["", ...run.tasks.map((state) => state.task.id)]
  const choose = (id: string): void => go(reviewLink(run, id || undefined), true)
  useStepKeys(["k", "j"], ids, task ?? "", choose)
  return (
    <select aria-label="What to review" value={task ?? ""} onChange={(event) => choose(event.currentTarget.value)}>
      {ids.map((id) => (
        <option key={id} value={id}>
          {id || "The whole run"}
        </option>
      ))}
    </select>
  )
}

/** Failures come first, then warnings, then notices, then whatever changed files. */
function concern(state: TaskView): number {
  if (state.status === "failed") return 4
  if (state.doubt || state.result.warnings.length > 0) return 3
  return warningsOf(state).length > 0 ? 2 : Math.sign(state.result.files.length)
}

type FileListProps = { files: FileDiff[]; altered: Set<string>; current?: number; choose(index: number): void }

/** It is one stop for the Tab key, however long, since `n` and `N` move through it. */
function FileList({ files, altered, current, choose }: FileListProps): VNode {
  const list = useCurrentInView<HTMLElement>(current)
  return (
    <Card title={plural(new Set(files.map(({ path }) => path)).size, "file")} aside={<Counts files={files} />}>
      <nav class="file-list" aria-label="Files" ref={list}>
        {files.map((file, index) => (
          <button
            key={index}
            type="button"
            title={file.path}
            aria-current={index === current}
            tabIndex={index === (current ?? 0) ? 0 : -1}
            onClick={() => choose(index)}
          >
            <FileLabel file={file} isAlteredTest={altered.has(file.path)} />
          </button>
        ))}
      </nav>
    </Card>
  )
}
