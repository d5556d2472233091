// The review's part in the gate: asks for it, and sees each finding through to its end.
import mendText from "../../../rules/review/mend.md" with { type: "text" }
import proofText from "../../../rules/review/proof.md" with { type: "text" }
import testArrivesText from "../../../rules/review/test-arrives.md" with { type: "text" }
import testElsewhereText from "../../../rules/review/test-elsewhere.md" with { type: "text" }
import { listed } from "../../base/format.ts"
import { fill } from "../../base/template.ts"
import { withoutUncommittedSecrets } from "../../git/changes.ts"
import type { Store } from "../../git/store.ts"
import type { CheckResult, Verdict } from "../../run/events.ts"
import type { Finding, ReviewRequest } from "../../run/review.ts"
import { type Run, type TaskState, waitsToArrive } from "../../run/state.ts"
import { type Evidence, evidenceOf, REVIEW_BY, succeeded, type Task } from "../../run/task.ts"
import { namesText, verdictLine } from "../../run/verdicts.ts"
import { retryProof } from "../../verify/proofs.ts"
import { disputeOf } from "../../verify/review-answers.ts"
import { isProse } from "../../verify/sides.ts"
import { historyOf, type TaskStep } from "../evidence/history.ts"
import { inGateWorkspace } from "../evidence/starting-tree.ts"
import { takeOff } from "../landing/sending-back.ts"
import { type Actor, type LiveRun, record } from "../live.ts"

const MAX_ROUNDS = 2

/** What the judge has passed. `evidence` is what the gate showed beyond the tasks' own checks. */
export type Judged = { start: string; steps: TaskStep[]; verdicts: Verdict[]; evidence: Record<string, Evidence> }

/** Asks for a review of the work that needs one, and says whether it did. */
export async function askForReview({ live, stop }: Actor, judged: Judged): Promise<boolean> {
  const { run } = live
  const steps = judged.steps.filter(
    ({ state, isSure }) => isSure && succeeded(state.outcome) && needsReview(run, state),
  )
  if (!run.reviewer || steps.every(({ files }) => files.every(isProse))) return false
  const states = [...new Set(steps.map(({ state }) => state))]
  const request = await requestFor(await live.store(), run, judged, states)
  stop.signal.throwIfAborted()
  requestReview(live, request)
  return true
}

/** Work is read once, and again when it has gone on after a new order. A mere mend is left to its proof and the gate. */
function needsReview(run: Run, state: TaskState): boolean {
  const { id } = state.task
  const last = run.review.readings.findLast(({ tasks, again }) => !again && tasks.includes(id))
  const seen = last?.progress?.[id]
  return seen ? seen.turns !== state.iterations && seen.asked !== askedOf(run, state) : !last
}

/** Changes with each steering message and each resume. A chat's own edits are resumed to be judged, so there the user's words count. */
function askedOf({ kind, request = "", resumedAt }: Run, { steering }: TaskState): string {
  return kind === "turn" ? Bun.hash(request).toString(36) : `${steering.length} ${resumedAt.length}`
}

export function requestReview(live: LiveRun, request: ReviewRequest): void {
  const { run } = live
  let id = run.tasks.values().find(({ task }) => task.isReview)?.task.id ?? "review"
  while (run.tasks.has(id) && !run.tasks.get(id)?.task.isReview) id += "-run"
  const routes = request.tasks.flatMap(
    (task) => run.tasks.get(task)?.routes.findLast(({ reviewer }) => !reviewer) ?? [],
  )
  const task: Task = {
    id,
    agent: run.reviewer as string,
    description: "Review the change",
    prompt: "",
    needs: [],
    checks: [],
    maxIterations: 1,
    isReview: true,
    avoid: [...new Set(routes.map(({ model }) => model.model))],
  }
  record(live, { type: "review-requested", reviewer: task, request })
}

/** Closes a request that the reviewer gave no verdict on. Its opinions then hold nothing back, but its proofs still do. */
function noteFailedReview(live: LiveRun): void {
  const { request, findings } = live.run.review
  if (!request) return
  const { outcome } = live.run.tasks.values().find(({ task }) => task.isReview) ?? {}
  const failure = outcome && "detail" in outcome ? outcome.detail : "the reviewer gave no verdict"
  const rest = findings.map(
    (finding, index): Finding =>
      request.again?.includes(index) && finding.kind === "opinion" ? { ...finding, status: "disputed" } : finding,
  )
  record(live, { type: "reviewed", reading: { ...request, failure, remarks: "", unread: [] }, findings: rest })
}

