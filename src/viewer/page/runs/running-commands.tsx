import type { ComponentChildren, VNode } from "preact"
import { useLayoutEffect, useRef } from "preact/hooks"
import { formatDuration } from "../../../base/format.ts"
import type { RunningCommand } from "../../../journal/running-commands.ts"
import { commandsOf } from "../../../run/task.ts"
import type { RunView, TaskView } from "../../run-view.ts"
import { api, useApi } from "../client.ts"
import { Card, Sign } from "../widgets.tsx"

type Props = { run: RunView; now: number }

/** Puts a task's commands that are running above its children, which are the checks that have ended. */
export function RunningChecks({
  run,
  now,
  state,
  children,
}: Props & { state: TaskView; children: ComponentChildren }): VNode {
  const isChecked = state.status === "checking" || state.status === "landing"
  // The run checks merged trees and gathers evidence for all tasks with the same command at once.
  const own = useCommands(run, now, !state.outcome).filter(({ task, command }) =>
    task ? task === state.task.id : isChecked && commandsOf(state.task).includes(command),
  )
  const isFirst = state.checks.length === 0 && (own.length > 0 || state.status === "checking")
  return (
    <>
      <Commands commands={own} now={now} isBesideATask />
      {isFirst ? own.length === 0 && <p class="meta">Its checks have begun.</p> : children}
    </>
  )
}

export function FinalChecks({ run, now }: Props): VNode | null {
  const commands = useCommands(
    run,
    now,
    run.tasks.every(({ outcome }) => outcome),
  )
  if (commands.length === 0) return null
  return (
    <Card title="Checking the final tree">
      <Commands commands={commands} now={now} />
    </Card>
  )
}

/** Output is no event, so it is asked for by the second. */
function useCommands(run: RunView, now: number, isWanted: boolean): RunningCommand[] {
  const path = isWanted && run.status === "running" ? api`/runs/${run.id}/commands` : undefined
  return useApi<RunningCommand[]>(path, "runs", { revision: `${Math.floor(now / 1000)}` }).data ?? []
}

type Shown = { now: number; isBesideATask?: boolean }

function Commands({ commands, ...shown }: Shown & { commands: RunningCommand[] }): VNode {
  return (
    <>
      {commands.map((running) => (
        <Command key={`${running.since} ${running.command}`} running={running} {...shown} />
      ))}
    </>
  )
}

function Command({
  running: { task, command, since, output },
  now,
  isBesideATask,
}: Shown & { running: RunningCommand }): VNode {
  const box = useRef<HTMLPreElement>(null)
  const isAtEnd = !box.current || box.current.scrollTop + box.current.clientHeight >= box.current.scrollHeight - 2
  useLayoutEffect(() => {
    if (isAtEnd) box.current?.scrollTo(0, box.current.scrollHeight)
  }, [output])
  return (
    <div class="running-command">
      <p>
        <Sign status="running" /> <code>{command}</code>{" "}
        <span class="meta">
          running for {formatDuration(Math.max(0, now - since))}
          {!task && isBesideATask && ", in a clean workspace, for evidence or the gate"}
        </span>
      </p>
      <pre ref={box}>{output || "(no output yet)"}</pre>
    </div>
  )
}
