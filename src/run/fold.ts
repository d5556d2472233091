import { DECISIONS, REQUESTS, type RunPlan, type Stamped } from "./events.ts"
import { handOver, merge, moveWork, replaceLine } from "./line.ts"
import { clearGate, closeGate, correctCheck, pickWinner, reopen, sendBack } from "./reopening.ts"
import { groupsOf, needsGate, type Run, type TaskState, unfinishedTasks, withItems } from "./state.ts"
import { addSpending, type Task } from "./task.ts"

export function newRun(id: string, plan: RunPlan, at: number): Run {
  const tasks = new Map(plan.tasks.map((task) => [task.id, newTaskState(task)]))
  return {
    ...plan,
    id,
    createdAt: at,
    updatedAt: at,
    tasks,
    line: structuredClone(plan.line),
    notices: [],
    moves: 0,
    review: { readings: [], findings: [] },
    largestSteps: {},
    gatedAt: [],
    waits: [],
    pauses: [],
    resumedAt: [],
    batches: [],
    spent: { tokens: 0, cost: 0, unpricedTokens: 0 },
  }
}

function newTaskState(task: Task): TaskState {
  const usage = { tokens: 0, cost: 0 }
  return {
    task,
    spans: [],
    routes: [],
    usage,
    usageByModel: {},
    charges: [],
    iterations: 0,
    report: "",
    checks: [],
    steering: [],
    wakes: 0,
    notices: [],
    landings: [],
  }
}

/** One step of the fold. It changes `run` in place, so that a live run pays the same for each event. */
export function applyEvent(run: Run, event: Stamped): void {
  if (event.type === "created") return
  if (["gated", "sent-back", "review-requested"].includes(event.type)) run.gatedAt.push(event.at)
  if (event.type === "ended") end(run, event)
  else if (event.type === "cut-off") pause(run, event.at)
  else if (event.type === "resumed") resume(run, event)
  else if (event.type === "cancel-requested") cancel(run, event)
  else if (event.type === "batch") run.batches.push({ ...event.batch, until: event.at })
  else if (event.type === "waited") run.waits.push(event)
  else if (event.type === "gated") closeGate(run, event.gate)
  else if (event.type === "review-requested") requestReview(run, event)
  else if (event.type === "reviewed") takeReview(run, event)
  else if (event.type === "subject") run.subject = event.subject
  else if (event.type === "outdated")
    for (const id of event.tasks) Object.assign(run.tasks.get(id) ?? {}, { outdatedBy: event.by })
  else if (event.type === "line") replaceLine(run, event)
  else if (event.type === "handed-over") handOver(run, event)
  else if (event.type === "move-recorded") run.moves = event.move
  else if (event.type === "advised") run.notices = [...new Set([...run.notices, ...event.notices])]
  else {
    const state = run.tasks.get(event.task)
    if (state) applyTaskEvent(run, state, event)
  }
  // A request may come long after the run's process died, and that time was not spent working.
  if (!REQUESTS.includes(event.type) && !DECISIONS.includes(event.type) && event.type !== "cut-off")
    run.updatedAt = event.at
}

function requestReview(run: Run, { reviewer, request }: Extract<Stamped, { type: "review-requested" }>): void {
  const state = run.tasks.get(reviewer.id) ?? newTaskState(reviewer)
  run.tasks.set(reviewer.id, Object.assign(state, { task: reviewer, cancelled: undefined }))
  run.review.request = request
  reopen(run, state)
}

function takeReview({ review }: Run, { findings, reading }: Extract<Stamped, { type: "reviewed" }>): void {
  review.findings = structuredClone(findings)
  if (reading) Object.assign(review, { readings: [...review.readings, reading], request: undefined })
}

/** Whatever tidies up afterwards, the work stopped here. */
function pause(run: Run, at: number): void {
  if (run.pauses.some(({ to }) => to === undefined)) return
  run.updatedAt = Math.max(run.updatedAt, at)
  run.pauses.push({ from: run.updatedAt })
  for (const state of run.tasks.values()) closeSpan(state, run.updatedAt)
}

