import pickText from "../../rules/tasks/pick.md" with { type: "text" }
import againText from "../../rules/tasks/pick-again.md" with { type: "text" }
import { headOf, shortened } from "../base/clip.ts"
import { oneLine } from "../base/format.ts"
import { fill } from "../base/template.ts"
import { fenceOutput } from "../prompt/sanitizer.ts"
import { finalists } from "../run/attempts.ts"
import { itemsOf, type TaskState } from "../run/state.ts"
import { DEFAULT_REVIEWER, type Ending, reviewerOf } from "../run/task.ts"
import { pickOf } from "../verify/answers.ts"
import { type LiveTask, record } from "./live.ts"
import { askChild, reviewerFor } from "./task/child.ts"
import { readingSite } from "./task/site.ts"

const MAX_DIFFS = 80_000
const MAX_REASON = 2000

/** Has a reviewer choose among the attempts that passed. It is told neither their models nor their own reports. */
export async function pickBest(task: LiveTask): Promise<void> {
  const { live, state } = task
  const attempts = itemsOf(live.run, state)
  const passed = finalists(attempts)
  const byNumber = new Map(
    attempts.flatMap((attempt, index) => (passed.includes(attempt) ? [[index + 1, attempt]] : [])),
  )
  const shown = [...byNumber].map(([number, { outcome }]) => {
    const { files = [], diff = "" } = outcome?.changes ?? {}
    return `Attempt ${number}:\n${fenceOutput(`${files.join("\n")}\n\n${headOf(diff, MAX_DIFFS / passed.length)}`)}`
  })
  const agent = reviewerOf(state.task) ?? DEFAULT_REVIEWER
  const [reviewer, site] = [reviewerFor(task, agent), readingSite(live.run.directory)]
  const ask = async (text: string): Promise<string> => (await askChild(task, site, reviewer, () => text)) ?? ""
  const chosenIn = (answer: string): TaskState | undefined => byNumber.get(pickOf(answer) ?? 0)
  const pick = (chosen: TaskState | undefined, why: string): void =>
    record(live, { type: "picked", task: state.task.id, winner: (chosen ?? (passed[0] as TaskState)).task.id, why })

  try {
    const answer = await ask(fill(pickText, { goal: state.task.prompt, attempts: shown.join("\n\n") }))
    const chosen =
      chosenIn(answer) ?? chosenIn(await ask(fill(againText, { numbers: [...byNumber.keys()].join(", ") })))
    const reason = oneLine(answer.replace(/[*_`]*PICK:? *#?\d+[*_`.\s]*$/i, ""))
    const why = chosen
      ? `${agent} chose it. ${shortened(reason, MAX_REASON)}`.trim()
      : `the first to pass, as ${agent} chose none`
    pick(chosen, why)
  } catch (error) {
    // All of them passed, so a reviewer that cannot answer is no reason to land none.
    const ending: Ending | undefined = task.stop.signal.reason
    if (ending?.status !== "failed" || ending.cause === "budget") throw error
    pick(undefined, `the first to pass, as ${agent} failed: ${headOf(oneLine(ending.detail), MAX_REASON)}`)
  } finally {
    task.seat.release()
  }
}
