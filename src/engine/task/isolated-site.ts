import { join, resolve } from "node:path"
import nestedText from "../../../rules/tasks/nested-repository.md" with { type: "text" }
import submoduleText from "../../../rules/tasks/submodule.md" with { type: "text" }
import { messageOf } from "../../base/errors.ts"
import { isInside } from "../../base/paths.ts"
import { fill } from "../../base/template.ts"
import { isAncestor } from "../../git/git.ts"
import { pathsOf } from "../../git/trees.ts"
import { recentSubjects } from "../../landing/messages.ts"
import type { CheckResult, Line } from "../../run/events.ts"
import { tipOf } from "../../run/state.ts"
import { type Candidate, commandsOf, failure } from "../../run/task.ts"
import { changesIn } from "../../verify/change.ts"
import { codeWrittenBy } from "../../workspace/environment/made.ts"
import { readKept } from "../../workspace/kept.ts"
import type { Lease } from "../../workspace/leases.ts"
import { endProcessesIn, leaseWorkspace } from "../../workspace/leasing.ts"
import { catchUp, type Obstacle, putBack, saveTurn, tidy } from "../../workspace/saving.ts"
import { beginTurn, endTurn, enterWorkspace, leaveWorkspace, noteNamed } from "../../workspace/unsaved-work.ts"
import { beginGate } from "../evidence/starting-tree.ts"
import { landsAsCommits } from "../landing/commits.ts"
import { refuseUsersEdits } from "../landing/line.ts"
import { endTask, isAbandoned, type LiveTask, notice, recordAhead, stopTask, turnOf } from "../live.ts"
import { pinProofs } from "../review/pinning.ts"
import { commitMessage, openWork, ownBranch } from "../task-work.ts"
import { conflictFinding, finding } from "./checks.ts"
import { describeRefreshFailures, needsRefresh, type RefreshFailure, refresherOf } from "./dependencies.ts"
import { versionOf } from "./file-versions.ts"
import { admitWorker, needsChild, workUntilPassed } from "./loop.ts"
import { protectedIn, restoredHint, restoredNotice } from "./protected-files.ts"
import type { Site } from "./site.ts"
import { lackNotices, readyForCommands, sameFolderIn, startsProjectCode } from "./task-workspace.ts"

type IsolatedSite = Site & AsyncDisposable & { candidate(): Candidate; catchUp(): Promise<void> }

/** The task loop in a workspace, on top of all that the line has by now. */
export async function candidateFromWorkspace(task: LiveTask): Promise<Candidate> {
  const { live, state } = task
  const worker = await admitWorker(task)
  const earlier = await openWork(task)
  await refuseUsersEdits(task, earlier)
  await using lease = await leaseWorkspace(live.app.project, state.workspace?.directory)
  const workspace = { ...ownBranch(live.run, state), directory: lease.directory }
  recordAhead(task, { type: "workspace", task: state.task.id, workspace })
  await using site = await isolatedSite(task, lease, earlier)
  await site.catchUp()
  beginGate(live, (live.run.line as Line).base)
  await workUntilPassed(task, site, worker)
  return site.candidate()
}

