import { existsSync } from "node:fs"
import { join } from "node:path"
import { damageIn, succeeded, type TaskJson } from "./journal.ts"
import { disturbancesIn, type Story } from "./play.ts"
import type { Writer } from "./scenario.ts"
import type { Stage } from "./stage.ts"
import { tryGit } from "./user.ts"
import { copiesOf } from "./writers.ts"

/** How long a process that has been told to end may take over it. */
const EXIT_MS = 3000

/** Git cannot keep a switch out of the instant of a merge, so a merge that is taken back at once is no violation. */
const UNDONE_MERGE = /^undo a landing meant elsewhere\nmerge \w+: Fast-forward\n/gm

type Invariant = (stage: Stage, story: Story) => Iterable<string> | AsyncIterable<string>

const INVARIANTS: Record<string, Invariant> = {
  once: arrivedOnceOrKept,
  finished: resumedToTheEnd,
  asked: notAskedAgain,
  user: usersWorkIntact,
  stray: nothingStray,
  journal: journalAgreesWithGit,
}

/** Each starts with the name of the invariant that it breaks. */
export async function violationsOf(stage: Stage, story: Story): Promise<string[]> {
  const found = new Set<string>()
  for (const [name, invariant] of Object.entries(INVARIANTS)) {
    for await (const finding of invariant(stage, story)) found.add(`${name}: ${finding}`)
  }
  return [...found]
}

function* arrivedOnceOrKept(stage: Stage, story: Story): Iterable<string> {
  for (const task of tasksOf(story)) {
    const { id, file, line, isolate, keptBranch } = task
    const text = isolate ? contentAt(stage, "main", file) : stage.app.read(file)
    const copies = copiesOf(line, text)
    if (/^(<{7}|={7}|>{7})/m.test(text)) yield `${file} has conflict markers`
    if (copies > 1) yield `${id} arrived ${copies} times`
    if (copies > 0 || !story.asks.some((ask) => ask.task === id && ask.worked)) continue
    const kept = keptBranch ? copiesOf(line, contentAt(stage, keptBranch, file)) : 0
    if (!keptBranch || kept === 0) yield `${id} neither arrived nor is kept`
    else if (kept > 1) yield `${id} is kept ${kept} times over`
    else if (!story.reports.at(-1)?.text.includes(keptBranch)) yield `the report does not name ${keptBranch}`
  }
}

/** The last turn had no fault, so only the user's edit to the same file excuses a task, and those that need it. */
function* resumedToTheEnd(_: Stage, story: Story): Iterable<string> {
  if (story.hung) yield "the last turn never ended"
  const unfinished = tasksOf(story).filter((task) => !succeeded(task))
  for (const { id, file, needs, status, detail } of unfinished) {
    const isBlocked = story.user.branch === "main" && story.user.uncommitted.some((edit) => edit.file === file)
    const lacksNeed = unfinished.some((other) => needs.includes(other.id))
    if (!(isBlocked && status === "failed") && !lacksNeed) yield `${id} is ${status}: ${detail ?? "no reason given"}`
  }
}

function* notAskedAgain(_: Stage, { asks, events, reports }: Story): Iterable<string> {
  for (const { task, at, landed } of asks) {
    const journaled = events.some((event) => event.task === task && succeeded(event.outcome) && event.at < at)
    const success = new RegExp(`## ${task}: (verified|done)`)
    const reported = reports.some((report) => report.at < at && success.test(report.text))
    if (landed) yield `${task} was asked again after it had landed`
    else if (journaled || reported) yield `${task} was asked again after it had finished`
  }
}

