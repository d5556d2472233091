export type ChatMessage = { role: "system" | "user" | "assistant" | "tool"; text: string }
export type ToolResult = { name: string; args: any; text: string }

/** One request to the scripted model, in plain fields. */
export type ModelRequest = {
  kind: "chat" | "title" | "compaction"
  /** `provider/model` */
  model: string
  system: string
  tools: string[]
  schemas: Record<string, { description: string; parameters: any }>
  messages: ChatMessage[]
  firstUser: string
  lastUser: string
  /** Tool results since the last user message, oldest first. Empty on the first step of a turn. */
  results: ToolResult[]
  sessionID?: string
  parentID?: string
  effort?: string
  headers: Headers
  body: any
  /** Fires when the host hangs up. */
  signal: AbortSignal
  at: number
}

/** `chat` is the body in OpenAI's chat format. */
export function parseRequest(http: Request, body: any, chat: any): ModelRequest {
  const provider = new URL(http.url).pathname.split("/")[1]
  const raw: any[] = chat.messages
  const messages = raw.map((message): ChatMessage => ({ role: message.role, text: textOf(message.content) }))
  const users = messages.filter(isFromUser)
  const system = messages.flatMap(({ role, text }) => (role === "system" ? [text] : [])).join("\n")
  const tools: any[] = (chat.tools ?? []).map((tool: any) => tool.function)
  return {
    kind: kindOf(system, users.at(-1)?.text ?? ""),
    model: `${provider}/${chat.model}`,
    system,
    tools: tools.map((tool) => tool.name),
    schemas: Object.fromEntries(tools.map((tool) => [tool.name, tool])),
    messages,
    firstUser: users[0]?.text ?? "",
    lastUser: users.at(-1)?.text ?? "",
    results: resultsOf(raw.slice(messages.findLastIndex(isFromUser) + 1)),
    sessionID: http.headers.get("x-opencode-session-id") ?? http.headers.get("x-session-id") ?? undefined,
    parentID: http.headers.get("x-opencode-parent-session-id") ?? http.headers.get("x-parent-session-id") ?? undefined,
    effort: chat.reasoning_effort,
    headers: http.headers,
    body,
    signal: http.signal,
    at: performance.now(),
  }
}

/** OpenCode 2 sends its own notices in the user's role. */
function isFromUser({ role, text }: ChatMessage): boolean {
  const notice = /^(<system-update>[\s\S]*<\/system-update>|The working directory has been changed to .*)$/
  return role === "user" && !notice.test(text.trim())
}

function kindOf(system: string, lastUser: string): ModelRequest["kind"] {
  if (/^You (are a title generator|name conversations)/.test(system)) return "title"
  return /<template>\s+## Objective/.test(lastUser) ? "compaction" : "chat"
}

function textOf(content: any): string {
  return Array.isArray(content) ? content.map((part) => part.text ?? `[${part.type}]`).join("\n") : (content ?? "")
}

function resultsOf(turn: any[]): ToolResult[] {
  return turn.flatMap((message, at) => {
    if (message.role !== "tool") return []
    const calls = turn.slice(0, at).flatMap((earlier) => earlier.tool_calls ?? [])
    const call = calls.findLast(({ id }) => id === message.tool_call_id).function
    return { name: call.name, args: JSON.parse(call.arguments), text: textOf(message.content) }
  })
}