/** Takes the open findings one step on. Says whether that has reopened or ended a task, which must be waited for. */
export async function followFindings(actor: Actor): Promise<boolean> {
  const { live, stop } = actor
  const { run } = live
  noteFailedReview(live)
  const targetsOf = ({ task }: Finding): TaskState[] =>
    [...run.tasks.values()].filter((state) =>
      task ? state.task.id === task && canBeSentBack(state) : waitsToArrive(state),
    )
  // A mend may be lost in the writer's next turn.
  const isWatched = ({ status, proof, task, heardAt }: Finding): boolean =>
    status === "open" || Boolean(status === "mended" && proof && task && heardAt !== run.tasks.get(task)?.iterations)
  if (!run.review.findings.some((finding) => isWatched(finding) && targetsOf(finding).length > 0)) return false

  const store = await live.store()
  const history = await historyOf(store, run)
  const tree = await forProofs(store, history.steps, (await history.steps.at(-1)?.tree()) ?? history.start)
  const findings = structuredClone(run.review.findings)
  const again: number[] = []
  const blocking = new Map<TaskState, number[]>()
  for (const [index, finding] of findings.entries()) {
    const targets = isWatched(finding) ? targetsOf(finding) : []
    if (targets.length === 0) continue
    const { iterations: turns = 0, report = "" } = (finding.task && targets[0]) || {}
    const { proof, heardAt, sentAt } = finding
    const isNews = heardAt !== turns && (!finding.task || sentAt !== turns)
    if (isNews) finding.dispute = disputeOf(report, index + 1)
    if (isNews && proof) {
      const result = await inGateWorkspace(actor, (trial) => retryProof(store, trial, tree, proof))
      finding.status = result?.passed ? "mended" : "open"
      if (result?.passed) finding.heardAt = turns
      else proof.runs.result = result
    }
    if (finding.status !== "open") continue
    if (isNews && (finding.dispute || !proof)) {
      finding.heardAt = turns
      again.push(index)
    } else if (finding.dispute && finding.kind === "missing") finding.status = "disputed"
    else for (const state of targets) blocking.set(state, [...(blocking.get(state) ?? []), index])
  }

  const writers = again.flatMap((index) => targetsOf(findings[index] as Finding))
  const request =
    again.length > 0 &&
    (await requestFor(store, run, { ...history, verdicts: [], evidence: {} }, [...new Set(writers)]))
  const orders = (request ? [] : [...blocking]).flatMap(([state, indexes]) => {
    const own = indexes.map((index) => findings[index] as Finding)
    const isOut = own.some(({ task, rounds }) => !task || rounds >= MAX_ROUNDS)
    // Work in place cannot stay out.
    if (isOut && !state.merged) return []
    for (const finding of own)
      Object.assign(finding, { sentAt: state.iterations, rounds: finding.rounds + Number(!isOut) })
    const result = own.some(({ task }) => task) ? complaintOf(run, findings, indexes) : undefined
    const why = `the review blocks it (finding ${listed(indexes.map((index) => String(index + 1)))}). To take it all the same, apply this task`
    return [{ state, result, staysOut: isOut ? why : undefined }]
  })
  stop.signal.throwIfAborted()
  if (!Bun.deepEquals(findings, run.review.findings)) record(live, { type: "reviewed", findings })
  if (request) requestReview(live, { ...request, again })
  await takeOff(actor, orders)
  return Boolean(request) || orders.length > 0
}

/** The evidence of the tasks whose changes to tests the reviewer has accepted, or whose work it holds against them. */
export async function evidenceAfterReview(store: Store, run: Run, judged: Judged): Promise<Record<string, Evidence>> {
  const { readings, findings } = run.review
  const states = readings.length > 0 ? [...new Set(judged.steps.map(({ state }) => state))] : []
  const changes = await testChangesOf(store, judged, states)
  const entries = states.flatMap((state): [string, Evidence][] => {
    const { id } = state.task
    const index = findings.findIndex(
      ({ task = id, status }) => task === id && (status === "open" || status === "disputed"),
    )
    if (index >= 0) return [[id, { kind: "none", why: `finding ${index + 1} of the review is not settled` }]]
    const evidence = evidenceIn(judged, state)
    if (evidence?.kind !== "own-tests" || !evidence.otherwise) return []
    const isAccepted = readings.some(
      ({ verdict, again, testChanges, unread }) =>
        // A second reading makes no new finding, so its verdict is its only way to object.
        (again ? verdict === "APPROVE" : verdict) &&
        testChanges[id] === changes[id] &&
        !evidence.files.some((file) => unread.includes(file)),
    )
    return isAccepted ? [[id, { ...evidence.otherwise, accepted: true }]] : []
  })
  return Object.fromEntries(entries)
}