function endPause({ pauses }: Run, at: number): void {
  const last = pauses.at(-1)
  if (last) last.to ??= at
}

function end(run: Run, { at, orchestrator }: Extract<Stamped, { type: "ended" }>): void {
  endPause(run, at)
  Object.assign(run, { endedAt: at, orchestrator })
  if (needsGate(run)) closeGate(run, { breakages: [], skipped: "the run was stopped" })
}

function resume(run: Run, event: Extract<Stamped, { type: "resumed" }>): void {
  const { sessionID, budget, budgetNote, parkedOnly, setup = run.setup, check = run.check, checks = {} } = event
  const { gateCommands, gateRefusal, hooks } = event
  if (gateCommands) Object.assign(run, { gateCommands, gateRefusal, hooks })
  pause(run, run.updatedAt)
  endPause(run, event.at)
  run.resumedAt.push(event.at)
  Object.assign(run, {
    endedAt: undefined,
    cancelled: undefined,
    wasResumed: true,
    sessionID,
    budget,
    budgetNote,
    setup,
    check,
  })
  clearGate(run)
  // A resume is the user's word to try again what the review had held.
  for (const finding of run.review.findings)
    Object.assign(finding, { rounds: 0, heardAt: finding.task ? finding.heardAt : undefined })
  for (const state of run.tasks.values()) {
    Object.assign(state, { heldBy: undefined, cancelled: undefined, outdatedBy: undefined })
    if (state.halted && !parkedOnly) Object.assign(state, { halted: undefined, goesOn: true })
  }
  for (const state of unfinishedTasks(run)) {
    const held = state.outcome?.status === "parked" || state.outcome?.status === "skipped"
    if (!state.outcome || !parkedOnly || held) reopen(run, state)
  }
  for (const [id, command] of Object.entries(checks)) correctCheck(run.tasks.get(id) as TaskState, command)
}

function cancel(run: Run, { task, detail = "cancelled by the user" }: { task?: string; detail?: string }): void {
  if (task === undefined) run.cancelled = true
  const named = task === undefined ? undefined : run.tasks.get(task)
  for (const state of named ? withItems(run, named) : task === undefined ? run.tasks.values() : []) {
    state.cancelled ??= detail
  }
}

function spend(run: Run, state: TaskState, event: Extract<Stamped, { type: "spent" }>): void {
  const { model, usage, nested: isDelegated = false, agent = isDelegated ? "delegated" : state.task.agent } = event
  const known = state.charges.find((charge) => charge.agent === agent && charge.isDelegated === isDelegated)
  const charge = known ?? { agent, isDelegated, tokens: 0, cost: 0 }
  if (!known) state.charges.push(charge)
  if (event.estimated) state.isEstimated = true
  state.usageByModel[model] ??= { tokens: 0, cost: 0 }
  for (const total of [state.usage, state.usageByModel[model], charge]) {
    total.tokens += usage.tokens
    total.cost += usage.cost
  }
  addSpending(run.spent, usage)
  const { tokens = 0, cost = 0 } = run.largestSteps[model] ?? {}
  run.largestSteps[model] = { tokens: Math.max(tokens, usage.tokens), cost: Math.max(cost, usage.cost) }
}

