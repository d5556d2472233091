import type { VNode } from "preact"
import { formatCost, formatDuration } from "../../../base/format.ts"
import { hasStarted, runMs } from "../../../run/state.ts"
import type { RunView, TaskView } from "../../run-view.ts"
import { api, useApi } from "../client.ts"
import { formatCount, formatSpent } from "../format.ts"
import { useNow, useStepKeys } from "../hooks.ts"
import { Deciding } from "../review/deciding.tsx"
import { go, href, type Route } from "../route.ts"
import { Badge, Pending, Stat } from "../widgets.tsx"
import { cancelRun } from "./cancel.ts"
import { Costs } from "./costs.tsx"
import { Graph } from "./graph.tsx"
import { usePanelInView } from "./panel-in-view.ts"
import { FinalChecks } from "./running-commands.tsx"
import { TaskPanel } from "./task-panel.tsx"
import { Timeline } from "./timeline.tsx"

export function RunPage({ id, route }: { id: string; route: Route }): VNode {
  const loaded = useApi<RunView>(api`/runs/${id}?abridged=1`, "runs")
  const run = loaded.data
  const clock = useNow(run?.status === "running" ? 1000 : undefined)
  const tasks = run?.tasks ?? []
  const selected = tasks.find(({ task }) => task.id === route.item) ?? mostTelling(tasks)
  const link = (task: string): string => href(["runs", id, task], { tab: route.query.get("tab") })
  // The other views have these keys for their own lists.
  const stepped = route.query.has("view") ? [] : tasks
  useStepKeys(["k", "j"], stepped, selected, ({ task }) => go(link(task.id), true))
  useStepKeys(
    ["N", "n"],
    stepped.filter((each) => each === selected || needsALook(each)),
    selected,
    ({ task }) => go(link(task.id), true),
  )
  const whole = useWholeTask(id, selected)
  const body = usePanelInView(whole && !whole.abridged ? route.item : undefined)
  if (!run) return <Pending of={loaded} what="this run" />

  const now = run.endedAt ?? clock
  const shared = { run, now, selected: selected?.task.id, link }
  return (
    <main class="page">
      <RunHeader run={run} now={now} />
      <Deciding run={run} route={route} now={now}>
        <div class="run-body" ref={body} aria-busy={whole?.abridged}>
          <div class="run-overview">
            {tasks.length > 0 && <Graph {...shared} />}
            {run.status === "running" && <FinalChecks run={run} now={now} />}
            <Timeline {...shared} />
            <Costs run={run} />
          </div>
          {whole && <TaskPanel key={whole.task.id} run={run} state={whole} now={now} tab={route.query.get("tab")} />}
        </div>
      </Deciding>
    </main>
  )
}

/** A large run comes without its tasks' texts. Until they have come, the panel shows only its heading. */
function useWholeTask(run: string, state: TaskView | undefined): TaskView | undefined {
  const path = state?.abridged && api`/runs/${run}/tasks/${state.task.id}`
  const { data } = useApi<TaskView>(path, "runs")
  return data ?? state
}

function needsALook({ status, doubt, result, heldBy }: TaskView): boolean {
  return status === "failed" || Boolean(doubt || heldBy) || result.warnings.length > 0
}

function mostTelling(tasks: TaskView[]): TaskView | undefined {
  return (
    tasks.find((state) => state.status === "failed" || (state.status === "interrupted" && hasStarted(state))) ??
    tasks.find(({ doubt, result }) => doubt || result.warnings.length > 0) ??
    tasks.find(({ heldBy, outcome }) => heldBy && !outcome) ??
    tasks[0]
  )
}

function RunHeader({ run, now }: { run: RunView; now: number }): VNode {
  const { spent, budget, statuses, parent } = run
  const paused = now - run.createdAt - runMs(run, now)
  const left = statuses.filter((status) => status !== "verified" && status !== "done")
  return (
    <header class="page-head">
      <div class="line">
        <h1 title={run.title}>{run.title}</h1>
        <Badge status={run.status} />
        <span class="grow" />
        {parent && (
          <a class="button" href={href(["runs", parent.run, parent.task])}>
            Parent task
          </a>
        )}
        <a class="button" href={href(["sessions", run.sessionID])}>
          Session
        </a>
        {run.status === "running" && (
          <button type="button" class="danger" onClick={() => cancelRun(run)}>
            Cancel run
          </button>
        )}
      </div>
      <dl class="stats">
        {statuses.length > 0 && (
          <Stat label="Tasks">
            {statuses.length - left.length} <small>of {statuses.length} done</small>
          </Stat>
        )}
        <Stat label="Time">
          {formatDuration(runMs(run, now))} {paused > 0 && <small>and {formatDuration(paused)} paused</small>}
        </Stat>
        <Stat label="Cost">
          {formatSpent(spent, run.isEstimated)} <small>of {formatCost(budget.usd)}</small>
        </Stat>
        <Stat label="Tokens">
          {formatCount(spent.tokens)}{" "}
          {spent.unpricedTokens > 0 && <small>{formatCount(spent.unpricedTokens)} unpriced</small>}
        </Stat>
        <Stat label="Started">
          {new Date(run.createdAt).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })}
        </Stat>
        <Stat label="Run">
          <code>{run.id}</code>
        </Stat>
        <Stat label="Folder">
          <code>{run.directory}</code>
        </Stat>
      </dl>
    </header>
  )
}
