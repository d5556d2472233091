import type { VNode } from "preact"
import { formatDuration, listed, plural } from "../../../base/format.ts"
import type { Round } from "../../../run/events.ts"
import type { RunView } from "../../run-view.ts"
import { Fold, Sign } from "../widgets.tsx"
import type { Scale } from "./chart.ts"

const MAX_NAMED = 8

type Batch = RunView["batches"][number]

/** A frame for each time that work was judged. In an earlier release's, a bar for each tree that was checked. */
export function RoundsLane({ run: { batches, hasLine }, scale }: { run: RunView; scale: Scale }): VNode {
  return (
    <div class="lane rounds">
      <span class="line meta">{hasLine ? "gate" : "merge queue"}</span>
      <span class="track">
        {batches.map((batch, index) => [
          <i key={index} class="batch" style={scale.between(batch.since, batch.until)} title={titleOf(batch, index)} />,
          batch.rounds?.map((round) => (
            <i
              key={`${index} ${round.since}`}
              class={`round is-${round.passed ? "passed" : "failed"}${round.isBisection ? " bisection" : ""}`}
              style={scale.between(round.since, round.until)}
              title={describe(round)}
            />
          )),
        ])}
      </span>
    </div>
  )
}

/** The same in words, which the keyboard can reach. */
export function RoundsStory({ run, link }: { run: RunView; link(task: string): string }): VNode {
  const { batches, hasLine } = run
  const checks = batches.reduce((total, batch) => total + batch.checks, 0)
  const sentBack = [...new Set(batches.flatMap((batch) => batch.sentBack))]
  const hint = [
    plural(batches.length, "round"),
    `${plural(checks, "run")} of checks`,
    sentBack.length > 0 && `sent back ${listed(sentBack, 3)}`,
  ]
  return (
    <Fold label={hasLine ? "Gate" : "Merge queue"} hint={hint.filter(Boolean).join(" · ")} kind="rounds-story">
      <ol>
        {batches.map((batch, index) => (
          <li key={index}>
            <b>{titleOf(batch, index)}</b> <span class="meta">{formatDuration(batch.until - batch.since)}</span>
            {batch.rounds?.map((round) => (
              <p key={round.since}>
                <Sign status={round.passed ? "passed" : "failed"} /> {describe(round)}
              </p>
            ))}
            {batch.sentBack.map((id) => (
              <p key={id}>
                <i class="sent-back" /> {wasSentBack(run, batch, id) ? "Sent back" : "Left out"}{" "}
                <a href={link(id)}>{id}</a>: {whySentBack(batch, id)}
              </p>
            ))}
            {batch.landed && (
              <p class="meta">{batch.landed.length > 0 ? `Landed ${named(batch.landed)}` : "Nothing landed"}</p>
            )}
          </li>
        ))}
      </ol>
    </Fold>
  )
}

/** A task with no tries left is only taken off the line. */
function wasSentBack({ hasLine, tasks }: RunView, { since, until }: Batch, id: string): boolean {
  const { sentBackAt = [] } = tasks.find(({ task }) => task.id === id) ?? {}
  return !hasLine || sentBackAt.some((at) => since <= at && at <= until)
}

export function whySentBack({ conflicted }: Batch, id: string): string {
  return conflicted?.includes(id) ? "its changes conflict with others" : "a check failed with its changes merged"
}

function titleOf({ tasks }: Batch, index: number): string {
  return `Round ${index + 1}: ${named(tasks)}`
}

function describe({ tasks, passed, isBisection }: Round): string {
  return `${isBisection ? "Bisection: checks" : "Checks"} ${passed ? "passed" : "failed"} with ${named(tasks)}`
}

function named(ids: string[]): string {
  return listed(ids, MAX_NAMED)
}
