import {
  call,
  type HostVersion,
  type ModelRequest,
  type Reply,
  type Sandbox,
  type Server,
  type Session,
} from "../../harness/index.ts"

export type Children = Record<string, (request: ModelRequest) => Reply | Promise<Reply>>

/**
 * Scripts a team. A user message that is `order(…)` makes the orchestrator call that tool and answer with its result.
 * A child is played by the entry named by the first word of its brief.
 */
export function scriptTeam(app: Sandbox, children: Children): void {
  app.model.script((request) => {
    const child = children[nameOf(request)]
    if (child) return child(request)
    if (request.results.length > 0) return request.results.at(-1).text
    const wanted = /ORDER (\w+) (\S+)/.exec(request.lastUser)
    return wanted ? call(wanted[1], JSON.parse(decodeURIComponent(wanted[2]))) : `Heard: ${request.lastUser}`
  })
}

export function order(tool: string, args: object): string {
  return `ORDER ${tool} ${encodeURIComponent(JSON.stringify(args))}`
}

/** Tasks are hephaestus's unless they say otherwise, and their brief is their id. */
export function tasks(list: object[], options = {}) {
  return { agents: list.map((task: any) => ({ agent: "hephaestus", prompt: task.id, ...task })), ...options }
}

export function spawnOrder(list: object[], options = {}): string {
  return order("spawn_agent", tasks(list, options))
}

export async function answerTo(session: Session | Promise<Session>, text: string, choice = {}): Promise<string> {
  return (await (await session).prompt(text, choice)).text
}

export function requestsOf(app: Sandbox, name: string): ModelRequest[] {
  return app.model.requests.filter((request) => nameOf(request) === name)
}

/** A child that makes these calls, one a step, and then answers. */
export function steps(calls: Reply[], answer = "Finished.") {
  return (request: ModelRequest) => calls[request.results.length] ?? answer
}

/** OpenCode's own /undo, which the in-memory host lacks. */
export async function undoLastTurn({ api }: Server, version: HostVersion, { id }: Session): Promise<void> {
  if (version === 1) {
    const { info } = (await api("GET", `/session/${id}/message`)).findLast(({ info }) => info.role === "user")
    return api("POST", `/session/${id}/revert`, { messageID: info.id })
  }
  const { data } = await api("GET", `/api/session/${id}/context`)
  return api("POST", `/api/session/${id}/revert/stage`, { messageID: data.findLast(({ type }) => type === "user").id })
}

export function sessionOf(report: string, id: string): string {
  return report.match(new RegExp(`## ${id}:.*\\n.*session (\\w+)`))[1]
}

function nameOf(request: ModelRequest): string {
  return request.firstUser.trim().split(/\s/)[0]
}