function* usersWorkIntact(stage: Stage, { user, disturbances }: Story): Iterable<string> {
  const { app } = stage
  if (app.git("branch", "--show-current") !== user.branch) yield `the checkout has left ${user.branch}`
  for (const { id, branch, edits } of user.commits) {
    const changed = edits.some(({ file, line }) => copiesOf(line, contentAt(stage, branch, file)) !== 1)
    if (changed || !isOn(stage, branch, id)) yield `a commit on ${branch} is lost or undone`
  }
  for (const { file, line, status } of user.uncommitted) {
    const text = existsSync(join(app.project, file)) ? app.read(file) : ""
    if (copiesOf(line, text) !== 1) yield `an edit to ${file} is lost`
    else if (!app.git("status", "--porcelain", "--", file).startsWith(status)) yield `${file} is no longer "${status}"`
  }
  for (const branch of user.sideBranches) {
    const log = tryGit(app, "log", "--walk-reflogs", "--format=%gs", branch, "--") ?? "removed"
    const moves = log.replace(UNDONE_MERGE, "").trim().split("\n")
    for (const move of moves) if (!/^(branch: Created|commit: The user's)/.test(move)) yield `${branch}: ${move}`
  }
  for (const entry of [...disturbances, ...disturbancesIn(stage, user)]) yield `the checkout was left with "${entry}"`
  for (const lock of user.brokenLocks) yield `${lock} was taken from the user`
}

async function* nothingStray(stage: Stage, { run, user }: Story): AsyncIterable<string> {
  const { app, data } = stage
  if (run.status === "running" || run.status === "interrupted") yield `the run is still ${run.status}`

  const deadline = Date.now() + EXIT_MS
  while (stage.offspring().length > 0 && Date.now() < deadline) await Bun.sleep(250)
  for (const pid of stage.offspring()) {
    yield `process ${Bun.spawnSync(["ps", "-o", "command=", "-p", String(pid)])
      .stdout.toString()
      .trim()}`
  }

  const named = run.tasks.flatMap(({ keptBranch, notices }) => [keptBranch, ...branchesIn(notices)])
  const known = ["main", ...user.sideBranches, ...named].map((branch) => `refs/heads/${branch}`)
  for (const ref of app.git("for-each-ref", "--format=%(refname)").split("\n")) if (!known.includes(ref)) yield ref

  yield* filesIn(app.project, [".git/**/*.lock", ".git/MERGE_HEAD", ".git/worktrees/*/gitdir"])
  yield* filesIn(data, ["workspaces/*/*.state/tenancy.json", "workspaces/*/*/.git/**/*.lock"])
}

function* journalAgreesWithGit(stage: Stage, story: Story): Iterable<string> {
  const { run, events } = story
  yield* damageIn(stage)
  if (events.some((event) => event.run !== run.id)) yield "it has events of another run"
  if (run.status === "succeeded" && !run.tasks.every(succeeded)) yield "the run succeeded, but a task did not"
  for (const task of tasksOf(story)) {
    const { id, file, line, status, commit, keptBranch } = task
    const successes = events.filter((event) => event.task === id && succeeded(event.outcome)).length
    if (successes > 1) yield `${id} succeeded ${successes} times`
    if (keptBranch && !contentAt(stage, keptBranch, file)) yield `${id} is kept on ${keptBranch}, which git lacks`
    if (!task.isolate) continue
    const holds = (revision: string): boolean => copiesOf(line, contentAt(stage, revision, file)) > 0
    if (holds("main") !== succeeded(task))
      yield `${id} is ${status}, but main ${holds("main") ? "has" : "lacks"} its line`
    if (!succeeded(task)) continue
    if (!commit) yield `${id} is ${status}, with no commit`
    else if (!isOn(stage, "main", commit) || !holds(commit)) yield `${id} did not land as the commit that it names`
  }
}

function tasksOf({ scenario, run }: Story): (Writer & TaskJson)[] {
  const missing = { status: "missing", notices: [] }
  return scenario.writers.map((writer) => ({ ...(run.tasks.find(({ id }) => id === writer.id) ?? missing), ...writer }))
}

function branchesIn(notices: string[]): string[] {
  return notices.flatMap((notice) => notice.match(/(?<=kept on branch )[\w/-]+/g) ?? [])
}

function contentAt({ app }: Stage, revision: string, file: string): string {
  return tryGit(app, "show", `${revision}:${file}`) ?? ""
}

function isOn({ app }: Stage, branch: string, commit: string): boolean {
  return tryGit(app, "merge-base", "--is-ancestor", commit, branch) !== undefined
}

function filesIn(cwd: string, patterns: string[]): string[] {
  return patterns.flatMap((pattern) => [...new Bun.Glob(pattern).scanSync({ cwd, dot: true })])
}
