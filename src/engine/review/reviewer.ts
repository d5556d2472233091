// The review's own task: the reviewer works in a copy of the result, and then its proofs are run.
import { lstat } from "node:fs/promises"
import { join, relative } from "node:path"
import verdictText from "../../../rules/tasks/verdict.md" with { type: "text" }
import { headOf } from "../../base/clip.ts"
import { redactKeys } from "../../base/keys.ts"
import { isSecretFile } from "../../base/secrets.ts"
import { fill } from "../../base/template.ts"
import { isTestFile } from "../../base/test-files.ts"
import { withoutUncommittedSecrets } from "../../git/changes.ts"
import { commitOf, gitList } from "../../git/git.ts"
import type { Store } from "../../git/store.ts"
import { pathsOf } from "../../git/trees.ts"
import type { Finding, ReviewRequest } from "../../run/review.ts"
import type { Run } from "../../run/state.ts"
import { failure, type Range } from "../../run/task.ts"
import { verdictOf } from "../../verify/answers.ts"
import { readChange } from "../../verify/change.ts"
import { type AddedFile, filesFor, tryProof } from "../../verify/proofs.ts"
import { type Claim, readReview, withdrawnIn } from "../../verify/review-answers.ts"
import { leaseWorkspace } from "../../workspace/leasing.ts"
import { allNewFiles } from "../../workspace/staging.ts"
import type { Workspace } from "../../workspace/workspace.ts"
import { trialRunnerFor } from "../evidence/trials.ts"
import { endTask, enterPhase, type LiveTask, record } from "../live.ts"
import { askChild } from "../task/child.ts"
import { refresherOf, refusalOf } from "../task/dependencies.ts"
import { admitWorker } from "../task/loop.ts"
import { continueSession, followSite } from "../task/sessions.ts"
import { readingSite } from "../task/site.ts"
import { readyForCommands, sameFolderIn } from "../task/task-workspace.ts"
import { briefFor, followUpFor } from "./brief.ts"

const MAX_PROOFS = 10
const MAX_TEST_BYTES = 200_000
const MAX_KEPT_TEXT = 3000

type Answer = { text: string; added: AddedFile[]; unread: string[]; workspace: string }

export async function reviewRun(task: LiveTask): Promise<void> {
  const { live, stop } = task
  const { findings, request } = live.run.review
  if (!request) return
  const { text, added, unread, workspace } = await ask(task, request)
  const { verdict, claims, remarks } = readReview(text, request.tasks)
  if (!verdict) endTask(task, failure("verdict", "the reviewer gave no verdict"))

  const withdrawn = withdrawnIn(text)
  const earlier = findings.map((finding, index): Finding => {
    const isGivenUp = request.again?.includes(index) && (verdict === "APPROVE" || withdrawn.includes(index + 1))
    return isGivenUp ? { ...finding, status: finding.dispute || finding.proof ? "withdrawn" : "mended" } : finding
  })
  const found = request.again ? [] : await findingsOf(task, request, claims, added, workspace)
  stop.signal.throwIfAborted()
  const reading = { ...request, verdict, unread, remarks: headOf(request.again ? "" : remarks, MAX_KEPT_TEXT) }
  record(live, { type: "reviewed", reading, findings: [...earlier, ...found] })
}

async function ask(task: LiveTask, request: ReviewRequest): Promise<Answer> {
  const { live, state } = task
  const reviewer = await admitWorker(task)
  const store = await live.store()
  const commit = await asOneCommit(store, request.range)
  await using lease = await leaseWorkspace(live.app.project)
  const visible = pathsOf(await store.differences(request.range.from, request.range.to))
  const workspace = await readyForCommands(task, lease, { commit }, visible)
  if ("failed" in workspace) endTask(task, failure("setup", "worktree.setup failed"))
  await refresherOf(task, workspace)()
  const site = readingSite(sameFolderIn(lease.directory, live.run))

  reviewer.sessionID = request.again && (await continueSession(task, reviewer.agent))
  await followSite(task, reviewer.sessionID, site.directory)
  const brief = reviewer.sessionID ? undefined : await briefFor(store, live.run, request, site.directory)
  const again = request.again && (await followUpFor(store, live.run, request, site.directory))
  const say = async (message: string): Promise<string> => (await askChild(task, site, reviewer, () => message)) ?? ""
  let text = await say([brief?.text, again].filter(Boolean).join("\n\n"))
  if (!verdictOf(text)) text += `\n\n${await say(fill(verdictText))}`
  record(live, { type: "answered", task: state.task.id, report: redactKeys(text), rejected: true })
  return {
    text,
    added: await addedTests(store, workspace, commit),
    unread: brief?.unread ?? [],
    workspace: lease.directory,
  }
}

