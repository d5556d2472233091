import { randomBytes, timingSafeEqual } from "node:crypto"
import { codeOf, messageOf } from "../base/errors.ts"
import type { Project } from "../base/project.ts"
import { MAX_ARCHIVE_BYTES } from "../trace/limits.ts"
import { answerApi } from "./api.ts"
import { bundlePage } from "./bundle.ts"
import { watchChanges } from "./changes.ts"
import { Refusal } from "./refusal.ts"

const LOOPBACK = "127.0.0.1"

export type Viewer = { address: string; stop(): Promise<void> }

export async function startViewer(project: Project, port: number): Promise<Viewer> {
  const token = randomBytes(24).toString("base64url")
  const page = await bundlePage()
  const changes = watchChanges(project)
  const headers = {
    "content-security-policy": page.policy,
    "cache-control": "no-store",
    "cross-origin-resource-policy": "same-origin",
    // The address holds the token.
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
  }

  async function answer(request: Request, ownPort: number): Promise<Response> {
    const url = authorize(request, ownPort, token)
    if (url.pathname === "/api/events") return changes.subscribe()
    if (url.pathname.startsWith("/api/")) return answerApi(request, url, project)
    if (url.pathname !== "/") throw new Refusal(404, "There is nothing at this address.")
    return new Response(page.html, { headers: { "content-type": "text/html; charset=utf-8" } })
  }

  try {
    const server = Bun.serve({
      hostname: LOOPBACK,
      port,
      development: false,
      // Outside development mode, Bun would share the port with a second viewer, which has another token.
      reusePort: false,
      idleTimeout: 0,
      maxRequestBodySize: MAX_ARCHIVE_BYTES,
      async fetch(request, { port: ownPort = port }) {
        const response = await answer(request, ownPort).catch((error) => failure(request, error))
        for (const [name, value] of Object.entries(headers)) response.headers.set(name, value)
        return response
      },
    })
    return { address: `http://${LOOPBACK}:${server.port}/?token=${token}`, stop: () => server.stop(true) }
  } catch (error) {
    if (codeOf(error) !== "EADDRINUSE") throw error
    throw new Error(`Port ${port} is in use, perhaps by another viewer. Choose one with --port.`)
  }
}

/** A browser that opens the address shows the answer to a person, so it gets plain words in place of JSON. */
function failure(request: Request, error: unknown): Response {
  const status = error instanceof Refusal ? error.status : 500
  if (request.headers.get("sec-fetch-dest") !== "document")
    return Response.json({ error: messageOf(error) }, { status })
  const html = `<!doctype html><html lang="en"><meta name="color-scheme" content="light dark"><title>opencode-ultra</title>
<h1>The viewer cannot show this page</h1><p>${Bun.escapeHTML(messageOf(error))}</p></html>`
  return new Response(html, { status, headers: { "content-type": "text/html; charset=utf-8" } })
}

/** The Host check stops a site that points its own name at loopback; the Origin check, one that calls this address. */
function authorize(request: Request, port: number, token: string): URL {
  const own = [LOOPBACK, "localhost"].map((name) => new URL(`http://${name}:${port}`))
  const host = own.find((url) => url.host === request.headers.get("host"))
  if (!host) throw new Refusal(403, `The viewer answers only to the hosts ${own.map((url) => url.host).join(" and ")}.`)
  const origin = request.headers.get("origin")
  if (origin !== null && origin !== host.origin) throw new Refusal(403, "The viewer answers only its own page.")

  const url = new URL(request.url)
  const given = Buffer.from(
    url.searchParams.get("token") ?? request.headers.get("authorization")?.replace(/^Bearer /i, "") ?? "",
  )
  if (given.length !== token.length || !timingSafeEqual(given, Buffer.from(token))) {
    throw new Refusal(
      401,
      "This address has an old token, or none. The token changes at every start: open the address that `opencode-ultra view` printed last.",
    )
  }
  return url
}
