// What the reviewer is told: the user's words, the tasks, the judge's facts and the diff, but no writer's account.
import againText from "../../../rules/review/again.md" with { type: "text" }
import briefText from "../../../rules/review/brief.md" with { type: "text" }
import { excerpt } from "../../base/clip.ts"
import { listed } from "../../base/format.ts"
import { isSecretFile } from "../../base/secrets.ts"
import { fairShares } from "../../base/share.ts"
import { fill } from "../../base/template.ts"
import { filePatches, startOfPatch } from "../../git/changes.ts"
import type { Store } from "../../git/store.ts"
import { pathsOf } from "../../git/trees.ts"
import { fenceOutput } from "../../prompt/sanitizer.ts"
import { findingLine, type ReviewRequest } from "../../run/review.ts"
import { countedTasks, type Run, type TaskState } from "../../run/state.ts"
import type { Range } from "../../run/task.ts"
import { usersWordsIn } from "../users-words.ts"

const MAX_DIFF = 60_000
const MAX_PROMPTS = 12_000
const MAX_STEERING = 1000
const MAX_TASKS = 40

/** `unread` are the changed files that did not fit. */
export async function briefFor(
  store: Store,
  run: Run,
  request: ReviewRequest,
  directory: string,
): Promise<{ text: string; unread: string[] }> {
  const { range, tasks, facts } = request
  const states = tasks.map((id) => run.tasks.get(id) as TaskState)
  const files = new Set(states.flatMap(({ changes }) => changes?.files ?? []))
  const { diff, unread } = await shownDiff(store, range, (path) => tasks.length === 0 || files.has(path))
  const text = fill(briefText, {
    directory,
    request: fenceOutput(requestOf(run)),
    tasks: tasksText(run, states),
    facts: fenceOutput(facts.join("\n") || "The project has no checks."),
    diff,
    attribute: tasks.length > 1 ? ' task="ID"' : "",
  })
  return { text: text.replace(/\n\n\n\n/, "\n\n"), unread }
}

export async function followUpFor(
  store: Store,
  { review }: Run,
  { again = [], range, facts }: ReviewRequest,
  directory: string,
): Promise<string> {
  const findings = review.findings.flatMap((finding, index) =>
    again.includes(index) ? findingLine(finding, index) : [],
  )
  const { diff } = await shownDiff(store, { from: review.readings.at(-1)?.range.to ?? range.from, to: range.to })
  return fill(againText, { directory, findings: fenceOutput([...findings, ...facts].join("\n")), diff })
}

/** With what the user wrote while the run went on, or a correction would be held against the work that followed it. */
function requestOf({ request, message, sessionID }: Run): string {
  if (!request) return "(Not known. Go by the tasks or the commits' messages, and by what the change means to do.)"
  const later = message && usersWordsIn(sessionID, message.at)
  return later ? `${request}\n\n---\n\n${later}` : request
}

function promptOf({ task, steering }: TaskState, room: number): string {
  const later = steering.map(({ message }) => `It was later told: ${excerpt(message, MAX_STEERING)}`)
  return [excerpt(task.prompt, room), ...later].join("\n")
}

function tasksText(run: Run, states: TaskState[]): string {
  if (states.length === 0) return ""
  const shown = states.slice(0, MAX_TASKS)
  const shares = fairShares(
    shown.map(({ task }) => task.prompt.length),
    MAX_PROMPTS,
  )
  const briefs = shown.map(
    (state, index) =>
      `Task "${state.task.id}", which changed ${listed(state.changes?.files ?? [])}:\n${promptOf(state, shares[index] ?? 0)}`,
  )
  const others = countedTasks(run).filter((state) => state.task.canEdit && !state.items && !states.includes(state))
  const rest = others.map(({ task }) => `"${task.id}" (${excerpt(task.description ?? task.prompt, 100)})`)
  return [
    `The tasks that made it. They may be only a part of the request; what no task was given is a remark, not a fault:\n${fenceOutput(briefs.join("\n\n"))}`,
    ...(rest.length > 0 ? [`Not part of this review, and perhaps not in the files: ${listed(rest)}.`] : []),
  ].join("\n")
}

async function shownDiff(
  store: Store,
  range: Range,
  isWanted = (_path: string): boolean => true,
): Promise<{ diff: string; unread: string[] }> {
  const differences = (await store.differences(range.from, range.to)).filter(({ path }) => isWanted(path))
  let room = MAX_DIFF
  const patches = filePatches(await startOfPatch(store, range, differences)).filter(({ length }) => {
    room -= length
    return room >= 0
  })
  const heads = patches.map((patch) => patch.slice(0, patch.indexOf("\n")))
  const isShown = (path: string): boolean =>
    heads.some((head) => head.endsWith(` b/${path}`) || head.endsWith(JSON.stringify(`b/${path}`)))
  const { true: secret = [], false: unread = [] } = Object.groupBy(
    pathsOf(differences).filter((path) => !isShown(path)),
    (path) => `${isSecretFile(path)}`,
  )
  const notes = [
    ...(unread.length > 0 ? [`Changed too, and not shown for lack of room: ${listed(unread)}.`] : []),
    ...(secret.length > 0 ? [`Changed too, and not to be read, since they may hold keys: ${listed(secret)}.`] : []),
  ]
  return { diff: [fenceOutput(patches.join("\n") || "Nothing."), ...notes].join("\n"), unread }
}
