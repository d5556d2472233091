import type { VNode } from "preact"
import { useState } from "preact/hooks"
import { formatCost } from "../../../base/format.ts"
import type { ResumeOffer } from "../../resume.ts"
import type { RunView } from "../../run-view.ts"
import { post } from "../client.ts"
import { attempt, confirmed, submitted } from "../dialogs.tsx"
import { formatTally } from "../format.ts"
import { useKeys } from "../hooks.ts"
import { Text } from "../widgets.tsx"
import { subjectPath } from "./subject.ts"

/** Why a run stopped short, and the ways to finish it. */
export function Unfinished({ run, offer }: { run: RunView; offer: ResumeOffer }): VNode {
  const left = run.statuses.flatMap((status) => (status === "verified" || status === "done" ? [] : { status }))
  useKeys({ R: () => resume(run, offer) })
  return (
    <div class="note warning unfinished">
      <p>
        {run.status === "interrupted" && "OpenCode stopped during this run. "}
        {offer.stopped && `Stopped: ${offer.stopped}. `}
        {left.length > 0 && `Left over: ${formatTally(left)}. `}
        Resume it here, or with <code>{offer.command}</code> in the project.
      </p>
      {run.status === "interrupted" && (
        <button type="button" onClick={() => giveUp(run)}>
          Give up…
        </button>
      )}
      <button type="button" class="solid" onClick={() => resume(run, offer)}>
        Resume…
      </button>
    </div>
  )
}

function Terms({ run, offer: { advice, budgetUsd, command } }: { run: RunView; offer: ResumeOffer }): VNode {
  const [typed, setTyped] = useState<number>()
  return (
    <>
      {advice.map((line) => (
        <p key={line}>{line}</p>
      ))}
      <label>
        Budget in US dollars, counting the {formatCost(run.spent.cost)} already spent
        <input
          name="budget"
          type="number"
          step="any"
          min={0}
          defaultValue={`${budgetUsd ?? run.budget.usd}`}
          onInput={({ currentTarget }) => setTyped(currentTarget.valueAsNumber)}
          required
          autofocus
        />
      </label>
      <p class="meta">An OpenCode that is open in {run.directory} takes it up. With none open, run this there:</p>
      <Text code text={typed ? `opencode-ultra resume ${run.id} --budget ${typed}` : command} />
    </>
  )
}

function resume(run: RunView, offer: ResumeOffer): Promise<void> {
  return submitted("Resume this run?", <Terms run={run} offer={offer} />, "Resume", async (form) => {
    await post(`${subjectPath(run)}/resume`, { budgetUsd: Number(form.get("budget")) })
    return "Resumed."
  })
}

function giveUp(run: RunView): Promise<void> {
  return attempt(async () => {
    const detail =
      "Its unfinished tasks count as cancelled, and commands that it left running are ended. No work is deleted, and you can then apply, undo or discard it."
    if (!(await confirmed("Give up this run?", detail, "Give up"))) return undefined
    return (await post(`${subjectPath(run)}/give-up`)).done
  })
}
