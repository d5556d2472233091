import type { VNode } from "preact"
import { formatCost, formatDuration } from "../../../base/format.ts"
import { activeMs } from "../../../run/state.ts"
import type { RunView, TaskView } from "../../run-view.ts"
import { formatCount, formatModel, formatSpent } from "../format.ts"
import { useStepKeys } from "../hooks.ts"
import { go } from "../route.ts"
import { spentBy } from "../runs/costs.tsx"
import { Diff } from "../runs/diff.tsx"
import { Badge, Stat } from "../widgets.tsx"
import { Actions } from "./actions.tsx"
import { Evidence } from "./evidence.tsx"
import { attemptsLink, isContest } from "./subject.ts"

/** The contest that is named, or that the named attempt is in. Otherwise the first. */
export function contestFor(run: RunView, id: string | undefined): TaskView | undefined {
  const contests = run.tasks.filter(isContest)
  return contests.find(({ task, items }) => task.id === id || items?.includes(id ?? "")) ?? contests[0]
}

export function Attempts({ run, contest, now }: { run: RunView; contest: TaskView; now: number }): VNode {
  const { task, picked, outcome, usage } = contest
  const contests = run.tasks.filter(isContest)
  const choose = (id: string): void => go(attemptsLink(run, id), true)
  useStepKeys(["k", "j"], contests, contest, (next) => choose(next.task.id))
  const attempts = run.tasks.filter((state) => state.task.attemptOf === task.id)
  return (
    <div class="attempts">
      <div class="line">
        {contests.length > 1 && (
          <select aria-label="Task" value={task.id} onChange={(event) => choose(event.currentTarget.value)}>
            {contests.map((other) => (
              <option key={other.task.id}>{other.task.id}</option>
            ))}
          </select>
        )}
        <p class={picked ? "note success" : outcome ? "note failure" : "note"}>
          <b>{picked ? `${picked.winner} won: ` : outcome ? "None won: " : "None has won yet. "}</b>
          {picked?.why ?? (outcome && contest.result.verdict)}
        </p>
        <span class="meta">
          {spentBy([contest, ...attempts])} in all{usage.cost > 0 && `, ${formatCost(usage.cost)} of it for choosing`}
        </span>
      </div>
      <div class="columns">
        {attempts.map((state) => (
          <Attempt key={state.task.id} run={run} state={state} now={now} hasWon={state.task.id === picked?.winner} />
        ))}
      </div>
    </div>
  )
}

function Attempt({ run, state, now, hasWon }: { run: RunView; state: TaskView; now: number; hasWon: boolean }): VNode {
  const { task, usage, routes, iterations } = state
  const model = routes.findLast(({ reviewer }) => !reviewer)?.model
  return (
    <section class={hasWon ? "card winner" : "card"} aria-label={task.id}>
      <div>
        <div class="line">
          <h2>{task.id}</h2>
          {hasWon && <span class="badge success">won</span>}
          <Badge status={state.status} />
          <span class="grow" />
          <Actions run={run} task={task.id} />
        </div>
        <dl class="stats">
          <Stat label="Model">{model ? formatModel(model) : "none yet"}</Stat>
          <Stat label="Cost">{formatSpent(usage, state.isEstimated)}</Stat>
          <Stat label="Tokens">{formatCount(usage.tokens)}</Stat>
          <Stat label="Time">{formatDuration(activeMs(state, now))}</Stat>
          <Stat label="Turns">{iterations}</Stat>
        </dl>
      </div>
      <Evidence run={run} state={state} />
      <div class="diffs">
        <Diff run={run} task={task.id} />
      </div>
    </section>
  )
}