async function isolatedSite(task: LiveTask, lease: Lease, { base, commit }: Candidate): Promise<IsolatedSite> {
  const { live, state } = task
  const { checkout, branch, keptFolder } = ownBranch(live.run, state)
  const { directory } = lease
  const store = await live.store()
  const own = sameFolderIn(directory, live.run)
  const visible = base === commit ? [] : pathsOf(await store.differences(base, commit))
  // A child that starts afresh may read while the dependencies arrive. Whatever else it does waits for them.
  const isFresh = commit === base && needsChild(state) && !(await readKept(keptFolder))
  const mayStartEarly = isFresh && !startsProjectCode(live.app.project)
  let finishCopy: (() => Promise<void>) | undefined
  const later = (finish: () => Promise<void>): void => {
    finishCopy = finish
  }
  const workspace = await readyForCommands(task, lease, { commit, branch }, visible, mayStartEarly ? later : undefined)
  if ("failed" in workspace) endTask(task, failure("setup", `worktree.setup failed:\n${workspace.failed.output}`))
  const tellLacks = (): void => {
    for (const lack of lackNotices(task, workspace)) notice(task, lack)
  }
  tellLacks()
  const refresh = refresherOf(task, workspace)
  let refreshFailures: RefreshFailure[] = []
  /** An install that fails before the child has changed anything is not the child's to mend. */
  let failedAtStart = new Set<string>()
  async function bringDependencies(): Promise<void> {
    await finishCopy?.()
    tellLacks()
    refreshFailures = await refresh()
    if (commit === base) failedAtStart = new Set(refreshFailures.map(({ key }) => key))
  }
  const startsEarly = mayStartEarly && (finishCopy !== undefined || (await needsRefresh(workspace)))
  if (!mayStartEarly) await bringDependencies()
  let arrival: Promise<void> | undefined
  const makesCommits = landsAsCommits(live.run)
  const terms = { store: store.folder, branch, base, keptFolder, message: commitMessage(state.task) }
  // An ignored file can arrive as an edit, and never in a commit.
  const work = await enterWorkspace(workspace, {
    ...terms,
    asked: live.run.landing?.land === "changes" ? state.task.prompt : undefined,
  })
  const reported = new Set<Obstacle["kind"]>()
  /** Each conflicting file as the merge left it. */
  let conflicted = new Map<string, string>()
  let restored: string[] = []

  const conflict = (files: string[]): CheckResult => {
    conflicted = new Map(files.map((file) => [file, versionOf(join(directory, file))]))
    return conflictFinding(task, files)
  }

  function handBack({ kind, paths }: Obstacle): CheckResult {
    if (kind === "conflict") return conflict(paths)
    const output = `Changes inside another repository cannot land: ${paths.join(", ")}`
    const result = finding(task, "merge", output, fill(kind === "nested" ? nestedText : submoduleText))
    const detail = `${output}. To make them in the checkout, start a new task with isolate: false and no session.`
    if (reported.has(kind)) endTask(task, failure("landing", detail))
    reported.add(kind)
    return result
  }

  async function begin(): Promise<void> {
    if (conflicted.size === 0 && !work.unsaved) await pinProofs(live.run, state, work)
    await beginTurn(work)
  }

  /** For a child that is asked early. It begins only once the host has started, which it would slow. */
  function arrive(): Promise<void> | undefined {
    if (!startsEarly || arrival) return arrival
    arrival = bringDependencies().then(begin)
    arrival.catch((error) => stopTask(task, failure("error", messageOf(error))))
    return arrival
  }

  /** The wait is no silence of the child's. */
  async function arrived(): Promise<void> {
    await arrive()?.finally(turnOf(task)?.watchdog.pause())
  }

  async function beforeChange(paths: string[], command?: string): Promise<void> {
    await arrived()
    const written = [...paths, ...codeWrittenBy(command ?? "")].map((path) => resolve(own, path))
    await noteNamed(work, written)
  }

  return {
    directory: own,
    subjects: makesCommits && !state.task.isolate?.message ? await recentSubjects(checkout) : undefined,
    candidate: () => ({ base: work.base, commit: work.published }),
    changes: () => changesIn(store, { from: work.base, to: work.published }),
    start: () => work.base,
    beforeChange,
    hints: () => [...describeRefreshFailures(refreshFailures), ...restoredHint(restored)],
    tidy: () => tidy(work),
    beforeTurn: async () => (startsEarly && !arrival ? undefined : begin()),
    beforeStep: () => void arrive(),
    async beforeRead(paths) {
      const isInPart = (path: string): boolean =>
        workspace.parts.some((part) => isInside(resolve(directory, part.path), path))
      if (paths.some(isInPart)) await arrived()
    },
    fingerprint: () => store.treeOf(work.published),

    async collect() {
      await arrive()
      await beginTurn(work)
      await endProcessesIn(directory)
      const untouched = (file: string): boolean => conflicted.get(file) === versionOf(join(directory, file))
      const obstacle = await saveTurn(work, untouched)
      if (obstacle?.kind === "unresolved") return conflictFinding(task, obstacle.paths)
      restored = obstacle?.kind === "conflict" ? [] : await putBack(work, protectedIn(live.run, state.task))
      // A reviewer's test is no change of the child's, and is pinned again below.
      restored = restored.filter((path) => !live.run.review.findings.some(({ proof }) => proof?.files.includes(path)))
      if (restored.length > 0) notice(task, restoredNotice(restored))
      if (obstacle?.kind !== "conflict") await pinProofs(live.run, state, work, state.report)
      await endTurn(work)
      return obstacle && handBack(obstacle)
    },

    async beforeChecks() {
      if (commandsOf(state.task).length === 0) return undefined
      refreshFailures = await refresh()
      const failed = refreshFailures.find(({ kind, key }) => kind === "install" && !failedAtStart.has(key))
      return failed && finding(task, failed.name, failed.output)
    },

    async catchUp() {
      const tip = tipOf(live.run.line as Line)
      if (tip === base || isFresh) return
      // The line may have been rebuilt, and merging must bring in just what differs from the work's own base.
      const isAhead = await isAncestor(checkout, base, tip, store)
      const conflicts = await catchUp(work, isAhead ? tip : await store.asCommit(await store.treeOf(tip), base))
      if (conflicts.length > 0) conflict(conflicts)
      else refreshFailures = await refresh()
    },

    async [Symbol.asyncDispose]() {
      await arrival?.catch(() => undefined)
      if (isAbandoned(live)) return
      await endProcessesIn(directory)
      await leaveWorkspace(work)
    },
  }
}