/** The change as one commit, so that `git show` prints it. No secret file differs from the user's HEAD on either side. */
async function asOneCommit(store: Store, { from, to }: Range): Promise<string> {
  const head = await commitOf(store.checkout, "HEAD")
  const commitOn = async (parent: string | undefined, name: string): Promise<string> =>
    store.asCommit(await withoutUncommittedSecrets(store, name), parent)
  return commitOn(await commitOn(head, from), to)
}

/** New test files only, and none that could silence others. */
async function addedTests(store: Store, workspace: Workspace, commit: string): Promise<AddedFile[]> {
  const { directory } = workspace
  const staged = await gitList(directory, ["diff-index", "--cached", "-z", "--name-only", "--diff-filter=A", commit])
  const known = await store.files(commit)
  const added: AddedFile[] = []
  for (const path of new Set([...(await allNewFiles(workspace)), ...staged])) {
    const stats = await lstat(join(directory, path)).catch(() => undefined)
    if (!stats?.isFile() || stats.size > MAX_TEST_BYTES || known.has(path) || !isTestFile(path) || isSecretFile(path))
      continue
    added.push([
      path,
      await store.write(await Bun.file(join(directory, path)).text(), stats.mode & 0o100 ? "100755" : "100644"),
    ])
  }
  const { altered } = await readChange(
    store,
    added.map(([path, after]) => ({ path, after })),
    { commands: [], testFiles: [] },
  )
  return added.filter(([path]) => !altered.includes(path))
}

async function findingsOf(
  task: LiveTask,
  request: ReviewRequest,
  claims: Claim[],
  added: AddedFile[],
  workspace: string,
): Promise<Finding[]> {
  const { live } = task
  const store = await live.store()
  const top = relative(sameFolderIn(workspace, live.run), workspace) || "."
  const commands = claims.flatMap(({ command }) => command ?? [])
  await using runner = trialRunnerFor(task, workspace)
  const findings: Finding[] = []
  if (commands.length > 0) enterPhase(task, "checking")
  for (const { text, task: named, command: given } of claims) {
    const writer = named ?? (given && writerOfFilesIn(text, request, live.run))
    const heardAt = live.run.tasks.get(writer ?? "")?.iterations ?? 0
    const finding = { claim: headOf(text, MAX_KEPT_TEXT), task: writer, rounds: 0, heardAt }
    const command = given?.replaceAll(workspace, top)
    const isTooMany = commands.indexOf(given ?? "") >= MAX_PROOFS
    const why =
      command &&
      (isTooMany
        ? `only ${MAX_PROOFS} proofs are run`
        : (await refusalOf(task, command)) && "its command was not permitted")
    if (!command) findings.push({ ...finding, kind: "opinion", status: "open" })
    else if (why) findings.push({ ...finding, kind: "missing", status: "dropped", why })
    else
      findings.push({
        ...finding,
        ...(await tryProof(store, runner.trial, request.range, command, filesFor(command, commands, added))),
      })
  }
  return findings
}

/** The one task whose files the finding names. A proof without a task would hold all the work, with nobody to mend it. */
function writerOfFilesIn(text: string, { tasks }: ReviewRequest, run: Run): string | undefined {
  const writers = tasks.filter((id) => run.tasks.get(id)?.changes?.files.some((file) => text.includes(file)))
  return writers.length === 1 ? writers[0] : undefined
}