/** The tree to run proofs on. A snapshot of work in place has the user's untracked keys, which a model's test could print. */
async function forProofs(store: Store, steps: TaskStep[], tree: string): Promise<string> {
  return steps.some(({ state }) => !state.task.isolate) ? withoutUncommittedSecrets(store, tree) : tree
}

function canBeSentBack({ merged, task, outcome, moved }: TaskState): boolean {
  return Boolean(merged) || (!task.isolate && succeeded(outcome) && moved?.to !== "out")
}

function evidenceIn({ evidence }: Judged, { task, outcome }: TaskState): Evidence | undefined {
  return Object.hasOwn(evidence, task.id) ? evidence[task.id] : evidenceOf(outcome)
}

async function requestFor(store: Store, run: Run, judged: Judged, states: TaskState[]): Promise<ReviewRequest> {
  const { start, steps, verdicts } = judged
  const facts = states.flatMap((state) => {
    const evidence = evidenceIn(judged, state)
    const said = [
      evidence?.kind === "own-tests" &&
        evidence.files.length > 0 &&
        `changed existing tests or their config: ${listed(evidence.files)}`,
      evidence?.kind === "own-tests" && evidence.gone && `removed or skipped the tests ${namesText(evidence.gone)}`,
      evidence?.kind === "none" && `is not shown by any test: ${evidence.why}`,
    ]
    return said.flatMap((fact) => (fact ? `Task "${state.task.id}" ${fact}.` : []))
  })
  const to = (await steps.at(-1)?.tree()) ?? start
  // What may be the user's own is on both sides, so that no finding is about it.
  const unsure = new Set(states.flatMap(({ changes }) => changes?.unsure ?? []))
  const others = unsure.size > 0 ? (await store.differences(start, to)).filter(({ path }) => unsure.has(path)) : []
  return {
    range: {
      from: await forProofs(store, steps, await store.withSide(start, others, "after")),
      to: await forProofs(store, steps, to),
    },
    tasks: states.map(({ task }) => task.id),
    facts: [...verdicts.map(verdictLine), ...facts],
    testChanges: await testChangesOf(store, judged, states),
    progress: Object.fromEntries(
      states.map((state) => [state.task.id, { turns: state.iterations, asked: askedOf(run, state) }]),
    ),
  }
}

/** By task, a hash of its changes to existing tests, so that one made after the review is not taken as accepted. */
async function testChangesOf(store: Store, judged: Judged, states: TaskState[]): Promise<Record<string, string>> {
  const doubted = states.flatMap((state) => {
    const evidence = evidenceIn(judged, state)
    return evidence?.kind === "own-tests" ? [{ id: state.task.id, ...evidence }] : []
  })
  const last = judged.steps.at(-1)
  const versions = doubted.length > 0 && last ? await store.files(await last.tree()) : undefined
  const hashOf = ({ files, gone }: (typeof doubted)[number]): string =>
    Bun.hash(JSON.stringify(files.length > 0 ? files.map((file) => [file, versions?.get(file)]) : gone)).toString(36)
  return Object.fromEntries(doubted.map((each) => [each.id, hashOf(each)]))
}

function complaintOf({ reviewer, tasks }: Run, findings: Finding[], indexes: number[]): CheckResult {
  const texts = indexes.map((index) => {
    const { claim, proof, kind } = findings[index] as Finding
    if (!proof) return `Finding ${index + 1}, the reviewer's opinion: ${claim}`
    const how = kind === "regression" ? "passed before your work, and fails with it" : "fails"
    return fill(proofText, {
      number: index + 1,
      claim,
      how,
      command: proof.command,
      output: proof.runs.result?.output ?? "",
      patch: proof.patch,
    })
  })
  const isInPlace = indexes.some((index) => {
    const { proof, task = "" } = findings[index] as Finding
    return proof && tasks.get(task)?.task.inPlace
  })
  return {
    name: `${REVIEW_BY}${reviewer}, of the run`,
    passed: false,
    output: texts.join("\n\n"),
    advice: fill(mendText, { test: fill(isInPlace ? testElsewhereText : testArrivesText) }),
  }
}
