import type { VNode } from "preact"
import { useMemo, useState } from "preact/hooks"
import { listed, plural } from "../../../base/format.ts"
import type { RunView } from "../../run-view.ts"
import type { FileDiff, Work } from "../../task-diff.ts"
import { type Loaded, useApi } from "../client.ts"
import { useNow } from "../hooks.ts"
import { diffLines } from "../review/diff-lines.ts"
import { alteredTestsOf, attemptsLink, isContest, subjectPath, workersOf } from "../review/subject.ts"
import { Fold, Pending } from "../widgets.tsx"

/** A longer file starts folded, and so do all once the page has this many lines. */
const OPEN_LINES = { file: 400, page: 3000 }
const FILES_AT_ONCE = 200
/** A file that a child writes makes no event, so work under way is read again this often. */
const RENEW_MS = 3000

export function useWork(run: RunView, task?: string): Loaded<Work> {
  const workers = workersOf(run, task)
  const isLive = run.status === "running" && workers.some(({ outcome }) => !outcome)
  const tick = Math.floor(useNow(isLive ? RENEW_MS : undefined) / RENEW_MS)
  const revision = isLive ? `${tick}` : `${run.endedAt} ${workers.map(({ status, moved }) => [status, moved?.to])}`
  return useApi<Work>(`${subjectPath(run, task)}/work`, undefined, { revision })
}

/** One task's diff, with where its work is. */
export function Diff({ run, task }: { run: RunView; task: string }): VNode {
  const loaded = useWork(run, task)
  if (!loaded.data) return <Pending of={loaded} what="the diff" />
  const place = loaded.data.places[task]
  return (
    <>
      {place && <p class="meta">{place}</p>}
      <Files run={run} task={task} files={loaded.data.files} />
    </>
  )
}

type FilesProps = { run: RunView; task?: string; files: FileDiff[]; reach?: number; isJob?: boolean }

/** `reach` is the index of a file that must be on the page. */
export function Files({ run, task, files, reach = 0, isJob }: FilesProps): VNode {
  const [limit, setLimit] = useState(FILES_AT_ONCE)
  const workers = workersOf(run, task)
  const hasEnded = workers.every(({ outcome }) => outcome)
  const contest = workers.find(isContest)
  if (files.length === 0 && contest) {
    return (
      <p class="meta">
        No attempt has won. <a href={attemptsLink(run, contest.task.id)}>Compare their diffs.</a>
      </p>
    )
  }
  if (files.length === 0)
    return <p class="meta">{hasEnded ? "No files were changed." : "No files have been changed so far."}</p>
  const altered = alteredTestsOf(workers)
  const command = `opencode-ultra diff ${run.id}${task ? ` --task '${task}'` : isJob ? " --job" : ""}`
  const shown = files.slice(0, Math.max(limit, reach + 1))
  let lines = 0
  return (
    <>
      {shown.map((file, index) => {
        const size = file.added + file.removed
        if (size <= OPEN_LINES.file) lines += size
        const open = size <= OPEN_LINES.file && lines <= OPEN_LINES.page
        const label = <FileLabel file={file} isAlteredTest={altered.has(file.path)} />
        const hint = [
          file.change,
          workers.length > 1 && file.tasks.length > 0 && !file.isUnsure && `by ${listed(file.tasks, 3)}`,
        ]
          .filter(Boolean)
          .join(" · ")
        return (
          <Fold
            key={`${file.path} ${files[index - 1]?.path === file.path && index}`}
            label={label}
            hint={hint}
            open={open}
            kind="file"
          >
            {file.note && <p class="meta">{file.note}</p>}
            <Lines path={file.path} patch={file.patch} />
            {file.cutLines > 0 && (
              <p class="note warning">
                The last {plural(file.cutLines, "line")} are not shown.
                {hasEnded && run.kind !== "verify" && file.source !== "journal" && (
                  <>
                    {" "}
                    <code>{command}</code> prints them all.
                  </>
                )}
              </p>
            )}
          </Fold>
        )
      })}
      {shown.length < files.length && (
        <button type="button" onClick={() => setLimit(shown.length + FILES_AT_ONCE)}>
          Show more of the {files.length} files
        </button>
      )}
    </>
  )
}

export function FileLabel({ file, isAlteredTest }: { file: FileDiff; isAlteredTest: boolean }): VNode {
  return (
    <>
      <code>{file.path}</code>
      {file.added + file.removed > 0 && <Counts files={[file]} />}
      {isAlteredTest && <span class="badge warning">test changed</span>}
      {file.cutLines > 0 && <span class="badge warning">cut</span>}
      {file.isUnsure && <span class="count">may be your change</span>}
      {file.away && <span class="count">{file.away}</span>}
    </>
  )
}

export function Counts({ files }: { files: FileDiff[] }): VNode {
  const total = (key: "added" | "removed"): number => files.reduce((sum, file) => sum + file[key], 0)
  return (
    <span class="line-counts">
      <span class="success">+{total("added")}</span> <span class="failure">−{total("removed")}</span>
    </span>
  )
}

export function Lines({ path, patch }: { path: string; patch: string }): VNode | null {
  return useMemo(() => {
    const lines = diffLines(path, patch).map(({ kind, sign, number, tokens }, index) => (
      <span key={index} class={kind} data-line={number}>
        {sign}
        {tokens.map(({ text, kind }, at) =>
          kind ? (
            <span key={at} class={`is-${kind}`}>
              {text}
            </span>
          ) : (
            text
          ),
        )}
        {"\n"}
      </span>
    ))
    return lines.length > 0 ? <pre class="diff">{lines}</pre> : null
  }, [path, patch])
}
