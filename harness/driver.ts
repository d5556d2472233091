export type HostVersion = 1 | 2

/** A real OpenCode, or the host in `memory/`, which passes for OpenCode 1. */
export type HostName = HostVersion | "memory"

export function versionOf(name: HostName): HostVersion {
  return name === "memory" ? 1 : name
}

/** `model` is `provider/model`. */
export type Choice = { agent?: string; model?: string; variant?: string }
export type RunFlags = Choice & { session?: string; args?: string[]; env?: Record<string, string> }
export type RunResult = { code: number; stdout: string; stderr: string }

export type Message = Choice & {
  role: "user" | "assistant"
  /** All of its text, whoever wrote it, with anything shown to the user alone. */
  text: string
  tools: { name: string; args: any; status: string; output: string; title?: string; metadata?: any }[]
  error?: string
}

export type PermissionAsk = { id: string; sessionID: string; permission: string; patterns: string[] }

export type Session = {
  id: string
  /** Sends a message, waits until the session is idle and returns the last answer. */
  prompt(text: string, choice?: Choice): Promise<Message>
  /** Sends a message without waiting for the turn. */
  send(text: string, choice?: Choice): Promise<void>
  /** Runs a slash command, named without the slash, and waits until the session is idle. */
  command(name: string, args?: string): Promise<void>
  abort(): Promise<void>
  compact(): Promise<void>
  idle(): Promise<void>
  messages(): Promise<Message[]>
  children(): Promise<Session[]>
}

/** A host's HTTP API. A failing status throws. */
export type Api = (method: string, path: string, body?: unknown) => Promise<any>

export type Client = {
  /** A new session, or a handle on an existing one. */
  session(id?: string): Promise<Session>
  /** What the project, or another directory such as a worktree, is waiting to be allowed. */
  permissions(directory?: string): Promise<PermissionAsk[]>
  reply(ask: PermissionAsk, decision: "once" | "always" | "reject"): Promise<void>
}

/** What differs between the hosts. */
export type Driver = {
  binary: string
  runArguments(flags: RunFlags): string[]
  connect(api: Api, project: string): Client
}
