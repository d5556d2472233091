import type { VNode } from "preact"
import type { RunView, TaskView } from "../../run-view.ts"
import type { TaskDiff } from "../../task-diff.ts"
import { api, useApi } from "../client.ts"
import { Fold, Pending } from "../widgets.tsx"

/** A longer file starts folded. */
const OPEN_LINES = 400

const SOURCES: Record<TaskDiff["source"], string> = {
  landed: "As it landed on your branch.",
  branch: "From the task's own branch. It did not land.",
  worktree: "Tracked files in the task's workspace, so far.",
  journal: "As noted when the task ended. A long diff is cut.",
}
const KINDS: Record<string, string> = { "+": "added", "-": "removed", "@": "hunk" }

export function Diff({ run, state }: { run: RunView; state: TaskView }): VNode {
  const revision = `${state.status} ${state.usage.tokens}`
  const loaded = useApi<TaskDiff>(api`/runs/${run.id}/tasks/${state.task.id}/diff`, undefined, { revision })
  if (!loaded.data) return <Pending of={loaded} what="the diff" />
  const { patch, cut, source } = loaded.data
  if (!patch) {
    const files = state.outcome?.changes?.files ?? []
    const nothing = state.outcome ? "This task changed no files." : "No changes to show yet."
    return (
      <p class="meta">{files.length > 0 ? `The diff is no longer there. It changed ${files.join(", ")}.` : nothing}</p>
    )
  }
  return (
    <>
      <p class="meta">
        {SOURCES[source]} {cut && "Only the start is shown."}
      </p>
      {patch.split(/^(?=diff --git )/m).map((file) => (
        <FileDiff key={file.split("\n", 1)[0]} patch={file} />
      ))}
    </>
  )
}

function FileDiff({ patch }: { patch: string }): VNode {
  const [header = "", ...rest] = patch.trimEnd().split("\n")
  const firstHunk = rest.findIndex((line) => line.startsWith("@@"))
  // A rename or a binary file has no hunk, and its header is all there is to show.
  const lines = rest.slice(Math.max(0, firstHunk))
  const count = (sign: string): number => lines.filter((line) => line.startsWith(sign)).length
  const name = header.replace(/^diff --git .* "?b\/(.*?)"?$/, "$1")
  return (
    <Fold
      label={<code>{name}</code>}
      hint={`+${count("+")} −${count("-")}`}
      open={lines.length <= OPEN_LINES}
      kind="file"
    >
      <pre class="diff">
        {lines.map((line, index) => (
          <span key={index} class={KINDS[line.charAt(0)]}>
            {line}
            {"\n"}
          </span>
        ))}
      </pre>
    </Fold>
  )
}
