import { existsSync } from "node:fs"
import { basename } from "node:path"
import { z } from "zod"
import { codeOf, messageOf } from "../base/errors.ts"
import type { Project } from "../base/project.ts"
import { journal } from "../journal/database.ts"
import { listRuns, readRun, requestCancel, type StoredRun } from "../journal/runs.ts"
import type { TaskState } from "../run/state.ts"
import { exportSessions, importSessions } from "../trace/archive.ts"
import { firstIssue, recordPath } from "../trace/files.ts"
import { inspectRequest } from "../trace/inspect.ts"
import { searchSessions } from "../trace/search.ts"
import { deleteSessions, familyOf, findSession, listSessions, type Session, sessionTree } from "../trace/sessions.ts"
import { type Recording, recordingAt, setSwitch } from "../trace/switches.ts"
import { readTimeline, type TimelinePage } from "../trace/timeline.ts"
import { Refusal } from "./refusal.ts"
import { summarizeRun, viewRun } from "./run-view.ts"
import { taskDiff } from "./task-diff.ts"

const DEFAULT_RUNS = 50

export type Status = { project: string; recording: Recording; problem?: string }
export type SessionPage = Session & TimelinePage

type Call = { request: Request; query: URLSearchParams; project: Project; names: Record<string, string> }

const switchBody = z.object({
  scope: z.enum(["global", "project"]),
  on: z.boolean(),
  storage: z.enum(["global", "local"]).optional(),
})

/** A handler gives a Response, or a value to send as JSON. */
const ROUTES: Record<string, (call: Call) => unknown> = {
  "GET /api/status": ({ project }) => statusOf(project),
  "PUT /api/recording": async ({ request, project }) => {
    const { scope, on, storage } = await refusing(async () => switchBody.parse(await request.json()))
    setSwitch(scope, { project }, on, storage)
    return statusOf(project)
  },

  "GET /api/runs": ({ query }) =>
    listRuns()
      .take(wholeNumber(query, "limit") ?? DEFAULT_RUNS)
      .map(summarizeRun)
      .toArray(),
  "GET /api/runs/:run": (call) => viewRun(runOf(call)),
  "POST /api/runs/:run/cancel": (call) => cancel(runOf(call)),
  "POST /api/runs/:run/tasks/:task/cancel": (call) => cancel(runOf(call), taskOf(call)),
  "GET /api/runs/:run/tasks/:task/diff": (call) => taskDiff(runOf(call), taskOf(call)),

  "GET /api/sessions": ({ project }) => sessionTree(listSessions(project)),
  "GET /api/sessions/:session": (call): SessionPage => {
    const session = sessionOf(call)
    return { ...session, ...readTimeline(session.folder, wholeNumber(call.query, "cursor")) }
  },
  "DELETE /api/sessions/:session": (call) => {
    const family = familyOf(call.project, sessionOf(call))
    deleteSessions(family)
    return { deleted: family.map(({ ref }) => ref) }
  },
  "GET /api/sessions/:session/requests/:seq": (call) => {
    const { folder } = sessionOf(call)
    const seq = Number(call.names.seq)
    if (!existsSync(recordPath(folder, seq))) throw new Refusal(404, `This session has no request ${call.names.seq}.`)
    return inspectRequest(folder, seq)
  },
  "GET /api/sessions/:session/export": async (call) => {
    const session = sessionOf(call)
    const { text, leftOut } = await refusing(() => exportSessions(familyOf(call.project, session)))
    const disposition = `attachment; filename="${session.id}.trace.json"`
    return new Response(text, {
      headers: {
        "content-type": "application/json",
        "content-disposition": disposition,
        "x-left-out": `${leftOut.length}`,
      },
    })
  },
  "POST /api/import": ({ request, project }) => refusing(async () => importSessions(await request.blob(), project)),
  "GET /api/search": ({ request, query, project }) => {
    const session = query.get("session")
    const within = session ? familyOf(project, sessionOf({ project, names: { session } })) : listSessions(project)
    return refusing(() => searchSessions(within, query.get("q") ?? "", request.signal))
  },
}

export async function answerApi(request: Request, url: URL, project: Project): Promise<Response> {
  const asked = await refusing(() => `${request.method} ${url.pathname}`.split("/").map(decodeURIComponent))
  for (const [route, handler] of Object.entries(ROUTES)) {
    const steps = route.split("/")
    if (steps.length !== asked.length || !steps.every((step, at) => step.startsWith(":") || step === asked[at]))
      continue
    const names = Object.fromEntries(steps.map((step, at) => [step.slice(1), asked[at] ?? ""]))
    const result = await handler({ request, query: url.searchParams, project, names })
    return result instanceof Response ? result : Response.json(result)
  }
  throw new Refusal(404, `The API has no ${request.method} ${url.pathname}.`)
}

/** Blames the caller for any failure that is not the system's. */
async function refusing<T>(work: () => T | Promise<T>): Promise<T> {
  try {
    return await work()
  } catch (error) {
    if (error instanceof z.ZodError) throw new Refusal(400, firstIssue(error))
    throw codeOf(error) ? error : new Refusal(400, messageOf(error))
  }
}

function wholeNumber(query: URLSearchParams, name: string): number | undefined {
  const value = query.get(name)
  if (value !== null && !/^\d{1,15}$/.test(value)) throw new Refusal(400, `${name} must be a whole number.`)
  return value === null ? undefined : Number(value)
}

function statusOf(project: Project): Status {
  return { project: basename(project.root), recording: recordingAt({ project }), problem: journal().problem }
}

function runOf({ names }: Call): StoredRun {
  const run = readRun(names.run ?? "")
  if (!run) throw new Refusal(404, `There is no run ${names.run}. The journal may have dropped it as old.`)
  return run
}

function taskOf(call: Call): TaskState {
  const state = runOf(call).tasks.get(call.names.task ?? "")
  if (!state) throw new Refusal(404, `This run has no task ${call.names.task}.`)
  return state
}

function sessionOf({ project, names }: Pick<Call, "project" | "names">): Session {
  const session = findSession(project, names.session ?? "")
  if (!session)
    throw new Refusal(404, `There is no trace of ${names.session}. Recording was off, or the trace was removed.`)
  return session
}

function cancel(run: StoredRun, state?: TaskState): { requested: true } {
  if (run.status !== "running") throw new Refusal(409, "This run is not running.")
  if (state?.outcome) throw new Refusal(409, `${state.task.id} has ended already.`)
  requestCancel(run.id, state?.task.id)
  return { requested: true }
}
