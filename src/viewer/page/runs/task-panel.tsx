import type { VNode } from "preact"
import { formatDuration } from "../../../base/format.ts"
import { activeMs } from "../../../run/state.ts"
import type { RunView, TaskView } from "../../run-view.ts"
import { formatClock, formatCount, formatModel } from "../format.ts"
import { useKeys } from "../hooks.ts"
import { Actions } from "../review/actions.tsx"
import { Verdict, Whereabouts } from "../review/evidence.tsx"
import { MessageButton, Messages } from "../review/message.tsx"
import { attemptsLink, isContest, reviewLink } from "../review/subject.ts"
import { href } from "../route.ts"
import { Badge, Fold, Sign, Stat, Tabs, Text } from "../widgets.tsx"
import { cancelTask } from "./cancel.ts"
import { spentBy } from "./costs.tsx"
import { Diff } from "./diff.tsx"
import { withItems } from "./fan-out.tsx"
import { Name } from "./name.tsx"
import { RunningChecks } from "./running-commands.tsx"
import { Subject, Turns } from "./task-facts.tsx"

type Props = { run: RunView; state: TaskView; now: number; tab: string | null }

export function TaskPanel({ run, state, now, tab }: Props): VNode {
  const { task, outcome, routes, checks, items, sessionID } = state
  const workers = withItems(run, state)
  const total = (measure: (worker: TaskView) => number): number =>
    workers.reduce((sum, worker) => sum + measure(worker), 0)
  const cancellable = run.status === "running" && !outcome
  useKeys({ x: () => cancellable && cancelTask(run, task.id) })
  const all = [
    { name: "report", label: "Report", view: <Report run={run} state={state} /> },
    {
      name: "checks",
      label: "Checks",
      count: checks.length,
      view: (
        <RunningChecks run={run} state={state} now={now}>
          <Checks state={state} />
        </RunningChecks>
      ),
    },
    { name: "diff", label: "Diff", count: outcome?.changes?.files.length, view: <Diff run={run} task={task.id} /> },
    { name: "models", label: "Models", count: routes.length, view: <Models state={state} /> },
    { name: "prompt", label: "Prompt", view: <Text text={task.prompt} /> },
  ]
  // Checks and models are its items', not a fan-out's own.
  const tabs = items ? all.filter(({ name }) => name !== "checks" && name !== "models") : all
  const current = tabs.find(({ name }) => name === tab) ?? tabs[0]
  const model = routes.findLast(({ reviewer }) => !reviewer)?.model

  return (
    <section class="task-panel" aria-label="Task">
      <header>
        <div class="line">
          <h2 title={task.id}>
            <Name text={task.id} />
          </h2>
          <Badge status={state.status} />
          <span class="grow" />
          {sessionID && (
            <a class="button" href={href(["sessions", sessionID])}>
              Requests
            </a>
          )}
        </div>
        <Subject task={task} />
        {cancellable && state.heldBy && <p class="note warning">Held up: {state.heldBy}</p>}
        <p class="meta">
          {[task.agent, model && formatModel(model)].filter(Boolean).join(" on ")}
          {task.remote && ", on a fleet worker"}
        </p>
        <dl class="stats">
          <Stat label={items ? "Time, summed" : "Time"}>
            {formatDuration(total((worker) => activeMs(worker, now)))}
          </Stat>
          <Stat label="Cost">{spentBy(workers)}</Stat>
          <Stat label="Tokens">{formatCount(total(({ usage }) => usage.tokens))}</Stat>
          {items ? (
            <Stat label={task.each ? "Items" : "Attempts"}>{items.length}</Stat>
          ) : (
            <Turns run={run} state={state} />
          )}
        </dl>
        <div class="line task-actions">
          <a class="button" href={reviewLink(run, task.id)}>
            Review task
          </a>
          {(task.attemptOf || isContest(state)) && (
            <a class="button" href={attemptsLink(run, task.id)}>
              Compare attempts
            </a>
          )}
          <Actions run={run} task={task.id} />
          <MessageButton run={run} state={state} />
          {cancellable && (
            <button type="button" class="danger" onClick={() => cancelTask(run, task.id)}>
              Cancel task
            </button>
          )}
        </div>
      </header>
      <Tabs tabs={tabs} current={current?.name ?? ""} link={(name) => href(["runs", run.id, task.id], { tab: name })} />
      <div class="panel-body">{current?.view}</div>
    </section>
  )
}

function Report({ run, state }: { run: RunView; state: TaskView }): VNode {
  const { outcome, report, status, waitsFor, result, picked, failures = [] } = state
  const text = outcome?.report || report
  const waiting = status === "waiting" && waitsFor.length > 0
  return (
    <>
      <Verdict state={state} />
      {result.evidence?.kind === "fixed" && (
        <Fold label="How the check fails without the change">
          <Text code text={result.evidence.output} />
        </Fold>
      )}
      {picked && (
        <p class="note">
          {picked.winner} won: {picked.why}
        </p>
      )}
      {(status === "failed" ? failures.slice(0, -1) : failures).map(({ at, cause, reason }) => (
        <p key={at} class="note">
          It failed earlier, at {formatClock(at)} ({cause}): {reason}
        </p>
      ))}
      <Messages state={state} />
      {text ? (
        <Text text={text} />
      ) : (
        !outcome && <p class="meta">{waiting ? `Waiting for ${waitsFor.join(", ")}.` : "No report yet."}</p>
      )}
      <Whereabouts run={run} state={state} />
    </>
  )
}

function Checks({ state: { checks, task, spans, status } }: { state: TaskView }): VNode {
  const { from } = spans.findLast(({ phase }) => phase === "checking") ?? {}
  const isOver = ["interrupted", "cancelled", "failed"].includes(status)
  const cutOff = isOver && from !== undefined && checks.every(({ at }) => at < from) && (
    <p class="note warning">Its check was cut off.</p>
  )
  if (checks.length === 0) {
    const none =
      task.checks.length > 0 ? "No check has run yet." : "This task has no checks, so nothing verifies its report."
    return cutOff || <p class="meta">{none}</p>
  }
  const folds = checks.map(({ name, passed, output, iteration, at }, index) => (
    <Fold
      key={index}
      label={
        <>
          <Sign status={passed ? "passed" : "failed"} /> <code>{name}</code>
        </>
      }
      hint={`turn ${iteration} · ${formatClock(at)}`}
      open={!passed || index === checks.length - 1}
    >
      <Text code text={output || "(no output)"} />
    </Fold>
  ))
  return (
    <>
      {cutOff}
      {folds.toReversed()}
    </>
  )
}

function Models({ state: { routes } }: { state: TaskView }): VNode {
  if (routes.length === 0) return <p class="meta">No model has been chosen yet.</p>
  return (
    <ol class="routes">
      {routes.map(({ at, model, reasons, reviewer }, index) => (
        <li key={index}>
          <span class="line">
            <b class="grow">{formatModel(model)}</b>
            {reviewer && <span class="count">reviewer</span>}
            <span class="meta">{formatClock(at)}</span>
          </span>
          {reasons.map((reason) => (
            <p key={reason} class="meta">
              {reason}
            </p>
          ))}
        </li>
      ))}
    </ol>
  )
}
