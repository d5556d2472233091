import { posix } from "node:path"
import type { Run, TaskState } from "../../run/state.ts"
import { REVIEW_BY } from "../../run/task.ts"
import { disputeOf } from "../../verify/review-answers.ts"
import { putBack } from "../../workspace/saving.ts"
import type { Work } from "../../workspace/work.ts"

/**
 * Puts the reviewer's tests into a writer's work, as the reviewer wrote them, whatever the writer did to them. Given
 * its answer, it takes out those that it disputes. One that passes but fails another check, such as the linter, is taken
 * out too, since the writer may not change it.
 */
export async function pinProofs(
  { review }: Run,
  { task, checks }: Readonly<TaskState>,
  work: Work,
  answer = "",
): Promise<void> {
  const own = review.findings.flatMap(({ task: writer, proof, status, sentAt = 0 }, index) => {
    const objections = checks.filter(
      ({ name, passed, iteration }) => !passed && iteration > sentAt && !name.startsWith(REVIEW_BY),
    )
    const fits = !objections.some(({ output }) => proof?.files.some((file) => output.includes(posix.basename(file))))
    const isWanted = status === "mended" ? fits : status === "open" && !disputeOf(answer, index + 1)
    return writer === task.id && proof && status !== "dropped" ? [{ proof, isWanted }] : []
  })
  // A file that two proofs share stays out while one of them fails.
  for (const { proof, isWanted } of own.sort((a, b) => Number(b.isWanted) - Number(a.isWanted)))
    await putBack(work, (path) => proof.files.includes(path), isWanted ? proof.tree : work.base)
}
