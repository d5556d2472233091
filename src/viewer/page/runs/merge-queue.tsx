import type { VNode } from "preact"
import { formatDuration, listed, plural } from "../../../base/format.ts"
import type { Round } from "../../../run/events.ts"
import type { RunView } from "../../run-view.ts"
import { Fold, Sign } from "../widgets.tsx"
import type { Scale } from "./chart.ts"

const MAX_NAMED = 8

type Batch = RunView["batches"][number]

/** A frame for each batch, and in it a bar for each tree that was checked. */
export function QueueLane({ batches, scale }: { batches: Batch[]; scale: Scale }): VNode {
  return (
    <div class="lane queue">
      <span class="line meta">merge queue</span>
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
export function QueueStory({ batches, link }: { batches: Batch[]; link(task: string): string }): VNode {
  const checks = batches.reduce((total, batch) => total + batch.checks, 0)
  const sentBack = [...new Set(batches.flatMap((batch) => batch.sentBack))]
  const hint = [
    `${batches.length} ${batches.length === 1 ? "batch" : "batches"}`,
    `${plural(checks, "run")} of checks`,
    sentBack.length > 0 && `sent back ${listed(sentBack, 3)}`,
  ]
  return (
    <Fold label="Merge queue" hint={hint.filter(Boolean).join(" · ")} kind="queue-story">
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
                <i class="sent-back" /> Sent back <a href={link(id)}>{id}</a>: {whySentBack(batch, id)}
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

export function whySentBack({ conflicted }: Batch, id: string): string {
  return conflicted?.includes(id) ? "its changes conflict with others" : "a check failed with its changes merged"
}

function titleOf({ tasks }: Batch, index: number): string {
  return `Batch ${index + 1}: ${named(tasks)}`
}

function describe({ tasks, passed, isBisection }: Round): string {
  return `${isBisection ? "Bisection: checks" : "Checks"} ${passed ? "passed" : "failed"} with ${named(tasks)}`
}

function named(ids: string[]): string {
  return listed(ids, MAX_NAMED)
}
