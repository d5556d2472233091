import { z } from "zod"
import { exportSessions, importSessions } from "../../trace/archive.ts"
import { inspectRequest } from "../../trace/inspect.ts"
import { pageIn } from "../../trace/requests.ts"
import { searchSessions } from "../../trace/search.ts"
import { deleteSessions, familyOf, findSession, listSessions, type Session, sessionTree } from "../../trace/sessions.ts"
import { setSwitch, stopSwitch, switchesElsewhere } from "../../trace/switches.ts"
import type { TimelinePage } from "../../trace/timeline.ts"
import { Refusal } from "../refusal.ts"
import { statusOf } from "../status.ts"
import { type Call, type Routes, refusing, wholeNumber } from "./call.ts"

export type SessionPage = Session & TimelinePage

const switchBody = z.object({
  scope: z.enum(["global", "project"]),
  on: z.boolean(),
  storage: z.enum(["global", "local"]).optional(),
})

export const sessionRoutes: Routes = {
  "GET /api/status": ({ project }) => statusOf(project),
  "PUT /api/recording": async ({ request, project }) => {
    const { scope, on, storage } = await refusing(async () => switchBody.parse(await request.json()))
    setSwitch(scope, { project }, on, storage)
    return statusOf(project)
  },
  "DELETE /api/recording/:scope/:key": ({ project, names }) => {
    const other = switchesElsewhere(project).find(({ scope, key }) => scope === names.scope && key === names.key)
    if (!other) throw new Refusal(404, `The ${names.scope} ${names.key} is not being recorded.`)
    stopSwitch(other.scope, other.key)
    return statusOf(project)
  },

  "GET /api/sessions": ({ project }) => sessionTree(listSessions(project)),
  "GET /api/sessions/:session": (call): SessionPage => {
    const session = sessionOf(call)
    return { ...session, ...pageIn(session.folders, wholeNumber(call.query, "cursor")) }
  },
  "DELETE /api/sessions/:session": (call) => {
    const family = familyOf(call.project, sessionOf(call))
    deleteSessions(family)
    return { deleted: family.map(({ ref }) => ref) }
  },
  "GET /api/sessions/:session/requests/:seq": (call) => {
    const inspection = inspectRequest(sessionOf(call).folders, Number(call.names.seq))
    if (!inspection) throw new Refusal(404, `This session has no request ${call.names.seq}.`)
    return inspection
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

function sessionOf({ project, names }: Pick<Call, "project" | "names">): Session {
  const session = findSession(project, names.session ?? "")
  if (!session)
    throw new Refusal(404, `There is no trace of ${names.session}. Recording was off, or the trace was removed.`)
  return session
}
