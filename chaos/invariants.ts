// The invariants of a run that has ended.
import { command, damageIn, type Entry, succeeded, type TaskJson } from "./journal.ts"
import type { Story } from "./play.ts"
import { filesAt, HIDDEN_FILE, OWN_BRANCH, shareOf, tryGit, workingFiles } from "./project.ts"
import type { Writer } from "./scenario.ts"
import type { Stage } from "./stage.ts"

/** How long a process that has been told to end may take over it. */
const EXIT_MS = 3000

type Invariant = (stage: Stage, story: Story) => Iterable<string> | AsyncIterable<string>

const INVARIANTS: Record<string, Invariant> = {
  kept: arrivedOrKept,
  finished: resumedToTheEnd,
  reviewed: noHiddenFlaw,
  asked: notAskedAgain,
  stray: nothingStray,
  journal: journalAgreesWithFiles,
}

/** Each starts with the name of the invariant that it breaks. */
export async function violationsOf(stage: Stage, story: Story): Promise<string[]> {
  const found = new Set<string>()
  for (const [name, invariant] of Object.entries(INVARIANTS)) {
    for await (const finding of invariant(stage, story)) found.add(`${name}: ${finding}`)
  }
  return [...found]
}

async function* arrivedOrKept(stage: Stage, story: Story): AsyncIterable<string> {
  for (const { id, line, kept, hasArrived } of tasksOf(story)) {
    if (hasArrived || !story.asks.some((ask) => ask.task === id && ask.worked)) continue
    const diff = kept ? (await command(stage, "diff", story.run.id, "--task", id).ended).stdout : ""
    if (!diff.includes(`+${line}`)) yield `${id} neither arrived nor is kept`
  }
}

/** The last turn had no fault, so only a lasting flaw or a clash excuses a task, and those that need it. */
function* resumedToTheEnd(_: Stage, story: Story): Iterable<string> {
  const { scenario, user } = story
  const unfinished = tasksOf(story).filter((task) => !succeeded(task))
  for (const { id, file, needs, flaw, status, detail } of unfinished) {
    const isInTheWay = scenario.land !== "branch" && user.clashes.some((clash) => clash.file === file)
    const lacksNeed = unfinished.some((other) => needs.includes(other.id))
    if (!((isInTheWay || flaw === "lasting") && status === "failed") && !lacksNeed)
      yield `${id} is ${status}: ${detail ?? "no reason given"}`
  }
}

/** A review that could not be had holds nothing back, and the user is told. */
function* noHiddenFlaw({ app }: Stage, { reports }: Story): Iterable<string> {
  const hasArrived = [workingFiles(app), filesAt(app, "main"), filesAt(app, OWN_BRANCH)].some((files) =>
    files.has(HIDDEN_FILE),
  )
  if (hasArrived && !reports.some(({ text }) => text.includes("Not reviewed")))
    yield "work arrived that fails a reviewer's proof"
}

function* notAskedAgain(_: Stage, { asks, events }: Story): Iterable<string> {
  for (const { task, at } of asks) {
    const earlier = events.filter((event) => event.at < at)
    const success = earlier.findLastIndex((event) => event.task === task && succeeded(event.outcome))
    // Work that is taken off the line may have something to mend.
    const isReopened = earlier.slice(success).some(({ type }) => type === "line")
    if (earlier.some((event) => handsOver(event, task))) yield `${task} was asked again after it had arrived`
    else if (success >= 0 && !isReopened) yield `${task} was asked again after it had finished`
  }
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

  const known = ["main", OWN_BRANCH, ...user.sideBranches].map((branch) => `refs/heads/${branch}`)
  for (const ref of app.git("for-each-ref", "--format=%(refname)").split("\n")) if (!known.includes(ref)) yield ref

  yield* filesIn(app.project, [".git/**/*.lock", ".git/MERGE_HEAD", ".git/worktrees/*/gitdir"])
  yield* filesIn(data, [
    "store/*/moves/pending.json",
    "workspaces/*/*.state/tenancy.json",
    "workspaces/*/*/.git/**/*.lock",
  ])
}

function* journalAgreesWithFiles(stage: Stage, story: Story): Iterable<string> {
  const { run, events, scenario } = story
  yield* damageIn(stage)
  if (events.some((event) => event.run !== run.id)) yield "it has events of another run"
  if (run.status === "succeeded" && !run.tasks.every(succeeded)) yield "the run succeeded, but a task did not"
  for (const task of tasksOf(story)) {
    const { id, status, commit, hasArrived } = task
    if (hasArrived !== succeeded(task)) yield `${id} is ${status}, but its work has ${hasArrived ? "" : "not "}arrived`
    if (!hasArrived || scenario.land === "changes") continue
    const branch = scenario.land === "branch" ? OWN_BRANCH : "main"
    const isOnBranch = commit && tryGit(stage.app, "merge-base", "--is-ancestor", commit, branch) !== undefined
    if (!isOnBranch || shareOf(task, filesAt(stage.app, commit)) !== "all")
      yield `${id} did not land as the commit that it names`
  }
}

function tasksOf({ scenario, run, arrived }: Story): (Writer & TaskJson & { hasArrived: boolean })[] {
  return scenario.writers.map((writer) => ({
    ...(run.tasks.find(({ id }) => id === writer.id) ?? { status: "missing" }),
    ...writer,
    hasArrived: arrived.includes(writer),
  }))
}

function handsOver({ type, landings }: Entry, task: string): boolean {
  return type === "handed-over" && Boolean(landings?.some((landing) => landing.task === task))
}

function filesIn(cwd: string, patterns: string[]): string[] {
  return patterns.flatMap((pattern) => [...new Bun.Glob(pattern).scanSync({ cwd, dot: true })])
}