function applyTaskEvent(run: Run, state: TaskState, event: Stamped): void {
  switch (event.type) {
    case "phase":
      closeSpan(state, event.at)
      state.spans.push({ phase: event.phase, from: event.at })
      if (event.phase !== "queued") state.startedAt ??= event.at
      break
    case "session":
      state.sessionID = event.sessionID
      break
    case "briefed":
      state.briefed = event.sessionID
      break
    case "routed":
      state.routes.push({ at: event.at, model: event.model, reasons: event.reasons, reviewer: event.reviewer })
      break
    case "workspace":
      state.workspace = event.workspace
      break
    case "baseline":
      state.baseline = event.tree
      state.firstBaseline ??= event.tree
      state.large = event.large
      break
    case "wrote":
      state.written ??= []
      for (const file of event.files) if (!state.written.includes(file)) state.written = state.written.concat(file)
      state.writes = (state.writes ?? []).concat(event.writes ?? [])
      break
    case "spent":
      spend(run, state, event)
      break
    case "answered":
      state.iterations += 1
      state.report = event.report
      state.partial = undefined
      state.answerStands = !event.rejected
      Object.assign(state, { evidence: undefined, candidate: undefined, usersFiles: undefined })
      break
    case "checked":
      state.checks.push({ ...event.result, at: event.at, iteration: state.iterations })
      if (!event.result.passed) state.answerStands = false
      break
    case "merged":
      merge(run, state, event)
      break
    case "advancing":
      state.advancing = { from: event.from, to: event.to }
      break
    case "landed":
      state.landed = { from: event.from, to: event.to }
      if (state.landings.at(-1)?.to !== event.to) state.landings.push({ ...state.landed, at: event.at })
      break
    case "moved":
      moveWork(run, state, event)
      break
    case "branch-deleted":
      state.isDiscarded = true
      break
    case "started-red":
      state.startedRed = { result: event.result, flaky: event.flaky }
      break
    case "evidence":
      state.evidence = event.evidence
      break
    case "picked":
      closeSpan(state, event.at)
      pickWinner(run, state, event)
      break
    case "sent-back":
      sendBack(run, state, event, event.at)
      break
    case "candidate":
      state.candidate = event.candidate
      break
    case "interrupted":
      state.partial = event.text
      break
    case "escalated":
      state.escalated = true
      break
    case "noticed":
      state.notices.push(event.notice)
      break
    case "steered":
      for (const { steering } of withItems(run, state)) {
        if (!steering.some(({ id }) => id === event.id)) steering.push({ id: event.id, message: event.message })
      }
      break
    case "heard":
      for (const { steering } of [state, ...groupsOf(run, state)])
        for (const steer of steering) if (event.ids.includes(steer.id)) steer.heard = true
      break
    case "woken":
      state.wakes += 1
      // Those that still cannot run are skipped again.
      for (const other of run.tasks.values())
        if (other === state || other.outcome?.status === "skipped") reopen(run, other)
      break
    case "held":
      state.heldBy = event.by
      break
    case "expanded":
      closeSpan(state, event.at)
      addItems(run, state, event.tasks)
      break
    case "halted":
      state.halted = event.detail
      for (const item of withItems(run, state).slice(1)) item.cancelled ??= event.detail
      break
    case "job":
      state.job = event.id ? { id: event.id, usageBefore: structuredClone(state.usageByModel) } : undefined
      break
    case "turn-ended":
      clearGate(run)
      // A review that was put off was of the earlier tree.
      run.review.request = undefined
      run.request = event.request ?? run.request
      Object.assign(state, {
        outcome: event.outcome,
        changes: event.outcome.changes,
        report: event.outcome.report,
        endedAt: event.at,
      })
      state.iterations += 1
      run.endedAt = event.at
      break
    case "finished":
      closeSpan(state, event.at)
      Object.assign(state, { outcome: event.outcome, endedAt: event.at, heldBy: undefined, isTakenIn: undefined })
      state.changes = event.outcome.changes
      if (event.outcome.status === "failed") {
        const { cause, detail = "" } = event.outcome
        state.failures = [...(state.failures ?? []), { at: event.at, cause, reason: detail.split("\n", 1).join() }]
      }
      // What the user does from now on is no part of a later try.
      if (state.changes?.seen) state.baseline = undefined
      break
  }
}

/** The items are listed right before their task, which from now on waits for them. */
function addItems(run: Run, group: TaskState, tasks: Task[]): void {
  group.items = tasks.map((task) => task.id)
  group.task = { ...group.task, after: group.items }
  const items = tasks.map((task) => ({
    ...newTaskState(task),
    steering: structuredClone(group.steering),
    cancelled: group.cancelled,
  }))
  const states = [...run.tasks.values()].flatMap((state) => (state === group ? [...items, group] : [state]))
  run.tasks.clear()
  for (const state of states) run.tasks.set(state.task.id, state)
}

function closeSpan(state: TaskState, at: number): void {
  const last = state.spans.at(-1)
  if (last) last.to ??= at
}
