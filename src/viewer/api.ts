import type { Project } from "../base/project.ts"
import { Refusal } from "./refusal.ts"
import { type Routes, refusing } from "./routes/call.ts"
import { decisionRoutes } from "./routes/decisions.ts"
import { runRoutes } from "./routes/runs.ts"
import { sessionRoutes } from "./routes/sessions.ts"

const ROUTES: Routes = { ...runRoutes, ...decisionRoutes, ...sessionRoutes }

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
